//! What the compiler can know of a type, so that simple types get simpler code.

use super::Shape;

/// Rows of more bytes gain little from being written a column at a time.
pub(super) const WIDEST_PACKED_ROW: usize = 256;

/// How simple a type is. A wrong claim cannot be made by accident, since `Open` is always true.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Nature {
    /// Writing it only copies numbers, this many bytes into this many columns.
    Packed { bytes: usize, columns: usize },
    /// It cannot contain itself.
    Closed,
    /// Nothing is known.
    Open,
}

impl Nature {
    pub(crate) const fn number(bytes: usize) -> Self {
        Self::Packed { bytes, columns: 1 }
    }

    /// Of a struct or tuple with these fields.
    pub const fn record(fields: &[Self]) -> Self {
        let [field, rest @ ..] = fields else { return Self::Packed { bytes: 0, columns: 0 } };
        let (mut nature, mut rest) = (*field, rest);
        while let [field, later @ ..] = rest {
            (nature, rest) = (nature.beside(*field), later);
        }
        nature
    }

    const fn beside(self, other: Self) -> Self {
        match (self, other) {
            (Self::Open, _) | (_, Self::Open) => Self::Open,
            (Self::Packed { bytes, columns }, Self::Packed { bytes: more, columns: further }) => {
                Self::Packed { bytes: bytes + more, columns: columns + further }
            }
            _ => Self::Closed,
        }
    }

    /// Of a type that holds this one, but does more than copy it.
    pub const fn unpacked(self) -> Self {
        self.beside(Self::Closed)
    }

    /// Of a field of this type that is still read from old saves, but no longer written.
    pub const fn retired(self) -> Self {
        if self.is_open() { self } else { Self::record(&[]) }
    }

    pub(crate) const fn array(self, length: usize) -> Self {
        match self {
            Self::Packed { bytes, columns: 1 }
                if bytes.saturating_mul(length) <= WIDEST_PACKED_ROW =>
            {
                Self::number(bytes * length)
            }
            _ => self.unpacked(),
        }
    }

    /// Of a list. It goes by the shape, since a recursive type's nature would depend on itself.
    pub(crate) const fn list(element: &Shape) -> Self {
        if matches!(element, Shape::Scalar(_) | Shape::Text) { Self::Closed } else { Self::Open }
    }

    pub const fn is_open(self) -> bool {
        matches!(self, Self::Open)
    }

    /// The size of a packed row, or 0 if rows are not to be packed.
    pub(super) const fn packed_bytes(self) -> usize {
        match self {
            Self::Packed { bytes: bytes @ ..=WIDEST_PACKED_ROW, .. } => bytes,
            _ => 0,
        }
    }
}

/// The room that is left in one packed row.
#[doc(hidden)]
pub struct PackedRow<'a>(pub(super) &'a mut [u8]);

impl PackedRow<'_> {
    #[inline]
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        let (place, rest) = std::mem::take(&mut self.0).split_at_mut(bytes.len());
        place.copy_from_slice(bytes);
        self.0 = rest;
    }
}
