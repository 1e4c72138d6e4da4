//! Plays with no terminal, and says what happens to the saves.

use anyhow::ensure;
use persist::Report;

use crate::autopilot;
use crate::session::{OLD_SAVES, Session};
use crate::state::Summary;

/// `resumed` is the report of the save that is being continued, if any.
pub fn run(session: &mut Session, resumed: Option<Report>, turns: u64) -> anyhow::Result<()> {
    let (origin, report) = match resumed {
        Some(report) => ("the newest save", report),
        None => ("a save from release 1", session.start_from(OLD_SAVES[0])?),
    };
    println!("Loaded {origin}: {}.\n{report}\n", Summary::of(&session.world));

    session.quick_save()?;
    for _ in 0..turns {
        autopilot::play(&mut session.world);
        session.follow_hero()?;
        session.quick_save()?;
    }
    let played = Summary::of(&session.world);
    println!("Played {turns} turns, with a quick save after each: {played}.");

    let record = session.save_as("Tour")?.record;
    let report = session.resume(&record)?;
    ensure!(
        report.is_clean() && Summary::of(&session.world) == played,
        "the save came back changed:\n{report}"
    );
    println!("Saved as \"{}\" ({} bytes), and loaded it again.", record.name(), record.size());
    Ok(())
}

#[test]
fn the_save_of_each_earlier_release_loads_whole_and_plays_on() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = Session::new(Some(folder.path().into()));
    let expected = ["floor 1, turn 4", "floor 2, turn 76", "floor 3, turn 176"];
    for (old_save, expected) in OLD_SAVES.into_iter().zip(expected) {
        assert!(session.start_from(old_save).unwrap().is_clean());
        assert_eq!(Summary::of(&session.world).to_string(), format!("{expected}, 0 slain"));
        let floor = crate::state::hero_position(&session.world).floor;
        for _ in 0..200 {
            autopilot::play(&mut session.world);
            session.follow_hero().unwrap();
        }
        assert!(crate::state::hero_position(&session.world).floor > floor);
    }
}
