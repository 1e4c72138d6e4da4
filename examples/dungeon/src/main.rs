//! A small dungeon crawler. All of its save code is in `session.rs`, and the types that it saves
//! are in `state.rs` and the `rpg-components` library.

mod autopilot;
mod generate;
mod rules;
mod screen;
mod session;
mod state;
mod tour;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;

use crate::session::Session;

/// A small dungeon crawler that saves with persist.
#[derive(Parser)]
struct Arguments {
    /// Plays N scripted turns with no terminal, from a save of release 1 unless continuing
    #[arg(long, value_name = "N")]
    tour: Option<u64>,
    /// Keeps saves in DIR instead of the platform's usual folder
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// Resumes the newest save, or fails
    #[arg(long = "continue")]
    resume: bool,
    /// Also writes the final state to FILE
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let has_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    ensure!(arguments.tour.is_some() || has_terminal, "playing needs a terminal; try --tour 100");

    let mut session = Session::new(arguments.saves);
    let report = if arguments.resume {
        let newest = session.newest()?.context("there is no save to continue")?;
        Some(session.resume(&newest)?)
    } else {
        None
    };
    match arguments.tour {
        Some(turns) => tour::run(&mut session, report, turns)?,
        None => screen::run(&mut session, report)?,
    }
    session.finish_quick_save()?;
    if let Some(file) = arguments.export {
        ensure!(
            state::has_hero(&session.world),
            "no game was played, so there is nothing to export"
        );
        session.export(&file)?;
    }
    Ok(())
}

#[test]
fn old_saves_still_load() {
    persist::testing::check!();
}
