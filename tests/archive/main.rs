//! Storage back ends, the container, commits and crash safety.

mod backends;
mod commits;
mod crashes;
mod kills;
mod support;
