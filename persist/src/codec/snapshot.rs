//! What the derive's output needs for snapshots.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::single::{decode_with, encode};
use super::support::{Derived, Origin};
use super::{Context, Options, Persist, Place, context};
use crate::{Error, Result};

/// Takes a snapshot of type `S` through the upgrade steps. No hook runs.
pub trait Upgrade<S>: Sized {
    /// Returns the live value, unless a step refuses.
    fn upgrade(snapshot: S) -> Result<Self>;
}

/// Runs the hooks of a value that was made from a snapshot of `version`.
#[inline]
pub fn finish_snapshot<T: Derived>(upgraded: Result<T>, version: u32) -> Result<T> {
    let mut value = upgraded?;
    match context::<PutOffHooks>().filter(|hooks| hooks.of_type == typeid::of::<T>()) {
        Some(hooks) => hooks.version.store(version, Ordering::Relaxed),
        None => value.finish(Origin::snapshot(version))?,
    }
    Ok(value)
}

/// Makes [`finish_snapshot`] note the version of one type instead of running its hooks.
struct PutOffHooks {
    of_type: TypeId,
    version: Arc<AtomicU32>,
}

/// Upgrades a snapshot whose fields were never loaded, so that their hooks must run too, and first.
pub(crate) fn load_snapshot<T, S>(snapshot: S, options: Options) -> Result<T>
where
    T: Derived + TryFrom<S, Error = Error>,
{
    let version = Arc::new(AtomicU32::new(0));
    let hooks = PutOffHooks { of_type: typeid::of::<T>(), version: version.clone() };
    let upgraded = Context::current().with(hooks).enter(|| T::try_from(snapshot))?;
    let mut body = Vec::new();
    let layout = encode(&upgraded, options, &mut body)?;
    decode_with(&layout, &body, options, |reader, plan| {
        let origin =
            Origin::stored(plan, Place::ROOT).upgraded_from(version.load(Ordering::Relaxed));
        let mut value = T::build(reader, Place::ROOT)?;
        reader.accept(value.finish(origin)).map(|()| value)
    })
}

/// What [`Persist::snapshot`] calls.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no snapshots",
    note = "types that derive `Persist` have them; to reach through a pointer, write `(*value).snapshot()`"
)]
pub trait TakeSnapshot {
    /// `Self`. It picks among the `Persist` impls of a type that also stands in for a foreign one.
    type Value;
    /// The snapshot type of the newest version.
    type Snapshot;
    /// Clones the saved fields.
    fn take(value: &Self) -> Self::Snapshot;
}

/// What [`Persist::restore`] calls.
#[diagnostic::on_unimplemented(
    message = "`{S}` is not a snapshot of `{Self}`",
    note = "to reach through a pointer, write `(*value).restore(..)`"
)]
pub trait Restore<S> {
    /// `Self`, as in [`TakeSnapshot`].
    type Value;
    /// Replaces `live`, unless the snapshot is refused.
    fn replace(live: &mut Self, snapshot: S) -> Result<()>;
}

#[diagnostic::do_not_recommend]
impl<T: Derived + TryFrom<S, Error = Error>, S> Restore<S> for T {
    type Value = T;

    fn replace(live: &mut T, snapshot: S) -> Result<()> {
        let mut restored = T::try_from(snapshot)?;
        <T as Persist>::keep(&mut restored, live);
        *live = restored;
        Ok(())
    }
}

/// `Derived`, with an error that does not list every derived type in the program.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Persist`",
    label = "a `parent` must be of a type with `#[derive(Persist)]`"
)]
pub trait Parent: Derived {}

#[diagnostic::do_not_recommend]
impl<T: Derived> Parent for T {}

/// Hands on the `keep` fields of a parent.
#[inline]
pub fn keep_parent<T: Parent>(loaded: &mut T, live: &mut T) {
    <T as Persist>::keep(loaded, live);
}

/// `Clone`, numbered: the compiler cannot choose between bounds that differ only in a lifetime.
#[diagnostic::on_unimplemented(
    message = "a snapshot clones the saved fields, and `{Self}` is not `Clone`"
)]
pub trait CloneField<const INDEX: u32> {
    /// Clones the field.
    fn clone(field: &Self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone, const INDEX: u32> CloneField<INDEX> for T {
    #[inline]
    fn clone(field: &T) -> T {
        field.clone()
    }
}
