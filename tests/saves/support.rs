use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use persist::saves::{Kind, Record, To};
use persist::storage::{Blob, Listed, Memory, Storage, Update};
use persist::{Persist, Result, Saves};

pub const SOLO: &str = "solo";
pub const ONLINE: &str = "online";
pub const INDEX: &str = "index.persist";

#[derive(Persist, Debug, PartialEq)]
pub struct Header {
    pub title: String,
}

pub fn header(title: &str) -> Header {
    Header { title: title.to_owned() }
}

/// One type, as two releases have it.
#[derive(Persist, Debug, PartialEq)]
#[persist(name = "test.Hero")]
pub struct OldHero {
    pub gold: u32,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "test.Hero", version = 2)]
pub struct NewHero {
    pub gold: u32,
    #[persist(since = 2)]
    pub gems: u32,
}

pub fn open(storage: &(impl Storage + Clone + 'static)) -> Saves {
    release(storage, 1)
}

pub fn release(storage: &(impl Storage + Clone + 'static), version: u32) -> Saves {
    Saves::new("dungeon", version).storage(storage.clone())
}

/// An empty store, and a handle on it with a run under way.
pub fn playing() -> (Memory, Saves) {
    let memory = Memory::new();
    let saves = open(&memory);
    saves.start(SOLO).unwrap();
    (memory, saves)
}

pub fn save(saves: &Saves, to: To<'_>, value: u32) -> Record {
    saves.save(to, &value).unwrap().record
}

pub fn resume(saves: &Saves, record: &Record) -> u32 {
    saves.resume(record, record.mode()).unwrap().confirm()
}

pub fn latest(saves: &Saves) -> Record {
    saves.latest(SOLO).unwrap().expect("there is something to continue")
}

/// The kind and the saved number of every record, newest first.
pub fn contents(saves: &Saves) -> Vec<(Kind, u32)> {
    let content = |record| (Record::kind(record), saves.state_of(record).unwrap().load().unwrap());
    saves.list_all().unwrap().iter().map(content).collect()
}

/// Every file but the index.
pub fn files(storage: &dyn Storage) -> BTreeMap<String, Vec<u8>> {
    let names = storage.list().unwrap().into_iter().map(|file| file.name);
    names.filter(|name| name != INDEX).map(|name| (name.clone(), read(storage, &name))).collect()
}

pub fn begin_files(storage: &dyn Storage) -> Vec<String> {
    files(storage).into_keys().filter(|name| name.starts_with("begin")).collect()
}

pub fn read(storage: &dyn Storage, name: &str) -> Vec<u8> {
    storage.open(name).unwrap().read_all().unwrap()
}

pub fn write(storage: &dyn Storage, name: &str, bytes: &[u8]) {
    storage.update(name).unwrap().replace_with(bytes).unwrap();
}

pub fn delete(storage: &dyn Storage, name: &str) {
    storage.update(name).unwrap().delete().unwrap();
}

pub fn change(storage: &dyn Storage, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = read(storage, name);
    change(&mut bytes);
    write(storage, name, &bytes);
}

/// Another machine's copy of a store.
pub fn copy_of(storage: &dyn Storage) -> Memory {
    let copy = Memory::new();
    for file in storage.list().unwrap() {
        write(&copy, &file.name, &read(storage, &file.name));
    }
    copy
}

/// Bytes that do not compress, and so lie in a file as they are.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Changes one byte of the place where `noise` is stored.
pub fn spoil(storage: &dyn Storage, name: &str, noise: &[u8]) {
    change(storage, name, |bytes| {
        let place = bytes.windows(16).position(|window| window == &noise[..16]);
        bytes[place.expect("the noise is stored as it is")] ^= 1;
    });
}

/// A clock that the test sets, in seconds.
#[derive(Clone, Default)]
pub struct Clock(Arc<AtomicU64>);

impl Clock {
    pub fn set(&self, seconds: u64) {
        self.0.store(seconds, Ordering::Relaxed);
    }

    pub fn drive(&self, saves: Saves) -> Saves {
        let clock = self.clone();
        saves.clock(move || at(clock.0.load(Ordering::Relaxed)))
    }
}

pub fn at(seconds: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)
}

type Hook = Box<dyn FnOnce() + Send>;

/// A store that notes which archives are opened, and lets a test act in the middle of a call.
#[derive(Clone, Default)]
pub struct Watched {
    pub memory: Memory,
    opened: Arc<Mutex<Vec<String>>>,
    before_update: Arc<Mutex<Option<(String, Hook)>>>,
}

impl Watched {
    pub fn take_opened(&self) -> Vec<String> {
        let mut names = std::mem::take(&mut *self.opened.lock().unwrap());
        names.retain(|name| name != INDEX);
        names.dedup();
        names
    }

    /// Runs `hook` once, just before the next update of a file whose name starts so.
    pub fn before_update(&self, start: &str, hook: impl FnOnce() + Send + 'static) {
        *self.before_update.lock().unwrap() = Some((start.to_owned(), Box::new(hook)));
    }
}

impl Storage for Watched {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        self.opened.lock().unwrap().push(name.to_owned());
        self.memory.open(name)
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        let hook =
            self.before_update.lock().unwrap().take_if(|(start, _)| name.starts_with(&**start));
        hook.into_iter().for_each(|(_, hook)| hook());
        self.memory.update(name)
    }

    fn list(&self) -> Result<Vec<Listed>> {
        self.memory.list()
    }
}
