use std::ops::RangeInclusive;

use super::reader::batch::{Batch, Fault, Runs, Values, append};
use super::reader::try_array;
use super::snapshot::{Restore, TakeSnapshot};
use super::{Nature, Place, Reader, Refused, Shape, Writer};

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

    /// The memory of `values`. Only a plain nature needs it.
    #[doc(hidden)]
    fn bytes(_values: &[T]) -> &[u8] {
        unreachable!("the type is not plain")
    }

    /// Writes what `write` would for each of `values`, but perhaps a column at a time. Where
    /// other places share the columns at `at`, there is only one value.
    #[doc(hidden)]
    #[inline]
    fn write_batch(values: &[&T], writer: &mut Writer<'_>, at: Place) {
        writer.one_by_one::<Self, T>(at, values);
    }

    /// Writes a batch of the values that `field` finds in `rows`. As a method of the writer, it
    /// would add a second error for a field that cannot be saved.
    #[doc(hidden)]
    #[inline]
    fn write_column<'v, Row>(
        rows: &[&'v Row],
        writer: &mut Writer<'_>,
        at: Place,
        field: impl Fn(&'v Row) -> &'v T + Copy,
    ) where
        T: 'v,
    {
        writer.column::<Self, T, Row>(at, rows, field);
    }

    /// Opens the next `count` values at `at`. `None` leaves them to `read`.
    #[doc(hidden)]
    #[inline]
    fn read_batch<'a>(_batch: &'a Batch<'a>, _at: Place, _count: usize) -> Option<impl Values<T>>
    where
        Self: 'a,
        T: 'a,
    {
        None::<fn(usize) -> Result<T, Fault>>
    }

    /// Like `read_batch`, for a part of another value.
    #[doc(hidden)]
    #[inline]
    fn read_part<'a>(batch: &'a Batch<'a>, at: Place, count: usize) -> Option<impl Values<T>>
    where
        Self: 'a,
        T: 'a,
    {
        Self::read_batch(batch, at, count)
    }

    // Numbers override the next four with one copy.

    /// Like `read_batch`, for the elements of lists.
    #[doc(hidden)]
    #[inline]
    fn read_runs<'a>(batch: &'a Batch<'a>, at: Place, count: usize) -> Option<impl Runs<T>>
    where
        Self: 'a,
        T: 'a,
    {
        let mut values = Self::read_batch(batch, at, count)?;
        // Without `dyn`, the type of a recursive type's batch would contain itself.
        let runs: Box<dyn Runs<T> + 'a> =
            Box::new(move |to: &mut Vec<T>, indices| append(to, &mut values, indices));
        Some(runs)
    }

    /// Like `read_batch`, for `count` small arrays whose elements are at `at`.
    #[doc(hidden)]
    #[inline]
    fn read_arrays<'a, const N: usize>(
        batch: &'a Batch<'a>,
        at: Place,
        count: usize,
    ) -> Option<impl Values<[T; N]>>
    where
        Self: 'a,
        T: 'a,
    {
        let mut values = Self::read_part(batch, at, count.checked_mul(N)?)?;
        Some(move |array: usize| {
            try_array(|index| values(array * N + index).map_err(|fault| fault.in_element(index)))
        })
    }

    /// Reads the elements of the list at `at`.
    #[doc(hidden)]
    #[inline]
    fn read_vec(reader: &mut Reader<'_>, at: Place, length: usize) -> Result<Vec<T>, Refused> {
        if const { Self::NATURE.is_open() } {
            // Unlike a vector, a box returns in registers. For other types it only slows the build.
            reader.elements::<Self, T, Box<[T]>>(at, length).map(Vec::from)
        } else {
            reader.elements::<Self, T, Vec<T>>(at, length)
        }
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
