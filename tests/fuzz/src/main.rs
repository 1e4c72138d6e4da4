//! Fuzzes the reader that `PERSIST_FUZZ` names, and first writes its seeds to `PERSIST_SEEDS`.
#![no_main]

mod readers;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use readers::Reader;

static READER: LazyLock<&Reader> = LazyLock::new(|| {
    let name = env::var("PERSIST_FUZZ").unwrap_or_default();
    let reader = readers::ALL.iter().find(|reader| reader.name == name);
    reader.unwrap_or_else(|| {
        panic!("set PERSIST_FUZZ to one of {:?}", readers::ALL.map(|own| own.name))
    })
});

fn write_seeds() {
    let Some(folder) = env::var_os("PERSIST_SEEDS").map(PathBuf::from) else { return };
    for (number, seed) in (READER.seeds)().iter().enumerate() {
        fs::write(folder.join(format!("seed-{number}")), seed).expect("the folder is writable");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (READER.read)(input);
});
