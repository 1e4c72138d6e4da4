//! `verify` and `repair`, and the other commands on a damaged save.

use persist::Options;
use persist::archive::{Archive, Entry, Key, Target};

use crate::support::Desk;
use crate::town::{Name, Purse, Town};

/// How the world's entry for the names starts: its key, its save version, and its one part.
const NAMES: &str = "\x03town.Name\x04\x01\x09town.Name";

#[test]
fn verify_names_the_damaged_chunk_and_goes_on_to_the_next_file() {
    let (_, desk) = Town::on_desk();
    desk.write("whole.sav", desk.read("a.sav"));
    desk.damage("a.sav", "Dorothea");
    let output = desk.expect(1, "verify a.sav whole.sav");
    assert!(output.starts_with("a.sav: damaged, 1 problem\n  chunk (3, -2): "), "{output}");
    assert!(output.ends_with("whole.sav: ok\n"), "{output}");

    let verdicts = desk.json(2, "verify a.sav missing.sav whole.sav --json");
    assert_eq!(
        [0, 1, 2].map(|index| &verdicts[index]["status"]),
        ["damaged", "unchecked", "whole"]
    );
    assert_eq!(verdicts[0]["problems"][0]["entry"], "chunk (3, -2)");
}

#[test]
fn verify_finds_a_changed_byte_anywhere_in_a_file_of_two_saves() {
    let (mut town, desk) = Town::on_desk();
    town.world.insert_one(town.person(3), Purse { gold: 1 }).unwrap();
    town.save(&desk, "a.sav");
    let whole = desk.read("a.sav");
    let names = Vec::from_iter((0..whole.len()).step_by(5).map(|position| {
        let mut bytes = whole.clone();
        bytes[position] ^= 0x10;
        desk.write(&position.to_string(), bytes);
        position.to_string()
    }));
    let verdicts = desk.json(1, &format!("verify --json {}", names.join(" ")));
    let passed = verdicts.as_array().unwrap().iter().find(|verdict| verdict["status"] != "damaged");
    assert_eq!(passed, None);
}

#[test]
fn a_section_that_passes_its_checksum_but_does_not_fit_its_owners_is_damaged() {
    let (_, desk) = Town::on_desk();
    let (file, one_purse) =
        (desk.path("a.sav"), Entry::of(&Purse { gold: 1 }, 4, Options::new()).unwrap());
    let base = Archive::open(&file).unwrap();
    let key = Key::Section("town.Purse".into());
    Target::lock(&file)
        .unwrap()
        .commit(Some(&base), |changes| changes.put(&key, &one_purse))
        .unwrap();

    assert!(
        desk.expect(1, "verify a.sav")
            .contains("section town.Purse: its values do not match their owners")
    );
    assert!(desk.expect(1, "repair a.sav -o b.sav").contains("section town.Purse is lost"));
    desk.expect(0, "verify b.sav");
}

#[test]
fn the_rest_of_a_damaged_save_is_still_shown() {
    let (_, desk) = Town::on_desk();
    desk.write("whole.sav", desk.read("a.sav"));
    desk.damage("a.sav", "Dorothea");
    for line in ["dump a.sav", "inspect a.sav", "diff whole.sav a.sav"] {
        let run = desk.run(line);
        assert!(run.status == 1 && run.errors.contains("chunk (3, -2)"), "{run:?}");
    }
    let dump = desk.json(1, "dump a.sav");
    assert!(dump["complete"] == false && dump.to_string().contains("Casimir"));
    desk.expect(0, "dump a.sav --chunk 0,0");
}

#[test]
fn repair_keeps_all_but_the_damaged_entries_and_leaves_the_original() {
    let (town, desk) = Town::on_desk();
    desk.damage("a.sav", "Dorothea");
    desk.damage("a.sav", NAMES);
    let damaged = desk.read("a.sav");
    let outcome = desk.json(1, "repair a.sav -o b.sav --json");
    assert_eq!(
        outcome["losses"],
        serde_json::json!(["section town.Name is lost", "chunk (3, -2) is lost"])
    );
    assert_eq!(desk.read("a.sav"), damaged);

    desk.expect(0, "verify b.sav");
    let loaded = Town::load(&desk, "b.sav");
    assert_eq!(
        Vec::from_iter(loaded.census()),
        [("Casimir".into(), town.census()["Casimir"].clone())]
    );
    assert_eq!(loaded.world.get::<&Purse>(loaded.person(2)).unwrap().gold, 20);
}

#[test]
fn repair_needs_neither_the_head_nor_the_index() {
    let (town, desk) = Town::on_desk();
    let mut bytes = desk.read("a.sav");
    bytes[..80].fill(0);
    bytes.truncate(bytes.len() - 100);
    desk.write("a.sav", bytes);
    desk.expect(1, "verify a.sav");
    assert!(desk.expect(1, "repair a.sav -o b.sav").contains("the index is damaged"));
    assert_eq!(Town::load(&desk, "b.sav").census(), town.census());
}

#[test]
fn an_earlier_copy_of_a_section_never_goes_to_other_entities() {
    let (mut town, desk) = Town::on_desk();
    town.world.despawn(town.person(2)).unwrap();
    town.world.spawn((town.game.ids().allocate(), Name("Eugene".into()), Purse { gold: 50 }));
    town.save(&desk, "a.sav");
    desk.damage("a.sav", NAMES);
    assert!(desk.expect(1, "repair a.sav -o b.sav").contains("section town.Name is lost"));
    let loaded = Town::load(&desk, "b.sav");
    assert!(loaded.world.get::<&Name>(loaded.person(5)).is_err());
}

#[test]
fn an_earlier_copy_of_a_section_stands_in_while_its_owners_are_the_same() {
    let (mut town, desk) = Town::on_desk();
    let before = town.census();
    town.world.insert_one(town.person(2), Name("Beatrice".into())).unwrap();
    town.save(&desk, "a.sav");
    desk.damage("a.sav", NAMES);
    assert!(desk.expect(1, "repair a.sav -o b.sav").contains("a copy from an earlier save"));
    assert_eq!(Town::load(&desk, "b.sav").census(), before);
}

#[test]
fn repair_of_a_whole_save_loses_nothing_and_of_a_lost_value_writes_nothing() {
    let desk = Desk::with(&"a marker".to_owned());
    desk.expect(0, "repair a.sav -o b.sav");
    assert_eq!(desk.read("a.sav"), desk.read("b.sav"));
    desk.damage("a.sav", "marker");
    desk.expect(1, "repair a.sav -o c.sav");
    assert!(!desk.path("c.sav").exists());
}
