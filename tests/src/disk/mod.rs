//! A file system in memory that can fail any call and lose power.
//!
//! It lies below [`Folder`], so the locking, syncing and renaming under test are the real ones.

mod calls;
mod medium;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use persist::storage::disk::{Flush, Platform};
use persist::storage::{Folder, Location};

pub use medium::Image;
use medium::Medium;

/// A simulated disk. Clones share it.
#[derive(Clone)]
pub struct SimulatedDisk(Arc<Mutex<Machine>>);

/// A kind of call to the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// Opening a file that must exist.
    Open,
    /// Opening a file that need not exist.
    Create,
    /// Reading bytes.
    Read,
    /// Asking about a file, a path or a folder's content.
    Inspect,
    /// Taking or releasing a lock.
    Lock,
    /// Writing bytes. One that fails has written half of them.
    Write,
    /// Shortening a file.
    Truncate,
    /// Syncing a file. After one fails, no later sync covers the writes before it, as on Linux.
    Sync(Flush),
    /// Syncing a folder.
    SyncFolder(Flush),
    /// Renaming a file.
    Rename,
    /// Removing a file.
    Remove,
    /// Creating a folder.
    CreateFolder,
}

/// What the disk does with a call.
pub enum Verdict {
    /// It carries it out.
    Proceed,
    /// It fails it.
    Fail(io::Error),
    /// For a sync: it reports success and does nothing, as if the call were not in the code.
    Ignore,
}

struct Machine {
    platform: Platform,
    medium: Medium,
    judge: Box<dyn FnMut(Call) -> Verdict + Send>,
    calls: Vec<Call>,
    /// What a power cut could have left so far, while that is being recorded.
    history: Option<BTreeSet<Image>>,
    capacity: Option<usize>,
    /// The handle that holds each locked file.
    locks: BTreeMap<usize, u64>,
    handles: u64,
    bytes_read: u64,
    slept: Duration,
}

impl Default for SimulatedDisk {
    fn default() -> Self {
        Self::new(Platform::Other)
    }
}

impl SimulatedDisk {
    /// An empty disk. Windows and Apple ones ignore the case of names, and on Windows a lock also
    /// keeps readers out.
    pub fn new(platform: Platform) -> Self {
        Self::boot(platform, &Image::default())
    }

    /// A healthy disk that holds what a power cut left.
    pub fn boot(platform: Platform, image: &Image) -> Self {
        Self(Arc::new(Mutex::new(Machine {
            platform,
            medium: Medium::from_image(image, platform != Platform::Other),
            judge: Box::new(|_| Verdict::Proceed),
            calls: Vec::new(),
            history: None,
            capacity: None,
            locks: BTreeMap::new(),
            handles: 0,
            bytes_read: 0,
            slept: Duration::ZERO,
        })))
    }

    /// The folder back end at an absolute path of this disk.
    pub fn folder(&self, path: &str) -> Folder {
        Folder::on(Arc::new(self.clone()), path)
    }

    /// A file in such a folder.
    pub fn file(&self, folder: &str, name: &str) -> Location {
        Location::new(Arc::new(self.folder(folder)), name)
    }

    /// Lets `judge` decide each call from now on.
    pub fn judge(&self, judge: impl FnMut(Call) -> Verdict + Send + 'static) {
        self.machine().judge = Box::new(judge);
    }

    /// Fails each call for which `fails` is true. Calls are numbered from 0, starting now.
    pub fn fail(&self, mut fails: impl FnMut(usize, Call) -> bool + Send + 'static) {
        let mut numbers = 0..;
        self.judge(move |call| match numbers.next().is_some_and(|number| fails(number, call)) {
            true => Verdict::Fail(io::Error::other("the simulated disk failed")),
            false => Verdict::Proceed,
        });
    }

    /// Ends all failures.
    pub fn heal(&self) {
        self.judge(|_| Verdict::Proceed);
    }

    /// Limits the total size of the files.
    pub fn set_capacity(&self, bytes: Option<usize>) {
        self.machine().capacity = bytes;
    }

    /// The calls since the last time that this was asked.
    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.machine().calls)
    }

    /// The bytes read since the last time that this was asked.
    pub fn take_bytes_read(&self) -> u64 {
        std::mem::take(&mut self.machine().bytes_read)
    }

    /// The time that callers have spent waiting. No real time passes.
    pub fn slept(&self) -> Duration {
        self.machine().slept
    }

    /// Every file as programs see it now, temporary ones too.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        self.machine().medium.visible_files()
    }

    /// The machine after a power cut now, in which `seed` decides what becomes of unsynced changes.
    pub fn after_power_cut(&self, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let machine = self.machine();
        let images = machine.medium.images(&mut |fates| {
            let fate = random.usize(..fates);
            fate..fate + 1
        });
        Self::boot(machine.platform, images.first().expect("one fate each gives one image"))
    }

    /// All that a power cut now could leave: each unsynced change kept, dropped or torn.
    pub fn power_cuts(&self) -> Vec<Image> {
        self.machine().medium.images(&mut |fates| 0..fates).into_iter().collect()
    }

    /// Runs `work`, and returns all that a power cut at any point of it could leave.
    pub fn power_cuts_during<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Image>) {
        self.machine().history = Some(BTreeSet::new());
        let result = work();
        let mut images = self.machine().history.take().unwrap_or_default();
        images.extend(self.power_cuts());
        (result, images.into_iter().collect())
    }

    fn machine(&self) -> MutexGuard<'_, Machine> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Machine {
    /// Whether to carry the call out.
    fn admit(&mut self, call: Call) -> io::Result<bool> {
        self.calls.push(call);
        match (self.judge)(call) {
            Verdict::Proceed => Ok(true),
            Verdict::Ignore => Ok(false),
            Verdict::Fail(error) => Err(error),
        }
    }

    /// Only a sync rules outcomes out, so those just before it include all since the last one.
    fn sync(&mut self, sync: impl FnOnce(&mut Medium)) {
        if let Some(history) = &mut self.history {
            history.extend(self.medium.images(&mut |fates| 0..fates));
        }
        sync(&mut self.medium);
    }

    fn file_at(&self, path: &Path) -> io::Result<usize> {
        self.medium.find(path)?.1.ok_or_else(|| io::ErrorKind::IsADirectory.into())
    }
}
