//! `persist inspect`: what a save holds, and what takes its space.

mod page;
mod space;
mod summary;
mod text;

use std::path::PathBuf;

use summary::Summary;

use super::console::Console;
use crate::{Options, Result};

const EXAMPLES: &str = "\
Examples:
  persist inspect slot1.sav
  persist inspect slot1.sav --json
  persist inspect slot1.sav --html slot1.html";

/// Show a save's header, versions, sections, chunks and layouts, and what takes the space
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Inspect {
    /// The save
    file: PathBuf,
    /// List every field and chunk, not just the largest
    #[arg(long)]
    all: bool,
    /// Print everything as one object
    #[arg(long)]
    json: bool,
    /// Write one page instead, with a map of the space and a searchable tree of the data
    #[arg(long, value_name = "OUT", conflicts_with_all = ["json", "all"])]
    html: Option<PathBuf>,
}

impl Inspect {
    pub fn run(self, console: &mut Console, options: Options) -> Result<()> {
        self.html.iter().try_for_each(|page| super::refuse_to_overwrite(&self.file, page))?;
        let save = super::open(&self.file, options)?;
        let (summary, damage) = Summary::of(&save)?;
        damage.iter().for_each(|error| console.complain(error));
        match &self.html {
            Some(file) => page::write(&save, &summary, file),
            None if self.json => console.json(&summary),
            None => text::print(console, &summary, self.all),
        }
    }
}
