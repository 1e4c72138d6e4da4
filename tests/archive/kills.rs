//! Real processes are killed while they save to a real folder.

use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use persist::ErrorKind;
use persist::archive::{Archive, Key, Target};
use persist::storage::Location;

use crate::support::*;

/// Makes a test's own process a writer to this path.
const WRITER_VARIABLE: &str = "PERSIST_TEST_WRITER";
const GROUPS: u32 = 3;
const CHUNKS_IN_A_GROUP: u32 = 4;

/// Each turn rewrites a third of the world, so that every few saves one is a compaction.
fn edits_of(turn: u32) -> Edits {
    let first = turn % GROUPS * CHUNKS_IN_A_GROUP;
    let mut edits = chunks_of_day(turn.into(), first..first + CHUNKS_IN_A_GROUP, 3000);
    edits.push((Key::Header, Some(turn.to_le_bytes().to_vec())));
    edits
}

fn turn_of(archive: &Archive) -> u32 {
    u32::from_le_bytes(read(archive, &Key::Header).unwrap().unwrap().try_into().unwrap())
}

/// The turn that the file holds, after checking that it holds all of that turn and nothing else.
fn whole_turn_at(path: &Path) -> u32 {
    let archive = Archive::open(path).unwrap();
    assert!(archive.fell_back().is_none());
    let turn = turn_of(&archive);
    let recent = turn.saturating_sub(GROUPS - 1)..=turn;
    let expected = recent.fold(Content::new(), |content, turn| edited(&content, &edits_of(turn)));
    assert!(content_of(&archive).unwrap() == expected, "turn {turn} is not whole");
    turn
}

/// Ends when it is killed, or when the test that reads its output is.
fn save_forever_if_asked() {
    let Some(path) = std::env::var_os(WRITER_VARIABLE) else { return };
    loop {
        let target = match Target::lock(&path) {
            Err(error) if error.kind() == ErrorKind::Busy => continue,
            other => other.unwrap(),
        };
        let base = target.archive().unwrap().clone();
        let turn = turn_of(&base) + 1;
        println!("\nsaving");
        target.commit(Some(&base), applying(&edits_of(turn))).unwrap();
        println!("saved {turn}");
    }
}

struct Writer {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Writer {
    /// Returns once the process is in its first save.
    fn start(test: &str, path: &Path) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", test, "--nocapture"]).env(WRITER_VARIABLE, path);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap()).lines();
        assert!(output.any(|line| line.unwrap() == "saving"), "the writer ended by itself");
        Self { process, output }
    }

    /// The last turn that it reported as saved, and whether it died in the middle of another.
    fn kill(mut self) -> (Option<u32>, bool) {
        assert!(self.process.try_wait().unwrap().is_none(), "the writer ended by itself");
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        let lines: Vec<String> = self.output.map(Result::unwrap).collect();
        let saved = lines.iter().rev().find_map(|line| line.strip_prefix("saved ")?.parse().ok());
        (saved, lines.last().is_none_or(|line| line == "saving"))
    }
}

fn first_save(folder: &Path) -> std::path::PathBuf {
    let path = folder.join("slot.sav");
    commit(&Location::from(&path), None, &edits_of(0)).unwrap();
    path
}

fn assert_the_next_save_works_and_tidies(path: &Path) {
    let base = Archive::open(path).unwrap();
    let turn = turn_of(&base) + 1;
    commit(&path.into(), Some(&base), &edits_of(turn)).unwrap();
    assert_eq!(whole_turn_at(path), turn);
    assert_eq!(path.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn two_hundred_kills_in_mid_save_each_leave_the_old_or_the_new_save() {
    save_forever_if_asked();
    let folder = tempfile::tempdir().unwrap();
    let (path, mut random) = (first_save(folder.path()), fastrand::Rng::with_seed(1));
    let (mut turn, mut kills_in_mid_save) = (0, 0);
    while kills_in_mid_save < 200 {
        let test = "kills::two_hundred_kills_in_mid_save_each_leave_the_old_or_the_new_save";
        let writer = Writer::start(test, &path);
        std::thread::sleep(Duration::from_micros(random.u64(..25_000)));
        let (saved, in_mid_save) = writer.kill();
        let reported = saved.unwrap_or(turn);
        turn = whole_turn_at(&path);
        assert!(turn == reported || turn == reported + 1, "{turn} after {reported} was saved");
        kills_in_mid_save += u32::from(in_mid_save);
    }
    assert_the_next_save_works_and_tidies(&path);
}

#[test]
fn two_processes_on_one_slot_always_leave_one_whole_save_and_no_stale_lock() {
    save_forever_if_asked();
    let test = "kills::two_processes_on_one_slot_always_leave_one_whole_save_and_no_stale_lock";
    let folder = tempfile::tempdir().unwrap();
    let path = first_save(folder.path());
    let mut older = Writer::start(test, &path);
    let mut turn = 0;
    for _ in 0..10 {
        let newer = Writer::start(test, &path);
        for _ in 0..5 {
            let now = whole_turn_at(&path);
            assert!(now >= turn, "turn {now} came after turn {turn}");
            turn = now;
        }
        let (saved, _) = std::mem::replace(&mut older, newer).kill();
        assert!(whole_turn_at(&path) >= saved.unwrap_or(0));
    }
    older.kill();
    assert_the_next_save_works_and_tidies(&path);
}
