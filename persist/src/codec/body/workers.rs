//! The threads that help with large entries. The calling thread always works too.

use crate::codec::Options;
use crate::codec::segment::SEGMENT_BYTES;

/// Smaller entries are done before another thread has woken.
const FEWEST_BYTES: u64 = 2 * SEGMENT_BYTES as u64;

pub(super) use platform::{Scope, Workers};

impl Workers {
    /// The workers, if an entry of this decoded size should have them. The first use starts them.
    pub fn for_entry(bytes: u64, options: Options) -> Option<&'static Self> {
        if options.threads && bytes >= FEWEST_BYTES { Self::shared() } else { None }
    }

    /// The same for a body that is being encoded, which takes longer, and of which more may follow.
    pub fn for_encoding(bytes_so_far: u64, options: Options) -> Option<&'static Self> {
        Self::for_entry(bytes_so_far.saturating_mul(4), options)
    }

    /// How many segments may be under way at once.
    pub fn window(&self) -> usize {
        2 * self.count() + 4
    }
}

#[cfg(not(target_family = "wasm"))]
mod platform {
    use std::sync::LazyLock;

    pub(in super::super) use rayon_core::Scope;
    use rayon_core::{ThreadPool, ThreadPoolBuilder};

    /// One thread that reads or builds the values cannot keep more than these busy.
    const MOST_WORKERS: usize = 7;

    /// A pool of the crate's own, so that a save never queues behind the game's jobs.
    pub(in super::super) struct Workers(ThreadPool);

    impl Workers {
        pub(super) fn shared() -> Option<&'static Self> {
            static SHARED: LazyLock<Option<Workers>> = LazyLock::new(|| {
                let spare_cores = std::thread::available_parallelism().ok()?.get() - 1;
                let builder = ThreadPoolBuilder::new()
                    .num_threads(spare_cores.min(MOST_WORKERS))
                    .thread_name(|index| format!("persist-{index}"))
                    // The task's owner learns of a panic. Without a handler it would abort.
                    .panic_handler(drop);
                (spare_cores > 0).then(|| builder.build().ok().map(Workers))?
            });
            SHARED.as_ref()
        }

        pub(super) fn count(&self) -> usize {
            self.0.current_num_threads()
        }

        pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
            self.0.spawn(job);
        }

        /// Runs `work` on this thread, and waits for the jobs that it spawned.
        pub fn scope<'a, R>(&self, work: impl FnOnce(&Scope<'a>) -> R) -> R {
            self.0.in_place_scope(work)
        }
    }
}

/// No value of these types exists, so all work stays on the calling thread.
#[cfg(target_family = "wasm")]
mod platform {
    pub(in super::super) enum Workers {}

    pub(in super::super) struct Scope<'a>(&'a Workers);

    impl Workers {
        pub(super) fn shared() -> Option<&'static Self> {
            None
        }

        pub(super) fn count(&self) -> usize {
            match *self {}
        }

        pub fn spawn(&self, _: impl FnOnce()) {
            match *self {}
        }

        pub fn scope<'a, R>(&self, _: impl FnOnce(&Scope<'a>) -> R) -> R {
            match *self {}
        }
    }

    impl Scope<'_> {
        pub fn spawn(&self, _: impl FnOnce(&Self)) {
            match *self.0 {}
        }
    }
}
