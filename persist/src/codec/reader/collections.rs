//! Reading options, lists, arrays, sets and maps.

use std::iter;

use bytemuck::Pod;

use super::{Reader, Refused};
use crate::codec::plan::Role;
use crate::codec::{Persist, Place, stack};
use crate::error::{Cause, Step};
use crate::{Error, ErrorKind};

/// A larger array is gathered on the heap, since each move of it would take that much stack.
const STACK_ARRAY_BYTES: usize = 512;

impl Reader<'_> {
    /// Reads a [`Shape::Option`](crate::codec::Shape::Option).
    #[inline]
    pub fn option<Form: Persist<T>, T>(&mut self, at: Place) -> Result<Option<T>, Refused> {
        if self.flag(at)? { Form::read(self, self.parts(at).slot(0)).map(Some) } else { Ok(None) }
    }

    /// Reads a [`Shape::List`](crate::codec::Shape::List).
    #[inline(never)] // One copy for each type of element keeps builds short.
    pub fn list<Form: Persist<T>, T>(&mut self, at: Place) -> Result<Vec<T>, Refused> {
        let length = self.length(at, size_of::<T>())?;
        Form::read_vec(self, self.parts(at).slot(0), length)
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
        let keys = self.parts(at).slot(0);
        let entries = self.items(keys, 2, length, |reader, keys| {
            Ok((reader.field::<KeyForm, K>(keys)?, reader.field::<ValueForm, V>(keys.sibling(1))?))
        })?;
        self.collect_distinct(entries, len)
    }

    pub(crate) fn collect_distinct<T, C: FromIterator<T>>(
        &mut self,
        items: Vec<T>,
        len: impl FnOnce(&C) -> usize,
    ) -> Result<C, Refused> {
        let (count, collection) = (items.len(), items.into_iter().collect());
        if len(&collection) == count {
            Ok(collection)
        } else {
            Err(self.refuse("two keys are equal"))
        }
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

    /// Reads `length` elements, whose allocation has been counted.
    #[inline]
    pub(crate) fn elements<T>(
        &mut self,
        at: Place,
        length: usize,
        read: impl FnMut(&mut Self, Place) -> Result<T, Refused>,
    ) -> Result<Vec<T>, Refused> {
        self.items(at, 1, length, read)
    }

    /// Reads `length` items, each of which takes `width` places from `at` on.
    #[inline]
    fn items<T>(
        &mut self,
        at: Place,
        width: u32,
        length: usize,
        mut read: impl FnMut(&mut Self, Place) -> Result<T, Refused>,
    ) -> Result<Vec<T>, Refused> {
        let mut items = Vec::new();
        if length == 0 {
            return Ok(items);
        }
        items.try_reserve_exact(length).map_err(|_| self.out_of_memory())?;
        stack::with_room_for::<T, _>(|| {
            for index in 0..length {
                match read(self, at) {
                    Ok(item) => items.push(item),
                    Err(_) => return Err(self.abandon_items(at, width, index, length)),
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
            return self.elements(at, N, Form::read).map(into_array);
        }
        let mut elements = [const { None }; N];
        for (index, element) in elements.iter_mut().enumerate() {
            *element = Some(Form::read(self, at).map_err(|_| self.abandon_items(at, 1, index, N))?);
        }
        Ok(elements.map(|element| element.expect("every element was read")))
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
