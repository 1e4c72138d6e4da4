//! `persist saves`.

use std::time::{Duration, SystemTime};

use persist::Saves;
use persist::saves::To;
use serde_json::json;

use crate::support::Desk;

/// A folder `game` with a manual save, and after it the end of a run that has a begin archive.
fn played() -> (Desk, Saves) {
    let desk = Desk::new();
    let noon = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_014_400);
    let saves = Saves::new("quest", 3).folder(desk.path("game")).clock(move || noon);
    saves.start("solo").unwrap();
    saves.set_play_time(Duration::from_secs(90));
    saves.save(To::Manual("the\u{1b}gate"), &7_u32).unwrap();
    saves.start_with_begin("duel", &0_u32).unwrap();
    saves.end(&9_u32).unwrap();
    (desk, saves)
}

#[test]
fn list_gives_the_records_newest_first() {
    let (desk, _) = played();
    let records = desk.json(0, "saves game list --json");
    assert_eq!((&records[0]["kind"], &records[0]["mode"]), (&json!("ended"), &json!("duel")));
    let manual =
        ["kind", "name", "saved", "play_seconds", "save_version"].map(|key| &records[1][key]);
    assert_eq!(json!(manual), json!(["manual", "the\u{1b}gate", "2027-01-15T12:00:00Z", 90, 3]));

    let text = desk.expect(0, "saves game list");
    assert!(text.lines().count() == 3 && text.ends_with("the\\u{1b}gate\n"), "{text}");
    desk.expect(2, "saves gmae list");
}

#[test]
fn gc_deletes_what_its_dry_run_names() {
    let (desk, saves) = played();
    saves.clean_up(&saves.list("duel").unwrap()[0]).unwrap();
    let files = desk.json(0, "saves game gc --dry-run --json")["files"].take();
    let exist = || {
        Vec::from_iter(
            files
                .as_array()
                .unwrap()
                .iter()
                .map(|file| desk.path("game").join(file.as_str().unwrap()).exists()),
        )
    };
    assert_eq!(exist(), [true, true]);
    assert_eq!(desk.json(0, "saves game gc --json")["files"], files);
    assert_eq!((exist(), saves.list("solo").unwrap().len()), (vec![false, false], 1));
}

#[test]
fn a_packed_record_resumes_from_another_folder() {
    let (desk, saves) = played();
    let file = saves.list("solo").unwrap()[0].file().to_owned();
    desk.expect(2, "saves game pack nothing -o report.zip");
    desk.expect(2, &format!("saves game pack -o game/{file}"));
    desk.expect(0, &format!("saves game pack {file} -o report.zip"));
    assert_eq!(desk.json(0, "saves new restore report.zip --json").as_array().unwrap().len(), 1);

    let restored = Saves::new("quest", 3).folder(desk.path("new"));
    let record = restored.latest("solo").unwrap().unwrap();
    assert_eq!(restored.resume::<u32>(&record, "solo").unwrap().confirm(), 7);
}

#[test]
fn a_records_file_still_resumes_after_it_is_edited_in_place() {
    let (desk, saves) = played();
    let file = format!("game/{}", saves.list("solo").unwrap()[0].file());
    let mut dump = desk.json(0, &format!("dump {file}"));
    crate::support::section(&mut dump, "persist.Value")["tables"][0]["rows"][0] = json!(8);
    desk.write("a.json", dump.to_string());
    desk.expect(0, &format!("pack a.json -o {file}"));
    let record = saves.latest("solo").unwrap().unwrap();
    assert_eq!(saves.resume::<u32>(&record, "solo").unwrap().confirm(), 8);
}
