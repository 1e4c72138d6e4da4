//! The demo, run as a program.

use std::process::{Command, Output};

fn run(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bevy-demo"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments).output().unwrap()
}

#[test]
fn it_loads_what_each_release_of_the_dungeon_wrote() {
    for arguments in
        [&[][..], &["../dungeon/saves/release-2.sav"], &["../dungeon/saves/release-3.sav"]]
    {
        let output = run(arguments);
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            output.status.success(),
            "{arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(text.contains("rpg.Health") && text.contains(" hero: "), "{text}");
    }
}

#[test]
fn a_file_that_is_not_a_save_is_named_and_fails() {
    let output = run(&["Cargo.toml"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("Cargo.toml"));
}
