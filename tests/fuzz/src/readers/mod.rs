//! Each reader of outside bytes, with inputs to start from. Any input must give a value or an error.

mod archive;
mod bincode;
mod checksums;
mod columns;
mod index;
mod lock;

use std::sync::Arc;

use persist::Options;
use persist::inspect::AnySave;
use persist::storage::{Location, Memory};

pub use checksums::mend;

#[derive(Clone, Copy)]
pub struct Reader {
    pub name: &'static str,
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Returns whether the input loaded.
    pub read: fn(&[u8]) -> bool,
}

pub static ALL: [Reader; 5] = [
    Reader { name: "archive", seeds: archive::seeds, read: archive::read },
    Reader { name: "columns", seeds: columns::seeds, read: columns::read },
    Reader { name: "index", seeds: index::seeds, read: index::read },
    Reader { name: "lock", seeds: lock::seeds, read: lock::read },
    Reader { name: "bincode", seeds: bincode::seeds, read: bincode::read },
];

/// With so low a limit, any reader that takes much memory or time has failed to count something.
const OPTIONS: Options = Options::new().size_limit(1 << 20).threads(false);

fn in_memory(bytes: &[u8]) -> Location {
    let file = Location::new(Arc::new(Memory::new()), "fuzzed.sav");
    file.write(bytes).unwrap();
    file
}

/// Reads a file by its own layouts, and prints what it holds.
fn read_as_values(file: &Location) {
    let Ok(save) = AnySave::open(file).map(|save| save.options(OPTIONS)) else { return };
    for table in save.tables().flatten() {
        for row in table.rows().unwrap_or_default().iter().take(3) {
            std::hint::black_box(format!("{table}: {}", row.value));
        }
    }
}
