//! One run of `check!`: gathers the package's types, checks them, and writes what it may.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use super::declaration::Declaration;
use super::subject::{Sample, Subject};
use super::{fixtures, lock};
use crate::storage::Location;

/// What `check!` knows when it is compiled.
pub struct Package<'a> {
    /// The package's name and version.
    pub id: &'a str,
    /// Where its `Cargo.toml` was at that time.
    pub folder: &'a str,
    /// The names that its source declares, and for each whether some builds may lack it.
    pub in_source: &'a [(&'a str, bool)],
    /// The modules and types that exist only in tests, by their paths below the crate's root.
    pub test_paths: &'a [&'a str],
    /// The types listed in `check!`.
    pub instances: &'a [Subject],
    /// The names of types that were deleted on purpose.
    pub retired: &'a [&'a str],
    /// The author's samples.
    pub samples: &'a [Sample],
}

pub(super) struct Run<'a> {
    pub package: &'a Package<'a>,
    pub folder: PathBuf,
    /// The derived types of the package, by name.
    pub own: Vec<&'static Declaration>,
    /// Those of the libraries that it uses.
    pub foreign: Vec<&'static Declaration>,
    pub freeze: bool,
    pub accept: bool,
}

/// What a run has found.
#[derive(Default)]
pub(super) struct Outcome {
    /// What the author has to mend. While there is any, nothing is written.
    pub problems: Vec<String>,
    /// What only needs freezing.
    pub unfrozen: Vec<String>,
    pub writes: Vec<(PathBuf, Vec<u8>)>,
}

impl Package<'_> {
    /// Panics with everything that is wrong.
    #[track_caller]
    pub fn check(&self) {
        let (run, mut outcome) = (Run::new(self), Outcome::default());
        lock::check(&run, &mut outcome);
        if outcome.problems.is_empty() {
            fixtures::check(&run, &mut outcome);
        }
        let Outcome { mut problems, unfrozen, writes } = outcome;
        if problems.is_empty() {
            let written =
                writes.iter().try_for_each(|(path, bytes)| Location::from(path).write(bytes));
            problems.extend(written.err().map(|error| error.to_string()));
        }
        if !unfrozen.is_empty() {
            problems.push(format!(
                "these are not frozen yet:\n  {}\nRun `PERSIST_FREEZE=1 cargo test`, \
                 and commit persist.lock and persist-fixtures.",
                unfrozen.join("\n  ")
            ));
        }
        assert!(problems.is_empty(), "\nerror: {}\n", problems.join("\n\nerror: "));
    }

    fn is_test_type(&self, declaration: &Declaration) -> bool {
        let (_, path) = declaration.path.split_once("::").unwrap_or_default();
        let rests = self.test_paths.iter().filter_map(|test| path.strip_prefix(test));
        rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with("::"))
    }
}

impl<'a> Run<'a> {
    fn new(package: &'a Package<'a>) -> Self {
        // A library's tests may link the library a second time.
        let mut seen = BTreeSet::new();
        let mut all: Vec<&Declaration> = inventory::iter::<Declaration>()
            .filter(|it| seen.insert((it.package, it.path, it.file, it.name)))
            .collect();
        all.sort_by_key(|it| (it.name, it.path));
        let (mut own, mut foreign): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.package == package.id);
        own.retain(|it| !package.is_test_type(it));
        // What persist keeps in a save for itself is not the author's to record.
        foreign.retain(|it| !it.package.starts_with(concat!(env!("CARGO_PKG_NAME"), " ")));

        let is_set = |variable| env::var_os(variable).is_some_and(|value| value == "1");
        Self {
            package,
            // A checkout can move without being built again.
            folder: env::var_os("CARGO_MANIFEST_DIR").map_or(package.folder.into(), PathBuf::from),
            own,
            foreign,
            freeze: is_set("PERSIST_FREEZE"),
            accept: is_set("PERSIST_ACCEPT"),
        }
    }

    /// The package's types, and those that `check!` lists or has samples of.
    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        let listed = self.package.instances.iter().copied();
        let sampled = self.package.samples.iter().map(|sample| sample.subject);
        self.own.iter().filter_map(|it| it.subject).chain(listed).chain(sampled)
    }

    pub fn declaration(&self, name: &str) -> Option<&'static Declaration> {
        self.own.iter().chain(&self.foreign).copied().find(|it| it.name == name)
    }

    pub fn is_own_generic(&self, name: &str) -> bool {
        self.own.iter().any(|it| it.name == name && it.subject.is_none())
    }
}
