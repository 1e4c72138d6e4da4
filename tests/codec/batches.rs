//! Long lists are written and read in batches, which must give what row by row does.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::num::NonZero;
use std::sync::Arc;

use persist::codec::{Place, Reader, Refused, Shape, Writer};
use persist::storage::{Location, Memory};
use persist::{ErrorKind, Options, Persist};

use crate::{assert_round_trips, failure};

/// Saved as a `T`. A hand-written type has no batches, so a list of these goes row by row.
#[derive(Clone, Debug, PartialEq)]
struct Singly<T>(T);

impl<T: Persist> Persist for Singly<T> {
    const SHAPE: &'static Shape = T::SHAPE;

    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        T::write(&value.0, writer, at);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        T::read(reader, at).map(Self)
    }
}

fn singly<T: Clone>(values: &[T]) -> Vec<Singly<T>> {
    values.iter().cloned().map(Singly).collect()
}

thread_local!(static HOOKED: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });

const REFUSED: u32 = u32::MAX;

#[derive(Clone, Debug, PartialEq, Persist)]
#[persist(after_load, validate)]
struct Mark(u32);

impl Mark {
    fn after_load(&mut self, _old: u32, _new: u32) {
        HOOKED.with_borrow_mut(|hooked| hooked.push(self.0));
    }

    fn validate(&self) -> Result<(), &'static str> {
        if self.0 == REFUSED { Err("it is marked") } else { Ok(()) }
    }
}

mod as_mark {
    pub type Saved = super::Mark;

    pub fn save(number: &u64) -> Saved {
        super::Mark(*number as u32)
    }

    pub fn load(mark: Saved) -> Result<u64, &'static str> {
        if mark.0 == super::REFUSED - 1 { Err("it does not convert") } else { Ok(mark.0.into()) }
    }
}

#[derive(Clone, Debug, PartialEq, Persist)]
enum Order {
    Idle,
    Go { to: [f32; 2], by: Option<Box<Mark>> },
    Say(String, char),
    Queue(Vec<(Mark, bool)>),
}

#[derive(Clone, Debug, PartialEq, Persist)]
struct Soldier {
    name: String,
    order: Order,
    medals: [Mark; 2],
    notes: Vec<Vec<u16>>,
    debts: BTreeMap<u8, Mark>,
    tags: BTreeSet<String>,
    rank: NonZero<usize>,
    #[persist(with = as_mark)]
    number: u64,
}

fn soldier(index: u32) -> Soldier {
    let mix = |salt: u32| (index ^ salt).wrapping_mul(0x9e37_79b9) >> 16;
    let text =
        |salt| "é".repeat(mix(salt) as usize % 3) + &"ab"[..1].repeat(mix(salt + 1) as usize % 70);
    let order = match mix(1) % 4 {
        0 => Order::Idle,
        1 => Order::Go {
            to: [0.5, index as f32],
            by: index.is_multiple_of(2).then(|| Box::new(Mark(1))),
        },
        2 => Order::Say(text(2), 'ß'),
        _ => Order::Queue((0..mix(3) % 20).map(|step| (Mark(step), step % 3 == 0)).collect()),
    };
    Soldier {
        name: text(4),
        order,
        medals: [Mark(index), Mark(mix(6))],
        notes: (0..mix(7) % 3).map(|note| (0..(mix(note) % 40) as u16).collect()).collect(),
        debts: (0..mix(8) % 12).map(|key| (key as u8, Mark(key))).collect(),
        tags: (0..mix(9) % 3).map(text).collect(),
        rank: NonZero::new(1 + index as usize).unwrap(),
        number: index.into(),
    }
}

/// The outcome of a load, and the values whose hooks it ran.
fn load<T: Persist>(options: Options, bytes: &[u8]) -> (Result<T, String>, Vec<u32>) {
    let outcome = options.from_slice(bytes).map_err(|error| error.to_string());
    (outcome, HOOKED.take())
}

#[track_caller]
fn load_both_ways<T: Persist + Clone + PartialEq>(
    options: Options,
    bytes: &[u8],
) -> Result<Vec<T>, String> {
    let (batched, batched_hooks) = load::<Vec<T>>(options, bytes);
    let (by_row, hooks_by_row) = load::<Vec<Singly<T>>>(options, bytes);
    assert_eq!(batched.as_ref().err(), by_row.as_ref().err());
    assert!(batched.as_deref().ok().map(singly) == by_row.ok());
    assert!(batched_hooks == hooks_by_row, "the hooks ran in another order");
    batched
}

#[test]
fn columns_that_fit_one_segment_get_the_same_bytes() {
    for count in [1, 7, 8, 127, 128, 129, 700] {
        let soldiers = Vec::from_iter((0..count).map(soldier));
        assert!(
            persist::to_vec(&soldiers).unwrap() == persist::to_vec(&singly(&soldiers)).unwrap()
        );
    }
}

