//! What programs see, what is durable, and what a power cut can make of the difference.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use persist::storage::{Stamp, Stat};

/// What the disk shows where a file grew and its data never arrived.
const STALE_BYTE: u8 = 0xa5;

/// The number of a file, or `None` for a folder.
type Node = Option<usize>;
type Names = BTreeMap<PathBuf, Node>;

/// Picks which of so many fates of an unsynced change to follow.
pub(super) type Pick<'a> = dyn FnMut(usize) -> Range<usize> + 'a;

/// The content of a disk at rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Image {
    names: Names,
    files: Vec<Arc<Vec<u8>>>,
}

#[derive(Clone)]
pub(super) struct Medium {
    ignores_case: bool,
    names: Names,
    durable_names: Names,
    unsynced_names: Vec<NameChange>,
    files: Vec<File>,
}

#[derive(Clone)]
struct NameChange {
    removed: Option<PathBuf>,
    added: Option<(PathBuf, Node)>,
}

#[derive(Clone)]
struct File {
    visible: Arc<Vec<u8>>,
    stamp: Stamp,
    durable: Arc<Vec<u8>>,
    /// All that has happened since `durable`, in order.
    changes: Vec<(Change, Standing)>,
}

#[derive(Clone)]
pub(super) enum Change {
    Write(usize, Arc<[u8]>),
    Truncate(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Unsynced,
    /// A sync failed, and the system no longer tries to write it.
    Abandoned,
    Synced,
}

/// What a power cut does to a write. A truncation has only the first two fates.
#[derive(Clone, Copy)]
enum Fate {
    Kept,
    Dropped,
    FirstHalfOnly,
    SecondHalfOnly,
    LengthOnly,
}

const FATES: [Fate; 5] =
    [Fate::Kept, Fate::Dropped, Fate::FirstHalfOnly, Fate::SecondHalfOnly, Fate::LengthOnly];

impl Change {
    fn apply(&self, fate: Fate, file: &mut Arc<Vec<u8>>) {
        let (offset, bytes) = match (self, fate) {
            (_, Fate::Dropped) => return,
            (Self::Truncate(size), _) => return Arc::make_mut(file).truncate(*size),
            (Self::Write(offset, bytes), _) => (*offset, bytes),
        };
        let landed = match fate {
            Fate::FirstHalfOnly => 0..bytes.len() / 2,
            Fate::SecondHalfOnly => bytes.len() / 2..bytes.len(),
            Fate::LengthOnly => bytes.len()..bytes.len(),
            Fate::Kept | Fate::Dropped => 0..bytes.len(),
        };
        let file = Arc::make_mut(file);
        file.extend_from_slice(&vec![STALE_BYTE; (offset + landed.end).saturating_sub(file.len())]);
        file[offset..][landed.clone()].copy_from_slice(&bytes[landed]);
    }

    fn fates(&self) -> usize {
        if matches!(self, Self::Write(..)) { FATES.len() } else { 2 }
    }
}

impl NameChange {
    fn apply(&self, names: &mut Names) {
        self.removed.iter().for_each(|path| _ = names.remove(path));
        names.extend(self.added.clone());
    }

    fn folder(&self) -> Option<&Path> {
        self.removed.as_ref().or(self.added.as_ref().map(|(path, _)| path))?.parent()
    }
}

impl File {
    fn new(bytes: Arc<Vec<u8>>) -> Self {
        Self {
            stamp: Stamp::of(&bytes),
            visible: bytes.clone(),
            durable: bytes,
            changes: Vec::new(),
        }
    }

    fn after_power_cut(&self, pick: &mut Pick<'_>) -> BTreeSet<Arc<Vec<u8>>> {
        let start = BTreeSet::from([self.durable.clone()]);
        self.changes.iter().fold(start, |outcomes, (change, standing)| {
            let fates = if *standing == Standing::Synced { 0..1 } else { pick(change.fates()) };
            branch(outcomes, &FATES[fates], |bytes, fate| change.apply(*fate, bytes))
        })
    }
}

/// Each outcome so far, continued in each of the `ways`.
fn branch<T: Clone + Ord, Way>(
    outcomes: BTreeSet<T>,
    ways: impl IntoIterator<Item = Way> + Clone,
    apply: impl Fn(&mut T, Way),
) -> BTreeSet<T> {
    let mut branched = BTreeSet::new();
    for outcome in outcomes {
        for way in ways.clone() {
            let mut outcome = outcome.clone();
            apply(&mut outcome, way);
            branched.insert(outcome);
        }
    }
    branched
}

impl Medium {
    pub fn from_image(image: &Image, ignores_case: bool) -> Self {
        let mut names = image.names.clone();
        names.insert("/".into(), None);
        let files = image.files.iter().cloned().map(File::new).collect();
        Self {
            ignores_case,
            durable_names: names.clone(),
            names,
            unsynced_names: Vec::new(),
            files,
        }
    }

