use std::fmt;

use serde::{Deserialize, Serialize};

/// A value of fixed size. `usize` and `isize` are saved as `U64` and `I64`.
// The order is part of the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the Rust type of that name")]
pub enum Scalar {
    Bool,
    Char,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
}

/// The scalars among which widening keeps every value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Bool,
    Char,
    Unsigned,
    Signed,
    Float,
}

impl Scalar {
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::Char | Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
            Self::U128 | Self::I128 => 16,
        }
    }

    pub(crate) const fn family(self) -> Family {
        match self {
            Self::Bool => Family::Bool,
            Self::Char => Family::Char,
            Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::U128 => Family::Unsigned,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 => Family::Signed,
            Self::F32 | Self::F64 => Family::Float,
        }
    }

    /// Whether data saved as `self` loads as `other`.
    pub(crate) const fn widens_to(self, other: Self) -> bool {
        self.family() as u8 == other.family() as u8 && self.size() <= other.size()
    }

    /// The Rust type's name.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::U128 => "u128",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::I128 => "i128",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
