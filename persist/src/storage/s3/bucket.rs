//! The requests that the back end makes, as blocking calls.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, mpsc};

use bytes::Bytes;
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{
    Attribute, Attributes, GetOptions, GetRange, ObjectStore, ObjectStoreExt, PutMode, PutOptions,
    UpdateVersion,
};
use tokio::runtime::{Builder, Runtime};

use super::failure::{Failure, describe};
use super::transport::{Connector, deleting_only};
use crate::storage::backend::changed_by_another;
use crate::storage::{Stamp, Stat};
use crate::{Error, ErrorKind, Result};

/// Stored with each object as `x-amz-meta-persist-writes`: see [`Version::writes`].
const WRITES: &str = "persist-writes";

pub(super) struct Bucket {
    name: String,
    store: AmazonS3,
    /// The object on which the server's conditions are tried. Its folder keeps it out of listings.
    probe: Path,
    honours_conditions: AtomicBool,
}

/// One state of an object.
#[derive(Clone)]
pub(super) struct Version {
    pub tag: String,
    pub size: u64,
    /// Random marks of the latest writes that led to this state, newest first.
    pub writes: Vec<String>,
}

impl Version {
    pub fn stat(&self) -> Stat {
        stat(&self.tag, self.size)
    }
}

/// Servers differ in whether a listing quotes the tag as a header does.
fn stat(tag: &str, size: u64) -> Stat {
    Stat { size, stamp: Stamp::of(tag.trim_matches('"').as_bytes()) }
}

impl Bucket {
    pub fn new(name: &str, prefix: &Path, settings: AmazonS3Builder) -> Result<Self> {
        // A bulk delete has no place for a condition.
        let settings = settings.with_bucket_name(name).with_disable_bulk_delete(true);
        let store = settings.with_http_connector(Connector).build().map_err(|error| {
            Error::new(ErrorKind::Misuse, format!("bad settings for S3: {}", describe(&error)))
        })?;
        let probe = prefix.clone().join(".persist").join("conditions");
        Ok(Self { name: name.to_owned(), store, probe, honours_conditions: AtomicBool::new(false) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every object directly under `prefix`, from all pages of the listing.
    pub fn list(&self, prefix: &Path) -> Result<Vec<(Path, Stat)>> {
        let listing = self.request(prefix, |store, prefix| async move {
            store.list_with_delimiter(Some(&prefix)).await
        })?;
        let objects = listing.objects.into_iter();
        objects.map(|meta| Ok((meta.location, stat(&required(meta.e_tag)?, meta.size)))).collect()
    }

    /// The object's version and up to `length` of its first bytes, unless there is no such object.
    pub fn read_start(&self, key: &Path, length: u64) -> Result<Option<(Version, Bytes)>> {
        let fetched = match self.get(key, Some(0..length)) {
            // An empty object has no range at all.
            Err(Failure::OutOfRange) => self.get(key, None),
            other => other,
        };
        match fetched {
            Err(Failure::Missing) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    /// The object's version now, unless there is no such object.
    pub fn version(&self, key: &Path) -> Result<Option<Version>> {
        Ok(self.read_start(key, 1)?.map(|(version, _)| version))
    }

    /// A range of the given version, or `Conflict` if the object is no longer that.
    pub fn read(&self, key: &Path, version: &Version, range: Range<u64>) -> Result<Bytes> {
        match self.get(key, Some(range)) {
            Ok((found, bytes)) if found.stat() == version.stat() => Ok(bytes),
            Err(Failure::Other(error)) => Err(error),
            _ => Err(changed_by_another()),
        }
    }

    fn get(&self, key: &Path, range: Option<Range<u64>>) -> Result<(Version, Bytes), Failure> {
        let options = GetOptions { range: range.map(GetRange::Bounded), ..GetOptions::default() };
        let (meta, attributes, bytes) = self.request(key, |store, key| async move {
            let found = store.get_opts(&key, options).await?;
            Ok((found.meta.clone(), found.attributes.clone(), found.bytes().await?))
        })?;
        let writes = attributes.get(&Attribute::Metadata(WRITES.into()));
        let writes = writes.iter().flat_map(|marks| marks.split('.')).map(str::to_owned).collect();
        Ok((Version { tag: required(meta.e_tag)?, size: meta.size, writes }, bytes))
    }

    /// Writes the object if it has the tag `replaces`, or for `None` if it does not exist.
    /// Returns its new tag.
    pub fn put(
        &self,
        key: &Path,
        replaces: Option<&str>,
        bytes: Bytes,
        writes: &[String],
    ) -> Result<String, Failure> {
        let mode = replaces.map_or(PutMode::Create, |tag| {
            PutMode::Update(UpdateVersion { e_tag: Some(tag.to_owned()), version: None })
        });
        let attributes =
            Attributes::from_iter([(Attribute::Metadata(WRITES.into()), writes.join("."))]);
        let options = PutOptions { mode, attributes, ..PutOptions::default() };
        let written = self.request(key, |store, key| async move {
            store.put_opts(&key, bytes.into(), options).await
        })?;
        Ok(required(written.e_tag)?)
    }

    /// Deletes the object if it has this tag.
    pub fn delete(&self, key: &Path, tag: &str) -> Result<(), Failure> {
        let tag = tag.to_owned();
        self.request(key, |store, key| deleting_only(tag, async move { store.delete(&key).await }))
    }

    /// Fails unless the server turns down writes whose condition is false. It asks only once.
    pub fn check_conditions(&self) -> Result<()> {
        if self.honours_conditions.load(Ordering::Relaxed) {
            return Ok(());
        }
        let content = Bytes::from_static(b"persist tries conditional writes on this object.\n");
        let writes = ["probe".to_owned()];
        let accepts = |replaces| match self.put(&self.probe, replaces, content.clone(), &writes) {
            Err(Failure::Unmet) => Ok(false),
            other => other.map(|_| true),
        };
        // The first write may well create the object. Only a second one proves anything.
        let creates_twice = accepts(None)? && accepts(None)?;
        if creates_twice || accepts(Some("\"00000000000000000000000000000000\""))? {
            return Err(Error::new(
                ErrorKind::Misuse,
                "the server ignores conditions on writes, so one save could silently replace \
                 another: use a server that honours If-Match and If-None-Match",
            ));
        }
        self.honours_conditions.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Runs a request on the back end's own threads. `Runtime::block_on` would panic when the
    /// caller is itself in a runtime, as a server's handlers are.
    fn request<T, F>(
        &self,
        key: &Path,
        start: impl FnOnce(AmazonS3, Path) -> F,
    ) -> Result<T, Failure>
    where
        T: Send + 'static,
        F: Future<Output = object_store::Result<T>> + Send + 'static,
    {
        static RUNTIME: LazyLock<Result<Runtime>> = LazyLock::new(|| {
            Ok(Builder::new_multi_thread().thread_name("persist-s3").enable_all().build()?)
        });
        let (sender, receiver) = mpsc::channel();
        let request = start(self.store.clone(), key.clone());
        let runtime = RUNTIME.as_ref().map_err(Error::clone)?;
        runtime.spawn(async move { sender.send(request.await).is_ok() });
        let panicked = |_| Error::new(ErrorKind::Io, "the S3 client panicked");
        Ok(receiver.recv().map_err(panicked)??)
    }
}

fn required(tag: Option<String>) -> Result<String> {
    tag.ok_or_else(|| Error::new(ErrorKind::Io, "the server gave no entity tag for an object"))
}
