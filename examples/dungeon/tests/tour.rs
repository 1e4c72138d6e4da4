//! The game as its command line runs it.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use persist::Saves;
use persist::archive::Archive;
use persist::saves::{Kind, Record};

fn dungeon(saves: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dungeon"));
    command.arg("--saves").arg(saves).args(arguments.split(' '));
    command
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn records(saves: &Path) -> Vec<Record> {
    Saves::of_any_game(persist::storage::Folder::new(saves)).list_all().unwrap()
}

#[test]
fn a_tour_upgrades_a_save_of_release_1_and_leaves_a_named_and_a_quick_save() {
    let folder = tempfile::tempdir().unwrap();
    let output = succeed(&mut dungeon(folder.path(), "--tour 1"));
    assert!(output.contains("rpg.Health: 7 restored, upgraded from version 1 to 3"), "{output}");
    assert!(records(folder.path()).iter().map(Record::kind).eq([Kind::Manual, Kind::Quick]));
}

#[test]
fn continuing_with_no_save_fails() {
    let folder = tempfile::tempdir().unwrap();
    let output = dungeon(folder.path(), "--continue --tour 1").output().unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("no save to continue"));
}

#[test]
fn a_continued_game_goes_on_exactly_as_an_unbroken_one() {
    let play = |sittings: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("exported");
        for sitting in sittings {
            succeed(dungeon(&folder.path().join("saves"), sitting).arg("--export").arg(&file));
        }
        let archive = Archive::open(&file).unwrap();
        let keys = archive.globals().chain(archive.chunks()).map(|listing| listing.unwrap().key);
        keys.map(|key| (archive.fingerprint(&key).unwrap(), key)).collect::<Vec<_>>()
    };
    assert_eq!(play(&["--tour 30", "--continue --tour 80"]), play(&["--tour 110"]));
}

#[test]
fn a_game_that_is_killed_while_saving_continues() {
    let folder = tempfile::tempdir().unwrap();
    succeed(&mut dungeon(folder.path(), "--tour 0"));
    for pause in [60, 110, 170] {
        let mut game = dungeon(folder.path(), "--continue --tour 1000000")
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(Duration::from_millis(pause));
        game.kill().unwrap();
        game.wait().unwrap();
        succeed(&mut dungeon(folder.path(), "--continue --tour 1"));
    }
    assert!(
        records(folder.path()).iter().all(|record| !record.is_damaged() && record.held().is_none())
    );
}
