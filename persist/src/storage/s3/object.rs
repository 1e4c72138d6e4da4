//! Reading and replacing one object.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use object_store::path::Path;

use super::bucket::{Bucket, Version};
use super::failure::Failure;
use crate::storage::backend::{changed_by_another, overwrite_start, read_slice_at};
use crate::storage::{Blob, Stat, Update, lock};
use crate::{Error, ErrorKind, Result};

/// Opening costs a request anyway, and this much brings a small save along with it.
const FIRST_READ_BYTES: u64 = 4 << 10;
/// The most that S3 takes in one request.
const LARGEST_OBJECT: u64 = 5 << 30;
/// A writer whose reply was lost recognises its write until this many others have followed it.
const REMEMBERED_WRITES: usize = 32;

pub(super) struct Object {
    bucket: Arc<Bucket>,
    key: Path,
    version: Version,
    /// The first bytes, or all of them once it is pinned.
    start: Mutex<Bytes>,
}

pub(super) struct Upload {
    bucket: Arc<Bucket>,
    key: Path,
    current: Option<Arc<Object>>,
    written: Vec<u8>,
}

impl Object {
    pub fn open(bucket: &Arc<Bucket>, key: &Path) -> Result<Option<Arc<Self>>> {
        Ok(bucket.read_start(key, FIRST_READ_BYTES)?.map(|(version, start)| {
            Arc::new(Self {
                bucket: bucket.clone(),
                key: key.clone(),
                version,
                start: start.into(),
            })
        }))
    }
}

impl Blob for Object {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        let end = offset.saturating_add(buffer.len() as u64).min(self.version.size);
        let start = lock(&self.start).clone();
        if end <= offset || end <= start.len() as u64 {
            return read_slice_at(&start, offset, buffer);
        }
        read_slice_at(&self.bucket.read(&self.key, &self.version, offset..end)?, 0, buffer)
    }

    fn stat(&self) -> Result<Stat> {
        Ok(self.version.stat())
    }

    fn pin(&self) -> Result<()> {
        let mut start = lock(&self.start);
        if (start.len() as u64) < self.version.size {
            *start = self.bucket.read(&self.key, &self.version, 0..self.version.size)?;
        }
        Ok(())
    }
}

impl Upload {
    pub fn start(bucket: &Arc<Bucket>, key: Path) -> Result<Self> {
        let current = Object::open(bucket, &key)?;
        bucket.check_conditions()?;
        Ok(Self { bucket: bucket.clone(), key, current, written: Vec::new() })
    }
}

impl Update for Upload {
    fn current(&self) -> Option<Arc<dyn Blob>> {
        self.current.clone().map(|object| object as _)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.written.len() as u64 + bytes.len() as u64 > LARGEST_OBJECT {
            return Err(Error::new(ErrorKind::Limit, "a save in S3 cannot be larger than 5 GiB"));
        }
        self.written.extend_from_slice(bytes);
        Ok(())
    }

    fn commit(self: Box<Self>, head: &[u8]) -> Result<Arc<dyn Blob>> {
        let Self { bucket, key, current, mut written } = *self;
        overwrite_start(&mut written, head);
        let bytes = Bytes::from(written);
        let replaced = current.as_ref().map(|object| &object.version);

        // Equal bytes do not prove a write ours: two writers may both turn a count of 7 into 8.
        let mark = format!("{:016x}", RandomState::new().hash_one(()));
        let earlier = replaced.iter().flat_map(|version| &version.writes).take(REMEMBERED_WRITES);
        let writes = Vec::from_iter([&mark].into_iter().chain(earlier).cloned());

        let replaced_tag = replaced.map(|version| version.tag.as_str());
        let tag = match bucket.put(&key, replaced_tag, bytes.clone(), &writes) {
            Ok(tag) => tag,
            // If a reply is lost, the client's next attempt is turned down by its own first one.
            Err(failure) => match (bucket.version(&key), failure) {
                (Ok(Some(now)), _) if now.writes.first() == Some(&mark) => now.tag,
                // It landed and is replaced already, so any tag of its own will do.
                (Ok(Some(now)), _) if now.writes.contains(&mark) => mark,
                (Err(unknown), Failure::Unmet) => return Err(unknown),
                (_, failure) => return Err(failure.into()),
            },
        };
        let version = Version { tag, size: bytes.len() as u64, writes };
        Ok(Arc::new(Object { bucket, key, version, start: bytes.into() }))
    }

    fn delete(self: Box<Self>) -> Result<()> {
        // Servers that ignore the condition on a delete are common, so it is checked here too.
        let Some(now) = self.bucket.version(&self.key)? else { return Ok(()) };
        if self.current.is_none_or(|object| object.version.stat() != now.stat()) {
            return Err(changed_by_another());
        }
        match self.bucket.delete(&self.key, &now.tag) {
            Ok(()) => Ok(()),
            Err(_) if matches!(self.bucket.version(&self.key), Ok(None)) => Ok(()),
            Err(failure) => Err(failure.into()),
        }
    }
}
