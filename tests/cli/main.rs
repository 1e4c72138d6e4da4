//! The `persist` command, run as a program.

mod damage;
mod diff;
mod editing;
mod habits;
mod inspect;
mod round_trip;
mod saves;
mod selection;
mod support;
mod town;
