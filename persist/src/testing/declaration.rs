//! What the derive tells `check!` about each type. Release builds have none of it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::subject::Subject;

/// A derived type of some package in this program.
pub struct Declaration {
    /// The package's name and version.
    pub package: &'static str,
    /// The type's Rust path.
    pub path: &'static str,
    /// The source file.
    pub file: &'static str,
    /// The type's name in files.
    pub name: &'static str,
    /// Its earlier names.
    pub was: &'static [&'static str],
    /// The versions that typed steps lead to.
    pub steps: &'static [u32],
    /// Whether it has an `after_load` hook.
    pub has_after_load: bool,
    /// `None` for a generic type, which can be loaded only as an instance.
    pub subject: Option<Subject>,
    /// Its `serde` fields, retired ones included.
    pub serde_fields: &'static [SerdeField],
}

inventory::collect!(Declaration);

/// How to make a sample of one `serde` field.
pub struct SerdeField {
    /// The slot of its variant, or 0 in a struct, and its own.
    pub slots: (u32, u32),
    /// The bytes of a sample, if its type gives one.
    pub sample: fn() -> Option<Vec<u8>>,
}

impl Declaration {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.was.iter().copied().chain([self.name])
    }

    /// Whether code that came after version `old` may have changed the values of older saves.
    pub(super) fn migrates_since(&self, old: u32) -> bool {
        self.has_after_load || self.steps.iter().any(|step| *step > old)
    }
}

/// A type's name, and the version that the step leads to.
pub(super) type Steps = BTreeSet<(&'static str, u32)>;

thread_local! {
    static STEPS_RUN: RefCell<Option<Steps>> = const { RefCell::new(None) };
}

/// Called when an upgrade step returns.
pub fn note_step(name: &'static str, to: u32) {
    // A load may happen while the thread ends, and then nobody is watching.
    let _ = STEPS_RUN.try_with(|steps| steps.borrow_mut().as_mut().map(|s| s.insert((name, to))));
}

/// The upgrade steps that `work` runs.
pub(super) fn steps_run_by(work: impl FnOnce()) -> Steps {
    STEPS_RUN.set(Some(Steps::new()));
    work();
    STEPS_RUN.take().unwrap_or_default()
}