#[test]
fn values_and_the_order_of_hooks_are_the_same_across_segments() {
    for count in [17, 200, 20_000] {
        let soldiers = Vec::from_iter((0..count).map(soldier));
        let (batched, by_row) = (persist::to_vec(&soldiers), persist::to_vec(&singly(&soldiers)));
        let (batched, by_row) = (batched.unwrap(), by_row.unwrap());
        assert_eq!(batched.len(), by_row.len(), "only the order of the segments may differ");
        for bytes in [batched, by_row] {
            assert!(load_both_ways::<Soldier>(Options::new(), &bytes).unwrap() == soldiers);
        }
    }
}

#[test]
fn a_refusal_names_its_place_and_ends_the_hooks() {
    type Spoil = fn(&mut Soldier);
    let cases: [(&str, Spoil); 5] = [
        ("medals[1]", |it| it.medals[1].0 = REFUSED),
        ("order.Go.by", |it| it.order = Order::Go { to: [0.0; 2], by: Some(Mark(REFUSED).into()) }),
        ("order.Queue.0[1].0", |it| {
            it.order = Order::Queue([0, REFUSED, 2].map(|mark| (Mark(mark), true)).into())
        }),
        ("debts[1].value", |it| it.debts = [(3, Mark(0)), (4, Mark(REFUSED))].into()),
        ("number", |it| it.number = (REFUSED - 1).into()),
    ];
    for (path, spoil) in cases {
        for position in [0, 1, 70, 299] {
            let mut soldiers = Vec::from_iter((0..300).map(soldier));
            spoil(&mut soldiers[position]);
            let bytes = persist::to_vec(&soldiers).unwrap();
            let error = load_both_ways::<Soldier>(Options::new(), &bytes).unwrap_err();
            assert!(error.contains(&format!("[{position}].{path}")), "{error}");
        }
    }
}

#[test]
fn the_limit_on_size_is_the_same() {
    let rows = Vec::from_iter((0..400).map(|index| (Box::new(index), vec![(); index % 50])));
    let bytes = persist::to_vec(&rows).unwrap();
    let needed = 400 * (size_of_val(&rows[0]) + size_of::<usize>()) + 8 * 1225 * 16;
    let within = |limit: usize| Options::new().size_limit(limit as u64);
    assert!(load_both_ways::<(Box<usize>, Vec<()>)>(within(needed), &bytes).unwrap() == rows);
    load_both_ways::<(Box<usize>, Vec<()>)>(within(needed - 1), &bytes).unwrap_err();
    assert!(within(needed).to_vec(&rows).unwrap() == bytes);
    assert_eq!(failure(within(needed - 1).to_vec(&rows)).kind(), ErrorKind::Limit);
}

#[derive(Persist)]
#[persist(name = "Gear")]
enum FirstGear {
    Sword { edge: u8, rust: String, runes: [u8; 2] },
    Club(u8),
}

#[derive(Clone, Debug, PartialEq, Persist)]
#[persist(name = "Gear", version = 3, retired(slot = 1, variant = Club(u8), until = 3))]
#[persist(upgrade(to = 3, with = club_to_sword))]
enum Gear {
    #[persist(retired(slot = 1, field = rust, ty = String, until = 2))]
    Sword {
        edge: u32,
        runes: [u8; 2],
        #[persist(since = 2, default = vec![7])]
        owners: Vec<u16>,
    },
    #[persist(since = 2)]
    Bow(String),
}

fn club_to_sword(old: GearV2) -> Result<GearV3, &'static str> {
    match old {
        GearV2::Sword { edge, runes, owners } => Ok(GearV3::Sword { edge, runes, owners }),
        GearV2::Club(255) => Err("it is too heavy"),
        GearV2::Club(edge) => {
            Ok(GearV3::Sword { edge: edge.into(), runes: [0; 2], owners: vec![] })
        }
        GearV2::Bow(name) => Ok(GearV3::Bow(name)),
    }
}

#[test]
fn an_old_version_is_upgraded_alike() {
    let gear = |index: u32| match (index % 3, (index % 200) as u8) {
        (0, edge) => FirstGear::Club(edge),
        (_, edge) => FirstGear::Sword { edge, rust: index.to_string(), runes: [edge, 1] },
    };
    let mut old = Vec::from_iter((0..60_000).map(gear));
    let loaded = load_both_ways::<Gear>(Options::new(), &persist::to_vec(&old).unwrap()).unwrap();
    assert_eq!(loaded[59_997], Gear::Sword { edge: 197, runes: [0; 2], owners: vec![] });
    assert_eq!(loaded[59_999], Gear::Sword { edge: 199, runes: [199, 1], owners: vec![7] });

    old[500] = FirstGear::Club(255);
    let error = load_both_ways::<Gear>(Options::new(), &persist::to_vec(&old).unwrap());
    assert!(error.unwrap_err().contains("[500]"));
}

