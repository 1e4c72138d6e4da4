use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::hash::{Hash, Hasher};

use persist::{ErrorKind, Options, Persist};

use crate::failure;

fn assert_order_does_not_matter<K: Persist + Eq + Hash + Clone>(keys: Vec<K>) {
    let forwards: HashMap<K, usize> = keys.iter().cloned().zip(0..keys.len()).collect();
    let mut backwards = HashMap::with_capacity(10 * keys.len());
    backwards.extend(keys.iter().cloned().zip(0..keys.len()).rev());
    let bytes = persist::to_vec(&forwards).unwrap();
    assert_eq!(bytes, persist::to_vec(&backwards).unwrap());
    assert!(persist::from_slice::<HashMap<K, usize>>(&bytes).unwrap() == forwards);
}

#[test]
fn equal_hash_maps_give_equal_bytes() {
    assert_order_does_not_matter((-500..500).collect());
    assert_order_does_not_matter(
        (0..500).map(|index| format!("{}/a long shared middle/{index}", index % 2)).collect(),
    );
    assert_order_does_not_matter(
        (0..500).map(|index| glam::IVec2::new(index % 7 - 3, index)).collect(),
    );
    assert_order_does_not_matter((0..40).map(|length| vec![0_u8; length]).collect());
    assert_order_does_not_matter(vec![
        ("a\0".to_owned(), String::new()),
        ("a".into(), "\0".into()),
    ]);
    assert_order_does_not_matter(vec![None, Some(Ok(0_u8)), Some(Err(0_u8))]);
    assert_order_does_not_matter(
        (0..20).map(|top| (0..top).map(|n| (n, n)).collect::<BTreeSet<_>>()).collect(),
    );
}

#[test]
fn how_a_container_was_filled_leaves_no_trace() {
    let mut wrapped: VecDeque<u32> = (100..100_000).collect();
    (0..100).rev().for_each(|number| wrapped.push_front(number));
    assert_eq!(
        persist::to_vec(&wrapped).unwrap(),
        persist::to_vec(&VecDeque::from_iter(0..100_000_u32)).unwrap()
    );
    assert_eq!(
        persist::to_vec(&BinaryHeap::from([1, 2, 3])).unwrap(),
        persist::to_vec(&BinaryHeap::from([3, 1, 2])).unwrap()
    );
}

#[test]
fn threads_do_not_change_the_bytes() {
    let rows: Vec<_> = (0..150_000_u32)
        .map(|row| (row.wrapping_mul(2_654_435_761), format!("unit {}", row % 977)))
        .collect();
    assert!(
        persist::to_vec(&rows).unwrap() == Options::new().threads(false).to_vec(&rows).unwrap()
    );
}

#[test]
fn keys_that_are_equal_once_saved_are_refused() {
    #[derive(Persist, PartialEq, Eq, Hash, PartialOrd, Ord, Clone)]
    struct Key(u8, #[persist(skip)] u8);
    let keys = [Key(1, 1), Key(1, 2)];
    assert_eq!(failure(persist::to_vec(&HashSet::from(keys.clone()))).kind(), ErrorKind::Invalid);
    let ordered = BTreeSet::from(keys);
    assert_eq!(failure(persist::to_vec(&ordered)).kind(), ErrorKind::Invalid);
    let nested = HashSet::from([ordered, BTreeSet::new()]);
    assert_eq!(failure(persist::to_vec(&nested)).kind(), ErrorKind::Invalid);
}

#[test]
fn keys_inside_keys_do_not_double_the_work_at_each_level() {
    #[derive(Persist, PartialEq, Eq, Default)]
    struct Hashed(u8, HashSet<Hashed>, HashMap<Hashed, u8>);

    impl Hash for Hashed {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.0.hash(hasher);
        }
    }

    #[derive(Persist, PartialEq, Eq, PartialOrd, Ord, Default)]
    struct Ordered(BTreeSet<Ordered>);

    let deep = || {
        let (mut hashed, mut ordered) = (Hashed::default(), Ordered::default());
        for level in 0..50 {
            let leaf = || Hashed(255, HashSet::new(), HashMap::new());
            hashed = Hashed(level, [hashed, leaf()].into(), HashMap::new());
            hashed = Hashed(level, HashSet::new(), [(hashed, 1), (leaf(), 2)].into());
            ordered = Ordered([ordered, Ordered::default()].into());
        }
        (hashed, ordered)
    };
    let bytes = persist::to_vec(&deep()).unwrap();
    assert_eq!(bytes, persist::to_vec(&deep()).unwrap());
    assert!(persist::from_slice::<(Hashed, Ordered)>(&bytes).unwrap() == deep());
}
