//! Random operations against a model, with the power cut at random points of each.

use std::collections::BTreeSet;

use fastrand::Rng;
use persist::Saves;
use persist::saves::{Kind, Record, ResumeError, RunId, To};
use persist::storage::disk::Platform;
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

const AUTOSAVES: usize = 2;
const CUTS_A_STEP: usize = 5;
const FOLDER: &str = "/saves";

/// A save that was reported as written. Each has a value of its own, and later is greater.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Save {
    value: u32,
    kind: Kind,
    run: RunId,
}

struct Player {
    disk: SimulatedDisk,
    saves: Saves,
    random: Rng,
    model: Vec<Save>,
    with_begin: Vec<RunId>,
    last_value: u32,
}

fn open_on(disk: &SimulatedDisk) -> Saves {
    open(&disk.folder(FOLDER)).autosaves(AUTOSAVES)
}

/// What a record leads to. A torn pointer to a commit may leave just the save before it.
fn load(saves: &Saves, record: &Record) -> Option<Save> {
    let value = match saves.resume::<u32>(record, SOLO) {
        Ok(value) => value.loaded,
        Err(ResumeError::Ended) if record.is_cleaned_up() => return None,
        Err(ResumeError::Ended) => saves.state_of(record).unwrap().load().unwrap(),
        Err(ResumeError::Damaged { previous: Some(previous), .. }) => {
            return load(saves, &previous);
        }
        Err(error) => panic!("{record:?} is listed, but: {error}"),
    };
    Some(Save { value, kind: record.kind(), run: record.run().unwrap() })
}

fn found(saves: &Saves) -> Vec<(Record, Save)> {
    let records = saves.list(SOLO).unwrap().into_iter().rev();
    records.filter_map(|record| load(saves, &record).map(|save| (record, save))).collect()
}

impl Player {
    fn act(&mut self) {
        let listed = found(&self.saves);
        let chosen = self.random.choice(&listed);
        match (self.random.u8(..20), self.saves.active_run(), chosen) {
            (0..=2, Some(run), _) => self.save(To::Quick, run, None),
            (3..=7, Some(run), _) => self.save(To::Auto, run, None),
            (8..=9, Some(run), _) => self.save(To::Manual("name"), run, None),
            (10..=11, Some(run), Some((record, old))) if old.kind == Kind::Manual => {
                self.save(To::Over(record), run, Some(*old));
            }
            (12, Some(run), _) => {
                self.last_value += 1;
                self.saves.end(&self.last_value).unwrap();
                self.model.retain(|save| (save.run, save.kind) != (run, Kind::Quick));
                self.model.push(Save { value: self.last_value, kind: Kind::Ended, run });
            }
            (13..=14, _, Some((record, chosen))) => {
                self.saves.clean_up(record).unwrap();
                self.model.retain(|save| save != chosen || save.kind == Kind::Quick);
            }
            (15..=16, ..) => drop(self.saves.collect_garbage().unwrap()),
            (17, _, Some((record, chosen))) if self.random.bool() => {
                self.saves.delete(record).unwrap();
                self.model.retain(|save| save != chosen);
            }
            (17, _, Some((_, chosen))) => {
                self.saves.erase_run(chosen.run).unwrap();
                self.model.retain(|save| save.run != chosen.run);
            }
            (_, _, Some((record, save)))
                if save.kind != Kind::Ended && !record.is_damaged() && self.random.u8(..4) > 0 =>
            {
                assert_eq!(resume(&self.saves, record), save.value);
            }
            _ if self.random.bool() => drop(self.saves.start(SOLO).unwrap()),
            _ => self.with_begin.push(self.saves.start_with_begin(SOLO, &0_u32).unwrap()),
        }
    }

    fn save(&mut self, to: To<'_>, run: RunId, overwritten: Option<Save>) {
        self.last_value += 1;
        let saved = self.saves.save(to, &self.last_value).unwrap();
        assert!(saved.beside.is_none() && saved.housekeeping_error.is_none());
        let kind = saved.record.kind();
        let rivals: Vec<_> =
            self.model.iter().filter(|save| (save.run, save.kind) == (run, kind)).collect();
        let replaced = match kind {
            Kind::Quick => rivals.first().map(|save| **save),
            Kind::Auto if rivals.len() == AUTOSAVES => Some(*rivals[0]),
            _ => overwritten,
        };
        self.model.retain(|save| Some(*save) != replaced);
        self.model.push(Save { value: self.last_value, kind, run });
    }

    /// What survived a cut during the step from `before` to the model.
    fn check_survivors(&self, disk: &SimulatedDisk, before: &[Save]) -> Vec<Save> {
        let saves = open_on(disk);
        // Whatever the index was left as, this must not cost a listed record its archives.
        (0..2).for_each(|_| drop(saves.collect_garbage().unwrap()));
        let found = found(&saves);
        for (record, save) in &found {
            assert!(
                before.contains(save) || self.model.contains(save),
                "{save:?} came from nowhere"
            );
            if self.with_begin.contains(&save.run) {
                assert_eq!(saves.begin_of(record).unwrap().load::<u32>().unwrap(), 0);
            }
        }
        let found: Vec<_> = found.into_iter().map(|(_, save)| save).collect();
        let mut added = self.model.iter().filter(|save| !before.contains(save));
        let has_replacement = added.all(|save| found.contains(save));
        for save in before {
            let may_be_gone = !self.model.contains(save) && has_replacement;
            assert!(found.contains(save) || may_be_gone, "{save:?} is gone");
        }
        found
    }
}

#[test]
fn after_a_power_cut_every_record_has_its_archive_and_no_reported_save_is_gone() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..8 {
        let disk = SimulatedDisk::default();
        let (saves, random) = (open_on(&disk), Rng::with_seed(seed));
        let mut player = Player {
            disk,
            saves,
            random,
            model: Vec::new(),
            with_begin: Vec::new(),
            last_value: 0,
        };
        for _ in 0..30 {
            let before = player.model.clone();
            let ((), images) = player.disk.clone().power_cuts_during(|| player.act());
            let images = player.random.choose_multiple(images, CUTS_A_STEP);
            let settled = player.disk.after_power_cut(seed);
            assert_eq!(
                player.check_survivors(&settled, &player.model),
                player.model,
                "seed {seed}"
            );

            let boot = |image| SimulatedDisk::boot(Platform::Other, image);
            let survivors: Vec<_> =
                images.iter().map(|image| player.check_survivors(&boot(image), &before)).collect();
            if before != player.model {
                outcomes.extend(survivors.iter().map(|found| *found == player.model));
            }
            if player.random.u8(..5) == 0 {
                let cut = player.random.usize(..images.len());
                (player.disk, player.model) = (boot(&images[cut]), survivors[cut].clone());
                player.saves = open_on(&player.disk);
            }
        }
    }
    assert_eq!(outcomes.len(), 2, "cuts fell both before and after the point of no return");
}
