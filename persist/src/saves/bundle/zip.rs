//! Zip files of stored entries, over a back end. Archives are compressed already.

use std::io::{self, BufWriter, Read, Write};
use std::sync::Arc;
use std::time::SystemTime;

use rawzip::time::UtcDateTime;
use rawzip::{
    CompressionMethod, RECOMMENDED_BUFFER_SIZE, RangeReader, ReaderAt, ZipArchive,
    ZipArchiveEntryWayfinder, ZipArchiveWriter, ZipLocator,
};

use crate::storage::{Blob, Location, Stat, Update};
use crate::{Error, ErrorKind, Result};

const BLOCK_BYTES: usize = 1 << 20;
/// Reports gain logs and screenshots on their way, but not this many.
const MOST_ENTRIES: usize = 1 << 16;

/// A back end's file as `std::io` sees it. Our errors cross that boundary whole.
struct Bridge<T>(T);

impl ReaderAt for Bridge<Arc<dyn Blob>> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.0.read_at(offset, buffer).map_err(io::Error::other)
    }
}

impl Write for Bridge<Box<dyn Update>> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What does not come from a back end comes from the zip file's own bytes.
fn from_io(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|other| Error::damaged(other.to_string()))
}

fn from_zip(error: rawzip::Error) -> Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(error) => from_io(error),
        rawzip::ErrorKind::MissingEndOfCentralDirectory => {
            Error::new(ErrorKind::NotASave, "this is not a zip file, or it is cut short")
        }
        other => Error::damaged(other.to_string()),
    }
}

pub(super) struct ZipWriter {
    archive: ZipArchiveWriter<BufWriter<Bridge<Box<dyn Update>>>>,
    time: UtcDateTime,
}

impl ZipWriter {
    pub fn new(update: Box<dyn Update>, now: SystemTime) -> Self {
        let archive = ZipArchiveWriter::new(BufWriter::with_capacity(BLOCK_BYTES, Bridge(update)));
        let seconds = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        Self { archive, time: UtcDateTime::from_unix(seconds as i64) }
    }

    pub fn add_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.add(name, bytes)
    }

    /// It reads to the file's end as it is by then, which covers whatever its head pointed to.
    pub fn add_file(&mut self, name: &str, file: &Location) -> Result<()> {
        let blob = file.open()?;
        file.naming(|| blob.pin())?;
        self.add(name, RangeReader::new(Bridge(blob), 0..u64::MAX))
    }

    fn add(&mut self, name: &str, content: impl Read) -> Result<()> {
        let (mut entry, config) =
            self.archive.new_file(name).last_modified(self.time).start().map_err(from_zip)?;
        let mut writer = config.wrap(&mut entry);
        copy(content, &mut writer)?;
        let (_, descriptor) = writer.finish().map_err(from_zip)?;
        entry.finish(descriptor).map(drop).map_err(from_zip)
    }

    pub fn finish(self) -> Result<()> {
        let buffered = self.archive.finish().map_err(from_zip)?;
        let Bridge(update) = buffered.into_inner().map_err(|error| from_io(error.into_error()))?;
        update.commit(&[]).map(drop)
    }
}

pub(super) struct ZipReader {
    archive: ZipArchive<Bridge<Arc<dyn Blob>>>,
    entries: Vec<ZipEntry>,
    size: u64,
}

struct ZipEntry {
    name: Vec<u8>,
    method: CompressionMethod,
    place: ZipArchiveEntryWayfinder,
}

impl ZipReader {
    pub fn open(blob: Arc<dyn Blob>) -> Result<Self> {
        let (size, mut buffer) = (blob.stat()?.size, vec![0; RECOMMENDED_BUFFER_SIZE]);
        let archive = ZipLocator::new().locate_in_reader(Bridge(blob), &mut buffer, size);
        let archive = archive.map_err(|(_, error)| from_zip(error))?;
        let (mut entries, mut directory) = (Vec::new(), archive.entries(&mut buffer));
        while let Some(entry) = directory.next_entry().map_err(from_zip)? {
            if entries.len() == MOST_ENTRIES {
                let cause = format!("the zip file has more than {MOST_ENTRIES} entries");
                return Err(Error::new(ErrorKind::Limit, cause));
            }
            let name = entry.file_path().as_bytes().to_vec();
            entries.push(ZipEntry {
                name,
                method: entry.compression_method(),
                place: entry.wayfinder(),
            });
        }
        Ok(Self { archive, entries, size })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn size_of(&self, name: &str) -> Result<u64> {
        Ok(self.find(name)?.compressed_size_hint())
    }

    pub fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        if self.size_of(name)? > limit {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("`{name}` is larger than {limit} bytes"),
            ));
        }
        let mut bytes = Vec::new();
        self.copy_out(name, &mut bytes).map(|()| bytes)
    }

    /// The new file is committed only if the entry's checksum holds.
    pub fn extract(&self, name: &str, update: Box<dyn Update>) -> Result<Stat> {
        let mut file = Bridge(update);
        self.copy_out(name, &mut file)?;
        file.0.commit(&[])?.stat()
    }

    fn copy_out(&self, name: &str, out: &mut impl Write) -> Result<()> {
        let entry = self.archive.get_entry(self.find(name)?).map_err(from_zip)?;
        copy(entry.verifying_reader(entry.reader()), out).map_err(|error| error.in_entry(name))
    }

    fn find(&self, name: &str) -> Result<ZipArchiveEntryWayfinder> {
        let cause = match self.entries.iter().find(|entry| entry.name == name.as_bytes()) {
            Some(entry) if entry.method == CompressionMethod::STORE => return Ok(entry.place),
            Some(_) => format!("`{name}` is compressed: use the zip file as the game wrote it"),
            None => format!("this is not a whole bug report: it has no `{name}`"),
        };
        Err(Error::new(ErrorKind::NotASave, cause))
    }
}

fn copy(content: impl Read, out: &mut impl Write) -> Result<()> {
    io::copy(&mut io::BufReader::with_capacity(BLOCK_BYTES, content), out)
        .map(drop)
        .map_err(from_io)
}
