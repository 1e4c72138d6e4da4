//! What the game lends to hooks and conversions while it saves or loads.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

thread_local! {
    static CURRENT: RefCell<Context> = RefCell::default();
}

/// Returns the `T` that the game supplied for the save or load in progress, such as its item
/// database. Call it from `validate`, `after_load`, a `with` conversion or a participant.
pub fn context<T: Any + Send + Sync>() -> Option<Arc<T>> {
    CURRENT.with_borrow(Context::get)
}

/// Values that [`context`] can return, one of each type.
///
/// ```
/// struct Difficulty(u8);
///
/// let context = persist::codec::Context::new().with(Difficulty(2));
/// let seen = context.enter(|| persist::context::<Difficulty>().map(|difficulty| difficulty.0));
/// assert_eq!(seen, Some(2));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Context(Arc<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Context {
    /// A context with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `value`, in place of any other of its type.
    #[must_use]
    pub fn with<T: Any + Send + Sync>(mut self, value: T) -> Self {
        Arc::make_mut(&mut self.0).insert(TypeId::of::<T>(), Arc::new(value));
        self
    }

    /// Makes this the context of the calling thread while `work` runs.
    pub fn enter<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Restore(Context);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.replace(self.0.clone());
            }
        }

        let _restore = Restore(CURRENT.replace(self.clone()));
        work()
    }

    pub(super) fn current() -> Self {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(crate) fn get<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        Arc::clone(self.0.get(&TypeId::of::<T>())?).downcast().ok()
    }
}
