//! A type's description in this build, as a constant.

use std::any::TypeId;

use super::Scalar;

/// How a type is saved. Types of one shape can replace each other freely: `Vec` and `VecDeque`,
/// or `T` and `Box<T>`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A number, `bool` or `char`.
    Scalar(Scalar),
    /// UTF-8 text.
    Text,
    /// Text of at most this many bytes. Files do not record the bound, but the lock does.
    BoundedText(usize),
    /// A field that is saved through serde.
    Serde,
    /// A reference to an entity.
    Reference,
    /// A value or none.
    Option(&'static Shape),
    /// Any number of elements.
    List(&'static Shape),
    /// A list of at most this many elements. Files do not record the bound, but the lock does.
    BoundedList(&'static Shape, usize),
    /// Any number of elements, no two equal.
    Set(&'static Shape),
    /// Keys, no two equal, and a value for each.
    Map(&'static Shape, &'static Shape),
    /// Exactly this many elements.
    Array(&'static Shape, usize),
    /// Unnamed parts of fixed types.
    Tuple(&'static [&'static Shape]),
    /// A struct or enum with a name and a version. Only the derive makes these.
    #[doc(hidden)]
    Named(Named),
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Named {
    pub name: &'static str,
    pub was: &'static [&'static str],
    pub version: u32,
    /// The shapes of the type parameters that saved fields use.
    pub arguments: &'static [&'static Shape],
    /// Tells the instances of a generic type apart.
    pub id: fn() -> TypeId,
    /// A function, because a constant cannot contain itself.
    pub body: fn() -> Body,
}

/// Every slot that a type has ever had, the retired ones too. The index is the slot.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Body {
    Struct(&'static [Field]),
    Enum(&'static [Variant]),
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub slot: Slot,
    pub shape: &'static Shape,
    pub parent: bool,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub slot: Slot,
    pub fields: &'static [Field],
}

/// The names of a field or variant, and the versions that have it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub name: &'static str,
    pub was: &'static [&'static str],
    pub since: u32,
    /// The first version without it.
    pub until: Option<u32>,
}

impl Named {
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.was.contains(&name)
    }
}

impl Slot {
    /// A slot that has been there, under this name, since version 1.
    pub const fn new(name: &'static str) -> Self {
        Self { name, was: &[], since: 1, until: None }
    }

    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.was.contains(&name)
    }

    pub(crate) fn exists_in(&self, version: u32) -> bool {
        self.since <= version && self.until.is_none_or(|until| version < until)
    }
}

impl Field {
    /// A field that has been there, under this name, since version 1.
    pub const fn new(name: &'static str, shape: &'static Shape) -> Self {
        Self { slot: Slot::new(name), shape, parent: false }
    }
}