    /// The path as it was first spelled, and what is there.
    pub fn find(&self, path: &Path) -> io::Result<(PathBuf, Node)> {
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let found = match self.names.get_key_value(path) {
            None if self.ignores_case => {
                self.names.iter().find(|(name, _)| folded(name) == folded(path))
            }
            found => found,
        };
        found
            .map(|(path, node)| (path.clone(), *node))
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    pub fn files_in(&self, folder: &Path) -> impl Iterator<Item = (&Path, usize)> {
        let inside = self.names.iter().filter(move |(path, _)| path.parent() == Some(folder));
        inside.filter_map(|(path, node)| Some((path.as_path(), (*node)?)))
    }

    pub fn visible_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let files = self.names.iter();
        files
            .filter_map(|(path, node)| Some((path.clone(), self.bytes((*node)?).to_vec())))
            .collect()
    }

    pub fn used_bytes(&self) -> usize {
        self.names.values().flatten().map(|file| self.bytes(*file).len()).sum()
    }

    pub fn bytes(&self, file: usize) -> &[u8] {
        &self.files[file].visible
    }

    pub fn stat(&self, file: usize) -> Stat {
        Stat { size: self.bytes(file).len() as u64, stamp: self.files[file].stamp }
    }

    pub fn new_file(&mut self) -> usize {
        let stamp = Stamp(self.files.len() as u64);
        self.files.push(File { stamp, ..File::new(Arc::default()) });
        self.files.len() - 1
    }

    /// Removes a name, adds one, or does both as a rename.
    pub fn rename(&mut self, from: Option<&Path>, to: Option<(&Path, Node)>) -> io::Result<()> {
        let removed = from.map(|path| self.find(path)).transpose()?.map(|(path, _)| path);
        let added = to.map(|(path, node)| self.spelling(path).map(|path| (path, node)));
        let change = NameChange { removed, added: added.transpose()? };
        change.apply(&mut self.names);
        self.unsynced_names.push(change);
        Ok(())
    }

    fn spelling(&self, path: &Path) -> io::Result<PathBuf> {
        self.find(path).map(|(existing, _)| existing).or_else(|missing| {
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(missing)?;
            Ok(self.find(folder)?.0.join(name))
        })
    }

    pub fn sync_folder(&mut self, folder: &Path) {
        let synced = self.unsynced_names.extract_if(.., |change| change.folder() == Some(folder));
        synced.for_each(|change| change.apply(&mut self.durable_names));
    }

    pub fn change_file(&mut self, file: usize, change: Change) {
        let file = &mut self.files[file];
        change.apply(Fate::Kept, &mut file.visible);
        file.stamp = Stamp::of(&file.stamp.0.to_le_bytes());
        file.changes.push((change, Standing::Unsynced));
    }

    pub fn sync_file(&mut self, file: usize, succeeds: bool) {
        let file = &mut self.files[file];
        for (_, standing) in file.changes.iter_mut().filter(|(_, was)| *was == Standing::Unsynced) {
            *standing = if succeeds { Standing::Synced } else { Standing::Abandoned };
        }
        if file.changes.iter().all(|(_, standing)| *standing == Standing::Synced) {
            file.changes.clear();
            file.durable = file.visible.clone();
        }
    }

    /// What a power cut now may leave.
    pub fn images(&self, pick: &mut Pick<'_>) -> BTreeSet<Image> {
        let start = BTreeSet::from([self.durable_names.clone()]);
        let outcomes = self.unsynced_names.iter().fold(start, |outcomes, change| {
            let is_rename = change.removed.is_some() && change.added.is_some();
            branch(outcomes, pick(if is_rename { 3 } else { 2 }), |names, fate| match fate {
                0 => change.apply(names),
                1 => {}
                // A torn rename leaves the file under both names.
                _ => names.extend(change.added.clone()),
            })
        });
        outcomes.iter().flat_map(|names| self.images_with(names, pick)).collect()
    }

    /// Files are numbered anew, so that equal disks give equal images.
    fn images_with(&self, names: &Names, pick: &mut Pick<'_>) -> BTreeSet<Image> {
        let (mut image, mut files) = (Image::default(), Vec::new());
        for (path, node) in names {
            if path.parent().is_none_or(|folder| image.names.contains_key(folder)) {
                files.extend(node.filter(|file| !files.contains(file)));
                let number = files.iter().position(|file| Some(*file) == *node);
                image.names.insert(path.clone(), number);
            }
        }
        files.into_iter().fold(BTreeSet::from([image]), |images, file| {
            let contents = self.files[file].after_power_cut(pick);
            branch(images, &contents, |image, bytes| image.files.push(bytes.clone()))
        })
    }
}
