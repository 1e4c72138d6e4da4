use std::collections::HashMap;

use arrayvec::{ArrayString, ArrayVec};
use glam::{Affine3A, BVec3, DVec3, IVec2, Mat4, Quat, Vec3, Vec3A, Vec4};
use indexmap::{IndexMap, IndexSet};
use persist::{ErrorKind, Persist};
use slotmap::{DenseSlotMap, SecondaryMap, SlotMap, SparseSecondaryMap};

use crate::{assert_round_trips, convert, failure, reloaded};

#[test]
fn glam_types_round_trip_and_are_keys() {
    let matrix = Mat4::from_cols_array(&std::array::from_fn(|index| index as f32));
    assert_round_trips((
        Vec3::X,
        Quat::from_rotation_y(1.0),
        matrix,
        Affine3A::from_translation(Vec3::Y),
        BVec3::new(true, false, true),
    ));
    assert_round_trips((-20..20).map(|x| (IVec2::new(x, x * x), x)).collect::<HashMap<_, _>>());
}

#[test]
fn a_vector_may_widen_but_not_become_a_rotation() {
    assert_eq!(convert::<(DVec3, Vec3A)>(&(Vec3::Z, Vec3::Y)).unwrap(), (DVec3::Z, Vec3A::Y));
    assert_eq!(failure(convert::<Quat>(&Vec4::W)).kind(), ErrorKind::Mismatch);
}

#[test]
fn small_containers_and_ids_round_trip() {
    assert_round_trips((
        uuid::Uuid::from_u128(u128::MAX - 7),
        smallvec::SmallVec::<[u8; 2]>::from_slice(&[1, 2, 3]),
    ));
    assert_round_trips((ArrayVec::from([1, 2]), ArrayString::<8>::from("orc").unwrap()));
    assert_round_trips((
        hashbrown::HashMap::<_, _>::from([(1, 2), (3, 4)]),
        hashbrown::HashSet::<_>::from([5, 6]),
    ));
}

#[test]
fn a_full_arrayvec_refuses_instead_of_dropping_elements() {
    assert_eq!(failure(convert::<ArrayVec<u8, 2>>(&vec![1_u8, 2, 3])).kind(), ErrorKind::Invalid);
    assert_eq!(failure(convert::<ArrayString<2>>(&"orc".to_owned())).kind(), ErrorKind::Invalid);
}

#[test]
fn index_maps_keep_their_order() {
    let (map, set) =
        reloaded(&(IndexMap::from([(3, 'c'), (1, 'a'), (2, 'b')]), IndexSet::from([9, 7, 8])));
    assert!(map.into_iter().eq([(3, 'c'), (1, 'a'), (2, 'b')]));
    assert!(set.into_iter().eq([9, 7, 8]));
}

slotmap::new_key_type! {
    #[derive(Persist)]
    struct MonsterKey;
}

#[derive(Persist, Debug, PartialEq)]
struct Monster(String);

macro_rules! slot_map_tests {
    ($($module:ident: $map:ident),*) => {$(mod $module {
        use super::*;

        #[test]
        fn live_keys_work_and_stale_keys_stay_stale() {
            let mut monsters = $map::<MonsterKey, Monster>::with_key();
            let keys: Vec<_> = ["rat", "bat", "orc", "elf"].map(|name| monsters.insert(Monster(name.into()))).into();
            monsters.remove(keys[0]);
            monsters.remove(keys[3]);

            let (mut monsters, keys) = reloaded(&(monsters, keys));
            for _ in 0..5 {
                monsters.insert(Monster("new".into()));
            }
            let names: Vec<_> = keys.iter().map(|&key| monsters.get(key).map(|monster| monster.0.as_str())).collect();
            assert_eq!(names, [None, Some("bat"), Some("orc"), None]);
        }

        #[test]
        fn an_emptied_map_remembers_its_stale_keys() {
            let mut numbers = $map::new();
            let stale = numbers.insert(1_u8);
            numbers.clear();

            let (mut numbers, stale) = reloaded(&(numbers, stale));
            assert_ne!(numbers.insert(2), stale);
            assert_eq!(numbers.get(stale), None);
        }
    })*};
}

slot_map_tests!(slot_map: SlotMap, dense_slot_map: DenseSlotMap);

#[test]
fn secondary_maps_round_trip() {
    let mut primary = SlotMap::new();
    let entries: Vec<_> = (0..20).map(|number| (primary.insert(()), number)).step_by(3).collect();
    assert_round_trips(entries.iter().copied().collect::<SecondaryMap<_, _>>());
    assert_round_trips(entries.into_iter().collect::<SparseSecondaryMap<_, _>>());
}
