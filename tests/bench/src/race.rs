//! Times contenders in turn, so that the machine's moods fall on all of them alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// One save and one load.
#[derive(Clone, Copy)]
pub struct Lap {
    pub save: Duration,
    pub load: Duration,
    pub bytes: u64,
}

impl Lap {
    /// Times `save` and `load`. Checking the loaded value and dropping it are not timed.
    pub fn in_memory<T: PartialEq>(
        value: &T,
        save: impl FnOnce(&T) -> Vec<u8>,
        load: impl FnOnce(&[u8]) -> T,
    ) -> Self {
        let (bytes, save) = timed(|| save(black_box(value)));
        let (loaded, load) = timed(|| load(&bytes));
        assert!(loaded == *value, "a loaded value differs from the saved one");
        Self { save, load, bytes: bytes.len() as u64 }
    }

    fn best(self, other: Self) -> Self {
        let (save, load) = (self.save.min(other.save), self.load.min(other.load));
        Self { save, load, bytes: self.bytes.min(other.bytes) }
    }
}

pub fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let start = Instant::now();
    let result = black_box(work());
    (result, start.elapsed())
}

type Runner<'a> = Box<dyn FnMut() -> Lap + 'a>;

/// Contenders, each under a key of the caller's.
pub struct Race<'a, K>(Vec<(K, Runner<'a>)>);

/// Each contender's best times.
pub struct Results<K>(pub Vec<(K, Lap)>);

impl<'a, K> Race<'a, K> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn enter(&mut self, key: K, runner: impl FnMut() -> Lap + 'a) {
        self.0.push((key, Box::new(runner)));
    }

    /// Runs rounds until `budget` is spent. In each round a contender runs at least twice running,
    /// so that it is not charged for the heap and the caches that its neighbour left.
    pub fn run(mut self, budget: Duration) -> Results<K> {
        const SHORTEST_TURN: Duration = Duration::from_millis(2);
        let turn = |runner: &mut Runner<'_>| {
            let start = Instant::now();
            let mut best = runner().best(runner());
            while start.elapsed() < SHORTEST_TURN {
                best = best.best(runner());
            }
            best
        };
        let start = Instant::now();
        let mut laps: Vec<_> = self.0.iter_mut().map(|(_, runner)| turn(runner)).collect();
        while start.elapsed() < budget {
            for (lap, (_, runner)) in laps.iter_mut().zip(&mut self.0) {
                *lap = lap.best(turn(runner));
            }
        }
        Results(self.0.into_iter().map(|(key, _)| key).zip(laps).collect())
    }
}

impl<K: PartialEq> Results<K> {
    pub fn get(&self, key: K) -> Option<Lap> {
        self.0.iter().find(|(other, _)| *other == key).map(|&(_, lap)| lap)
    }

    pub fn of(&self, key: K) -> Lap {
        self.get(key).expect("the contender took part")
    }
}
