//! Runs, and the records of each kind.

use std::time::Duration;

use persist::saves::{CleanUp, Kind, To};
use persist::storage::{Folder, Memory};
use persist::{ErrorKind, Persist, Saves};

use crate::support::*;

#[test]
fn a_record_shows_what_was_saved_and_when() {
    let (memory, clock) = (Memory::new(), Clock::default());
    let saves = clock.drive(release(&memory, 7));
    clock.set(100);
    let run = saves.start(SOLO).unwrap();
    clock.set(160);
    let saved = saves.save(To::Manual("Before the boss"), (&5_u32, &header("Crypt"))).unwrap();

    let [record] = &release(&memory, 7).list(SOLO).unwrap()[..] else { panic!("not one record") };
    assert_eq!(*record, saved.record);
    assert_eq!((record.name(), record.kind()), ("Before the boss", Kind::Manual));
    assert_eq!((record.mode(), record.run(), record.version()), (SOLO, Some(run), 7));
    assert_eq!((record.started(), record.saved()), (at(100), at(160)));
    assert_eq!(record.play_time(), Duration::from_secs(60));
    assert_eq!(record.size(), read(&memory, record.file()).len() as u64);
    assert_eq!(record.header().unwrap(), Some(header("Crypt")));
}

#[test]
fn play_time_goes_on_from_the_resumed_record_and_never_back() {
    let clock = Clock::default();
    let saves = clock.drive(open(&Memory::new()));
    saves.start(SOLO).unwrap();
    clock.set(50);
    let first = save(&saves, To::Quick, 1);
    clock.set(9_000);
    resume(&saves, &first);
    clock.set(9_010);
    assert_eq!(save(&saves, To::Quick, 2).play_time().as_secs(), 60);
    clock.set(20);
    assert_eq!(save(&saves, To::Quick, 3).play_time().as_secs(), 60);
    saves.set_play_time(Duration::from_secs(7));
    clock.set(500);
    assert_eq!(save(&saves, To::Quick, 4).play_time().as_secs(), 7);
}

#[test]
fn each_run_has_one_quick_save() {
    let (_, saves) = playing();
    save(&saves, To::Quick, 1);
    save(&saves, To::Quick, 2);
    saves.start(SOLO).unwrap();
    save(&saves, To::Quick, 3);
    assert_eq!(contents(&saves), [(Kind::Quick, 3), (Kind::Quick, 2)]);
}

#[test]
fn one_quick_save_in_all_spares_another_modes() {
    let saves = open(&Memory::new()).one_quick_save();
    for (mode, value) in [(SOLO, 1), (ONLINE, 2), (SOLO, 3)] {
        saves.start(mode).unwrap();
        save(&saves, To::Quick, value);
    }
    assert_eq!(contents(&saves), [(Kind::Quick, 3), (Kind::Quick, 2)]);
}

#[test]
fn lists_and_continue_filter_by_mode() {
    let (_, saves) = playing();
    let solo = save(&saves, To::Quick, 1);
    assert_eq!(saves.latest(ONLINE).unwrap(), None);
    saves.start(ONLINE).unwrap();
    let online = save(&saves, To::Auto, 2);
    assert_eq!(saves.list(ONLINE).unwrap(), [online]);
    assert_eq!(latest(&saves), solo);
}

