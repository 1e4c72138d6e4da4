use std::ops::RangeInclusive;

use super::snapshot::{Restore, TakeSnapshot};
use super::{Nature, PackedRow, Place, Reader, Refused, Shape, Writer};

/// A type that can be saved. Derive it; implement it by hand only for a container.
///
/// ```
/// use std::collections::VecDeque;
///
/// use persist::Persist;
/// use persist::codec::{Place, Reader, Refused, Shape, Writer};
///
/// struct History<T>(VecDeque<T>);
///
/// impl<T: Persist> Persist for History<T> {
///     const SHAPE: &'static Shape = &Shape::List(T::SHAPE);
///
///     fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
///         writer.list::<T, T>(at, &value.0);
///     }
///
///     fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
///         Ok(Self(reader.list::<T, T>(at)?.into()))
///     }
/// }
/// ```
///
/// `write` and `read` each make exactly one call for `at`: the one that matches `SHAPE`.
///
/// `Form: Persist<T>` says that `Form` describes how to save a `T`. Every type is its own form,
/// which is what plain `Persist` means. A form of your own stands in for another crate's type, and
/// containers pass it on: where `SavedRgb: Persist<Rgb>`, `Vec<SavedRgb>: Persist<Vec<Rgb>>`.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be saved",
    label = "this type does not implement `Persist`",
    note = "for a type of your own, add `#[derive(Persist)]`",
    note = "for another crate's type, turn on persist's feature for that crate, or mark the field \
            `#[persist(via = ..)]`, `#[persist(with = ..)]` or `#[persist(serde)]`",
    note = "to leave a field out of the save, mark it `#[persist(skip)]`"
)]
pub trait Persist<T = Self> {
    /// How the type is laid out in a save.
    const SHAPE: &'static Shape;

    /// Adds `value` to the columns at `at`. A failure is left with the writer.
    fn write(value: &T, writer: &mut Writer<'_>, at: Place);

    /// Takes the next value from the columns at `at`.
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<T, Refused>;

    /// Clones the saved fields of a derived type into its newest snapshot, in memory.
    ///
    /// ```
    /// use persist::Persist;
    ///
    /// #[derive(Persist)]
    /// struct Door {
    ///     open: bool,
    /// }
    ///
    /// let mut door = Door { open: false };
    /// let before: DoorSnapshot = door.snapshot();
    /// door.open = true;
    /// door.restore(before)?;
    /// assert!(!door.open);
    /// # Ok::<(), persist::Error>(())
    /// ```
    fn snapshot(&self) -> Self::Snapshot
    where
        Self: TakeSnapshot<Value = T>,
    {
        Self::take(self)
    }

    /// Replaces a derived value with a snapshot of any version, through the upgrade steps and this
    /// type's hooks. `keep` fields stay as they are. If the snapshot is refused, nothing changes.
    fn restore<S>(&mut self, snapshot: S) -> crate::Result<()>
    where
        Self: Restore<S, Value = T>,
    {
        Self::replace(self, snapshot)
    }

    /// Moves the `keep` fields, its parents' too, from the live value to the one that replaces it.
    #[doc(hidden)]
    #[inline]
    fn keep(_loaded: &mut T, _live: &mut T) {}

    /// Iterates a range of one element to its end, which only integers and `char` can do.
    #[doc(hidden)]
    fn exhaust(_range: &mut RangeInclusive<T>) {}

    #[doc(hidden)]
    const NATURE: Nature = Nature::Open;

    /// Appends the bytes that `write` would, in the same order. Only a `Packed` nature needs it.
    #[doc(hidden)]
    #[inline]
    fn pack(_value: &T, _row: &mut PackedRow<'_>) {}

    // Numbers override the next three with one copy.

    #[doc(hidden)]
    #[inline]
    fn write_slice(values: &[T], writer: &mut Writer<'_>, at: Place) {
        if const { Self::NATURE.packed_bytes() > 0 } {
            writer.packed::<Self, T>(at, values);
        } else {
            values.iter().for_each(|value| Self::write(value, writer, at));
        }
    }

    #[doc(hidden)]
    #[inline]
    fn read_vec(reader: &mut Reader<'_>, at: Place, length: usize) -> Result<Vec<T>, Refused> {
        reader.elements(at, length, Self::read)
    }

    #[doc(hidden)]
    #[inline]
    fn read_array<const N: usize>(reader: &mut Reader<'_>, at: Place) -> Result<[T; N], Refused> {
        reader.array_of_elements::<Self, T, N>(at)
    }

    /// Reads an array that may have been shorter when it was saved, over what `filler` returns.
    #[doc(hidden)]
    #[inline]
    fn read_over(
        reader: &mut Reader<'_>,
        at: Place,
        _filler: impl FnOnce() -> Option<T>,
    ) -> Result<T, Refused> {
        Self::read(reader, at)
    }
}
