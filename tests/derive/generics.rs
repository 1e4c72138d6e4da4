//! Parameters of every kind, and types that contain themselves.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fmt::Debug;
use std::marker::PhantomData;

use persist::Persist;

use crate::{reload, round_trip};

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "Stack")]
struct Stack<T: Debug, const N: usize = 2>
where
    T: PartialEq,
{
    items: Vec<T>,
    pinned: [u8; N],
}

#[test]
fn two_instances_of_one_generic_type_share_a_save() {
    let numbers: Stack<u32> = Stack { items: vec![1, 2], pinned: [3, 4] };
    let names: Stack<String, 1> = Stack { items: vec!["ash".into()], pinned: [5] };
    round_trip(&(numbers, names));
}

#[test]
fn a_parameter_runs_its_own_upgrade() {
    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Coin")]
    struct OldCoin(u32);

    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Coin", version = 2, upgrade(to = 2, with = in_cents))]
    struct Coin(u32);

    fn in_cents(old: CoinV1) -> CoinV2 {
        CoinV2(old.0 * 100)
    }

    let loaded: Stack<Coin> = reload(&Stack { items: vec![OldCoin(3)], pinned: [0; 2] });
    assert_eq!(loaded.items, [Coin(300)]);
}

#[test]
fn a_tree_round_trips() {
    #[derive(Persist, Debug, PartialEq)]
    struct Tree<T> {
        label: T,
        children: Vec<Self>,
    }

    let leaf = |label| Tree { label, children: Vec::new() };
    round_trip(&Tree {
        label: 1_u8,
        children: vec![Tree { label: 2, children: vec![leaf(3)] }, leaf(4)],
    });
}

#[test]
fn types_that_contain_each_other_round_trip() {
    #[derive(Persist, Debug, PartialEq)]
    struct Room<T>(Vec<Exit<T>>);

    #[derive(Persist, Debug, PartialEq)]
    enum Exit<T> {
        Wall(T),
        Door { to: Box<Room<T>> },
    }

    round_trip(&Room(vec![
        Exit::Door { to: Box::new(Room(vec![Exit::Wall('n')])) },
        Exit::Wall('s'),
    ]));
}

#[derive(Debug, Default, PartialEq)]
struct NotSaveable;

#[test]
fn parameters_that_are_not_saved_need_not_be_saveable() {
    #[derive(Persist, Debug, PartialEq)]
    struct Handle<Kind, Cache> {
        index: u32,
        kind: PhantomData<Kind>,
        #[persist(skip)]
        cache: Cache,
    }

    round_trip(&Handle { index: 7, kind: PhantomData::<NotSaveable>, cache: NotSaveable });
}

#[test]
fn an_associated_type_is_saved_and_its_owner_is_not() {
    trait Rules {
        type Score;
    }

    impl Rules for NotSaveable {
        type Score = u16;
    }

    #[derive(Persist)]
    struct Board<R: Rules>(R::Score, Vec<<R as Rules>::Score>);

    let board: Board<NotSaveable> = reload(&Board::<NotSaveable>(9, vec![8]));
    assert_eq!((board.0, board.1), (9, vec![8]));
}

#[test]
fn keys_get_the_bounds_that_their_collections_need() {
    #[derive(Persist)]
    struct Index<K, V, S>(HashMap<K, V, S>, BTreeSet<V>);

    let index = Index(HashMap::from([(1_u8, 'a')]), BTreeSet::from(['b']));
    let loaded: Index<u8, char, std::hash::RandomState> = reload(&index);
    assert_eq!((loaded.0, loaded.1), (index.0, index.1));
}

#[test]
fn stated_bounds_replace_the_inferred_ones() {
    #[derive(Persist, Debug, PartialEq)]
    struct Id<T>(u32, PhantomData<T>);

    #[derive(Persist, Debug, PartialEq)]
    #[persist(bound(V: Persist))]
    struct Link<T, V>(Id<T>, V);

    round_trip(&Link(Id(4, PhantomData::<NotSaveable>), 5_u8));
}

#[test]
fn borrowed_text_loads_as_owned() {
    #[derive(Persist, Debug, PartialEq)]
    struct Sign<'a, 'b>(Cow<'a, str>, Cow<'b, str>);

    let text = String::from("north");
    let sign = Sign(Cow::Borrowed(&text), "gate".into());
    round_trip(&sign);
    assert_eq!(sign.snapshot().1, "gate");
}

#[test]
fn each_snapshot_takes_only_the_parameters_that_it_uses() {
    #[derive(Persist, Debug, PartialEq)]
    #[persist(version = 2)]
    struct Pair<A, B> {
        first: A,
        #[persist(since = 2)]
        second: B,
    }

    let old: PairV1<u8> = PairV1 { first: 1 };
    assert_eq!(Pair::try_from(old).unwrap(), Pair { first: 1, second: String::new() });
}
