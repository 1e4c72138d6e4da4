//! A save folder and its index. An input is a series of files, each after its name and lengths.

use std::sync::Arc;
use std::time::SystemTime;

use persist::Saves;
use persist::saves::To;
use persist::storage::{Location, Memory, Storage};

use super::mend;

fn saves(folder: &Memory) -> Saves {
    Saves::new("fuzz", 2).storage(folder.clone()).autosaves(1).clock(|| SystemTime::UNIX_EPOCH)
}

fn file(folder: &Memory, name: &str) -> Location {
    Location::new(Arc::new(folder.clone()), name)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let folder = Memory::new();
    let saves = saves(&folder);
    let flatten = || {
        let files = folder.list().unwrap().into_iter().map(|listed| {
            let (name, bytes) =
                (listed.name.as_bytes(), file(&folder, &listed.name).read().unwrap());
            [&[name.len() as u8], name, &(bytes.len() as u16).to_le_bytes(), &bytes].concat()
        });
        files.flatten().collect()
    };
    saves.start_with_begin("solo", &0_u32).unwrap();
    saves.save(To::Manual("one"), (&1_u32, &"title".to_owned())).unwrap();
    let first = flatten();
    saves.save(To::Auto, &2_u32).unwrap();
    saves.end(&3_u32).unwrap();
    vec![first, flatten()]
}

fn split_file<'a>(input: &mut &'a [u8]) -> Option<(&'a str, &'a [u8])> {
    let length = *input.split_off_first()?;
    let name = str::from_utf8(input.split_off(..usize::from(length))?).ok()?;
    let length = u16::from_le_bytes(input.split_off(..2)?.try_into().ok()?);
    Some((name, input.split_off(..usize::from(length))?))
}

pub fn read(mut input: &[u8]) -> bool {
    let folder = Memory::new();
    while let Some((name, bytes)) = split_file(&mut input) {
        file(&folder, name).write(&mend(bytes)).ok();
    }
    let saves = saves(&folder);
    saves.garbage().ok();
    let records = saves.list_all().unwrap_or_default();
    let mut has_resumed = false;
    for record in &records {
        record.header::<String>().ok();
        has_resumed |= saves.resume::<u32>(record, "solo").map(|resumed| resumed.confirm()).is_ok();
    }
    saves.save(To::Auto, &4_u32).ok();
    records.iter().take(1).for_each(|record| drop(saves.clean_up(record)));
    saves.collect_garbage().ok();
    has_resumed
}
