//! Tasks, jobs and listeners.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;

use hecs::World;
use persist::storage::Location;
use persist::world::{Event, Job, SaveReport, Snapshot, Task};
use persist::{ErrorKind, Game, Options};
use persist_tests::disk::{Call, SimulatedDisk};

use crate::conformance::types::*;
use crate::conformance::{Play, game, loaded, slot};

fn world_at(time: u64) -> World {
    let mut world = World::new();
    world.spawn((Clock(time),));
    world
}

fn time_in(file: &Location) -> u64 {
    loaded::<World, ()>(&mut game(), file).single::<Clock>().unwrap().0
}

/// A game whose background work waits until the test runs it.
fn held_back() -> (Game<World>, mpsc::Receiver<Job>) {
    let (sender, jobs) = mpsc::channel();
    (game().run_jobs_with(move |job| drop(sender.send(job))), jobs)
}

#[test]
fn a_game_and_its_handles_can_cross_threads() {
    fn crosses<T: Send + Sync>(value: T) -> T {
        thread::scope(|scope| scope.spawn(|| value).join().unwrap())
    }
    let (mut game, file) = (crosses(game()), slot());
    crosses::<Task<SaveReport>>(game.save_in_background(&world_at(1), &file)).wait().unwrap();
    let snapshot = crosses::<Snapshot>(game.read_in_background(&file).wait().unwrap());
    let mut world = World::new();
    assert!(game.restore(&mut world, &snapshot).unwrap().is_clean());
    assert_eq!(world.single(), Some(Clock(1)));
}

#[test]
fn a_save_holds_the_world_as_it_was_at_the_call_and_can_be_polled() {
    let ((mut game, jobs), mut world, file) = (held_back(), world_at(1), slot());
    let mut task = game.save_in_background(&world, &file);
    world.clear();
    assert!(task.try_take().is_none() && task.progress() == 0.0);
    jobs.recv().unwrap().run();
    assert!(task.is_finished() && task.progress() == 1.0);
    assert!(task.try_take().unwrap().is_ok() && task.try_take().is_none());
    assert_eq!(time_in(&file), 1);
}

#[test]
fn a_task_wakes_whoever_awaits_it() {
    struct Flag(AtomicBool);

    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let ((mut game, jobs), woken) = (held_back(), Arc::new(Flag(AtomicBool::new(false))));
    let mut task = pin!(game.save_in_background(&world_at(1), slot()));
    let waker = Waker::from(Arc::clone(&woken));
    assert!(task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    jobs.recv().unwrap().run();
    assert!(woken.0.load(Ordering::Relaxed));
    assert!(matches!(task.poll(&mut Context::from_waker(&waker)), Poll::Ready(Ok(_))));
}

#[test]
fn overlapping_saves_land_in_order_however_their_jobs_are_run() {
    let ((mut held, jobs), file) = (held_back(), slot());
    (1..=5).for_each(|time| drop(held.save_in_background(&world_at(time), &file)));
    Vec::from_iter(jobs.try_iter()).into_iter().rev().for_each(Job::run);
    assert_eq!(time_in(&file), 5);

    let mut game = game();
    (1..=30).for_each(|time| drop(game.save_in_background(&world_at(time), &file)));
    assert_eq!(loaded(&mut game, &file).single(), Some(Clock(30)));
    assert!(game.take_failure().is_none());
}

#[test]
fn dropping_the_game_finishes_its_saves() {
    let ((mut game, _jobs), file) = (held_back(), slot());
    drop(game.save_in_background(&world_at(8), &file));
    drop(game);
    assert_eq!(time_in(&file), 8);
}

#[test]
fn with_no_threads_the_work_is_done_at_once_on_the_calling_one() {
    let (sender, threads) = mpsc::channel();
    let game = game().options(Options::new().threads(false));
    let mut game = game.listen(move |_| sender.send(thread::current().id()).unwrap());
    assert!(game.save_in_background(&world_at(1), slot()).is_finished());
    assert_eq!(Vec::from_iter(threads.try_iter()), [thread::current().id(); 2]);
}

#[test]
fn a_save_that_is_cancelled_before_or_while_it_writes_changes_nothing() {
    let ((mut game, jobs), disk) = (held_back(), SimulatedDisk::default());
    let file = disk.file("/saves", "slot.sav");
    game.save(&world_at(1), &file).unwrap();
    let before = disk.files();

    let early = game.save_in_background(&world_at(2), &file);
    early.cancel();
    assert_eq!(early.wait().unwrap_err().kind(), ErrorKind::Cancelled);

    let late = Arc::new(Mutex::new(game.save_in_background(&world_at(3), &file)));
    let cancelling = Arc::clone(&late);
    disk.fail(move |_, call| {
        if matches!(call, Call::Lock) {
            cancelling.lock().unwrap().cancel();
        }
        false
    });
    jobs.try_iter().for_each(Job::run);
    disk.heal();
    assert_eq!(late.lock().unwrap().try_take().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    assert_eq!((disk.files(), time_in(&file)), (before, 1));
    assert!(game.has_unsaved_changes(&world_at(3)).unwrap());
}

#[test]
fn a_cancelled_read_is_no_failure_of_the_games() {
    let ((mut game, jobs), file) = (held_back(), slot());
    game.save(&world_at(1), &file).unwrap();
    let (kept, dropped) = (game.read_in_background(&file), game.read_in_background(&file));
    kept.cancel();
    { dropped }.cancel();
    jobs.try_iter().for_each(Job::run);
    assert_eq!(kept.wait().unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(game.take_failure().is_none());
}

#[test]
fn a_failure_reaches_the_game_once_unless_the_task_gave_it_up() {
    let ((mut game, jobs), disk) = (held_back(), SimulatedDisk::default());
    disk.set_capacity(Some(0));
    let mut save = || game.save_in_background(&world_at(1), disk.file("/saves", "slot.sav"));
    let (dropped_early, dropped_late, asked) = (save(), save(), save());
    drop(dropped_early);
    jobs.try_iter().for_each(Job::run);
    drop(dropped_late);
    assert_eq!(asked.wait().unwrap_err().kind(), ErrorKind::Full);
    let failures =
        Vec::from_iter(std::iter::from_fn(|| game.take_failure()).map(|error| error.kind()));
    assert_eq!(failures, [ErrorKind::Full; 2]);
}

#[test]
fn listeners_hear_each_request_and_completion_even_if_one_panics() {
    let (sender, heard) = mpsc::channel();
    let mut game = game().listen(|_| panic!("a careless listener")).listen(move |event| {
        let word = match event {
            Event::SaveRequested => "saving",
            Event::SaveCompleted(Ok(_)) => "saved",
            Event::LoadRequested => "loading",
            Event::LoadCompleted(Ok(_)) => "loaded",
            Event::LoadCompleted(Err(_)) => "not loaded",
            _ => "something else",
        };
        sender.send(word).unwrap();
    });
    let file = slot();
    game.load(&mut World::new(), &file).unwrap_err();
    game.save_in_background(&world_at(1), &file).wait().unwrap();
    loaded(&mut game, &file);
    let expected = ["loading", "not loaded", "saving", "saved", "loading", "loaded"];
    assert_eq!(Vec::from_iter(heard.try_iter()), expected);
}
