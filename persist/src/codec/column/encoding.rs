//! The names and tags of the encodings.

use crate::{Error, ErrorKind, Result};

/// A way to store a sequence. The discriminant is its tag in files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Raw = 0,
    Constant = 1,
    Packed = 2,
    Planes = 3,
    FloatPlanes = 4,
    Delta = 5,
    Runs = 6,
    Sparse = 7,
    Dictionary = 8,
    Lanes = 9,
    Zstd = 10,
    Strings = 11,
    StringDictionary = 12,
    Lag = 13,
}

impl Encoding {
    /// In the order of their tags.
    pub const ALL: [Self; 14] = [
        Self::Raw,
        Self::Constant,
        Self::Packed,
        Self::Planes,
        Self::FloatPlanes,
        Self::Delta,
        Self::Runs,
        Self::Sparse,
        Self::Dictionary,
        Self::Lanes,
        Self::Zstd,
        Self::Strings,
        Self::StringDictionary,
        Self::Lag,
    ];

    pub(super) fn from_tag(tag: u8) -> Result<Self> {
        Self::ALL.get(usize::from(tag)).copied().ok_or_else(|| {
            let cause = format!("the save uses column encoding {tag}, which this build lacks");
            Error::new(ErrorKind::TooNew, cause)
        })
    }

    #[cold]
    pub(super) fn misplaced(self) -> Error {
        Error::damaged(format!("the encoding {self:?} does not apply to its column"))
    }
}

/// A set of encodings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Encodings(u16);

impl Encodings {
    pub fn insert(&mut self, encoding: Encoding) {
        self.0 |= 1 << encoding as u8;
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn iter(self) -> impl Iterator<Item = Encoding> {
        Encoding::ALL.into_iter().filter(move |&encoding| self.0 & (1 << encoding as u8) != 0)
    }
}
