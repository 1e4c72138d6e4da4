//! The package that is being compiled, as cargo describes it to the compiler.

mod sources;
mod targets;

use std::env;
use std::path::{Path, PathBuf};

pub use sources::{Declared, Sources};
pub use targets::Targets;

pub struct Package {
    pub folder: PathBuf,
    /// Its name and version. A package's tests may link an earlier release of it.
    pub id: String,
}

impl Package {
    /// `None` outside cargo.
    pub fn current() -> Option<Self> {
        let (name, version) =
            (env::var("CARGO_PKG_NAME").ok()?, env::var("CARGO_PKG_VERSION").ok()?);
        Some(Self {
            folder: env::var_os("CARGO_MANIFEST_DIR")?.into(),
            id: format!("{name} {version}"),
        })
    }

    /// Whether the compiler is at the library or a program, where `file` declares a type. Tests,
    /// benchmarks, examples, doctests and the build script share the package's name.
    pub fn is_building_its_product(&self, file: Option<&Path>) -> bool {
        let is_example = file.is_some_and(|file| file.starts_with(self.folder.join("examples")));
        let is_doctest = env::var_os("UNSTABLE_RUSTDOC_TEST_PATH").is_some();
        let is_build_script =
            env::var("CARGO_CRATE_NAME").is_ok_and(|n| n.starts_with("build_script_"));
        !(is_separate_test() || is_example || is_doctest || is_build_script)
    }
}

/// Whether the compiler is at an integration test or a benchmark.
pub fn is_separate_test() -> bool {
    env::var_os("CARGO_TARGET_TMPDIR").is_some()
}
