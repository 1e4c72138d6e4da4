//! How entity references change on their way into a save and out of it.

use super::Place;
use crate::{Error, ErrorKind};

/// Turns an ECS's entities into stable ids, or the reverse.
pub(crate) trait ReferenceMap {
    fn translate(&mut self, from: u64) -> Translated;

    /// Whether a stable id that is read as it stands, with no translation, refers to nobody.
    fn is_dangling(&self, _id: u64) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Translated {
    Found(u64),
    /// The target is not there. This stands in for it, and must differ for different targets,
    /// since references may be the keys of a map.
    Dangling(u64),
}

/// The map in use, and what it could not find.
pub(super) struct References<'a> {
    map: Option<&'a mut dyn ReferenceMap>,
    pub dangling: Vec<Place>,
}

impl<'a> References<'a> {
    pub fn new(map: Option<&'a mut (dyn ReferenceMap + '_)>) -> Self {
        Self { map: map.map(|map| map as _), dangling: Vec::new() }
    }

    #[inline]
    pub fn check(&mut self, id: u64, at: Place) {
        if self.map.as_ref().is_some_and(|map| map.is_dangling(id)) {
            self.dangling.push(at);
        }
    }

    #[inline]
    pub fn translate(&mut self, target: u64, at: Place) -> Result<u64, Error> {
        let Some(map) = &mut self.map else {
            let cause = "an entity means nothing outside its world: save the world with `Game`, or refer by `StableId`";
            return Err(Error::new(ErrorKind::Misuse, cause));
        };
        match map.translate(target) {
            Translated::Found(translated) => Ok(translated),
            Translated::Dangling(stand_in) => {
                self.dangling.push(at);
                Ok(stand_in)
            }
        }
    }
}
