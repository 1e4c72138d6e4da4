use std::collections::{BTreeMap, HashMap};

use persist::Persist;
use proptest::collection::{btree_map, hash_map, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{convert, reloaded};

#[derive(Persist, Debug, PartialEq, Clone)]
enum Data {
    Nothing,
    Number(i128),
    Point { coordinates: [i16; 3], label: Option<String> },
    Bytes(Vec<u8>),
    List(Vec<Data>),
    Sorted(BTreeMap<String, Data>),
    Hashed(HashMap<(i8, bool), Data>),
}

fn data() -> impl Strategy<Value = Data> {
    let leaf = prop_oneof![
        Just(Data::Nothing),
        any::<i128>().prop_map(Data::Number),
        any::<([i16; 3], Option<String>)>()
            .prop_map(|(coordinates, label)| Data::Point { coordinates, label }),
        any::<Vec<u8>>().prop_map(Data::Bytes),
    ];
    leaf.prop_recursive(5, 100, 6, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..6).prop_map(Data::List),
            btree_map(".{0,5}", inner.clone(), 0..6).prop_map(Data::Sorted),
            hash_map(any::<(i8, bool)>(), inner, 0..6).prop_map(Data::Hashed),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_value_round_trips_to_the_same_bytes(value in data()) {
        let loaded = reloaded(&value);
        prop_assert_eq!(persist::to_vec(&loaded).unwrap(), persist::to_vec(&value).unwrap());
        prop_assert_eq!(loaded, value);
    }

    #[test]
    fn lists_of_any_length_cross_segments_and_widen(lengths in vec(prop_oneof![0..40_usize, 0..40_000_usize], 0..6)) {
        let lists: Vec<Vec<i32>> = lengths.iter().map(|&length| (0..length as i32).map(|n| n - 99).collect()).collect();
        let widened: Vec<Vec<i64>> = convert(&lists).unwrap();
        prop_assert!(widened.iter().map(Vec::len).eq(lengths));
        prop_assert!(widened.concat().into_iter().eq(lists.concat().into_iter().map(i64::from)));
    }
}