#[test]
fn keys_that_load_as_equal_are_refused_in_a_batch_too() {
    #[derive(Clone, PartialEq, Eq, Hash, Persist)]
    #[persist(after_load)]
    struct Rounded(u8);

    impl Rounded {
        fn after_load(&mut self, _old: u32, _new: u32) {
            self.0 /= 2;
        }
    }

    let map =
        |index| HashMap::from([(Rounded(2), 0), (Rounded(if index == 40 { 3 } else { 4 }), 1)]);
    let bytes = persist::to_vec(&Vec::from_iter((0..100).map(map))).unwrap();
    let error = load_both_ways::<HashMap<Rounded, i32>>(Options::new(), &bytes).err().unwrap();
    assert!(error.contains("[40]") && error.contains("two keys are equal"), "{error}");
}

/// Neighbouring maps have keys in common, and the last case has too many for one batch.
fn assert_maps_are_ordered_alike<K: Persist + Clone + Eq + Hash>(key: impl Fn(u32) -> K) {
    for lengths in [&[0][..], &[1], &[0, 0, 0, 2], &[3, 0, 17, 1, 70], &[1, 150]] {
        let row = |(index, &length): (u32, &u32)| {
            let keys = (0..length).map(|number| key(index % 3 + number));
            (HashSet::<K>::from_iter(keys.clone()), HashMap::<K, u32>::from_iter(keys.zip(index..)))
        };
        let rows = Vec::from_iter((0..131).zip(lengths.iter().cycle()).map(row));
        let bytes = persist::to_vec(&rows).unwrap();
        assert!(bytes == persist::to_vec(&singly(&rows)).unwrap(), "{lengths:?}");
        assert!(load_both_ways(Options::new(), &bytes) == Ok(rows));
    }
}

#[test]
fn small_hash_maps_and_sets_get_the_order_that_each_has_alone() {
    let scattered = |number: u32| u64::from(number).wrapping_mul(0x9e37_79b9_7f4a_7c15) as i64;
    assert_maps_are_ordered_alike(scattered);
    assert_maps_are_ordered_alike(|number| (scattered(number % 2), number as u8));
    assert_maps_are_ordered_alike(|number| format!("{}{number}", "a".repeat(number as usize % 11)));
    assert_maps_are_ordered_alike(|number| number.checked_sub(1));
}

#[test]
fn keys_that_are_equal_once_saved_are_refused_only_within_one_set() {
    #[derive(Persist, PartialEq, Eq, Hash)]
    struct Key(u8, #[persist(skip)] u8);

    let mut sets = Vec::from_iter((0..50).map(|index| HashSet::from([Key(1, index), Key(2, 0)])));
    let loaded: Vec<HashSet<Key>> = crate::reloaded(&sets);
    assert!(loaded.iter().all(|set| *set == HashSet::from([Key(1, 0), Key(2, 0)])));
    sets[40].insert(Key(2, 1));
    assert_eq!(failure(persist::to_vec(&sets)).kind(), ErrorKind::Invalid);
}

/// A batch of such a type would hold a column for each of its million places.
#[test]
fn a_list_of_a_type_that_doubles_at_each_level_builds_and_loads() {
    macro_rules! doubling {
        ($inner:ident) => { type Top = $inner; };
        ($inner:ident $outer:ident $($rest:ident)*) => {
            #[derive(Debug, PartialEq, Persist)]
            enum $outer {
                Neither,
                Left($inner),
                Right($inner),
            }
            doubling!($outer $($rest)*);
        };
    }
    doubling!(u8 A0 A1 A2 A3 A4 A5 A6 A7 A8 A9 B0 B1 B2 B3 B4 B5 B6 B7 B8 B9);
    assert_round_trips(Vec::from_iter((0..100).map(|_| Top::Right(B8::Left(B7::Neither)))));
}

#[test]
fn replacing_a_file_validates_each_value_once() {
    #[derive(Persist)]
    #[persist(validate)]
    enum Noted {
        With(u32),
        Without,
    }

    impl Noted {
        fn validate(&self) -> Result<(), &'static str> {
            HOOKED.with_borrow_mut(|hooked| hooked.push(0));
            Ok(())
        }
    }

    let file = Location::new(Arc::new(Memory::new()), "slot");
    persist::save(&file, &vec![Noted::Without]).unwrap();
    for count in [3, 130] {
        persist::save(&file, &Vec::from_iter((0..count).map(Noted::With))).unwrap();
        assert_eq!(HOOKED.take().len(), count as usize);
    }
}
