//! What is saved: one value, or a game's world. The rest of this layer does not know which.

use std::borrow::Borrow;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::index::Row;
use super::store::{Identity, Store};
use crate::archive::{Archive, Entry, Key, Part, Target};
use crate::storage::lock;
use crate::world::commit::PendingSave;
use crate::world::replacing::Loss;
use crate::world::task::{Failures, Progress, Queue};
use crate::world::workers::Workers;
use crate::world::{ChunkKey, SaveReport, Snapshot, Task, World};
use crate::{Error, ErrorKind, Game, Options, Persist, Report, Result, codec};

/// The section that holds a single value.
const VALUE: &str = "persist.Value";

/// What a save holds. It is one of:
///
/// - `&value`, for any [`Persist`] type;
/// - `(&value, &header)`, where the header is a small value for [menus](super::Record::header);
/// - `(&mut game, &world)`, whose header is the [game's](Game::set_header).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "pass `&value`, `(&value, &header)` or `(&mut game, &world)`"
)]
pub trait State {
    #[doc(hidden)]
    fn submit<R: Outcome>(self, request: Request<'_, R>) -> Task<R>;
}

/// A save that has been asked for. No other crate can name it, or so implement [`State`].
pub struct Request<'a, R> {
    pub(super) game: &'a Identity,
    pub(super) background: &'a Background,
    pub(super) thread: Thread,
    pub(super) write: Box<Write<R>>,
}

type Write<R> = dyn FnOnce(&dyn Payload) -> Result<R> + Send;

/// The result of a save, with the report that a game's listeners are given.
pub trait Outcome: Borrow<SaveReport> + Send + 'static {}

impl<R: Borrow<SaveReport> + Send + 'static> Outcome for R {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Thread {
    This,
    Other,
}

/// What would be lost with an archive; `TooNew` if this build can load none of it.
pub(super) type Check = dyn Fn(&Archive) -> Result<Loss> + Send + Sync;

/// A state that has been captured.
pub(super) trait Payload {
    /// As a [`Check`].
    fn check(&self, current: &Archive) -> Result<Loss>;

    /// The commit that it adds to.
    fn base(&self) -> Option<Archive>;

    /// Whether a load from this file, of the game or of a chunk, left something out.
    fn lost_values_of(&self, file: &Path) -> bool;

    fn commit(&self, target: Target<'_>, label: &Entry) -> Result<(Archive, SaveReport)>;
}

/// The saves that are under way.
pub(super) struct Background {
    /// For single values. A game brings its own.
    own: Workers<()>,
    /// That of the latest save. All earlier ones are in the same queue, or finished.
    latest: Mutex<Arc<Queue>>,
    /// Those of each queue that has been used, and may yet have one to tell.
    failures: Mutex<Vec<Failures>>,
}

impl Default for Background {
    fn default() -> Self {
        let own = Workers::new();
        let failures = Mutex::new(vec![own.unclaimed.clone()]);
        Self { latest: Mutex::new(own.files.clone()), failures, own }
    }
}

impl Background {
    pub fn finish(&self) {
        let queue = lock(&self.latest).clone();
        queue.drain();
    }

    pub fn take_failure(&self) -> Option<Error> {
        lock(&self.failures).iter().find_map(|failures| lock(failures).pop_front())
    }

    /// A task that has failed already.
    pub fn failed<R: Outcome>(&self, error: Error) -> Task<R> {
        Arc::new(Queue::default()).submit(self.own.unclaimed.clone(), |_| Err(error), |_| ()).0
    }

    pub fn turn_to<K>(&self, workers: &Workers<K>) {
        if !Arc::ptr_eq(&lock(&self.latest), &workers.files) {
            self.finish();
            *lock(&self.latest) = workers.files.clone();
            let mut all = lock(&self.failures);
            all.retain(|failures| {
                let is_live = Arc::strong_count(failures) > 1 || !lock(failures).is_empty();
                is_live && !Arc::ptr_eq(failures, &workers.unclaimed)
            });
            all.push(workers.unclaimed.clone());
        }
    }
}

impl<T: Persist> State for &T {
    fn submit<R: Outcome>(self, request: Request<'_, R>) -> Task<R> {
        submit_value::<T, (), R>(self, None, request)
    }
}

impl<T: Persist, H: Persist> State for (&T, &H) {
    fn submit<R: Outcome>(self, request: Request<'_, R>) -> Task<R> {
        submit_value(self.0, Some(self.1), request)
    }
}

impl<W: World, K: ChunkKey> State for (&mut Game<W, K>, &W) {
    fn submit<R: Outcome>(self, request: Request<'_, R>) -> Task<R> {
        let Request { game: identity, background, thread, write } = request;
        let (game, world) = self;
        if let Err(error) = identity.expect_same(game) {
            return background.failed(error);
        }
        background.turn_to(game.workers());
        let (task, job) = game
            .queue_save_with(world, false, |save, progress| write(&Captured { save, progress }));
        if thread == Thread::Other {
            game.start(job);
        }
        task
    }
}

struct Captured<'a, S> {
    save: &'a S,
    progress: &'a Progress,
}

