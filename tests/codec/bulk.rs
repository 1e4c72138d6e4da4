//! Long lists, which take faster ways through the writer and the reader.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;
use std::time::Duration;

use persist::{Options, Persist};

#[derive(Clone, Debug, PartialEq, Persist)]
#[persist(version = 2, retired(slot = 1, field = title, ty = String, until = 2))]
struct Particle {
    id: usize,
    #[persist(skip)]
    scratch: u8,
    motion: (glam::Vec3, [[i16; 2]; 3]),
    nothing: ([u32; 0], ()),
    is_lit: bool,
    glyph: char,
    age: Duration,
}

fn particle(id: usize) -> Particle {
    let (wide, narrow) = (id as f32, id as i16);
    Particle {
        id,
        scratch: 0,
        motion: (glam::vec3(wide, -wide, 0.5), [[narrow, 1], [2, narrow / 7], [3, 4]]),
        nothing: ([], ()),
        is_lit: id.is_multiple_of(3),
        glyph: ['a', 'é'][id % 2],
        age: Duration::from_millis(id as u64),
    }
}

#[test]
fn a_slice_gives_the_same_bytes_as_an_iterator() {
    for count in [7, 8, 128, 129, 40_000] {
        let slice: Vec<_> = (0..count).map(particle).collect();
        let iterated: VecDeque<_> = slice.iter().cloned().collect();
        let bytes = persist::to_vec(&slice).unwrap();
        assert!(bytes == persist::to_vec(&iterated).unwrap());
        assert!(persist::from_slice::<Vec<Particle>>(&bytes).unwrap() == slice);
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let value: Vec<_> = (0..40_000).map(|id| (particle(id), format!("{:x}", id * id))).collect();
    let alone = Options::new().threads(false);
    let bytes = alone.to_vec(&value).unwrap();
    assert!(bytes == persist::to_vec(&value).unwrap());
    assert!(alone.from_slice::<Vec<(Particle, String)>>(&bytes).unwrap() == value);
}

#[test]
fn arrays_and_lists_of_numbers_may_span_segments() {
    let row =
        |index: u32| ([index; 100], [index as u8; 700], vec![u64::from(index); index as usize]);
    let value: Vec<_> = (0..600).map(row).collect();
    let loaded: Vec<([u32; 100], [u8; 700], Vec<u64>)> =
        persist::from_slice(&persist::to_vec(&value).unwrap()).unwrap();
    assert!(loaded == value);
}

#[test]
fn hash_maps_with_keys_of_plain_numbers_are_saved_in_ascending_order() {
    fn check<K: Persist + Copy + Ord + Hash>(key: fn(i64) -> K) {
        let keys = (-150..150).map(key);
        let hashed: HashMap<K, u8> = keys.clone().zip((0..=255).cycle()).collect();
        let ordered: BTreeMap<K, u8> = hashed.iter().map(|(&key, &value)| (key, value)).collect();
        assert!(persist::to_vec(&hashed).unwrap() == persist::to_vec(&ordered).unwrap());
    }
    check(|number| (number as i32 % 7, number as i16));
    check(|number| [number as u8 % 3, number as u8]);
    check(|number| number.wrapping_mul(0x1234_5678_9abc_def1));
    // These differ only past the bits that the quick way looks at.
    check(|number| (if number < 0 { i64::MIN } else { i64::MAX }, number));
    check(i128::from);
}

#[test]
fn hash_maps_of_any_size_are_saved_in_the_order_of_their_keys() {
    for count in [63, 64, 5000, 40_000_u64] {
        // Most keys crowd at one end, where their highest bytes cannot tell them apart.
        let keys = (0..count).map(|number| if number % 9 == 0 { number << 40 } else { number });
        let numbers: HashMap<u64, u8> = keys.clone().zip((0..=255).cycle()).collect();
        let ordered = BTreeMap::from_iter(numbers.clone());
        assert!(persist::to_vec(&numbers).unwrap() == persist::to_vec(&ordered).unwrap());

        let texts: HashMap<String, u64> = keys.map(|key| (format!("é{key:020}"), key)).collect();
        let ordered = BTreeMap::from_iter(texts.clone());
        assert!(persist::to_vec(&texts).unwrap() == persist::to_vec(&ordered).unwrap());
    }
}
