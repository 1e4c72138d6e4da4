//! Loading the saves that a game wrote before it used persist.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Game;
use crate::storage::Location;
use crate::world::chunks::Stored;
use crate::world::info::Info;
use crate::world::region::Region;
use crate::world::snapshot::Origin;
use crate::world::{IdAllocator, Snapshot, World};
use crate::{Adoption, Persist, Result};

/// The value of an old save, with its type erased.
pub(in crate::world) type OldSave = Box<dyn Any + Send + Sync>;

type Read = dyn Fn(&[u8]) -> Result<OldSave> + Send + Sync;
type Fill<W> = dyn Fn(&OldSave, &mut W, &IdAllocator) + Send + Sync;

pub(in crate::world) struct Adopter<W> {
    read: Arc<Read>,
    pub fill: Box<Fill<W>>,
}

impl<W: World> Game<W> {
    /// Lets [`load`](Self::load) and [`read`](Self::read) open the saves that the game wrote before
    /// it used persist, each as one value of type `T`.
    ///
    /// The world is cleared as for a new game, `fill` puts the value into it, and the
    /// [`after_load`](Self::after_load) hooks run with 0 as the old version. The first save over
    /// an old file keeps a copy of it.
    #[must_use]
    pub fn adopt<T: Persist + Send + Sync + 'static>(
        mut self,
        old_saves: Adoption<T>,
        fill: impl Fn(&T, &mut W, &IdAllocator) + Send + Sync + 'static,
    ) -> Self {
        self.settings.adopter = Some(Adopter {
            read: Arc::new(move |bytes| Ok(Box::new(old_saves.read_old(bytes)?))),
            fill: Box::new(move |old, world, ids| {
                fill(old.downcast_ref().expect("a game adopts one type"), world, ids);
            }),
        });
        self
    }
}

impl<W> Adopter<W> {
    /// Returns the work of reading `file`, for any thread.
    pub fn reader<K>(
        &self,
        file: Location,
        info: Info,
    ) -> impl FnOnce() -> Result<Snapshot<K>> + Send + use<W, K> {
        let read = Arc::clone(&self.read);
        move || {
            Ok(Snapshot {
                info: Info { version: 0, created_in: 0, last_id: 0, ..info },
                origin: Origin::Adopted(file.naming(|| read(&file.read()?))?),
                header: None,
                global: Region::default(),
                chunks: Vec::new(),
                stored: Stored::default(),
                damaged: BTreeMap::new(),
            })
        }
    }
}
