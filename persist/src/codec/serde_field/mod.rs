//! Fields that are saved through serde, as MessagePack with field names.

mod audit;

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::support::attempt;
use super::{Persist, Place, Reader, Refused, Shape, Writer, stack};

/// How deeply serde's data may nest. Types that serde derives recurse on the stack unguarded.
const MAX_DEPTH: usize = 128;
/// The stack that is kept free for it.
const STACK_BYTES: usize = 1 << 20;

/// The form of any type that serde can save: `#[persist(serde)]` means `#[persist(via = Serde)]`.
///
/// Name it to reach into a container, as in `#[persist(via = HashMap<u32, Serde>)]`.
pub struct Serde(());

impl<T: Serialize + DeserializeOwned> Persist<T> for Serde {
    const SHAPE: &'static Shape = &Shape::Serde;

    fn write(value: &T, writer: &mut Writer<'_>, at: Place) {
        match attempt::<Vec<u8>, _>(|| with_room(|| encode(value))) {
            Ok(bytes) => writer.slice::<u8, u8>(at, &bytes),
            Err(error) => writer.fail(at, error),
        }
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<T, Refused> {
        let bytes = reader.list::<u8, u8>(at)?;
        reader.accept(attempt::<T, _>(|| decode::<T>(&bytes)))
    }
}

fn with_room<R>(work: impl FnOnce() -> R) -> R {
    stack::with_free_bytes(STACK_BYTES, work)
}

// Both directions claim to be human-readable, as serde's own buffer for `flatten` and `untagged`
// does. Otherwise a type with two forms, such as `IpAddr`, is written in one and read in the other.

pub(crate) fn encode<T: Serialize + DeserializeOwned>(value: &T) -> Result<Vec<u8>, String> {
    audit::audit(value)?;
    let mut serializer =
        rmp_serde::Serializer::new(Vec::new()).with_struct_map().with_human_readable();
    value.serialize(&mut serializer).map_err(|error| error.to_string())?;
    let bytes = serializer.into_inner();
    // Some serde attributes make types that save and then never load.
    decode::<T>(&bytes)
        .map_err(|error| format!("serde cannot read back what it wrote: {error}"))?;
    Ok(bytes)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    // rmp-serde does not count an enum as a level, but it does count the map that stands for one.
    with_room(|| parse::<IgnoredAny>(bytes).and_then(|_| parse(bytes)))
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes).with_human_readable();
    deserializer.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut deserializer).map_err(|error| error.to_string())
}
