//! Where a package's library and programs begin.

use std::fs;
use std::path::{Path, PathBuf};

pub struct Targets {
    /// The name by which tests reach the library, if there is one.
    pub library: Option<String>,
    pub roots: Vec<PathBuf>,
}

impl Targets {
    pub fn of(folder: &Path) -> Self {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let stated = |table, key| values(&manifest, table, key);

        let library_root = folder.join(stated("[lib]", "path").next().unwrap_or("src/lib.rs"));
        let library = library_root.is_file().then(|| match stated("[lib]", "name").next() {
            Some(name) => name.to_owned(),
            None => std::env::var("CARGO_PKG_NAME").unwrap_or_default().replace('-', "_"),
        });

        let programs = fs::read_dir(folder.join("src/bin")).into_iter().flatten().flatten();
        let programs = programs.map(|entry| entry.path());
        let mut roots: Vec<PathBuf> = [library_root, folder.join("src/main.rs")]
            .into_iter()
            .chain(programs.map(|path| if path.is_dir() { path.join("main.rs") } else { path }))
            .chain(stated("[[bin]]", "path").map(|path| folder.join(path)))
            .filter(|path| path.is_file())
            .collect();
        roots.sort();
        roots.dedup();
        Self { library, roots }
    }
}

/// The strings given for `key` under the heading `table`. Only three such keys are ever read,
/// which does not justify a TOML parser in the build of every game.
fn values<'a>(manifest: &'a str, table: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let mut inside = false;
    manifest.lines().map(str::trim).filter_map(move |line| {
        if line.starts_with('[') {
            inside = line.starts_with(table);
        }
        let (left, right) = line.split_once('=')?;
        (inside && left.trim() == key).then(|| right.split(['"', '\'']).nth(1))?
    })
}
