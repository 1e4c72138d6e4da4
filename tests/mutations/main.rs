//! A short, seeded version of the fuzzing in `tests/fuzz`.

#[path = "../fuzz/src/readers/mod.rs"]
mod readers;

use std::panic::catch_unwind;

use fastrand::Rng;

/// Changes a few bytes in place, often to a value at the edge of some range.
fn mutated(seed: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for _ in 0..random.usize(1..=3) {
        let (position, any) = (random.usize(..bytes.len()), random.u8(..));
        let choices =
            [0, 1, 0x7f, 0xff, 0xfd, bytes[position].wrapping_add(1), bytes[position] ^ 1, any];
        bytes[position] = choices[random.usize(..choices.len())];
    }
    bytes
}

fn survives_mutations(name: &str, rounds: usize) {
    let reader = readers::ALL.iter().find(|reader| reader.name == name).unwrap();
    let (seeds, mut random) = ((reader.seeds)(), Rng::with_seed(2));
    assert!(seeds.iter().all(|seed| (reader.read)(seed)), "every seed loads");
    let loads = |seed: &&Vec<u8>| {
        let input = mutated(seed, &mut random);
        catch_unwind(|| (reader.read)(&input)).unwrap_or_else(|_| panic!("the input was {input:?}"))
    };
    // If hardly any loaded, the checksums would be stopping them before they reach the readers.
    let loaded = seeds.iter().cycle().take(rounds).filter(loads).count();
    assert!((rounds / 50..rounds).contains(&loaded), "{loaded} of {rounds} loaded");
}

#[test]
fn a_changed_archive_gives_values_or_errors() {
    survives_mutations("archive", 300);
}

#[test]
fn changed_columns_give_values_or_errors() {
    survives_mutations("columns", 600);
}

#[test]
fn a_changed_save_folder_gives_records_or_errors() {
    survives_mutations("index", 200);
}

#[test]
fn a_changed_lock_gives_entries_or_an_error() {
    survives_mutations("lock", 5000);
}

#[test]
fn changed_bincode_gives_a_value_or_an_error() {
    survives_mutations("bincode", 2000);
}

/// The command has readers of its own, which leave a body in its file.
#[cfg(feature = "cli")]
#[test]
fn the_command_never_crashes_and_packs_whatever_it_finds_whole() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_persist-under-test"));
        let command =
            command.args(line.split(' ')).arg("--size-limit=1000000").current_dir(&folder);
        let output = command.output().unwrap();
        assert!(matches!(output.status.code(), Some(0..=2)), "{line}: {output:?}");
        output
    };
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    let (seed, mut random) =
        (include_bytes!("../../examples/dungeon/saves/release-3.sav"), Rng::with_seed(3));
    write("seed.sav", seed);
    let mut whole = 0;
    for _ in 0..60 {
        write("a.sav", &readers::mend(&mutated(seed, &mut random)));
        for line in ["inspect a.sav", "diff seed.sav a.sav", "repair a.sav -o b.sav"] {
            run(line);
        }
        write("a.json", &run("dump a.sav").stdout);
        if run("verify a.sav").status.success() && run("pack a.json -o b.sav").status.success() {
            assert!(run("diff a.sav b.sav").status.success());
            whole += 1;
        }
    }
    assert!(whole > 0);
}
