//! What `pack` makes of JSON that someone has changed.

use std::collections::BTreeMap;

use persist::Persist;
use serde_json::{Value as Json, json};

use crate::support::{Desk, only_value, section};
use crate::town::Town;

#[derive(Persist, Debug, PartialEq)]
enum Mood {
    Calm,
    Angry { at: String },
}

#[derive(Persist, Debug, PartialEq)]
struct Hero {
    level: u8,
    speed: f32,
    mood: Mood,
    place: [i16; 2],
    bag: BTreeMap<String, u32>,
}

fn party() -> Vec<Hero> {
    let bag = [("rope".into(), 1)].into();
    vec![Hero { level: 3, speed: 1.5, mood: Mood::Calm, place: [1, 2], bag }]
}

#[test]
fn edited_values_load() {
    let desk = Desk::with(&party());
    let run = desk.pack_edited(|dump| {
        only_value(dump)[0]["speed"] = json!(2);
        only_value(dump)[0]["mood"] = json!({"Angry": {"at": "the door"}});
    });
    assert_eq!(run.status, 0, "{run:?}");
    let hero =
        Hero { speed: 2.0, mood: Mood::Angry { at: "the door".into() }, ..party().remove(0) };
    assert_eq!(persist::load::<Vec<Hero>>(desk.path("b.sav")).unwrap(), [hero]);
}

#[test]
fn a_value_of_the_wrong_type_or_range_is_refused_with_its_path() {
    let cases = [
        ("level", json!(256), "[0].level: expected u8, found 256"),
        ("level", json!(-1), "[0].level: expected u8, found -1"),
        ("level", json!(1.5), "[0].level: expected u8, found `1.5`"),
        ("level", json!(null), "[0].level: expected a number, found null"),
        ("speed", json!(1e39), "[0].speed: expected f32"),
        ("speed", json!("NaN(0x1)"), "[0].speed: expected f32"),
        ("mood", json!("Sad"), "`Sad`, which is none of its variants"),
        ("mood", json!("Angry"), "[0].mood: the field `at` is missing"),
        (
            "mood",
            json!({"Angry": {"at": 4}}),
            "[0].mood.Angry.at: expected a string, found a number",
        ),
        ("mood", json!({"Calm": {}, "Angry": {"at": ""}}), "exactly one member"),
        ("place", json!([1, 2, 3]), "[0].place: expected 2 elements, found 3"),
        ("bag", json!([["a", 1], ["a", 2]]), "[0].bag[1][0]: an earlier key is equal"),
        ("bag", json!([["a"]]), "[0].bag[0]: expected 2 elements, found 1"),
        ("luck", json!(7), "[0]: there is no field `luck`"),
    ];
    let desk = Desk::with(&party());
    desk.write("b.sav", "an earlier file");
    for (field, value, message) in cases {
        let run = desk.pack_edited(|dump| only_value(dump)[0][field] = value);
        assert!(run.status == 2 && run.errors.contains(message), "{message}: {run:?}");
        assert_eq!(desk.read("b.sav"), b"an earlier file");
    }
}

#[test]
fn broken_json_is_refused_with_its_line() {
    let desk = Desk::with(&party());
    let dump = desk.expect(0, "dump a.sav");
    let twice = dump.replace("\"level\": 3,", "\"level\": 3, \"level\": 4,");
    let cases = [
        (dump.replacen("true,", "true", 1), "line 4, column 3: missing comma"),
        (dump[..dump.len() / 2].to_owned(), "incomplete document"),
        (dump.clone() + "{}", "trailing data"),
        (twice, "the field `level` is given twice"),
        (dump.replace("\"level\": 3,", ""), "the field `level` is missing"),
        ("[".repeat(100_000), "expected an object"),
    ];
    for (json, message) in cases {
        desk.write("a.json", json);
        let run = desk.run("pack a.json -o b.sav");
        assert!(run.status == 2 && run.errors.contains(message), "{message}: {run:?}");
        assert!(!desk.path("b.sav").exists());
    }
}

fn purses(dump: &mut Json) -> &mut Vec<Json> {
    section(dump, "town.Purse")["tables"][0]["rows"].as_array_mut().unwrap()
}

#[test]
fn rows_may_be_removed_and_the_rest_keep_their_owners() {
    let (town, desk) = Town::on_desk();
    let run = desk.pack_edited(|dump| {
        purses(dump).retain(|row| row["entity"] != 1);
        purses(dump)[0]["value"]["gold"] = json!(999);
        section(dump, "town.Friend")["tables"][0]["rows"] = json!([]);
    });
    assert_eq!(run.status, 0, "{run:?}");
    desk.expect(0, "verify b.sav");
    let mut expected = town.census();
    expected.insert("Abelard".into(), (None, None, None));
    expected.insert("Beatrix".into(), (Some(999), None, None));
    assert_eq!(Town::load(&desk, "b.sav").census(), expected);
}

#[test]
fn a_row_needs_an_owner_of_its_own() {
    let (_, desk) = Town::on_desk();
    for (id, message) in [(99, "#99, which is not in `entities`"), (2, "#2, which comes twice")] {
        let run =
            desk.pack_edited(|dump| purses(dump).push(json!({"entity": id, "value": {"gold": 1}})));
        assert!(run.status == 2 && run.errors.contains(message), "{run:?}");
    }
}

#[test]
fn a_part_of_a_save_does_not_pack() {
    let (_, desk) = Town::on_desk();
    desk.write("a.json", desk.expect(0, "dump a.sav --section town.Purse"));
    let run = desk.run("pack a.json -o b.sav");
    assert!(run.status == 2 && run.errors.contains("only a part of its save"), "{run:?}");
}
