//! Whose save a file is, and of which version.

use super::id::FIRST_STAND_IN;
use crate::archive::{Archive, Entry, Key};
use crate::error::Cause;
use crate::storage::Location;
use crate::{Error, ErrorKind, Options, Persist, Result};

/// The entry under [`Key::Info`].
#[derive(Persist, Clone, Debug)]
#[persist(name = "persist.Info", validate)]
pub(crate) struct Info {
    pub game: String,
    pub version: u32,
    pub created_in: u32,
    pub build: String,
    /// The last id that was allocated.
    pub last_id: u64,
}

impl Info {
    fn validate(&self) -> Result<(), &'static str> {
        if self.last_id < FIRST_STAND_IN { Ok(()) } else { Err("it has run out of ids") }
    }

    pub fn read(archive: &Archive, options: Options) -> Result<Self> {
        let entry = archive.read(&Key::Info)?;
        archive.location().naming(|| match &entry {
            Some(entry) => entry.decode(options),
            None => {
                let cause = "it is not a game's save; `persist::load` reads a single value";
                Err(Error::new(ErrorKind::Mismatch, cause))
            }
        })
    }

    /// Fails unless this version of this game can load the save.
    pub fn check(&self, game: &str, version: u32) -> Result<()> {
        if self.game != game {
            let cause = Cause::OtherGame { stored: self.game.clone(), expected: game.to_owned() };
            return Err(Error::new(ErrorKind::Mismatch, cause));
        }
        if self.version > version {
            let cause = Cause::NewerSave {
                stored: self.version,
                supported: version,
                build: self.build.clone(),
            };
            return Err(Error::new(ErrorKind::TooNew, cause));
        }
        Ok(())
    }
}

/// What a menu shows of a save. Reading it takes the same time whatever the save's size.
///
/// ```no_run
/// # #[derive(persist::Persist)] struct Header { title: String }
/// let save = persist::world::SaveInfo::read("slot1.sav")?;
/// let header: Option<Header> = save.header()?;
/// # Ok::<(), persist::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SaveInfo {
    /// The id of the game that wrote it.
    pub game: String,
    /// That game's save version.
    pub version: u32,
    /// The save version in which the playthrough began.
    pub created_in: u32,
    /// That game's [build label](crate::Game::build_label).
    pub build: String,
    /// A damaged header must not hide the rest.
    header: Result<Option<Entry>>,
}

impl SaveInfo {
    /// Reads it from any game's save, a newer one too.
    pub fn read(file: impl Into<Location>) -> Result<Self> {
        let archive = Archive::open(file)?;
        let Info { game, version, created_in, build, .. } = Info::read(&archive, Options::new())?;
        Ok(Self { game, version, created_in, build, header: archive.read(&Key::Header) })
    }

    /// The value given to [`Game::set_header`](crate::Game::set_header), upgraded.
    pub fn header<H: Persist>(&self) -> Result<Option<H>> {
        let entry = self.header.as_ref().map_err(Error::clone)?;
        entry.as_ref().map(|entry| entry.decode(Options::new())).transpose()
    }
}
