//! Bevy's own types, as components and as fields.

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetApp, AssetPlugin, AssetServer, Assets, Handle, LoadedFolder};
use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityIndexMap, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_time::{Stopwatch, Timer, TimerMode};
use bevy_transform::components::Transform;
use persist::bevy::{GameRequest, LoadFinished, PersistPlugin, SaveFinished};
use persist::storage::Location;
use persist::world::Section;
use persist::{Persist, Report, from_slice, to_vec};

use crate::support::*;

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[persist(component)]
struct Squad {
    threat: EntityHashMap<Vec<Option<Entity>>>,
    seen: EntityHashSet,
    ranks: EntityIndexMap<u8>,
    queue: EntityIndexSet,
    posts: HashMap<Entity, (Name, Transform)>,
}

impl Squad {
    fn of(world: &World) -> Self {
        let [first, second] = [1, 2].map(|number| entity(world, number));
        Self {
            threat: [(first, vec![None, Some(second)])].into(),
            seen: [first, second].into(),
            ranks: [(second, 2), (first, 1)].into(),
            queue: [second, first].into(),
            posts: [(second, (Name::new("gate"), Transform::from_xyz(1.0, 2.0, 3.0)))].into(),
        }
    }
}

#[test]
fn entities_in_bevys_collections_are_remapped_and_keep_their_order() {
    let mut world = World::new();
    world.spawn_batch([id(1), id(2)]);
    world.spawn((id(3), Squad::of(&world)));
    let world = reloaded(&mut game(), &world);
    let (loaded, expected): (Squad, _) = (read(&world, 3).unwrap(), Squad::of(&world));
    assert_eq!(loaded, expected);
    assert!(loaded.queue.iter().eq(&expected.queue) && loaded.ranks.iter().eq(&expected.ranks));
}

#[test]
fn transforms_and_names_take_a_line_each() {
    let mut game =
        game().with(Section::component::<Transform>()).with(Section::component::<Name>());
    let mut transform = Transform::from_xyz(1.0, 2.0, 3.0);
    transform.rotate_y(0.5);
    transform.scale.z = 4.0;
    let mut world = World::new();
    world.spawn((id(1), transform, Name::new("lamp")));
    let world = reloaded(&mut game, &world);
    assert_eq!((read(&world, 1), read(&world, 1)), (Some(transform), Some(Name::new("lamp"))));
}

#[test]
fn a_timer_goes_on_as_it_would_have_and_never_fires_twice() {
    let seconds = Duration::from_secs;
    for mode in [TimerMode::Once, TimerMode::Repeating] {
        for (duration, elapsed, paused) in
            [(5, 2, false), (5, 2, true), (5, 7, false), (5, 7, true)]
        {
            let mut timer = Timer::new(seconds(duration), mode);
            timer.tick(seconds(elapsed));
            paused.then(|| timer.pause());
            let mut loaded: Timer = from_slice(&to_vec(&timer).unwrap()).unwrap();
            assert!(!loaded.just_finished());
            for _ in 0..4 {
                assert_eq!(loaded.tick(seconds(2)), timer.tick(seconds(2)));
            }
        }
    }
    let mut watch = Stopwatch::new();
    watch.tick(seconds(3));
    watch.pause();
    assert_eq!(from_slice::<Stopwatch>(&to_vec(&watch).unwrap()).unwrap(), watch);
}

/// Any asset type will do, since nothing here waits for one to load.
type Picture = LoadedFolder;

#[derive(Component, Persist, Clone, Debug, PartialEq)]
#[persist(name = "test.Skins", component)]
struct Skins(Vec<Handle<Picture>>);

fn app_with_assets() -> App {
    let mut app = App::new();
    app.add_plugins((
        PersistPlugin::new(game()),
        TaskPoolPlugin::default(),
        AssetPlugin::default(),
    ));
    app.init_asset::<Picture>();
    app
}

fn load_with_assets(file: &Location) -> (App, Report) {
    let mut app = app_with_assets();
    app.world_mut().write_message(GameRequest::load(file));
    let report = next_message::<LoadFinished>(&mut app).result.unwrap();
    (app, report)
}

#[test]
fn a_handle_is_saved_as_its_path_and_one_with_none_is_reported() {
    let (mut app, file) = (app_with_assets(), slot());
    let world = app.world_mut();
    let from_disk = world.resource::<AssetServer>().load("units/orc.gltf#Mesh0");
    let made = world.resource_mut::<Assets<Picture>>().add(Picture { handles: Vec::new() });
    world.spawn((id(1), Skins(vec![from_disk, Handle::default()])));
    world.spawn((id(2), Skins(vec![made]), Health(2)));
    world.write_message(GameRequest::save(&file));
    let report = next_message::<SaveFinished>(&mut app).result.unwrap();
    assert!(
        matches!(&report.refused[..], [refusal] if refusal.to_string().contains("no path")),
        "{report}"
    );

    let (app, report) = load_with_assets(&file);
    assert_eq!(report.refused.len(), 1, "{report}");
    let expected = app.world().resource::<AssetServer>().load("units/orc.gltf#Mesh0");
    assert_eq!(read(app.world(), 1), Some(Skins(vec![expected, Handle::default()])));
    assert_eq!(read(app.world(), 2), Some(Health(2)));

    let report = game().load(&mut World::new(), &file).unwrap();
    assert!(report.to_string().contains("needs the `AssetServer`"), "{report}");
}

#[test]
fn a_path_that_is_malformed_or_leaves_the_asset_folder_is_refused() {
    #[derive(Persist)]
    #[persist(name = "bevy.Handle")]
    enum EditedHandle {
        Path(String),
        Uuid(u128),
    }

    #[derive(Component, Persist)]
    #[persist(name = "test.Skins")]
    struct EditedSkins(Vec<EditedHandle>);

    let mut world = World::new();
    for (number, path) in (1..).zip(["../outside.png", "orc.gltf#", "fine.png"]) {
        world.spawn((id(number), EditedSkins(vec![EditedHandle::Path(path.to_owned())])));
    }
    let mut editor = game().without::<Skins>().with(Section::component::<EditedSkins>());
    let (app, report) = load_with_assets(&saved(&mut editor, &world));
    assert_eq!(report.refused.len(), 2, "{report}");
    assert_eq!(
        [1, 2, 3].map(|number| read::<Skins>(app.world(), number).is_some()),
        [false, false, true]
    );
}

#[test]
fn an_entity_in_a_serde_field_is_refused() {
    #[derive(Persist)]
    struct Opaque(#[persist(serde)] Vec<Entity>);

    let error = to_vec(&Opaque(vec![World::new().spawn_empty().id()])).unwrap_err();
    assert!(error.to_string().contains("entity"), "{error}");
}
