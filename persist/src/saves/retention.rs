//! Which file a save replaces. This decides; it touches no file.

use std::cmp::Reverse;

use super::Kind;
use super::index::{Index, Row};
use super::label::Role;
use super::run::Run;
use super::store::Store;

/// What a save is meant to be.
pub(super) struct Aim {
    pub role: Role,
    pub name: String,
    /// The manual save that the player chose to overwrite, as it was listed.
    pub over: Option<Row>,
}

#[derive(Default)]
pub(super) struct Placement<'a> {
    /// `None` makes a new file.
    pub replace: Option<&'a Row>,
    /// The held file that is the reason for a new one.
    pub beside: Option<&'a Row>,
    /// Autosaves beyond a limit that has been lowered.
    pub surplus: Vec<&'a Row>,
    pub stands_in_for: Option<u64>,
}

impl Aim {
    pub fn at(role: Role) -> Self {
        Self { role, name: String::new(), over: None }
    }

    pub fn place<'a>(&self, store: &Store, run: &Run, index: &'a Index) -> Placement<'a> {
        let Role::Save(kind) = self.role else { return Placement::default() };
        let rivals = index.rows.iter().filter(|row| {
            row.is_live() && row.kind() == Some(kind) && self.competes_with(store, run, kind, row)
        });
        let foremost = rivals.clone().max_by_key(|row| precedence(row));
        let stands_in_for = foremost
            .filter(|row| run.slot.is_some() && store.is_too_new(row))
            .and_then(|row| row.label.as_ref().map(|label| label.sequence));
        let (mut free, held): (Vec<_>, Vec<_>) =
            rivals.partition(|row| store.held(row, Some(run)).is_none() && self.expects(run, row));

        let limit = if kind == Kind::Auto {
            free.sort_by_key(|row| row.sequence());
            store.autosaves.get()
        } else {
            free.sort_by_key(|row| {
                let is_resumed = run.resumed.as_ref() == Some(&row.file);
                Reverse((run.wrote(row), is_resumed, row.run() == Some(run.id), precedence(row)))
            });
            1
        };
        let mut placement = Placement { stands_in_for, ..Placement::default() };
        if free.len() >= limit {
            placement.replace = Some(free[0]);
            if kind == Kind::Auto {
                placement.surplus = free[1..=free.len() - limit].to_vec();
            }
        } else if free.len() + held.len() >= limit {
            placement.beside = held.into_iter().max_by_key(|row| (!row.is_copy(), row.sequence()));
        }
        placement
    }

    fn competes_with(&self, store: &Store, run: &Run, kind: Kind, row: &Row) -> bool {
        match (kind, &row.label) {
            (Kind::Ended, _) => false,
            (Kind::Manual, _) => self.over.as_ref().is_some_and(|over| over.file == row.file),
            (_, Some(label)) => store.is_own(label) && store.is_rival(run, kind, label),
            // Only a slot's name tells whose a file is.
            (_, None) => matches!(kind, Kind::Slot(_)),
        }
    }

    /// Whether the file holds the save that the player chose, or one made here since.
    fn expects(&self, run: &Run, row: &Row) -> bool {
        self.over.as_ref().is_none_or(|over| over.label == row.label || run.wrote(row))
    }
}

/// Orders the files of one slot: the greatest is the slot's save.
///
/// What an earlier release wrote beside a later one's save comes just below that save, so that each
/// release finds its own.
pub(super) fn precedence(row: &Row) -> impl Ord + use<> {
    let stands_in_for = row.label.as_ref().and_then(|label| label.stands_in_for);
    (stands_in_for.unwrap_or(row.sequence()), stands_in_for.is_none(), row.sequence())
}
