//! Saves that fail, and saves in the background.

use std::sync::mpsc;

use persist::saves::{Kind, Saved, To};
use persist::storage::Memory;
use persist::{ErrorKind, Result, Saves};
use persist_tests::disk::{Call, SimulatedDisk, Verdict};

use crate::support::*;

#[test]
fn whichever_call_fails_the_caller_learns_and_one_whole_quick_save_remains() {
    let ways: [fn(&Saves) -> Result<Saved>; 2] = [
        |saves| saves.save(To::Quick, &2_u32),
        |saves| saves.save_in_background(To::Quick, &2_u32).wait(),
    ];
    for (way, has_old) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        for failing in 0.. {
            let disk = SimulatedDisk::default();
            let saves = open(&disk.folder("/saves"));
            saves.start(SOLO).unwrap();
            let old = Vec::from_iter(has_old.then(|| (save(&saves, To::Quick, 1).kind(), 1)));
            disk.take_calls();
            disk.fail(move |number, _| number == failing);
            let outcome = way(&saves);
            let Some(&call) = disk.take_calls().get(failing) else { break };
            disk.heal();

            let found = contents(&open(&disk.after_power_cut(0).folder("/saves")));
            assert!(
                found == [(Kind::Quick, 2)] || outcome.is_err() && found == old,
                "{call:?}: {found:?}"
            );
            if matches!(call, Call::Create | Call::Write | Call::Sync(_) | Call::Rename) {
                assert!(
                    outcome.ok().is_none_or(|saved| saved.housekeeping_error.is_some()),
                    "{call:?}"
                );
            }
            assert_eq!(saves.save(To::Quick, &3_u32).unwrap().beside, None, "{call:?}");
            assert_eq!(contents(&saves), [(Kind::Quick, 3)], "{call:?}");
        }
    }
}

#[test]
fn a_start_that_fails_leaves_the_active_run() {
    let disk = SimulatedDisk::default();
    let saves = open(&disk.folder("/saves"));
    let active = saves.start(SOLO).unwrap();
    disk.fail(|_, call| call == Call::Write);
    assert_eq!(saves.start_with_begin(SOLO, &1_u32).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(saves.active_run(), Some(active));
}

#[test]
fn an_end_that_fails_keeps_the_run_and_its_quick_save() {
    let disk = SimulatedDisk::default();
    let saves = open(&disk.folder("/saves"));
    let active = saves.start(SOLO).unwrap();
    save(&saves, To::Quick, 1);
    disk.fail(|_, call| call == Call::Rename);
    assert_eq!(saves.end(&2_u32).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!((contents(&saves), saves.active_run()), (vec![(Kind::Quick, 1)], Some(active)));
}

#[test]
fn a_background_save_and_a_list_return_while_the_disk_is_stuck() {
    let storage = Watched::default();
    let saves = open(&storage);
    saves.start(SOLO).unwrap();
    let (release, released) = mpsc::channel();
    storage.before_update("quick", move || released.recv().unwrap());
    let tasks: Vec<_> =
        (1..=5_u32).map(|value| saves.save_in_background(To::Quick, &value)).collect();
    assert_eq!(saves.list(SOLO).unwrap(), []);
    assert!(tasks.iter().all(|task| !task.is_finished()));

    tasks[4].cancel();
    release.send(()).unwrap();
    assert_eq!(resume(&saves, &latest(&saves)), 4);
}

#[test]
fn a_failure_is_kept_when_its_task_was_dropped() {
    let disk = SimulatedDisk::default();
    let saves = open(&disk.folder("/saves"));
    drop(saves.save_in_background(To::Quick, &1_u32));
    assert_eq!(saves.take_failure().map(|error| error.kind()), Some(ErrorKind::Misuse));

    saves.start(SOLO).unwrap();
    disk.set_capacity(Some(0));
    drop(saves.save_in_background(To::Quick, &1_u32));
    assert_eq!(saves.finish_saves().unwrap_err().kind(), ErrorKind::Full);
    assert!(saves.take_failure().is_none());
}

#[test]
fn dropping_the_handle_finishes_its_saves_in_order() {
    let memory = Memory::new();
    let saves = open(&memory);
    saves.start(SOLO).unwrap();
    (1..=20_u32).for_each(|value| drop(saves.save_in_background(To::Auto, &value)));
    drop(saves);
    assert_eq!(contents(&open(&memory)), [20, 19, 18].map(|value| (Kind::Auto, value)));
}

#[test]
fn saves_that_queue_up_share_one_update_of_the_index() {
    let disk = SimulatedDisk::default();
    let saves = open(&disk.folder("/saves"));
    saves.start(SOLO).unwrap();
    let syncs = || {
        disk.take_calls()
            .into_iter()
            .filter(|call| matches!(call, Call::Sync(_) | Call::SyncFolder(_)))
            .count()
    };
    save(&saves, To::Quick, 0);
    syncs();
    save(&saves, To::Quick, 1);
    assert_eq!(syncs(), 4);

    let (release, released) = mpsc::channel::<()>();
    disk.judge(move |_| {
        released.recv().unwrap_err();
        Verdict::Proceed
    });
    (2..=11_u32).for_each(|value| drop(saves.save_in_background(To::Quick, &value)));
    drop(release);
    saves.finish_saves().unwrap();
    assert_eq!(syncs(), 2 * 10 + 2);
    assert!(!saves.garbage().unwrap().postponed);
}
