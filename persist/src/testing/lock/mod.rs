//! Compares the package's types with `persist.lock`, and adds to it.

mod describe;
mod fit;
mod names;
mod render;

persist_derive::shared_lock_modules!();

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;

pub(super) use describe::spell;
use describe::{describe, field_at};
pub(super) use entry::escape;
use entry::{Entry, FILE_NAME};
pub use fit::Fit;

use super::run::{Outcome, Run};
use crate::layout::Named;

/// A type of this build, and its entry.
struct Current {
    named: &'static Named,
    entry: Entry,
}

pub(super) fn check(run: &Run, outcome: &mut Outcome) {
    let path = run.folder.join(FILE_NAME);
    let released = match fs::read_to_string(&path) {
        Ok(text) => parse::parse(&text),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(format!("{FILE_NAME} cannot be read: {error}")),
    };
    let released = match released {
        Ok(released) => released,
        Err(problem) => return outcome.problems.push(problem),
    };
    let current = current_types(run);
    names::check(run, &released, &current, outcome);
    if !outcome.problems.is_empty() {
        return;
    }

    let mut next: BTreeMap<String, &Entry> =
        current.iter().map(|current| (current.entry.label(), &current.entry)).collect();
    let mut breaches = BTreeSet::new();
    for old in &released {
        let namesakes = current.iter().filter(|current| current.entry.answers_to(&old.name));
        let judged = namesakes.map(|current| {
            let is_successor = Fit::of_arguments(&old.arguments, current.named) == Fit::Same;
            (is_successor, breaches_of(old, current, is_successor))
        });
        // A type that has become generic lives on in whichever instance suits it.
        let best = judged.min_by_key(|(is_successor, found)| (!is_successor, found.len()));
        let (has_successor, found) = best.unwrap_or_default();
        breaches.extend(found);
        if !has_successor {
            next.entry(old.label()).or_insert(old);
        }
    }
    outcome.problems.extend(breaches);

    let mut added = next.values().filter(|entry| !released.contains(entry)).peekable();
    if !run.freeze {
        let summary = |entry: &&Entry| format!("{}, version {}", entry.label(), entry.version);
        outcome.unfrozen.extend(added.map(summary));
    } else if added.peek().is_some() || next.len() != released.len() {
        outcome.writes.push((path, render::render(next.into_values()).into_bytes()));
    }
}

/// The package's plain types, and every instance of its generic ones that they or `check!` use.
fn current_types(run: &Run) -> Vec<Current> {
    let plain = run.own.iter().filter_map(|declaration| declaration.subject?.named());
    let reached = run.subjects().flat_map(|subject| subject.closure());
    let instances = reached.filter(|named| run.is_own_generic(named.name));
    let mut seen = BTreeSet::new();
    let distinct = plain.chain(instances).filter(|named| seen.insert((named.id)()));
    distinct.map(|named| Current { named, entry: describe(named) }).collect()
}

/// Other instances of a generic type have the same slots, but may hold other types in them.
fn breaches_of(old: &Entry, current: &Current, is_successor: bool) -> Vec<String> {
    let findings = rules::compare(old, &current.entry);
    let type_checks = findings.type_checks.into_iter().filter(|_| is_successor);
    let retyped = type_checks.filter_map(|check| {
        match Fit::of(&check.released, field_at(current.named, &check.place)?.shape) {
            Fit::Same => None,
            Fit::Wider => check.if_wider,
            Fit::Other => Some(check.if_other),
        }
    });
    findings.breaches.into_iter().map(|breach| breach.message).chain(retyped).collect()
}
