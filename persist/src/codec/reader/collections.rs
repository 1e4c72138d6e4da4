//! Reading options, lists, arrays, sets and maps.

use std::iter;

use bytemuck::Pod;

use super::{Reader, Refused};
use crate::codec::plan::Role;
use crate::codec::support::refusal;
use crate::codec::{Persist, Place, stack};
use crate::error::{Cause, Step};
use crate::{Error, ErrorKind};

/// A larger array is gathered on the heap, since each move of it would take that much stack.
pub(crate) const STACK_ARRAY_BYTES: usize = 512;
/// So small an allocation is made without asking whether it can be, which is quicker.
const SURE_BYTES: usize = 4 << 10;

impl Reader<'_> {
    /// Reads a [`Shape::Option`](crate::codec::Shape::Option).
    #[inline]
    pub fn option<Form: Persist<T>, T>(&mut self, at: Place) -> Result<Option<T>, Refused> {
        if self.flag(at)? { Form::read(self, self.parts(at).slot(0)).map(Some) } else { Ok(None) }
    }

    /// Reads a [`Shape::List`](crate::codec::Shape::List).
    #[inline]
    pub fn list<Form: Persist<T>, T>(&mut self, at: Place) -> Result<Vec<T>, Refused> {
        match self.take(at) {
            Ok([0, 0, 0, 0]) => Ok(Vec::new()),
            Ok(length) => Form::read_vec(self, at, u32::from_le_bytes(length) as usize),
            Err(refused) => Err(refused),
        }
    }

    /// Reads a [`Shape::Set`](crate::codec::Shape::Set). `len` counts the set, so that elements
    /// which an upgrade has made equal are refused instead of lost.
    pub fn set<Form: Persist<T>, T, Set: FromIterator<T>>(
        &mut self,
        at: Place,
        len: impl FnOnce(&Set) -> usize,
    ) -> Result<Set, Refused> {
        let elements = self.list::<Form, T>(at)?;
        self.collect_distinct(elements, len)
    }

    /// Reads a [`Shape::Map`](crate::codec::Shape::Map). `len` is as for [`set`](Self::set).
    pub fn map<KeyForm: Persist<K>, K, ValueForm: Persist<V>, V, Map: FromIterator<(K, V)>>(
        &mut self,
        at: Place,
        len: impl FnOnce(&Map) -> usize,
    ) -> Result<Map, Refused> {
        let length = self.length(at, size_of::<(K, V)>())?;
        let mut entries = Vec::new();
        self.make_room(&mut entries, length)?;
        // A map has the parts of a pair.
        if self.many::<(KeyForm, ValueForm), (K, V)>(at, length, &mut entries).is_err() {
            return Err(self.abandon_items(self.parts(at).slot(0), 2, entries.len(), length));
        }
        self.collect_distinct(entries, len)
    }

    pub(crate) fn collect_distinct<T, C: FromIterator<T>>(
        &mut self,
        items: Vec<T>,
        len: impl FnOnce(&C) -> usize,
    ) -> Result<C, Refused> {
        self.accept(distinct(items, len))
    }

    #[inline]
    pub(crate) fn flag(&mut self, at: Place) -> Result<bool, Refused> {
        match self.take(at)? {
            [byte @ 0..=1] => Ok(byte == 1),
            _ => Err(self.damaged("a yes-or-no value is neither 0 nor 1")),
        }
    }

    #[inline]
    pub(crate) fn length(&mut self, at: Place, element_size: usize) -> Result<usize, Refused> {
        let length = u32::from_le_bytes(self.take(at)?) as usize;
        self.allocate(length, element_size).map(|()| length)
    }

    /// Reads the `length` elements of the list at `at`.
    #[inline(never)] // One copy for each type of element keeps builds short.
    pub(crate) fn elements<Form: Persist<T> + ?Sized, T, List: From<Vec<T>>>(
        &mut self,
        at: Place,
        length: usize,
    ) -> Result<List, Refused> {
        let (at, mut elements) = (self.start_list(at, length, size_of::<T>())?, Vec::new());
        self.make_room(&mut elements, length)?;
        if self.many::<Form, T>(at, length, &mut elements).is_err() {
            return Err(self.abandon_items(at, 1, elements.len(), length));
        }
        Ok(elements.into())
    }

    /// Counts the allocation of the list at `at`, and returns the place of its elements.
    pub(crate) fn start_list(
        &mut self,
        at: Place,
        length: usize,
        element_size: usize,
    ) -> Result<Place, Refused> {
        self.allocate(length, element_size).map(|()| self.parts(at).slot(0))
    }

    /// Gives an empty vector room for `length` elements.
    #[inline]
    pub(super) fn make_room<T>(
        &mut self,
        elements: &mut Vec<T>,
        length: usize,
    ) -> Result<(), Refused> {
        if length <= SURE_BYTES / size_of::<T>().max(1) {
            *elements = Vec::with_capacity(length);
            return Ok(());
        }
        match elements.try_reserve_exact(length) {
            Ok(()) => Ok(()),
            Err(_) => Err(self.out_of_memory()),
        }
    }

    /// Reads `length` items at `at`, whose allocation has been counted.
    #[inline]
    pub(crate) fn items<T>(
        &mut self,
        at: Place,
        length: usize,
        mut read: impl FnMut(&mut Self, Place) -> Result<T, Refused>,
    ) -> Result<Vec<T>, Refused> {
        let mut items = Vec::new();
        if length == 0 {
            return Ok(items);
        }
        self.make_room(&mut items, length)?;
        stack::with_room_for::<T, _>(|| {
            for index in 0..length {
                match read(self, at) {
                    Ok(item) => items.push(item),
                    Err(_) => return Err(self.abandon_items(at, 1, index, length)),
                }
            }
            Ok(items)
        })
    }

    #[cold]
    #[inline(never)]
    fn abandon_items(&mut self, at: Place, width: u32, refused: usize, length: usize) -> Refused {
        let item = (0..width).map(move |offset| at.sibling(offset));
        self.trace(Some(Step::Index(refused)));
        self.recover(iter::repeat_n(item, length - refused - 1).flatten())
    }

    #[inline]
    pub(crate) fn array_of_elements<Form: Persist<T> + ?Sized, T, const N: usize>(
        &mut self,
        at: Place,
    ) -> Result<[T; N], Refused> {
        if size_of::<[T; N]>() > STACK_ARRAY_BYTES {
            return self.items(at, N, Form::read).map(into_array);
        }
        try_array(|index| Form::read(self, at).map_err(|_| self.abandon_items(at, 1, index, N)))
    }

    #[inline]
    pub(crate) fn array_of_numbers<T: Pod, const N: usize>(
        &mut self,
        at: Place,
    ) -> Result<[T; N], Refused> {
        if size_of::<[T; N]>() > STACK_ARRAY_BYTES {
            return self.numbers(at, N).map(into_array);
        }
        let (bytes, mut numbers) = (self.take_bytes(at, size_of::<[T; N]>())?, [T::zeroed(); N]);
        bytemuck::must_cast_slice_mut(&mut numbers).copy_from_slice(bytes);
        Ok(numbers)
    }

    /// Reads an array, over the start of `filler`'s if it was shorter when it was saved.
    #[inline]
    pub(crate) fn array<Form: Persist<T>, T, const N: usize>(
        &mut self,
        at: Place,
        filler: impl FnOnce() -> Option<[T; N]>,
    ) -> Result<[T; N], Refused> {
        let cell = &self.cells[at.index()];
        match cell.role {
            Role::Array(stored) if (stored as usize) < N => {
                // Through the heap, so that the usual array need not pass through memory.
                Ok(*self.lengthened::<Form, T, N>(at, stored as usize, filler)?)
            }
            _ => Form::read_array(self, cell.parts),
        }
    }

    #[cold]
    #[inline(never)]
    fn lengthened<Form: Persist<T>, T, const N: usize>(
        &mut self,
        at: Place,
        stored: usize,
        filler: impl FnOnce() -> Option<[T; N]>,
    ) -> Result<Box<[T; N]>, Refused> {
        let Some(mut array) = filler().map(Box::new) else {
            return Err(self.no_filler(at, stored, N));
        };
        let element = self.parts(at).slot(0);
        for (index, target) in array.iter_mut().enumerate().take(stored) {
            *target = Form::read(self, element)
                .map_err(|_| self.abandon_items(element, 1, index, stored))?;
        }
        Ok(array)
    }

    #[cold]
    fn no_filler(&mut self, at: Place, stored: usize, expected: usize) -> Refused {
        let (owner, member) = self.plan.owner_and_member(at);
        let cause = Cause::Mismatch {
            owner,
            member,
            stored: format!("an array of {stored}"),
            expected: format!(
                "one of {expected}; only a field's outermost array can grow, from its `default`"
            ),
        };
        self.abort(Error::new(ErrorKind::Mismatch, cause))
    }
}

fn into_array<T, const N: usize>(elements: Vec<T>) -> [T; N] {
    elements.try_into().unwrap_or_else(|_| unreachable!("{N} elements were read"))
}

/// An array of what `element` returns for each index, unless that fails.
#[inline]
pub(crate) fn try_array<T, E, const N: usize>(
    mut element: impl FnMut(usize) -> Result<T, E>,
) -> Result<[T; N], E> {
    let mut elements = [const { None }; N];
    for (index, place) in elements.iter_mut().enumerate() {
        *place = Some(element(index)?);
    }
    Ok(elements.map(|element| element.expect("every element was read")))
}

/// Collects `items`, unless `len` shows that some were lost as equal.
pub(crate) fn distinct<T, C: FromIterator<T>>(
    items: Vec<T>,
    len: impl FnOnce(&C) -> usize,
) -> Result<C, Error> {
    let (count, collection) = (items.len(), items.into_iter().collect());
    if len(&collection) == count { Ok(collection) } else { Err(refusal(&"two keys are equal")) }
}
