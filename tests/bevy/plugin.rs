//! Requests, and the messages that answer them.

use std::sync::{Arc, Mutex};
use std::thread;

use bevy_app::{App, AppExit, Last};
use bevy_ecs::prelude::*;
use persist::bevy::{Activity, AutoId, GameRequest, LoadFinished, PersistPlugin, SaveFinished};
use persist::saves::To;
use persist::storage::{Location, Memory};
use persist::world::{Event, Job};
use persist::{ErrorKind, Game, Saves};

use crate::support::*;

fn app_with(game: Game<World>) -> App {
    let mut app = App::new();
    app.add_plugins(PersistPlugin::new(game));
    app
}

/// An app whose background work is done only when the test drops the jobs.
fn stalled_app() -> (App, Arc<Mutex<Vec<Job>>>) {
    let jobs = Arc::new(Mutex::new(Vec::new()));
    let held = Arc::clone(&jobs);
    (app_with(game().run_jobs_with(move |job| held.lock().unwrap().push(job))), jobs)
}

fn ask(app: &mut App, request: GameRequest) {
    app.world_mut().write_message(request);
}

fn health(world: &mut World) -> Vec<u32> {
    world.query::<&Health>().iter(world).map(|health| health.0).collect()
}

fn health_in(file: &Location) -> Vec<u32> {
    let mut world = World::new();
    drop(load(&mut game(), &mut world, file));
    health(&mut world)
}

#[test]
fn a_save_lands_off_the_main_thread_and_loads_in_another_app() {
    let (file, writer) = (slot(), Arc::new(Mutex::new(None)));
    let noted = Arc::clone(&writer);
    let mut app = app_with(game().listen(move |event| {
        if let Event::SaveCompleted(_) = event {
            *noted.lock().unwrap() = Some(thread::current().id());
        }
    }));
    app.world_mut().spawn((AutoId, Health(7)));
    ask(&mut app, GameRequest::save(&file));
    assert!(next_message::<SaveFinished>(&mut app).result.is_ok());
    assert_ne!(writer.lock().unwrap().unwrap(), thread::current().id());

    let mut app = app_with(game());
    ask(&mut app, GameRequest::load(&file));
    assert_eq!(next_message::<LoadFinished>(&mut app).result.unwrap().spawned.len(), 1);
    assert_eq!(health(app.world_mut()), [7]);
    app.world_mut().spawn((AutoId, Health(8)));
    ask(&mut app, GameRequest::save(&file));
    assert!(next_message::<SaveFinished>(&mut app).result.is_ok(), "an id was given twice");
}

#[test]
fn frames_go_on_while_the_work_is_unfinished() {
    let ((mut app, jobs), file) = (stalled_app(), slot());
    let hero = app.world_mut().spawn((AutoId, Health(7))).id();
    ask(&mut app, GameRequest::save(&file));
    ask(&mut app, GameRequest::load(&file));
    app.update();
    app.world_mut().entity_mut(hero).insert(Health(2));
    (0..5).for_each(|_| app.update());
    let activity = *app.world().resource::<Activity>();
    assert_eq!((activity.saving, activity.loading), (Some(0.0), Some(0.0)));
    assert_eq!(health(app.world_mut()), [2]);

    jobs.lock().unwrap().clear();
    app.update();
    assert_eq!(health(app.world_mut()), [7]);
    assert_eq!(*app.world().resource::<Activity>(), Activity::default());
}

#[test]
fn a_save_behind_a_load_holds_the_loaded_world() {
    let (mut world, copy) = (World::new(), slot());
    world.spawn((id(1), Health(7)));
    let (file, mut app) = (saved(&mut game(), &world), app_with(game()));
    ask(&mut app, GameRequest::load(&file));
    ask(&mut app, GameRequest::save(&copy));
    assert!(next_message::<SaveFinished>(&mut app).result.is_ok());
    assert_eq!(health_in(&copy), [7]);
}

