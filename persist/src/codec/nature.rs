//! What the compiler can know of a type, so that simple types get simpler code.

use super::Shape;

/// How simple a type is. A wrong claim cannot be made by accident, since `Open` is always true.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Nature {
    /// It is a number inside so many arrays, and is saved as it lies in memory.
    Plain { depth: usize },
    /// It cannot contain itself.
    Closed,
    /// Nothing is known.
    Open,
}

impl Nature {
    pub(crate) const NUMBER: Self = Self::Plain { depth: 0 };

    /// Of a type that has these parts.
    pub const fn holding(mut parts: &[Self]) -> Self {
        while let [part, later @ ..] = parts {
            if part.is_open() {
                return Self::Open;
            }
            parts = later;
        }
        Self::Closed
    }

    pub(crate) const fn array(self) -> Self {
        if let Self::Plain { depth } = self { Self::Plain { depth: depth + 1 } } else { self }
    }

    /// Of a list. It goes by the shape, since a recursive type's nature would depend on itself.
    pub(crate) const fn list(element: &Shape) -> Self {
        if matches!(element, Shape::Scalar(_) | Shape::Text) { Self::Closed } else { Self::Open }
    }

    pub const fn is_open(self) -> bool {
        matches!(self, Self::Open)
    }

    pub(super) const fn is_plain(self) -> bool {
        matches!(self, Self::Plain { .. })
    }

    /// How many places lie between that of a plain type and its numbers.
    pub(super) const fn plain_depth(self) -> usize {
        if let Self::Plain { depth } = self { depth } else { 0 }
    }
}
