//! What every command has in common.

use std::io::Read;
use std::process::Stdio;

use persist::archive::{Entry, Key, Target};
use persist::{Options, Persist};

use crate::support::Desk;

#[test]
fn every_command_has_help_with_examples() {
    for command in ["inspect", "dump", "pack", "diff", "verify", "repair", "saves"] {
        let help = Desk::new().expect(0, &format!("{command} --help"));
        assert!(help.contains(&format!("Examples:\n  persist {command} ")), "{help}");
    }
}

#[test]
fn a_file_that_is_missing_or_no_save_is_trouble_and_is_named() {
    let desk = Desk::with(&1_u8);
    desk.write("notes.txt", "These are some notes, and not a saved game.");
    for file in ["notes.txt", "missing.sav"] {
        for command in
            ["inspect", "dump", "diff a.sav", "verify", "repair -o b.sav", "pack -o b.sav"]
        {
            let run = desk.run(&format!("{command} {file}"));
            assert_eq!((run.status, &*run.out), (2, ""), "{command} {file}");
            assert!(run.errors.starts_with(&format!("persist: {file}: ")), "{}", run.errors);
        }
    }
    assert!(!desk.path("b.sav").exists());
}

#[test]
fn no_command_overwrites_what_it_reads() {
    let desk = Desk::with(&1_u8);
    desk.write("a.json", desk.expect(0, "dump a.sav"));
    let before = (desk.read("a.sav"), desk.read("a.json"));
    for line in
        ["repair a.sav -o ./a.sav", "inspect a.sav --html ./a.sav", "pack a.json -o ./a.json"]
    {
        desk.expect(2, line);
    }
    assert_eq!((desk.read("a.sav"), desk.read("a.json")), before);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let desk = Desk::with(&Vec::from_iter(0..500_000_u32));
    desk.save("b.sav", &Vec::from_iter(1..500_001_u32));
    for (line, status) in [("dump a.sav", 0), ("diff a.sav b.sav", 1)] {
        let mut child =
            desk.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(status), &[][..]), "{line}");
    }
}

#[test]
fn text_from_a_save_cannot_steer_the_terminal() {
    const STEERING: &str = "\u{1b}[2J\u{9b}\u{7}\u{202e}";

    #[derive(Persist)]
    struct Note(String);

    let desk = Desk::with(&1_u8);
    let entry = Entry::of(&Note(STEERING.into()), 1, Options::new()).unwrap();
    let committed = Target::lock(desk.path("b.sav")).unwrap().commit(None, |changes| {
        changes.put(&Key::Section(STEERING.into()), &entry)?;
        changes.put(&Key::Header, &entry)
    });
    committed.unwrap();
    let lines = [
        "inspect b.sav",
        "inspect b.sav --json",
        "dump b.sav",
        "diff a.sav b.sav",
        "diff a.sav b.sav --json",
    ];
    for line in lines {
        let out = desk.run(line).out;
        assert!(
            out.contains("[2J") && !out.contains(['\u{1b}', '\u{9b}', '\u{7}', '\u{202e}']),
            "{line}: {out:?}"
        );
    }
}

/// The peak is read while the command waits for its pipe, just before the end of its output.
#[cfg(target_os = "linux")]
#[test]
fn the_memory_of_a_dump_does_not_follow_the_size_of_one_huge_value() {
    let peak_kilobytes = |megabytes: usize| {
        let mut random = fastrand::Rng::with_seed(3);
        let line = |_| String::from_iter((0..1024).map(|_| random.alphanumeric()));
        let lines = Vec::from_iter((0..1024).map(line));
        let desk = Desk::with(&vec![lines; megabytes]);
        let mut child = desk.command("dump a.sav").stdout(Stdio::piped()).spawn().unwrap();
        let mut most = child.stdout.take().unwrap().take((megabytes as u64 - 1) << 20);
        std::io::copy(&mut most, &mut std::io::sink()).unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        drop(most);
        child.wait().unwrap();
        let (_, peak) = status.split_once("VmHWM:").unwrap();
        peak.split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    let (small, large) = (peak_kilobytes(4), peak_kilobytes(24));
    assert!(large < small + 4000, "{small} kB, then {large} kB");
}
