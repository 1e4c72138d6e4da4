//! Saves in a browser.
//!
//! A page may not block, so the files are kept in memory, and a task on the page's event loop
//! brings the database up to date.

mod database;
mod writer;

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use futures_channel::{mpsc, oneshot};

use self::database::Database;
use super::backend::{
    changed_by_another, check_name, no_such_file, overwrite_start, read_slice_at,
};
use super::{Blob, Listed, Stamp, Stat, Storage, Update, lock};
use crate::{Error, ErrorKind, Result};

/// Files in the browser's IndexedDB. Clones share them.
///
/// A save shows at once, but is durable only when [`settled`](Storage::settled) completes. Changes
/// made between two awaits are stored together or not at all. If the quota is used up (`Full`) or
/// another tab has changed the same file (`Conflict`), they and all later ones are undone, and every
/// update fails until `settled` has reported that.
///
/// ```no_run
/// use std::sync::Arc;
/// use persist::storage::{IndexedDb, Location, Storage};
///
/// # async fn example() -> persist::Result<()> {
/// let storage = Arc::new(IndexedDb::connect("my-game").await?);
/// persist::save(Location::new(storage.clone(), "scores.sav"), &vec![120_u32, 85])?;
/// storage.settled().await
/// # }
/// ```
#[derive(Clone)]
pub struct IndexedDb {
    state: Arc<Mutex<State>>,
    writer: mpsc::UnboundedSender<()>,
}

type Files = BTreeMap<String, Arc<File>>;

#[derive(Default)]
struct State {
    /// What the game sees, which may be ahead of the database.
    files: Files,
    waiting: Vec<oneshot::Sender<Result<()>>>,
    /// Why changes were undone, until someone who waits has been told.
    unreported: Option<Error>,
}

struct File {
    bytes: Vec<u8>,
    /// Of the bytes, so that it means the same in every tab and after a reload.
    stamp: Stamp,
}

struct FileUpdate {
    storage: IndexedDb,
    name: String,
    current: Option<Arc<File>>,
    written: Vec<u8>,
}

impl IndexedDb {
    /// Opens or creates the database `persist.<name>`, and reads all its files into memory.
    pub async fn connect(name: &str) -> Result<Self> {
        let mut database = Database::open(&format!("persist.{name}")).await?;
        let files = database.read().await?;
        let state = Arc::new(Mutex::new(State { files: files.clone(), ..State::default() }));
        let (writer, calls) = mpsc::unbounded();
        wasm_bindgen_futures::spawn_local(writer::run(database, files, state.clone(), calls));
        Ok(Self { state, writer })
    }

    fn wake_writer(&self) -> Result<()> {
        self.writer.unbounded_send(()).map_err(|_| writer_gone())
    }
}

impl Storage for IndexedDb {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        check_name(name)?;
        Ok(lock(&self.state).files.get(name).cloned().ok_or_else(no_such_file)?)
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        check_name(name)?;
        let current = lock(&self.state).files.get(name).cloned();
        let (storage, name) = (self.clone(), name.to_owned());
        Ok(Box::new(FileUpdate { storage, name, current, written: Vec::new() }))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let files = &lock(&self.state).files;
        files
            .iter()
            .map(|(name, file)| Ok(Listed { name: name.clone(), stat: file.stat()? }))
            .collect()
    }

    fn settled(&self) -> Pin<Box<dyn Future<Output = Result<()>> + Send>> {
        let (sender, outcome) = oneshot::channel();
        lock(&self.state).waiting.push(sender);
        let woken = self.wake_writer();
        Box::pin(async {
            woken?;
            outcome.await.map_err(|_| writer_gone())?
        })
    }
}

impl File {
    fn new(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { stamp: Stamp::of(&bytes), bytes })
    }
}

impl Blob for File {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        read_slice_at(&self.bytes, offset, buffer)
    }

    fn stat(&self) -> Result<Stat> {
        Ok(Stat { size: self.bytes.len() as u64, stamp: self.stamp })
    }
}

impl FileUpdate {
    fn finish(self, file: Option<Arc<File>>) -> Result<()> {
        let mut state = lock(&self.storage.state);
        if let Some(error) = &state.unreported {
            let cause = format!("an earlier change was undone (await `settled` to go on): {error}");
            return Err(Error::new(error.kind(), cause));
        }
        if state.files.get(&self.name).map(Arc::as_ptr) != self.current.as_ref().map(Arc::as_ptr) {
            return Err(changed_by_another());
        }
        match file {
            Some(file) => state.files.insert(self.name, file),
            None => state.files.remove(&self.name),
        };
        self.storage.wake_writer()
    }
}

impl Update for FileUpdate {
    fn current(&self) -> Option<Arc<dyn Blob>> {
        self.current.clone().map(|file| file as _)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written.extend_from_slice(bytes);
        Ok(())
    }

    fn commit(mut self: Box<Self>, head: &[u8]) -> Result<Arc<dyn Blob>> {
        let mut bytes = std::mem::take(&mut self.written);
        overwrite_start(&mut bytes, head);
        bytes.shrink_to_fit();
        let file = File::new(bytes);
        self.finish(Some(file.clone()))?;
        Ok(file)
    }

    fn delete(self: Box<Self>) -> Result<()> {
        self.finish(None)
    }
}

fn writer_gone() -> Error {
    Error::new(ErrorKind::Io, "the task that writes to IndexedDB has stopped")
}
