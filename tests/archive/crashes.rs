//! Every call of every kind of save is failed in turn, and the power is cut at every point.

use std::collections::BTreeSet;

use persist::archive::{Archive, Key, Target};
use persist::storage::Location;
use persist::storage::disk::{Disk, Platform};
use persist::{ErrorKind, Result};
use persist_tests::disk::{Call, Image, SimulatedDisk, Verdict};

use crate::support::*;

/// What the slot holds; `None` if there is no file.
type State = Option<Content>;

/// A disk that is ready for the save under test.
struct Scene {
    disk: SimulatedDisk,
    /// What the slot may hold until that save succeeds.
    old: Vec<State>,
    new: State,
    save: Box<dyn Fn() -> Result<()>>,
}

fn slot(disk: &SimulatedDisk) -> Location {
    disk.file("/game/saves", "slot.sav")
}

fn state_of(disk: &SimulatedDisk) -> Result<State> {
    match content_at(&slot(disk)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// A disk on which these commits were made, and the last of them.
fn history(commits: &[Edits]) -> (SimulatedDisk, Option<Archive>) {
    let disk = SimulatedDisk::default();
    let save = |base: Option<Archive>, edits| {
        Some(commit(&slot(&disk), base.as_ref(), edits).unwrap().archive)
    };
    let base = commits.iter().fold(None, save);
    (disk, base)
}

fn committing(disk: SimulatedDisk, base: Option<Archive>) -> Scene {
    let mut edits = chunks_of_day(9, [1, 7], 30);
    edits.push((chunk(2), None));
    let content = base.as_ref().map(|base| content_of(base).unwrap()).unwrap_or_default();
    let (file, new) = (slot(&disk), Some(edited(&content, &edits)));
    let save = Box::new(move || commit(&file, base.as_ref(), &edits).map(drop));
    Scene { old: vec![state_of(&disk).unwrap()], disk, new, save }
}

/// An earlier attempt made the outer folder, and was killed before it could sync that.
fn create() -> Scene {
    let disk = SimulatedDisk::default();
    disk.create_folder("/game".as_ref()).unwrap();
    committing(disk, None)
}

fn update() -> Scene {
    let (disk, base) = history(&[chunks_of_day(1, 0..3, 30), chunks_of_day(2, [0], 30)]);
    committing(disk, base)
}

fn update_from_another_file() -> Scene {
    let (disk, _) = history(&[chunks_of_day(1, 0..5, 30)]);
    let base = commit(&disk.file("/game/saves", "other.sav"), None, &chunks_of_day(1, 2..4, 30));
    committing(disk, Some(base.unwrap().archive))
}

fn compaction() -> Scene {
    let (disk, base) = history(&[chunks_of_day(1, [0], 36_000), chunks_of_day(2, 0..3, 30)]);
    committing(disk, base)
}

fn recovery_from_a_damaged_commit() -> Scene {
    let (disk, _) = history(&[chunks_of_day(1, 0..3, 30), chunks_of_day(2, [0], 30)]);
    let bytes = slot(&disk).read().unwrap();
    slot(&disk).write(&bytes[..bytes.len() - 1]).unwrap();
    let base = Archive::open(slot(&disk)).unwrap();
    assert!(base.fell_back().is_some());
    committing(disk, Some(base))
}

fn kill_at(disk: &SimulatedDisk, last: fn(Call) -> bool) {
    let mut dead = false;
    disk.fail(move |_, call| {
        dead |= last(call);
        dead
    });
}

/// The writer died halfway through its records.
fn recovery_from_a_killed_append() -> Scene {
    let (disk, base) = history(&[chunks_of_day(1, 0..3, 30)]);
    kill_at(&disk, |call| call == Call::Write);
    commit(&slot(&disk), base.as_ref(), &chunks_of_day(2, 0..9, 30)).unwrap_err();
    disk.heal();
    committing(disk, base)
}

/// The writer wrote its whole commit, and died when the sync failed.
fn recovery_from_an_unsynced_append() -> Scene {
    let (disk, base) = history(&[chunks_of_day(1, 0..3, 30)]);
    let durable = state_of(&disk).unwrap();
    kill_at(&disk, |call| matches!(call, Call::Sync(_)));
    commit(&slot(&disk), base.as_ref(), &chunks_of_day(2, [0], 30)).unwrap_err();
    disk.heal();
    let mut scene = committing(disk.clone(), Archive::open(slot(&disk)).ok());
    scene.old.push(durable);
    scene
}

/// The file is in place, and its name is not durable yet.
fn recovery_from_a_killed_replacement() -> Scene {
    let (disk, _) = history(&[chunks_of_day(1, 0..3, 30)]);
    let durable = state_of(&disk).unwrap();
    kill_at(&disk, |call| matches!(call, Call::SyncFolder(_)));
    let target = Target::lock(slot(&disk)).unwrap().without_previous();
    target.commit(None, applying(&chunks_of_day(2, 0..3, 30))).unwrap_err();
    disk.heal();
    let mut scene = committing(disk.clone(), Archive::open(slot(&disk)).ok());
    scene.old.push(durable);
    scene
}

fn replacing_one_value() -> Scene {
    let disk = SimulatedDisk::default();
    persist::save(slot(&disk), &noise(1, 50)).unwrap();
    let (file, new) = (slot(&disk), Some(Content::from([(Key::Value, noise(2, 40))])));
    let save = Box::new(move || persist::save(&file, &noise(2, 40)));
    Scene { old: vec![state_of(&disk).unwrap()], disk, new, save }
}

fn deletion() -> Scene {
    let (disk, _) = history(&[chunks_of_day(1, 0..3, 30)]);
    let file = slot(&disk);
    Scene {
        old: vec![state_of(&disk).unwrap()],
        disk,
        new: None,
        save: Box::new(move || file.delete()),
    }
}

/// Checks outcomes, and remembers them so that none is checked twice.
#[derive(Default)]
struct Inspector {
    seen: BTreeSet<(Image, Vec<State>)>,
}

impl Inspector {
    /// The slot holds one of the allowed states, and the next save works.
    fn check(&mut self, images: Vec<Image>, allowed: &[State]) -> Result<(), String> {
        for image in images {
            if self.seen.insert((image.clone(), allowed.to_vec())) {
                let disk = SimulatedDisk::boot(Platform::Other, &image);
                expect(&disk, allowed)?;
                let (save, next) = next_save(&disk);
                save().map_err(|error| format!("the save after a power cut failed: {error}"))?;
                expect(&disk, &[next])?;
            }
        }
        Ok(())
    }

    /// Runs a save, and cuts the power at each point in it and after it.
    fn check_save(
        &mut self,
        disk: &SimulatedDisk,
        save: &dyn Fn() -> Result<()>,
        mut allowed: Vec<State>,
        new: State,
    ) -> Result<(Result<()>, Vec<State>), String> {
        let (outcome, images) = disk.power_cuts_during(save);
        disk.heal();
        allowed.push(new.clone());
        self.check(images, &allowed)?;
        if outcome.is_ok() {
            allowed = vec![new];
        }
        expect(disk, &allowed)?;
        self.check(disk.power_cuts(), &allowed)?;
        Ok((outcome, allowed))
    }
}

fn expect(disk: &SimulatedDisk, allowed: &[State]) -> Result<(), String> {
    match state_of(disk) {
        Ok(state) if allowed.contains(&state) => Ok(()),
        Ok(state) => Err(format!("the slot holds a state that it should not: {state:?}")),
        Err(error) => Err(format!("the slot does not load: {error}")),
    }
}

/// A save of one more chunk on top of whatever the slot holds, and the state that it gives.
fn next_save(disk: &SimulatedDisk) -> (impl Fn() -> Result<()> + use<>, State) {
    let base = Archive::open(slot(disk)).ok();
    let base = base.filter(|base| base.fingerprint(&Key::Value).unwrap().is_none());
    let content = base.as_ref().map(|base| content_of(base).unwrap()).unwrap_or_default();
    let (file, edits) = (slot(disk), chunks_of_day(10, [8], 30));
    let next = Some(edited(&content, &edits));
    (move || commit(&file, base.as_ref(), &edits).map(drop), next)
}

fn is_sync(call: &Call) -> bool {
    matches!(call, Call::Sync(_) | Call::SyncFolder(_))
}

fn calls_of(stage: fn() -> Scene) -> Vec<Call> {
    let scene = stage();
    scene.disk.take_calls();
    (scene.save)().unwrap();
    scene.disk.take_calls()
}

/// `prepare` sets up the faults. The save after the faulty one has its power cut everywhere too.
fn trial(
    stage: fn() -> Scene,
    inspector: &mut Inspector,
    prepare: impl FnOnce(&SimulatedDisk),
) -> Result<Result<()>, String> {
    let Scene { disk, old, new, save } = stage();
    prepare(&disk);
    let (outcome, allowed) = inspector.check_save(&disk, &*save, old, new)?;
    let (save, next) = next_save(&disk);
    let (next_outcome, _) = inspector.check_save(&disk, &save, allowed, next)?;
    next_outcome.map_err(|error| format!("the next save failed: {error}"))?;
    Ok(outcome)
}

fn sweep(stage: fn() -> Scene, replaces_the_file: bool) {
    let (calls, inspector) = (calls_of(stage), &mut Inspector::default());
    assert_eq!(calls.contains(&Call::Rename), replaces_the_file);
    trial(stage, inspector, |_| {}).unwrap().unwrap();
    for (at, call) in calls.into_iter().enumerate() {
        for lasting in [false, true] {
            let fails = move |number, _| number == at || (lasting && number > at);
            let outcome = trial(stage, inspector, |disk| disk.fail(fails))
                .unwrap_or_else(|fault| panic!("call {at}, {call:?}, lasting: {lasting}: {fault}"));
            // Only tidying up may fail in silence.
            assert!(outcome.is_err() || call == Call::Remove, "call {at}, {call:?}, was ignored");
        }
    }
    println!("{} outcomes of a power cut were checked", inspector.seen.len());
}

#[test]
fn a_first_save_survives_every_failure() {
    sweep(create, true);
}

#[test]
fn an_append_survives_every_failure() {
    sweep(update, false);
}

#[test]
fn an_append_from_another_file_survives_every_failure() {
    sweep(update_from_another_file, false);
}

#[test]
fn a_compaction_survives_every_failure() {
    sweep(compaction, true);
}

#[test]
fn the_save_after_damage_survives_every_failure() {
    sweep(recovery_from_a_damaged_commit, true);
}

#[test]
fn the_save_after_a_killed_append_survives_every_failure() {
    sweep(recovery_from_a_killed_append, false);
}

#[test]
fn the_save_after_an_unsynced_append_survives_every_failure() {
    sweep(recovery_from_an_unsynced_append, true);
}

#[test]
fn the_records_of_two_unfinished_saves_never_mix_into_one() {
    let attempt = |day| {
        let file = in_memory();
        let base = commit(&file, None, &chunks_of_day(1, 0..3, 30)).unwrap().archive;
        let before = file.read().unwrap();
        commit(&file, Some(&base), &chunks_of_day(day, 0..3, 30)).unwrap();
        ([&before[..], &file.read().unwrap()[before.len()..]].concat(), before.len())
    };
    let ((first, start), (second, _)) = (attempt(2), attempt(3));
    let day = |day| edited(&Content::new(), &chunks_of_day(day, 0..3, 30));
    assert_eq!(content_at(&holding(&first)).unwrap(), day(2));
    for seam in start..first.len() {
        let content = content_at(&holding(&[&second[..seam], &first[seam..]].concat())).unwrap();
        assert!([day(1), day(2), day(3)].contains(&content), "seam at {seam}");
    }
}

#[test]
fn a_game_that_saves_again_to_its_own_file_waits_for_one_sync() {
    assert_eq!(calls_of(update).into_iter().filter(is_sync).count(), 1);
}

#[test]
fn the_save_after_a_killed_replacement_survives_every_failure() {
    sweep(recovery_from_a_killed_replacement, false);
}

#[test]
fn saving_one_value_survives_every_failure() {
    sweep(replacing_one_value, true);
}

#[test]
fn a_deletion_survives_every_failure() {
    sweep(deletion, false);
}

#[test]
fn removing_any_one_sync_loses_a_save() {
    // Between them, these reach every sync in the folder back end.
    let stages: [(fn() -> Scene, usize); 4] =
        [(create, 4), (recovery_from_a_killed_replacement, 2), (compaction, 2), (deletion, 1)];
    for (stage, syncs) in stages {
        let calls = calls_of(stage);
        assert_eq!(calls.iter().filter(|call| is_sync(call)).count(), syncs);
        for (at, call) in calls.iter().enumerate().filter(|(_, call)| is_sync(call)) {
            let mut numbers = 0..;
            let without = move |_| match numbers.next() == Some(at) {
                true => Verdict::Ignore,
                false => Verdict::Proceed,
            };
            let fault = trial(stage, &mut Inspector::default(), |disk| disk.judge(without));
            assert!(fault.is_err(), "nothing missed call {at}, {call:?}, of {calls:?}");
        }
    }
}
