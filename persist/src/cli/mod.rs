//! The `persist` command. `docs/command.md` is its manual.

mod arguments;
mod console;
mod diff;
mod document;
mod dump;
mod inspect;
mod json;
mod pack;
mod repair;
mod saves;
mod selection;
mod verify;

use std::path::Path;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use console::Console;

use crate::archive::{Key, explain_not_a_save};
use crate::inspect::{AnySave, OpenEntry};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Options, Result};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let (console, options) = (&mut Console::new(), arguments.options());
    let result = match arguments.command {
        Command::Inspect(command) => command.run(console, options),
        Command::Dump(command) => command.run(console, options),
        Command::Pack(command) => command.run(options),
        Command::Diff(command) => command.run(console, options),
        Command::Verify(command) => command.run(console, options),
        Command::Repair(command) => command.run(console, options),
        Command::Saves(command) => command.run(console),
    };
    console.finish(result)
}

fn open(file: &Path, options: Options) -> Result<AnySave> {
    let save = AnySave::open(file).map_err(|error| explain_not_a_save(&file.into(), error))?;
    Ok(save.options(options))
}

/// Sets damage aside in `found`, so that the rest of the save is still read.
fn unless_damaged<T>(result: Result<T>, found: &mut Vec<Error>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Damaged => {
            found.push(error);
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The keys that the index still has.
fn whole_keys(save: &AnySave, damage: &mut Vec<Error>) -> Result<Vec<Key>> {
    damage.extend(save.fell_back().cloned());
    save.survey.keys().filter_map(|key| unless_damaged(key, damage).transpose()).collect()
}

/// Gives `visit` each entry that is whole, with a progress bar, and returns the damage.
fn for_each_entry(
    save: &AnySave,
    mut visit: impl FnMut(&Key, OpenEntry, &mut Vec<Error>) -> Result<()>,
) -> Result<Vec<Error>> {
    let mut damage = Vec::new();
    let keys = whole_keys(save, &mut damage)?;
    for key in console::progress(keys.len() as u64).wrap_iter(keys.iter()) {
        if let Some(entry) = unless_damaged(save.entry(key), &mut damage)? {
            visit(key, entry, &mut damage)?;
        }
    }
    Ok(damage)
}

/// The type of a table's values, with its version if it has one.
fn title(layout: &Layout) -> String {
    let identity = layout.node(layout.root()).identity();
    identity.map_or_else(|| layout.to_string(), |(name, version)| format!("{name} v{version}"))
}

/// No command changes a file that it reads, under whatever name.
fn refuse_to_overwrite(input: &Path, output: &Path) -> Result<()> {
    if same_file::is_same_file(input, output).unwrap_or(false) {
        let cause = "this is the file that is being read: name another for the output";
        return Err(Error::new(ErrorKind::Misuse, cause).in_file(output));
    }
    Ok(())
}
