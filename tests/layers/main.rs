//! Each layer of the runtime uses only those before it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 11] = [
    "error", "layout", "codec", "storage", "archive", "world", "saves", "inspect", "bevy",
    "testing", "cli",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The first segment of each path in `code` that starts at the crate's root.
fn roots(code: &str) -> Vec<&str> {
    let name = |text: &'_ str| {
        text.len() - text.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_').len()
    };
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').map(str::trim).collect(),
        None => vec![rest],
    });
    paths.map(|path| &path[..name(path)]).collect()
}

#[test]
fn no_layer_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../persist/src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let offers = |layer: &str, name: &str| {
        let exports =
            root.lines().filter_map(|line| line.strip_prefix(&format!("pub use {layer}::")));
        name == layer
            || exports
                .flat_map(|names| names.split([',', ' ', '{', '}', ';']))
                .any(|export| export == name)
    };

    let mut faults = Vec::new();
    for (position, layer) in LAYERS.iter().enumerate() {
        for file in sources(&source.join(layer)) {
            let text = fs::read_to_string(&file).unwrap();
            // Docs may point anywhere, and what a macro expands to is the user's code.
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code = lines.collect::<Vec<_>>().join("\n").replace("$crate::", "");
            for name in roots(&code).into_iter().filter(|name| !name.is_empty()) {
                if LAYERS[position + 1..].iter().any(|later| offers(later, name)) {
                    faults.push(format!("{} uses crate::{name}", file.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
