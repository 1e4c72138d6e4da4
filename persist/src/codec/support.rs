//! What the derive's output calls, apart from the hidden methods of `Reader` and `Writer`.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::plan::{Plan, Role};
use super::{Persist, Place, Reader, Refused};
use crate::error::{Cause, Step};
use crate::{Error, ErrorKind, Result};

/// The parts of loading that a child type drives separately.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Persist`",
    note = "a `parent` field must be of a type that has `#[derive(Persist)]`"
)]
pub trait Derived: Persist + Sized {
    /// Reads and upgrades a value, and leaves its hooks to [`finish`](Self::finish).
    #[inline]
    fn build(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        Self::read(reader, at)
    }

    /// Runs `after_load`, the hooks of a `parent(last)`, and `validate`.
    #[inline]
    fn finish(&mut self, _origin: Origin<'_>) -> Result<()> {
        Ok(())
    }
}

/// Where a value that is being finished came from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    version: u32,
    stored: Option<(&'a Plan, Place)>,
}

impl<'a> Origin<'a> {
    /// A snapshot in memory. Its fields are live values, whose hooks do not run again.
    pub fn snapshot(version: u32) -> Self {
        Self { version, stored: None }
    }

    #[inline]
    pub(super) fn stored(plan: &'a Plan, at: Place) -> Self {
        Self { version: plan[at].version, stored: Some((plan, at)) }
    }

    /// The value went through its upgrade steps from `version` before it was stored.
    pub(super) fn upgraded_from(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// The `old` of `after_load`.
    #[inline]
    pub fn version(self) -> u32 {
        self.version
    }

    /// The origin of the fields of an enum's variant.
    #[inline]
    pub fn variant(self, slot: u32) -> Self {
        let stored = self.stored.map(|(plan, at)| (plan, plan[at].fields().slot(slot)));
        Self { stored: stored.filter(|(plan, at)| plan[*at].role == Role::Variant), ..self }
    }

    /// Runs the hooks of the `parent(last)` in `slot`, unless it was made by a default.
    pub fn finish_parent<P: Derived>(self, slot: u32, parent: &mut P) -> Result<()> {
        let Some((plan, at)) = self.stored else { return Ok(()) };
        let at = plan[at].fields().slot(slot);
        if plan[at].role == Role::Absent {
            return Ok(());
        }
        parent
            .finish(Self::stored(plan, at))
            .map_err(|error| error.within(Step::Field(plan[at].name.to_string())))
    }
}

/// What a hook, an upgrade step or a conversion may return for a `T`.
#[diagnostic::on_unimplemented(
    message = "this must return `{T}` or `Result<{T}, E>`, with an `E` that implements `Display`",
    label = "returns `{Self}`"
)]
pub trait Outcome<T> {
    /// An error becomes a refusal with its text.
    fn into_result(self) -> Result<T>;
}

impl<T> Outcome<T> for T {
    #[inline]
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T, E: Display> Outcome<T> for Result<T, E> {
    #[inline]
    fn into_result(self) -> Result<T> {
        self.map_err(|reason| refusal(&reason))
    }
}

/// Runs the user's code. An error or a panic refuses the value.
#[inline]
pub fn attempt<T, O: Outcome<T>>(code: impl FnOnce() -> O) -> Result<T> {
    // `catch_unwind` lays its closure and its result over each other, which keeps both in memory.
    let (mut code, mut outcome) = (Some(code), None);
    catch_unwind(AssertUnwindSafe(|| outcome = code.take().map(|code| code())))
        .map_err(panicked)?;
    outcome.expect("the code has run").into_result()
}

/// Ends a match on a value whose variant is known.
#[cold]
pub fn other_variant() -> ! {
    panic!("a value changed its variant while it was being saved")
}

#[cold]
pub(crate) fn refusal(reason: &dyn Display) -> Error {
    Error::new(ErrorKind::Invalid, Cause::Refused { reason: reason.to_string() })
}

#[cold]
fn panicked(payload: Box<dyn Any + Send>) -> Error {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref::<&str>().copied());
    Error::new(
        ErrorKind::Invalid,
        Cause::Panicked { message: text.unwrap_or("no message").to_owned() },
    )
}
