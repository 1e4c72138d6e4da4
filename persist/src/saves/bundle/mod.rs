//! Bug reports: records and their archives, in one zip file.
//!
//! Archives travel byte for byte, since their damage may be what the report is about.

mod zip;

use std::collections::BTreeMap;

use self::zip::{ZipReader, ZipWriter};
use super::index::{Headers, Index, Row};
use super::label::Role;
use super::store::changed_meanwhile;
use super::{Kind, Record, Saves, names};
use crate::storage::Location;
use crate::{Error, ErrorKind, Options, Persist, Result};

const MANIFEST: &str = "manifest.persist";
const MANIFEST_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub archives: usize,
    pub bytes: u64,
}

#[derive(Persist)]
#[persist(name = "persist.Manifest")]
struct Manifest {
    archives: Vec<Packed>,
}

#[derive(Persist)]
#[persist(name = "persist.Packed")]
struct Packed {
    /// Its name in the zip file.
    file: String,
    /// Whose it is, if it can tell.
    game: Option<String>,
}

impl Limits {
    pub const DEFAULT: Self = Self { archives: 256, bytes: 1 << 30 };

    fn check(self, archives: usize, bytes: u64) -> Result<()> {
        let cause = if archives > self.archives {
            format!("the bug report has more than {} archives", self.archives)
        } else if bytes > self.bytes {
            format!("the archives of the bug report take more than {} bytes", self.bytes)
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Limit, format!("{cause} (see `Saves::bundle_limits`)")))
    }
}

impl Saves {
    /// Packs records into a zip file, each with its own archive and its run's begin archive.
    pub fn pack<'a>(
        &self,
        records: impl IntoIterator<Item = &'a Record>,
        zip: impl Into<Location>,
    ) -> Result<()> {
        self.background.finish();
        let index = self.store.index(Headers::Skip)?;
        let mut rows = BTreeMap::new();
        for record in records {
            let begin = record.run().and_then(|run| index.begin_of(run));
            let archives = [index.archive_of(record)?].into_iter().chain(begin);
            rows.extend(archives.map(|row| (&row.file, row)));
        }
        if rows.is_empty() {
            return Err(Error::new(ErrorKind::Misuse, "a bug report needs at least one record"));
        }
        self.bundle_limits.check(rows.len(), rows.values().map(|row| row.size).sum())?;

        let archives = rows.values().filter_map(|row| Packed::of(row)).collect();
        let manifest = Manifest { archives };
        let zip = zip.into();
        zip.naming(|| {
            let mut writer = ZipWriter::new(zip.update()?, (self.store.clock)());
            writer.add_bytes(MANIFEST, &crate::to_vec(&manifest)?)?;
            for (packed, row) in manifest.archives.iter().zip(rows.values()) {
                writer.add_file(&packed.file, &self.store.location(&row.file)?)?;
            }
            writer.finish()
        })
    }

    /// Adds the saves of a zip file from [`pack`](Self::pack), and returns their records.
    ///
    /// It overwrites nothing: a save whose file or slot is taken becomes a held copy. If it fails,
    /// it takes away what it had added.
    pub fn unpack(&self, zip: impl Into<Location>) -> Result<Vec<Record>> {
        let zip = zip.into();
        let (reader, manifest) = zip.naming(|| self.open_bundle(&zip))?;
        let index = self.store.index(Headers::Skip)?;
        let mut added = Vec::new();
        for (role, packed) in manifest {
            let Some(file) = packed.name_in(&index, role) else { continue };
            let location = self.store.location(&file)?;
            let extracted = location.update().and_then(|update| {
                if update.current().is_some() {
                    return Err(changed_meanwhile());
                }
                zip.naming(|| reader.extract(&packed.file, update))
            });
            match extracted {
                Ok(stat) => added.push((file, stat)),
                Err(error) => {
                    for (file, stat) in added.iter().rev() {
                        // The first failure is the one to report, and what stays is a whole save.
                        self.store.delete_unchanged(file, *stat).ok();
                    }
                    return Err(error.in_file(location.path()));
                }
            }
        }
        self.records(|row| added.iter().any(|(file, _)| *file == row.file))
    }

    /// Refuses all that can be refused before anything is written. Begin archives come first.
    fn open_bundle(&self, zip: &Location) -> Result<(ZipReader, Vec<(Role, Packed)>)> {
        let reader = ZipReader::open(zip.open()?)?;
        let bytes = reader.read(MANIFEST, MANIFEST_BYTES)?;
        let manifest: Manifest = Options::new().size_limit(MANIFEST_BYTES).from_slice(&bytes)?;
        let (count, mut total, mut archives) = (manifest.archives.len(), 0_u64, Vec::new());
        self.bundle_limits.check(count, 0)?;
        for packed in manifest.archives {
            let Some(role) = names::role_of(&packed.file) else {
                return Err(Error::damaged(format!("`{}` is not the name of a save", packed.file)));
            };
            packed.game.iter().try_for_each(|id| self.store.expect_own(id))?;
            total = total.saturating_add(reader.size_of(&packed.file)?);
            self.bundle_limits.check(count, total)?;
            archives.push((role, packed));
        }
        if total > reader.size() {
            return Err(Error::damaged("its archives are larger than the file that holds them"));
        }
        archives.sort_by_key(|(role, _)| *role != Role::Begin);
        Ok((reader, archives))
    }
}

impl Packed {
    /// A copy may be called anything, so it travels under a name of ours.
    fn of(row: &Row) -> Option<Self> {
        let file = match row.is_copy() {
            true => names::of_archive(row.role()?, names::random(&row.file)),
            false => row.file.clone(),
        };
        Some(Self { file, game: row.label.as_ref().map(|label| label.game.clone()) })
    }

    /// `None` for a begin archive that the store has already.
    fn name_in(&self, index: &Index, role: Role) -> Option<String> {
        let is_taken = index.get(&self.file).is_some()
            || matches!(role, Role::Save(Kind::Slot(_)))
                && index.rows.iter().any(|row| row.is_live() && row.role() == Some(role));
        match (is_taken, role) {
            (false, _) => Some(self.file.clone()),
            (true, Role::Begin) => None,
            (true, _) => Some(names::of_copy(role, names::random((&self.file, index.rows.len())))),
        }
    }
}
