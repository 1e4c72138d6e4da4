//! The command line.

use clap::{Parser, Subcommand};

use super::{diff, dump, inspect, pack, repair, saves, verify};
use crate::Options;

const EXAMPLES: &str = "\
Examples:
  persist inspect slot1.sav                 see what a save holds
  persist dump slot1.sav > slot1.json       edit the JSON, and then
  persist pack slot1.json -o mended.sav     make a save of it
  persist diff slot1.sav mended.sav

Exit status: 0 if all is well, 1 for a difference or damage, 2 for trouble.";

/// Reads, compares and mends saves, with none of the game's code.
#[derive(Parser)]
#[command(name = "persist", version, after_help = EXAMPLES)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// How large one entry may be once decoded
    #[arg(long, global = true, help_heading = "Limits", value_name = "BYTES")]
    #[arg(default_value_t = Options::new().size_limit)]
    size_limit: u64,

    /// How deeply values of recursive types may nest
    #[arg(long, global = true, help_heading = "Limits", value_name = "LEVELS")]
    #[arg(default_value_t = Options::new().depth_limit)]
    depth_limit: u32,
}

#[derive(Subcommand)]
pub(super) enum Command {
    Inspect(inspect::Inspect),
    Dump(dump::Dump),
    Pack(pack::Pack),
    Diff(diff::Diff),
    Verify(verify::Verify),
    Repair(repair::Repair),
    Saves(saves::SavesCommand),
}

impl Arguments {
    pub fn options(&self) -> Options {
        Options::new().size_limit(self.size_limit).depth_limit(self.depth_limit)
    }
}
