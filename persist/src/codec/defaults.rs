//! Values for what a save does not hold, where the field states no `default`.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};

/// `Default`, with an error that names the attribute.
#[diagnostic::on_unimplemented(
    message = "this field needs a value where a save has none, and `{Self}` is not `Default`",
    label = "add `#[persist(default = ..)]` to this field"
)]
pub trait HasDefault {
    /// The default value.
    fn default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> HasDefault for T {
    #[inline]
    fn default() -> T {
        T::default()
    }
}

/// Finds the new elements of an array that has grown.
///
/// `Filler::<T>::NEW.pick()` compiles for any `T`: method lookup passes over a `pick` whose bounds
/// do not hold, and tries the next through `Deref`.
pub struct Filler<T>(ElementFiller<T>);

/// The second choice, as arrays of over 32 elements are not `Default`.
pub struct ElementFiller<T>(NoFiller<T>);

/// The last choice.
pub struct NoFiller<T>(PhantomData<fn() -> T>);

impl<T> Filler<T> {
    /// Where the lookup starts.
    pub const NEW: Self = Self(ElementFiller(NoFiller(PhantomData)));
}

impl<T: Default> Filler<T> {
    /// Fills from the array's default.
    #[inline]
    pub fn pick(&self) -> fn() -> Option<T> {
        || Some(T::default())
    }
}

impl<T: Default, const N: usize> ElementFiller<[T; N]> {
    /// Fills from the element's default.
    #[inline]
    pub fn pick(&self) -> fn() -> Option<[T; N]> {
        || Some(std::array::from_fn(|_| T::default()))
    }
}

macro_rules! wrapped_arrays {
    ($($wrapper:ident),*) => {$(
        impl<T: Default, const N: usize> ElementFiller<$wrapper<[T; N]>> {
            /// Fills from the element's default.
            #[inline]
            pub fn pick(&self) -> fn() -> Option<$wrapper<[T; N]>> {
                || Some($wrapper::new(std::array::from_fn(|_| T::default())))
            }
        }
    )*};
}

wrapped_arrays!(Box, Rc, Arc, Cell, RefCell, Mutex, RwLock);

impl<T> NoFiller<T> {
    /// Leaves a shorter array to be refused.
    #[inline]
    pub fn pick(&self) -> fn() -> Option<T> {
        || None
    }
}

impl<T> Deref for Filler<T> {
    type Target = ElementFiller<T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> Deref for ElementFiller<T> {
    type Target = NoFiller<T>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
