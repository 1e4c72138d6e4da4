//! Slot maps, with the version of every slot, so that a stale key stays stale after loading.

use std::mem::{ManuallyDrop, MaybeUninit};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use slotmap::{DefaultKey, DenseSlotMap, Key, KeyData, SecondaryMap, SlotMap, SparseSecondaryMap};

use crate::codec::support::attempt;
use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};
use crate::layout::{Body, Field};

/// A key type from `new_key_type!` takes `#[derive(Persist)]` inside that macro.
impl Persist for KeyData {
    library_struct!("slotmap.Key" [] for Self, |key| { 0 value: u64 as u64 = key.as_ffi() }, Ok(Self::from_ffi(value)));
}

impl Persist for DefaultKey {
    const SHAPE: &'static Shape = KeyData::SHAPE;

    fn write(key: &Self, writer: &mut Writer<'_>, at: Place) {
        KeyData::write(&key.data(), writer, at);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        KeyData::read(reader, at).map(Self::from)
    }
}

fn slot_of(key: KeyData) -> usize {
    key.as_ffi() as u32 as usize
}

/// Stands in for a value while serde handles the slots around it.
///
/// slotmap shows and sets the versions of vacant slots through serde alone, and then demands serde
/// of the values too. A map of `Unseen<V>` meets that demand for every `V`.
#[repr(transparent)]
struct Unseen<V>(MaybeUninit<V>);

impl<V> Serialize for Unseen<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(true)
    }
}

impl<'de, V> Deserialize<'de> for Unseen<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        bool::deserialize(deserializer).map(|_| Self(MaybeUninit::uninit()))
    }
}

/// A slot as slotmap's serde has it: a mark if it is occupied, and its version, which then is odd.
type SerdeSlot = (Option<bool>, u32);

fn through_serde<T: serde::de::DeserializeOwned>(value: &impl Serialize) -> Result<T, String> {
    let bytes = rmp_serde::to_vec(value).map_err(|error| error.to_string())?;
    rmp_serde::from_slice(&bytes).map_err(|error| error.to_string())
}

macro_rules! primary_maps {
    ($($map:ident),*) => {$(
        #[allow(unsafe_code, reason = "there is no safe way to the versions of vacant slots; see `Unseen`")]
        impl<K: Key, Form: Persist<V>, V> Persist<$map<K, V>> for $map<K, Form> {
            const SHAPE: &'static Shape = library_shape!("slotmap.SlotMap", [Form::SHAPE], Body::Struct(&[
                Field::new("versions", <Vec<u32>>::SHAPE),
                Field::new("values", &Shape::List(Form::SHAPE)),
            ]));

            fn write(map: &$map<K, V>, writer: &mut Writer<'_>, at: Place) {
                const { assert!(size_of::<$map<K, V>>() == size_of::<$map<K, Unseen<V>>>()) };
                // SAFETY: `Unseen<V>` has the size and alignment of `V` and accepts any bytes. The map
                // holds values only in a union or a `Vec`, where nothing else about `V` affects layout,
                // and rustc orders fields by their layouts alone. The reference is only read.
                let unseen = unsafe { &*std::ptr::from_ref(map).cast::<$map<K, Unseen<V>>>() };
                let versions: Vec<u32> = match attempt::<Vec<SerdeSlot>, _>(|| through_serde::<Vec<SerdeSlot>>(unseen)) {
                    Ok(slots) => slots.into_iter().map(|slot| slot.1).collect(),
                    Err(error) => return writer.fail(at, error),
                };
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_by_key(|entry| slot_of(entry.0.data()));
                let Some((entered, fields)) = writer.enter::<Self, _>(at, map) else { return };
                writer.allocate(at, versions.len(), size_of::<V>());
                writer.slice::<u32, u32>(fields.slot(0), &versions);
                writer.list::<Form, V>(fields.slot(1), entries.iter().map(|entry| entry.1));
                writer.leave(entered);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$map<K, V>, Refused> {
                reader.record::<Self, _>(at, Self::read, |reader, fields| {
                    let versions = reader.field::<Vec<u32>, Vec<u32>>(fields.slot(0))?;
                    let values = reader.field::<Vec<Form>, Vec<V>>(fields.slot(1))?;
                    reader.allocate(versions.len(), size_of::<V>())?;
                    let slots: Vec<SerdeSlot> = versions.iter().map(|&version| ((version % 2 == 1).then_some(true), version)).collect();
                    let mut unseen = reader.accept(attempt::<$map<K, Unseen<V>>, _>(|| through_serde::<$map<K, Unseen<V>>>(&slots)))?;
                    if unseen.len() != values.len() {
                        return Err(reader.refuse("a slot map's values do not match its occupied slots"));
                    }
                    unseen.values_mut().zip(values).for_each(|(slot, value)| *slot = Unseen(MaybeUninit::new(value)));
                    // SAFETY: the layouts agree, as argued in `write`. Every occupied slot has just been
                    // given a value, and the original is never dropped.
                    Ok(unsafe { std::mem::transmute_copy::<$map<K, Unseen<V>>, $map<K, V>>(&ManuallyDrop::new(unseen)) })
                })
            }
        }
    )*};
}

primary_maps!(SlotMap, DenseSlotMap);

macro_rules! secondary_maps {
    ($($map:ident),*) => {$(
        impl<K: Key, Form: Persist<V>, V> Persist<$map<K, V>> for $map<K, Form> {
            const SHAPE: &'static Shape = &Shape::Map(KeyData::SHAPE, Form::SHAPE);

            fn write(map: &$map<K, V>, writer: &mut Writer<'_>, at: Place) {
                let mut entries: Vec<_> = map.iter().map(|(key, value)| (key.data(), value)).collect();
                entries.sort_by_key(|entry| slot_of(entry.0));
                writer.allocate(at, slots_needed(&entries), size_of::<(V, u32)>());
                writer.map::<KeyData, KeyData, Form, V>(at, entries.iter().map(|(key, value)| (key, *value)));
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$map<K, V>, Refused> {
                let entries = reader.map::<KeyData, KeyData, Form, V, Vec<_>>(at, Vec::len)?;
                reader.allocate(slots_needed(&entries), size_of::<(V, u32)>())?;
                reader.collect_distinct(entries.into_iter().map(|(key, value)| (key.into(), value)).collect(), $map::len)
            }
        }
    )*};
}

secondary_maps!(SecondaryMap, SparseSecondaryMap);

/// A secondary map may take room for every slot up to its last.
fn slots_needed<V>(entries: &[(KeyData, V)]) -> usize {
    entries.iter().map(|entry| slot_of(entry.0)).max().unwrap_or(0)
}
