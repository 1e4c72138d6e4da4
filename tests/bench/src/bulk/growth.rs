//! How the time grows from the usual size to ten times that.
//!
//! An allocator keeps some freed pages, which may do for the usual size and never for the larger.
//! So here each run starts with none, as a game's first save or load does.

use std::time::Duration;

use super::{Contender, Row, Threads};
use crate::race::{Lap, Race, Results, timed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Usual,
    TenTimes,
}

pub struct Growth(Results<(Contender, Size)>);

impl Growth {
    pub fn measure<T: Row>(
        generate: &dyn Fn(usize) -> Vec<T>,
        count: usize,
        budget: Duration,
    ) -> Self {
        let lists = [(Size::Usual, generate(count)), (Size::TenTimes, generate(10 * count))];
        let mut race = Race::new();
        for &(size, ref values) in &lists {
            for threads in [Threads::Default, Threads::One] {
                race.enter((Contender::List(threads), size), move || {
                    let options = threads.options();
                    let (bytes, save) = timed_afresh(|| options.to_vec(values).unwrap());
                    let (loaded, load) = timed_afresh(|| options.from_slice::<Vec<T>>(&bytes));
                    assert!(
                        loaded.unwrap() == *values,
                        "a loaded value differs from the saved one"
                    );
                    Lap { save, load, bytes: bytes.len() as u64 }
                });
            }
            race.enter((Contender::Copy, size), move || {
                let time = timed_afresh(|| values.clone()).1;
                Lap { save: time, load: time, bytes: 0 }
            });
        }
        Self(race.run(2 * budget))
    }

    pub fn lap(&self, contender: Contender, size: Size) -> Lap {
        self.0.of((contender, size))
    }

    /// The larger size's time over the usual one's, less what a copy loses as it outgrows the caches.
    pub fn ratio(&self, contender: Contender, time: fn(Lap) -> Duration) -> f64 {
        let times =
            |contender| [Size::Usual, Size::TenTimes].map(|it| time(self.lap(contender, it)));
        let ([usual, many], [usual_copy, many_copy]) = (times(contender), times(Contender::Copy));
        many.saturating_sub(many_copy.saturating_sub(10 * usual_copy)).div_duration_f64(usual)
    }
}

fn timed_afresh<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, under the allocator's own lock.
    unsafe {
        libc::malloc_trim(0)
    };
    timed(work)
}
