//! Reading a part of a save, with the command and with the library.

use persist::inspect::AnySave;
use persist::{StableId, Value};
use serde_json::{Value as Json, json};

use crate::support::Desk;
use crate::town::Town;

/// Every row that the dump has.
fn rows(desk: &Desk, selection: &str) -> Vec<Json> {
    let dump = desk.json(0, &format!("dump a.sav {selection}"));
    let items = |json: &Json, name: &str| json[name].as_array().unwrap().clone();
    let tables = items(&dump, "entries").into_iter().flat_map(|entry| items(&entry, "tables"));
    tables.flat_map(|table| items(&table, "rows")).collect()
}

#[test]
fn a_section_is_found_in_the_world_and_in_each_chunk() {
    let mut rows = rows(&Town::on_desk().1, "--section town.Purse");
    rows.sort_by_key(|row| row["entity"].as_u64());
    assert_eq!(rows, [1, 2, 3, 4].map(|id| json!({"entity": id, "value": {"gold": 10 * id}})));
}

#[test]
fn a_chunk_is_found_by_the_games_own_key() {
    let (_, desk) = Town::on_desk();
    let rows = rows(&desk, "--chunk 3,-2");
    assert!(rows.len() == 3 && rows.iter().all(|row| row["entity"] == 4), "{rows:?}");
    let as_printed = desk.command("dump a.sav --chunk").arg("(3, -2)").output().unwrap();
    assert_eq!(as_printed.stdout, desk.expect(0, "dump a.sav --chunk 3,-2").as_bytes());
}

#[test]
fn an_entity_is_found_with_all_its_values() {
    let (_, desk) = Town::on_desk();
    let values = |id| Vec::from_iter(rows(&desk, id).iter().map(|row| row["value"].clone()));
    assert_eq!(
        values("--entity 1"),
        [json!({"0": 4}), json!({"0": "Abelard"}), json!({"gold": 10})]
    );
    assert_eq!(values("--entity #2"), [json!({"0": "Beatrix"}), json!({"gold": 20})]);
}

#[test]
fn a_selection_that_finds_nothing_is_trouble() {
    let run = Town::on_desk().1.run("dump a.sav --entity 1 --chunk 0,0");
    assert_eq!((run.status, &*run.out), (2, ""));
    assert!(run.errors.contains("no values for entity #1 in chunk 0,0"), "{}", run.errors);
}

#[test]
fn the_library_gives_each_value_with_its_owner_and_chunk() {
    let (_, desk) = Town::on_desk();
    let save = AnySave::open(desk.path("a.sav")).unwrap();
    let mut purses =
        save.tables().map(Result::unwrap).filter(|table| table.section() == Some("town.Purse"));
    let table =
        purses.find(|table| table.chunk().is_some_and(|key| key.to_string() == "(3, -2)")).unwrap();
    let [row] = &table.rows().unwrap()[..] else { panic!("{table} has one row") };
    assert_eq!(row.entity, Some(StableId::from_bits(4)));
    assert_eq!((row.value.field("gold"), table.save_version()), (Some(&Value::Unsigned(40)), 4));
}
