//! Storage back ends, the container, commits and crash safety.

mod backends;
mod commits;
mod crashes;
mod damage;
mod folders;
mod format;
mod kills;
mod support;
mod values;
mod writing;
