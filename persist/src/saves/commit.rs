//! Writing one archive, and then bringing the index up to date.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::index::{Headers, Index, Mark, Row};
use super::label::Label;
use super::retention::{Aim, Placement};
use super::run::Run;
use super::state::Payload;
use super::store::{Store, changed_meanwhile, lock_target, retrying};
use super::{Held, Record, Saved, names};
use crate::archive::{Archive, Key};
use crate::world::SaveReport;
use crate::world::replacing::Loss;
use crate::{Error, ErrorKind, Result};

/// All that was settled when a save was asked for.
pub(super) struct Save {
    pub store: Store,
    pub run: Arc<Run>,
    pub request: u64,
    pub aim: Aim,
    pub time: SystemTime,
    pub play_time: Duration,
}

pub(super) struct Written {
    row: Row,
    beside: Option<Record>,
    pub report: SaveReport,
    housekeeping_error: Option<Error>,
}

impl Save {
    pub fn write_record(&self, payload: &dyn Payload) -> Result<Saved> {
        let Written { row, beside, report, housekeeping_error } = self.write(payload)?;
        let record = Record::new(row, None).expect("only a begin archive has no record");
        Ok(Saved { record, beside, report, housekeeping_error })
    }

    pub fn write(&self, payload: &dyn Payload) -> Result<Written> {
        self.refuse_other_runs_world(payload)?;
        retrying(|| {
            let index = self.store.index(Headers::Skip)?;
            let placement = self.place(&index, payload)?;
            let (row, report) = self.commit(&index, &placement, payload)?;
            let beside = placement.beside.and_then(|held| {
                let reason = self.store.held(held, Some(&self.run));
                Record::new(held.clone(), reason.or(Some(Held::ChangedElsewhere)))
            });
            let housekeeping_error = self.update_index(&row, &placement, beside.as_ref()).err();
            Ok(Written { row, beside, report, housekeeping_error })
        })
    }

    /// A resume that was not confirmed, or a replay, leaves another run's world in the `Game`.
    fn refuse_other_runs_world(&self, payload: &dyn Payload) -> Result<()> {
        let loaded = payload.base().and_then(|base| Label::read(&base).ok()).map(|label| label.run);
        if !self.run.accepts_world_of(loaded) {
            let cause = "the world was loaded from another run than the active one: \
                         confirm its resume, resume the active run again, or start a new one";
            return Err(Error::new(ErrorKind::Misuse, cause));
        }
        Ok(())
    }

    /// Only the state can tell whether a file's types are too new, or one of its chunks was refused.
    fn place<'a>(&self, index: &'a Index, payload: &dyn Payload) -> Result<Placement<'a>> {
        let storage = self.store.storage()?;
        for row in index.rows.iter().filter(|row| row.is_live()) {
            if payload.lost_values_of(&storage.path_of(&row.file)) {
                self.store.note_held(row, Held::Refusals);
            }
        }
        'again: loop {
            let placement = self.aim.place(&self.store, &self.run, index);
            for row in placement.replace.iter().chain(&placement.surplus) {
                if !self.run.wrote(row)
                    && self.store.turns_out_held(row, |file| payload.check(file))?
                {
                    continue 'again;
                }
            }
            return Ok(placement);
        }
    }

    fn commit(
        &self,
        index: &Index,
        placement: &Placement<'_>,
        payload: &dyn Payload,
    ) -> Result<(Row, SaveReport)> {
        let file = placement.replace.map_or_else(|| self.new_name(index), |row| row.file.clone());
        let target = lock_target(self.store.storage()?, &file)?;
        let is_as_listed = match (placement.replace, target.archive()) {
            (_, Err(error)) if error.kind() == ErrorKind::NotFound => true,
            (Some(row), found) => found.ok().map(|archive| archive.revision().0) == row.revision,
            (None, _) => false,
        };
        if !is_as_listed {
            return Err(changed_meanwhile().in_file(self.store.location(&file)?.path()));
        }
        let label = self.label(index, placement)?;
        self.run.note_attempt(&label);
        let (archive, report) = payload.commit(target, &label.to_entry()?)?;
        self.run.note_written(&label, archive.revision());
        // The save has landed, so a failure to read it back is no failure to save.
        let header = archive.read(&Key::Header).unwrap_or_default();
        Ok((Row::of(&file, &archive, label, header), report))
    }

    fn new_name(&self, index: &Index) -> String {
        let slot = self.run.slot.map(names::of_slot).filter(|name| index.get(name).is_none());
        let salt = (self.time, self.run.id, index.next_sequence());
        slot.unwrap_or_else(|| names::of_archive(self.aim.role, names::random(salt)))
    }

    fn label(&self, index: &Index, placement: &Placement<'_>) -> Result<Label> {
        let game = self.store.game()?;
        Ok(Label {
            game: game.id.clone(),
            version: game.version,
            run: self.run.id,
            mode: self.run.mode.clone(),
            role: self.aim.role,
            name: self.aim.name.clone(),
            sequence: index.next_sequence(),
            started: self.run.started,
            saved: self.time,
            play_time: self.play_time,
            replaced_run: placement.replace.and_then(Row::run).filter(|run| *run != self.run.id),
            stands_in_for: placement.stands_in_for,
        })
    }

    fn update_index(
        &self,
        written: &Row,
        placement: &Placement<'_>,
        beside: Option<&Record>,
    ) -> Result<()> {
        // While saves queue up, the last one indexes them all, which halves the others' syncs.
        let is_plain = placement.replace.is_some_and(|row| row.mark.is_none());
        if is_plain && placement.surplus.is_empty() && self.run.has_request_after(self.request) {
            return Ok(());
        }
        self.store.amend(|index| {
            index.edit(written, |row| row.mark = None);
            for surplus in &placement.surplus {
                index.edit(surplus, |row| row.released = true);
            }
            for row in &mut index.rows {
                let held = match beside.filter(|beside| beside.file() == row.file) {
                    Some(beside) => beside.held(),
                    None => self.store.held(row, Some(&self.run)),
                };
                row.mark = match held {
                    Some(Held::ChangedElsewhere) => Some(Mark::ChangedElsewhere),
                    Some(Held::Refusals) => Some(Mark::Refusals),
                    _ => row.mark,
                };
            }
        })
    }
}

impl Store {
    /// Whether `check` finds types in a file that this build cannot read. If so, it is held from now on.
    pub fn turns_out_held(
        &self,
        row: &Row,
        check: impl FnOnce(&Archive) -> Result<Loss>,
    ) -> Result<bool> {
        use ErrorKind::{Damaged, Mismatch, NotASave, NotFound, TooNew};
        match Archive::open(self.location(&row.file)?).and_then(|archive| check(&archive)) {
            Err(error) if error.kind() == TooNew => self.note_held(row, Held::TooNew),
            Ok(Loss::UnreadableValues) => self.hold_for_refusals(row),
            Err(error) if !matches!(error.kind(), Damaged | Mismatch | NotASave | NotFound) => {
                return Err(error);
            }
            _ => return Ok(false),
        }
        // A row with no revision was not made from the archive that has just been read.
        self.noted(row).map(|_| true).ok_or_else(changed_meanwhile)
    }
}