#[test]
fn manual_saves_of_one_name_are_many_until_one_is_overwritten() {
    let (_, saves) = playing();
    let first = save(&saves, To::Manual("camp"), 1);
    save(&saves, To::Manual("camp"), 2);
    save(&saves, To::Over(&first), 3);
    assert_eq!(save(&saves, To::Over(&first), 4).name(), "camp");
    assert_eq!(contents(&saves), [(Kind::Manual, 4), (Kind::Manual, 2)]);

    let quick = save(&saves, To::Quick, 5);
    assert_eq!(saves.save(To::Over(&quick), &6_u32).unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn any_name_round_trips_and_stays_inside_the_folder() {
    let parent = tempfile::tempdir().unwrap();
    let folder = Folder::new(parent.path().join("saves"));
    let saves = open(&folder);
    saves.start("../mode").unwrap();
    let long = "x".repeat(300);
    let names = [
        "a:b",
        "why?",
        "a/b",
        "..",
        "../up",
        "CON",
        "dot.",
        "冒険の書",
        &long,
        "Case",
        "case",
        "",
        "\0",
    ];
    for (value, name) in (0..).zip(names) {
        save(&saves, To::Manual(name), value);
    }

    let saves = open(&folder);
    let records = saves.list("../mode").unwrap();
    let found = records.iter().rev().map(|record| (resume(&saves, record), record.name()));
    assert!(found.eq((0..).zip(names)));
    assert_eq!(parent.path().read_dir().unwrap().count(), 1);
    assert_eq!(files(&folder).len(), names.len());
}

#[test]
fn all_of_a_runs_records_share_one_begin_archive() {
    let memory = Memory::new();
    let saves = open(&memory);
    saves.start_with_begin(SOLO, &100_u32).unwrap();
    assert_eq!(saves.list_all().unwrap(), []);
    let quick = save(&saves, To::Quick, 1);

    let saves = open(&memory);
    resume(&saves, &quick);
    assert_eq!(saves.active_begin().unwrap().load::<u32>().unwrap(), 100);
    let manual = save(&saves, To::Manual("later"), 2);
    let ended = saves.end(&3_u32).unwrap().record;
    for record in [&manual, &ended] {
        assert_eq!(saves.begin_of(record).unwrap().load::<u32>().unwrap(), 100);
    }
    assert_eq!(saves.state_of(&ended).unwrap().load::<u32>().unwrap(), 3);
    assert_eq!(begin_files(&memory).len(), 1);
}

#[test]
fn resuming_does_not_need_the_begin_archive() {
    let (memory, saves) = playing();
    saves.start_with_begin(SOLO, &100_u32).unwrap();
    let quick = save(&saves, To::Quick, 1);
    delete(&memory, &begin_files(&memory)[0]);
    assert_eq!(resume(&saves, &quick), 1);
    assert_eq!(saves.active_begin().unwrap_err().kind(), ErrorKind::NotFound);
    save(&saves, To::Quick, 2);
    assert!(begin_files(&memory).is_empty());
}

#[test]
fn ending_removes_only_that_runs_quick_save() {
    let (_, saves) = playing();
    save(&saves, To::Quick, 1);
    saves.start(SOLO).unwrap();
    save(&saves, To::Manual("kept"), 2);
    save(&saves, To::Auto, 3);
    save(&saves, To::Quick, 4);
    saves.end(&5_u32).unwrap();

    let expected = [(Kind::Ended, 5), (Kind::Auto, 3), (Kind::Manual, 2), (Kind::Quick, 1)];
    assert_eq!(contents(&saves), expected);
    assert_eq!(latest(&saves).kind(), Kind::Auto);
    assert_eq!(saves.save(To::Quick, &6_u32).unwrap_err().kind(), ErrorKind::Misuse);
}

#[test]
fn a_tutorial_ends_with_no_record() {
    let (memory, saves) = playing();
    saves.start_with_begin(SOLO, &0_u32).unwrap();
    save(&saves, To::Quick, 1);
    saves.end_without_record().unwrap();
    assert_eq!((saves.list_all().unwrap(), saves.active_run()), (vec![], None));
    saves.collect_garbage().unwrap();
    assert!(files(&memory).is_empty());
}

#[test]
fn erasing_a_run_leaves_no_file_copy_or_previous_save_of_it() {
    let memory = Memory::new();
    let saves = open(&memory).one_quick_save();
    let doomed = saves.start_with_begin(SOLO, &0_u32).unwrap();
    let secret = noise(1, 200);
    for to in [To::Quick, To::Auto, To::Manual("backup")] {
        saves.save(to, &secret).unwrap();
    }
    write(&memory, "backup of mine.sav", &read(&memory, latest(&saves).file()));
    let cleaned = saves.save(To::Manual("cleaned up"), &secret).unwrap().record;
    saves.clean_up(&cleaned).unwrap();
    saves.start(SOLO).unwrap();
    save(&saves, To::Quick, 9);

    saves.erase_run(doomed).unwrap();
    let [bytes] = &files(&memory).into_values().collect::<Vec<_>>()[..] else {
        panic!("files remain")
    };
    assert!(!bytes.windows(16).any(|window| window == &secret[..16]));
    assert_eq!(saves.save(To::Quick, &10_u32).unwrap().beside, None);
    assert_eq!(contents(&saves), [(Kind::Quick, 10)]);
}

#[test]
fn erasing_the_active_run_takes_its_pending_saves_too() {
    let (memory, saves) = playing();
    drop(saves.save_in_background(To::Quick, &1_u32));
    saves.erase_run(saves.active_run().unwrap()).unwrap();
    assert_eq!((files(&memory).len(), saves.active_run()), (0, None));
}

#[test]
fn cleaning_up_does_what_each_kind_calls_for_and_deletes_no_file() {
    let (memory, saves) = playing();
    let ended = saves.end(&1_u32).unwrap().record;
    saves.start(SOLO).unwrap();
    let [quick, auto, manual] =
        [To::Quick, To::Auto, To::Manual("m")].map(|to| save(&saves, to, 2));
    let before = files(&memory);

    let outcomes = [&quick, &auto, &manual, &ended].map(|record| saves.clean_up(record).unwrap());
    assert_eq!(outcomes, [CleanUp::Kept, CleanUp::Deleted, CleanUp::Deleted, CleanUp::Released]);
    let listed = open(&memory).list(SOLO).unwrap();
    let listed: Vec<_> =
        listed.iter().map(|record| (record.kind(), record.is_cleaned_up())).collect();
    assert_eq!(listed, [(Kind::Quick, false), (Kind::Ended, true)]);
    assert_eq!(files(&memory), before);
}

#[test]
fn a_stale_record_never_removes_the_save_that_replaced_it() {
    let saves = open(&Memory::new()).autosaves(1);
    saves.start(SOLO).unwrap();
    let stale = save(&saves, To::Auto, 1);
    save(&saves, To::Auto, 2);
    assert_eq!(saves.clean_up(&stale).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(saves.delete(&stale).unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(contents(&saves), [(Kind::Auto, 2)]);
}

#[test]
fn a_value_that_would_not_load_never_replaces_a_save() {
    #[derive(Persist)]
    #[persist(validate)]
    struct Health(u32);
    impl Health {
        fn validate(&self) -> Result<(), &'static str> {
            if self.0 == 0 { Err("it is 0") } else { Ok(()) }
        }
    }
    let (memory, saves) = playing();
    saves.save(To::Quick, &Health(3)).unwrap();
    let before = files(&memory);
    assert_eq!(saves.save(To::Quick, &Health(0)).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(files(&memory), before);
}

#[test]
fn another_games_saves_in_the_same_place_are_left_alone() {
    let memory = Memory::new();
    let (ours, theirs) = (open(&memory), Saves::new("other", 1).storage(memory.clone()));
    let (ours, theirs) = (ours.one_quick_save(), theirs.one_quick_save());
    theirs.start(SOLO).unwrap();
    let foreign = save(&theirs, To::Quick, 1);
    ours.start(SOLO).unwrap();
    save(&ours, To::Quick, 2);

    assert_eq!(contents(&ours), [(Kind::Quick, 2)]);
    assert_eq!(contents(&Saves::of_any_game(memory)), [(Kind::Quick, 2), (Kind::Quick, 1)]);
    let refusal = ours.resume::<u32>(&foreign, SOLO).unwrap_err();
    assert_eq!(persist::Error::from(refusal).kind(), ErrorKind::Mismatch);
}

#[test]
fn an_id_that_is_no_folder_name_is_refused_with_the_fix() {
    for id in ["", "..", "a/b", "C:", "/etc"] {
        let error = Saves::new(id, 1).list(SOLO).unwrap_err();
        assert!(error.to_string().contains("`Saves::folder`"), "{id}: {error}");
    }
}

/// The environment belongs to the whole process, so the save is made by a child.
#[cfg(target_os = "linux")]
#[test]
fn saves_go_to_the_platforms_usual_folder() {
    const IS_CHILD: &str = "PERSIST_TEST_USUAL_FOLDER";
    if std::env::var_os(IS_CHILD).is_some() {
        let saves = Saves::new("dungeon", 1);
        saves.start(SOLO).unwrap();
        save(&saves, To::Quick, 4);
        return;
    }
    let home = tempfile::tempdir().unwrap();
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "records::saves_go_to_the_platforms_usual_folder"]).env(IS_CHILD, "1");
    assert!(
        child
            .env("HOME", home.path())
            .env_remove("XDG_DATA_HOME")
            .output()
            .unwrap()
            .status
            .success()
    );
    let folder = Folder::new(home.path().join(".local/share/dungeon/saves"));
    assert_eq!(contents(&open(&folder)), [(Kind::Quick, 4)]);
}
