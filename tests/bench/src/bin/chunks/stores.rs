//! The ways to keep chunks that are compared. Each save is atomic, and durable when it returns.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use persist::Options;
use persist::archive::{Archive, Entry, Key, Target};
use rusqlite::Connection;

use crate::terrain::Chunk;

pub type Chunks<'a> = &'a mut dyn Iterator<Item = (u32, Chunk)>;

pub trait Store {
    fn save(&mut self, chunks: Chunks<'_>) -> Result<()>;
    fn load(&mut self, number: u32) -> Result<Chunk>;
}

#[derive(Clone, Copy)]
pub enum Kind {
    Persist,
    SqliteLog,
    SqliteJournal,
}

struct Persist {
    path: PathBuf,
    base: Option<Archive>,
}

struct Sqlite {
    connection: Connection,
    compressor: zstd::bulk::Compressor<'static>,
    decompressor: zstd::bulk::Decompressor<'static>,
    encoded: Vec<u8>,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Persist, Self::SqliteLog, Self::SqliteJournal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Persist => "persist",
            Self::SqliteLog => "SQLite, WAL",
            Self::SqliteJournal => "SQLite, journal",
        }
    }

    /// Opens the store at `path`, which need not exist.
    pub fn open(self, path: &Path) -> Result<Box<dyn Store>> {
        let settings = match self {
            Self::Persist => {
                let base = path.exists().then(|| Archive::open(path)).transpose()?;
                return Ok(Box::new(Persist { path: path.into(), base }));
            }
            // The weakest setting of each mode at which a commit survives a power cut.
            Self::SqliteLog => "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
            Self::SqliteJournal => "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA",
        };
        let (is_new, connection) = (!path.exists(), Connection::open(path)?);
        connection.execute_batch(settings)?;
        if is_new {
            connection.execute_batch("CREATE TABLE chunks (key INTEGER PRIMARY KEY, data BLOB)")?;
        }
        Ok(Box::new(Sqlite {
            connection,
            compressor: zstd::bulk::Compressor::new(1)?,
            decompressor: zstd::bulk::Decompressor::new()?,
            encoded: Vec::with_capacity(2 * Chunk::DECODED_BYTES),
        }))
    }
}

fn key(number: u32) -> Key {
    Key::Chunk(number.to_be_bytes().into())
}

impl Store for Persist {
    fn save(&mut self, chunks: Chunks<'_>) -> Result<()> {
        let committed = Target::lock(&self.path)?.commit(self.base.as_ref(), |changes| {
            for (number, chunk) in chunks {
                changes.put(&key(number), &Entry::of(&chunk, 1, Options::new())?)?;
            }
            Ok(())
        })?;
        self.base = Some(committed.archive);
        Ok(())
    }

    fn load(&mut self, number: u32) -> Result<Chunk> {
        let entry = self.base.as_ref().context("nothing is saved")?.read(&key(number))?;
        Ok(entry.context("the chunk is missing")?.decode(Options::new())?)
    }
}

impl Store for Sqlite {
    fn save(&mut self, chunks: Chunks<'_>) -> Result<()> {
        let transaction = self.connection.transaction()?;
        let mut put = transaction.prepare_cached(
            "INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET data = excluded.data",
        )?;
        for (number, chunk) in chunks {
            self.encoded.clear();
            bincode::encode_into_std_write(&chunk, &mut self.encoded, bincode::config::legacy())?;
            put.execute((number, self.compressor.compress(&self.encoded)?))?;
        }
        drop(put);
        Ok(transaction.commit()?)
    }

    fn load(&mut self, number: u32) -> Result<Chunk> {
        let mut get = self.connection.prepare_cached("SELECT data FROM chunks WHERE key = ?1")?;
        let mut rows = get.query([number])?;
        let blob = rows.next()?.context("the chunk is missing")?.get_ref(0)?.as_blob()?;
        self.encoded.clear();
        self.decompressor.decompress_to_buffer(blob, &mut self.encoded)?;
        Ok(bincode::decode_from_slice(&self.encoded, bincode::config::legacy())?.0)
    }
}
