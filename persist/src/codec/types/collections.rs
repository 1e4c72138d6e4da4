use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

use crate::codec::reader::batch::mapped;
use crate::codec::{Nature, Persist, Place, Reader, Refused, Shape, Writer};

impl<Form: Persist<T>, T> Persist<Vec<T>> for Vec<Form> {
    const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);
    const NATURE: Nature = Nature::list(Form::SHAPE);

    #[inline]
    fn write(value: &Vec<T>, writer: &mut Writer<'_>, at: Place) {
        writer.slice::<Form, T>(at, value);
    }

    #[inline(never)]
    fn write_batch(values: &[&Vec<T>], writer: &mut Writer<'_>, at: Place) {
        writer.slices::<Form, T, _>(at, values, Vec::as_slice);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Vec<T>, Refused> {
        reader.list::<Form, T>(at)
    }

    read_batch!(Vec<T>, |batch, at, count| batch.lists::<Form, T>(at, count));
}

impl<Form: Persist<T>, T> Persist<VecDeque<T>> for VecDeque<Form> {
    const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

    fn write(value: &VecDeque<T>, writer: &mut Writer<'_>, at: Place) {
        // Not by its two slices: where they meet would move the ends of segments.
        writer.list::<Form, T>(at, value);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<VecDeque<T>, Refused> {
        reader.list::<Form, T>(at).map(VecDeque::from)
    }

    read_batch!(VecDeque<T>, |batch, at, count| {
        mapped(batch.lists::<Form, T>(at, count), VecDeque::from)
    });
}

impl<Form: Persist<T>, T> Persist<LinkedList<T>> for LinkedList<Form> {
    const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

    fn write(value: &LinkedList<T>, writer: &mut Writer<'_>, at: Place) {
        writer.list::<Form, T>(at, value);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<LinkedList<T>, Refused> {
        reader.list::<Form, T>(at).map(LinkedList::from_iter)
    }
}

/// Saved greatest first, so that the bytes do not depend on how the heap was built.
impl<Form: Persist<T>, T: Ord> Persist<BinaryHeap<T>> for BinaryHeap<Form> {
    const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

    fn write(value: &BinaryHeap<T>, writer: &mut Writer<'_>, at: Place) {
        let mut elements: Vec<&T> = value.iter().collect();
        elements.sort_by(|a, b| b.cmp(a));
        writer.list::<Form, T>(at, elements);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<BinaryHeap<T>, Refused> {
        reader.list::<Form, T>(at).map(BinaryHeap::from)
    }
}

hash_collections!(HashMap, HashSet);
ordered_collections!(BTreeMap, BTreeSet, where K: [Ord]);
