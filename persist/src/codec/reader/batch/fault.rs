//! What a batch passes outwards when one of its values is refused.

use crate::codec::Place;
use crate::{Error, Result};

/// A refusal of a value in a batch.
#[doc(hidden)]
pub struct Fault(pub(crate) Box<FaultSite>);

pub(crate) struct FaultSite {
    pub error: Error,
    pub at: Place,
    /// The index in each list or array around it, innermost first.
    pub indices: Vec<usize>,
}

impl Fault {
    #[cold]
    pub fn new(at: Place, error: Error) -> Self {
        Self(Box::new(FaultSite { error, at, indices: Vec::new() }))
    }

    #[cold]
    pub fn not_stored() -> Self {
        Self::new(Place::ROOT, Error::damaged("a value has a part that its version lacks"))
    }

    #[cold]
    pub(crate) fn in_element(mut self, index: usize) -> Self {
        self.0.indices.push(index);
        self
    }

    /// Blames the value at `at` for a failure.
    #[inline]
    pub fn unless<T>(at: Place, result: Result<T>) -> Result<T, Self> {
        match result {
            Ok(value) => Ok(value),
            Err(error) => Err(Self::new(at, error)),
        }
    }
}
