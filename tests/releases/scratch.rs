//! A package on disk, and cargo run on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const CHECK: &str = "#[test]\nfn old_saves_still_load() { persist::testing::check!(); }\n";

pub struct Scratch {
    pub folder: PathBuf,
}

/// What a command printed.
#[must_use]
pub struct Ran {
    succeeded: bool,
    text: String,
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Scratch {
    /// An empty package named `game`, with a feature `pets`. The folder's name is fixed, so that
    /// runs do not pile up in the target folder.
    pub fn new(folder: &str) -> Self {
        Self::named(folder, "game", "[features]\npets = []")
    }

    /// `more` follows the dependency on persist in the manifest.
    pub fn named(folder: &str, name: &str, more: &str) -> Self {
        let scratch = Self { folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder) };
        if scratch.folder.exists() {
            fs::remove_dir_all(&scratch.folder).unwrap();
        }
        // With the workspace's profiles and versions, its built dependencies serve here too.
        let root = fs::read_to_string(workspace().join("Cargo.toml")).unwrap();
        let profiles = &root[root.find("[profile").unwrap()..];
        let persist = workspace().join("persist");
        // Cargo would take two packages of one name and version for the same.
        scratch.write(
            "Cargo.toml",
            &format!(
                "[package]\nname = {name:?}\nversion = \"1.0.0+{folder}\"\nedition = \"2024\"\n\
                 [dependencies]\npersist = \"*\"\n{more}\n\
                 [patch.crates-io]\npersist.path = {persist:?}\n[workspace]\n{profiles}"
            ),
        );
        fs::copy(workspace().join("Cargo.lock"), scratch.folder.join("Cargo.lock")).unwrap();
        scratch
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap()
    }

    /// Writes a library of `items` with a plain `check!`.
    pub fn library(&self, items: &str) {
        self.library_checking("", items);
    }

    pub fn library_checking(&self, arguments: &str, items: &str) {
        let check = CHECK.replace("check!()", &format!("check!({arguments})"));
        self.write(
            "src/lib.rs",
            &format!("#![allow(unused)]\nuse persist::Persist;\n{items}\n{check}"),
        );
    }

    /// Replaces text that must be there.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, &text.replace(old, new));
    }

    /// The lock and the fixtures, by path.
    pub fn frozen_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut waiting =
            vec![self.folder.join("persist.lock"), self.folder.join("persist-fixtures")];
        let mut files = BTreeMap::new();
        while let Some(path) = waiting.pop() {
            if let Ok(entries) = fs::read_dir(&path) {
                waiting.extend(entries.map(|entry| entry.unwrap().path()));
            } else if let Ok(bytes) = fs::read(&path) {
                files.insert(path, bytes);
            }
        }
        files
    }

    /// Runs a command line, which may start by setting variables. It is split at each space.
    pub fn run(&self, line: &str) -> Ran {
        let mut words = line.split(' ').peekable();
        let variables: Vec<_> =
            std::iter::from_fn(|| words.next_if(|word| word.contains('='))).collect();
        let mut command = match words.next().unwrap() {
            "cargo" => Command::new(env!("CARGO")),
            program => Command::new(program),
        };
        command.args(words).current_dir(&self.folder);
        command.env_remove("PERSIST_FREEZE").env_remove("PERSIST_ACCEPT");
        command.envs(variables.iter().filter_map(|variable| variable.split_once('=')));
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
        command.env("CARGO_TERM_COLOR", "never");
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Ran { succeeded: output.status.success(), text }
    }

    pub fn test(&self) -> Ran {
        self.run("cargo test --lib")
    }

    pub fn freeze(&self) -> Ran {
        self.run("PERSIST_FREEZE=1 cargo test --lib")
    }
}

impl Ran {
    #[track_caller]
    pub fn passes(self) -> String {
        assert!(self.succeeded, "{}", self.text);
        self.text
    }

    #[track_caller]
    pub fn fails_with(self, phrases: &[&str]) -> String {
        assert!(!self.succeeded, "it passed:\n{}", self.text);
        for phrase in phrases {
            assert!(self.text.contains(phrase), "{phrase:?} is missing from:\n{}", self.text);
        }
        self.text
    }
}
