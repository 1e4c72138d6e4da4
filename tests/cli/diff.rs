use std::collections::{BTreeMap, BTreeSet};

use persist::Persist;
use serde_json::json;

use crate::support::Desk;
use crate::town::{Friend, Name, Purse, Street, Town};

#[track_caller]
fn assert_differences(old: &impl Persist, new: &impl Persist, expected: &[&str]) {
    let desk = Desk::with(old);
    desk.save("b.sav", new);
    let status = i32::from(!expected.is_empty());
    assert_eq!(Vec::from_iter(desk.expect(status, "diff a.sav b.sav").lines()), expected);
}

#[test]
fn values_are_matched_by_entity_even_in_another_chunk() {
    let (mut town, desk) = Town::on_desk();
    let [abelard, beatrix, casimir] = [1, 2, 3].map(|id| town.person(id));
    town.world.remove_one::<Friend>(abelard).unwrap();
    town.world.despawn(beatrix).unwrap();
    town.world.insert(casimir, (Street(3, -2), Purse { gold: 31 })).unwrap();
    town.world.spawn((town.game.ids().allocate(), Name("Eugene".into())));
    town.save(&desk, "b.sav");

    let output = desk.expect(1, "diff a.sav b.sav");
    let expected = [
        "#1: town.Friend: removed, was town.Friend(#4)",
        "#2: town.Name: removed, was town.Name(\"Beatrix\")",
        "#2: town.Purse: removed, was town.Purse {gold: 20}",
        "#2: whereabouts: removed, was \"the world\"",
        "#3: town.Purse: gold: 30 -> 31",
        "#3: town.Street: 0: 0 -> 3",
        "#3: town.Street: 1: 0 -> -2",
        "#3: whereabouts: \"chunk (0, 0)\" -> \"chunk (3, -2)\"",
        "#5: town.Name: added, is town.Name(\"Eugene\")",
        "#5: whereabouts: added, is \"the world\"",
        "game info: last_id: 4 -> 5",
    ];
    assert_eq!(BTreeSet::from_iter(output.lines()), BTreeSet::from(expected));

    let lines = desk.json(1, "diff a.sav b.sav --json");
    let gold =
        json!({"place": "town.Purse", "entity": "#3", "path": "gold", "old": "30", "new": "31"});
    assert!(lines.as_array().unwrap().contains(&gold), "{lines}");
}

#[test]
fn fields_are_matched_by_name_across_versions() {
    #[derive(Persist)]
    #[persist(name = "Health")]
    struct Old {
        current: u16,
        shield: u16,
        regeneration: f32,
    }

    #[derive(Persist)]
    #[persist(name = "Health", version = 2, retired(slot = 1, field = shield, ty = u16, until = 2))]
    struct New {
        current: u32,
        regeneration: f64,
        #[persist(since = 2)]
        max: u32,
    }

    let old = vec![Old { current: 5, shield: 2, regeneration: 0.1 }];
    let new = vec![New { current: 7, regeneration: 0.1_f32.into(), max: 9 }];
    assert_differences(
        &old,
        &new,
        &["[0].current: 5 -> 7", "[0].shield: removed, was 2", "[0].max: added, is 9"],
    );
}

#[test]
fn maps_and_sets_are_matched_by_key() {
    let old = (BTreeMap::from([("b", 1), ("c", 2), ("d", 3)].map(own)), BTreeSet::from([2_u8, 3]));
    let new =
        (BTreeMap::from([("a", 0), ("b", 1), ("c", 9)].map(own)), BTreeSet::from([1_u8, 2, 3]));
    fn own((key, value): (&str, u8)) -> (String, u8) {
        (key.into(), value)
    }
    let expected =
        ["0[\"c\"]: 2 -> 9", "0[\"a\"]: added, is 0", "0[\"d\"]: removed, was 3", "1: added, is 1"];
    assert_differences(&old, &new, &expected);
}

#[test]
fn variants_options_and_lengths_differ() {
    let old: (Vec<Result<u8, u8>>, _) = (vec![Ok(1), Ok(2), Err(3)], Some(1_u8));
    let new: (Vec<Result<u8, u8>>, _) = (vec![Ok(4), Err(2)], None::<u8>);
    let expected = [
        "0[0].Ok.0: 1 -> 4",
        "0[1]: Ok(2) -> Err(2)",
        "0[2]: removed, was Err(3)",
        "1: Some(1) -> None",
    ];
    assert_differences(&old, &new, &expected);
}

#[test]
fn equal_values_do_not_differ() {
    assert_differences(&(f32::NAN, 7_u16), &(f32::NAN, 7_u32), &[]);
}

#[test]
fn saves_larger_as_values_than_the_limit_are_compared() {
    let old: Vec<u32> = (0..100_000).collect();
    let desk = Desk::with(&old);
    desk.save("b.sav", &[&old[..99_999], &[0]].concat());
    assert_eq!(desk.expect(1, "diff a.sav b.sav --size-limit 500000"), "[99999]: 99999 -> 0\n");
}