impl Payload for Captured<'_, PendingSave> {
    fn check(&self, current: &Archive) -> Result<Loss> {
        self.save.guard.check(current)
    }

    fn base(&self) -> Option<Archive> {
        self.save.base()
    }

    fn lost_values_of(&self, file: &Path) -> bool {
        self.save.lost_values_of(file)
    }

    fn commit(&self, target: Target<'_>, label: &Entry) -> Result<(Archive, SaveReport)> {
        let is_new = target.archive().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        let (archive, report) = self.save.commit(target, Some(label), self.progress)?;
        // A slot's name is used again once the file that was held under it has been deleted.
        if is_new {
            self.save.forget_original(&archive.location().path());
        }
        Ok((archive, report))
    }
}

/// A [`Check`] that does not borrow from its type.
pub(super) type ValueCheck = fn(&Archive) -> Result<Loss>;

struct EncodedValue {
    value: Entry,
    header: Option<Entry>,
    check: ValueCheck,
}

fn submit_value<T: Persist, H: Persist, R: Outcome>(
    value: &T,
    header: Option<&H>,
    request: Request<'_, R>,
) -> Task<R> {
    let Request { game, background, thread, write } = request;
    let encode = || {
        let (value, header) = (loadable(value, game)?, header.map(|header| loadable(header, game)));
        Ok(EncodedValue { value, header: header.transpose()?, check: check_layout::<T> })
    };
    let encoded: Result<_> = encode();
    background.turn_to(&background.own);
    let (task, job) = background.own.files.submit(
        background.own.unclaimed.clone(),
        move |progress| write(&Captured { save: &encoded?, progress }),
        |_| (),
    );
    if thread == Thread::Other {
        job.run_on_new_thread();
    }
    task
}

/// A good save must never give way to one that `validate` would refuse.
fn loadable<T: Persist>(value: &T, game: &Identity) -> Result<Entry> {
    let mut body = Vec::new();
    let layout = codec::encode_loadable(value, Options::new(), &mut body)?;
    Ok(Entry { save_version: game.version, parts: vec![Part::new("", layout, body)] })
}

pub(super) fn check_layout<T: Persist>(archive: &Archive) -> Result<Loss> {
    let check =
        |entry: Entry| entry.parts.iter().try_for_each(|part| codec::check::<T>(&part.layout));
    match value_entry(archive).and_then(check) {
        Err(error) if error.kind() == ErrorKind::Mismatch => Ok(Loss::UnreadableValues),
        checked => checked.map(|()| Loss::Nothing),
    }
}

impl Payload for Captured<'_, EncodedValue> {
    fn check(&self, current: &Archive) -> Result<Loss> {
        (self.save.check)(current)
    }

    fn base(&self) -> Option<Archive> {
        None
    }

    fn lost_values_of(&self, _: &Path) -> bool {
        false
    }

    fn commit(&self, target: Target<'_>, label: &Entry) -> Result<(Archive, SaveReport)> {
        let EncodedValue { value, header, .. } = self.save;
        let committed = target.commit(None, |changes| {
            changes.put(&Key::Section(VALUE.into()), value)?;
            header.iter().try_for_each(|header| changes.put(&Key::Header, header))?;
            changes.put(&Key::Record, label)?;
            self.progress.advance(0.9)
        })?;
        Ok((committed.archive, SaveReport::default()))
    }
}

fn value_entry(archive: &Archive) -> Result<Entry> {
    let cause = "this save holds a world, not one value: load it with a `Game`";
    archive.read(&Key::Section(VALUE.into()))?.ok_or_else(|| Error::new(ErrorKind::Mismatch, cause))
}

pub(super) fn load_value<T: Persist>(archive: &Archive) -> Result<T> {
    archive.location().naming(|| value_entry(archive)?.decode(Options::new()))
}

/// Loads just this commit.
pub(super) fn load_world<W: World, K: ChunkKey>(
    store: &Store,
    row: &Row,
    game: &mut Game<W, K>,
    world: &mut W,
    archive: Archive,
) -> Result<Report> {
    store.game()?.expect_same(game)?;
    let (task, _job) = game.queue_read(move |read| read_world(&archive, read), |_| None);
    restore_world(store, row, game, world, &task.wait()?)
}

/// Reads just this commit, and all of it.
pub(super) fn read_world<K>(
    archive: &Archive,
    read: &dyn Fn(&Archive) -> Result<Snapshot<K>>,
) -> Result<Snapshot<K>> {
    let (snapshot, is_newest) = (read(archive)?, archive.fell_back().is_none());
    if snapshot.has_new_damage() || is_newest && snapshot.used_previous_commit() {
        let error = Error::damaged("a section or a loaded chunk is unreadable");
        return Err(error.in_file(archive.location().path()));
    }
    Ok(snapshot)
}

/// Holds the file if something of it is not in the world afterwards.
pub(super) fn restore_world<W: World, K: ChunkKey>(
    store: &Store,
    row: &Row,
    game: &mut Game<W, K>,
    world: &mut W,
    snapshot: &Snapshot<K>,
) -> Result<Report> {
    let report = game.restore(world, snapshot)?;
    if game.has_lost_values() {
        store.hold_for_refusals(row);
    }
    Ok(report)
}

impl Identity {
    pub fn expect_same<W: World, K: ChunkKey>(&self, game: &Game<W, K>) -> Result<()> {
        let (id, version) = game.identity();
        if (id, version) == (&self.id, self.version) {
            return Ok(());
        }
        let cause = format!(
            "give `Game` and `Saves` one id and version, not `{id}` {version} and `{}` {}",
            self.id, self.version
        );
        Err(Error::new(ErrorKind::Misuse, cause))
    }
}
