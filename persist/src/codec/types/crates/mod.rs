//! The types of other crates, each behind the feature of that name.

#[cfg(feature = "arrayvec")]
mod arrayvec;
#[cfg(feature = "bevy")]
mod bevy;
#[cfg(any(feature = "glam", feature = "glam-0-33"))]
mod glam;
#[cfg(feature = "slotmap")]
mod slotmap;

#[cfg(feature = "hashbrown")]
mod hashbrown {
    use hashbrown::{HashMap, HashSet};

    hash_collections!(HashMap, HashSet);
}

#[cfg(feature = "indexmap")]
mod indexmap {
    use indexmap::{IndexMap, IndexSet};

    ordered_collections!(IndexMap, IndexSet, where K: [Eq + std::hash::Hash], S, AnyS);
}

#[cfg(feature = "smallvec")]
mod smallvec {
    use smallvec::SmallVec;

    use crate::codec::reader::batch::mapped;
    use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};

    impl<Form: Persist<T>, T, const N: usize> Persist<SmallVec<[T; N]>> for SmallVec<[Form; N]> {
        const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

        fn write(value: &SmallVec<[T; N]>, writer: &mut Writer<'_>, at: Place) {
            writer.slice::<Form, T>(at, value);
        }

        fn write_batch(values: &[&SmallVec<[T; N]>], writer: &mut Writer<'_>, at: Place) {
            writer.slices::<Form, T, _>(at, values, SmallVec::as_slice);
        }

        fn read(reader: &mut Reader<'_>, at: Place) -> Result<SmallVec<[T; N]>, Refused> {
            reader.list::<Form, T>(at).map(SmallVec::from_vec)
        }

        read_batch!(SmallVec<[T; N]>, |batch, at, count| {
            mapped(batch.lists::<Form, T>(at, count), SmallVec::from_vec)
        });
    }
}

#[cfg(feature = "uuid")]
impl crate::Persist for uuid::Uuid {
    library_struct!("uuid.Uuid" [] for Self, |id| { 0 value: u128 as u128 = id.as_u128() }, Ok(Self::from_u128(value)));
}