#[test]
fn a_failure_is_a_message_and_later_requests_go_on() {
    let mut app = app_with(game());
    app.world_mut().spawn((AutoId, Health(7)));
    ask(&mut app, GameRequest::load(slot()));
    ask(&mut app, GameRequest::save_record(To::Quick));
    ask(&mut app, GameRequest::save(slot()));
    assert_eq!(
        next_message::<LoadFinished>(&mut app).result.unwrap_err().kind(),
        ErrorKind::NotFound
    );
    let error = next_message::<SaveFinished>(&mut app).result.unwrap_err();
    assert!(error.to_string().contains("insert_resource"), "{error}");
    assert!(next_message::<SaveFinished>(&mut app).result.is_ok());
    assert_eq!(health(app.world_mut()), [7]);
}

#[test]
fn a_save_asked_for_in_the_last_system_before_exit_lands() {
    let ((mut app, _jobs), file) = (stalled_app(), slot());
    app.world_mut().spawn((AutoId, Health(7)));
    let target = file.clone();
    app.add_systems(Last, move |mut commands: Commands| {
        commands.write_message(GameRequest::save(&target));
        commands.write_message(AppExit::Success);
    });
    app.update();
    assert_eq!(health_in(&file), [7]);
}

#[test]
#[should_panic(expected = "already added")]
fn a_second_plugin_is_refused() {
    let streamed = Game::with_chunks("test", 1, persist::world::Chunks::<World, u8>::new());
    app_with(game()).add_plugins(PersistPlugin::new(streamed));
}

fn app_on(storage: &Memory) -> (App, Saves) {
    let (mut app, saves) = (app_with(game()), Saves::new("test", 1).storage(storage.clone()));
    app.insert_resource(saves.clone());
    (app, saves)
}

#[test]
fn records_are_saved_and_resumed() {
    let storage = Memory::new();
    let (mut app, saves) = app_on(&storage);
    let run = saves.start("solo").unwrap();
    app.world_mut().spawn((AutoId, Health(7)));
    ask(&mut app, GameRequest::save_record(To::Manual("camp")));
    assert_eq!(next_message::<SaveFinished>(&mut app).record.unwrap().name(), "camp");

    let (mut app, saves) = app_on(&storage);
    let record = saves.latest("solo").unwrap().unwrap();
    ask(&mut app, GameRequest::resume(&record, "co-op"));
    assert_eq!(
        next_message::<LoadFinished>(&mut app).result.unwrap_err().kind(),
        ErrorKind::Mismatch
    );
    assert_eq!(saves.active_run(), None);

    ask(&mut app, GameRequest::resume(&record, "solo"));
    ask(&mut app, GameRequest::save_record(To::Quick));
    assert!(next_message::<LoadFinished>(&mut app).result.unwrap().is_clean());
    assert_eq!(next_message::<SaveFinished>(&mut app).record.unwrap().run(), Some(run));
    assert_eq!(health(app.world_mut()), [7]);
}

#[test]
fn a_damaged_record_offers_the_save_that_it_replaced() {
    let storage = Memory::new();
    let (mut app, saves) = app_on(&storage);
    saves.start("solo").unwrap();
    let hero = app.world_mut().spawn(AutoId).id();
    let [_, record] = [7, 8].map(|health| {
        app.world_mut().entity_mut(hero).insert(Health(health));
        ask(&mut app, GameRequest::save_record(To::Quick));
        next_message::<SaveFinished>(&mut app).record.unwrap()
    });
    let file = Location::new(Arc::new(storage), record.file());
    let mut bytes = file.read().unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    file.write(&bytes).unwrap();

    ask(&mut app, GameRequest::resume(&record, "solo"));
    let finished = next_message::<LoadFinished>(&mut app);
    assert_eq!(finished.result.unwrap_err().kind(), ErrorKind::Damaged);
    ask(&mut app, GameRequest::resume(&finished.previous.unwrap(), "solo"));
    assert!(next_message::<LoadFinished>(&mut app).result.is_ok());
    assert_eq!(health(app.world_mut()), [7]);
}
