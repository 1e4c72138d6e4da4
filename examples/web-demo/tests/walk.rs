//! The terminal's half of the demo. `tests/browser` plays the page.

use std::process::Command;

#[test]
fn each_run_continues_from_the_last() {
    let folder = tempfile::tempdir().unwrap();
    let step = || {
        let mut walk = Command::new(env!("CARGO_BIN_EXE_walk"));
        String::from_utf8(walk.arg(folder.path().join("walk.sav")).output().unwrap().stdout)
            .unwrap()
    };
    assert_eq!(step(), "step 1, health 19/20, gold 3\n");
    assert_eq!(step(), "step 2, health 18/20, gold 6\n");
}
