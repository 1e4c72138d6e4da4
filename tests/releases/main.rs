//! The lock and the fixtures, on scratch packages that cargo itself builds and tests.

mod coverage;
mod five_releases;
mod fixtures;
mod lock_file;
mod scratch;
