//! One test that keeps every released save loadable: [`check!`].

mod declaration;
mod fixtures;
mod lock;
mod run;
mod subject;

pub(crate) mod support {
    pub use super::declaration::{Declaration, SerdeField, note_step};
    pub use super::fixtures::sample_serde;
    pub use super::lock::Fit;
    pub use super::run::Package;
    pub use super::subject::{Sample, Subject};
}

/// Checks that this package still loads everything that its releases have saved.
///
/// ```no_run
/// #[test]
/// fn old_saves_still_load() {
///     persist::testing::check!();
/// }
/// # fn main() {}
/// ```
///
/// `PERSIST_FREEZE=1 cargo test` records the package's derived types in `persist.lock` and writes
/// a save of each version to `persist-fixtures/`. Commit both. From then on, a change that would
/// break old saves fails the build, and one that alters what they load as fails this test until
/// `PERSIST_ACCEPT=1 cargo test` accepts it. Without those variables nothing is written.
///
/// The arguments are optional, and may come in any order:
///
/// | argument | meaning |
/// |---|---|
/// | `Stack<u32>` | an instance of a generic type to cover |
/// | `sample("name", value)` | a value of your own, to keep as a fixture |
/// | `retired("game.Pet")` | a released type that was deleted on purpose |
///
/// # Panics
///
/// With a list of all that is wrong, and how to mend each.
#[doc(inline)]
pub use crate::__check as check;

#[doc(hidden)]
#[macro_export]
macro_rules! __check {
    ($($arguments:tt)*) => {
        $crate::__private::check_package!($crate $($arguments)*)
    };
}
