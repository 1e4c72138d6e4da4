//! The two byte formats of bincode.

use std::marker::PhantomData;

use bincode::config;
use bincode::error::DecodeError;
use bincode::serde::seed_decode_from_slice;
use serde::de::{DeserializeOwned, DeserializeSeed};

use super::guard::Guard;
use super::unreadable;
use crate::{Options, Result};

/// How bincode wrote an old save.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bincode {
    /// Integers at their full width: bincode 1's `serialize`, and bincode 2's `config::legacy()`.
    V1,
    /// Integers of varying width: bincode 2's `config::standard()`, and bincode 1's `options()`.
    V2,
}

impl Bincode {
    /// Reads all of `bytes` through serde, for the closure of
    /// [`Adoption::with`](crate::Adoption::with).
    ///
    /// A wrong length, endless nesting or bytes left over give an error, where bincode alone would
    /// abort, hang or say nothing.
    ///
    /// ```
    /// use persist::Bincode;
    ///
    /// assert_eq!(Bincode::V2.decode::<Vec<u32>>(&[2, 7, 9])?, [7, 9]);
    /// assert!(Bincode::V1.decode::<Vec<()>>(&[0xff; 8]).is_err());
    /// # Ok::<(), persist::Error>(())
    /// ```
    pub fn decode<Old: DeserializeOwned>(self, bytes: &[u8]) -> Result<Old> {
        self.decode_with(PhantomData, bytes, Options::new()).map_err(unreadable)
    }

    pub(super) fn decode_with<'de, Seed: DeserializeSeed<'de>>(
        self,
        seed: Seed,
        bytes: &'de [u8],
        options: Options,
    ) -> Result<Seed::Value, String> {
        let guard = Guard::new(bytes.len(), options);
        let decoded = match self {
            Self::V1 => seed_decode_from_slice(guard.over(seed), bytes, config::legacy()),
            Self::V2 => seed_decode_from_slice(guard.over(seed), bytes, config::standard()),
        };
        match decoded {
            Ok((value, length)) if length == bytes.len() => Ok(value),
            Ok((_, length)) => Err(format!("its value ends at byte {length} of {}", bytes.len())),
            Err(DecodeError::UnexpectedEnd { .. }) => Err("it ends inside its value".into()),
            Err(DecodeError::OtherString(reason)) => Err(reason),
            Err(error) => Err(error.to_string()),
        }
    }
}
