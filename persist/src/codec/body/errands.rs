//! Spreading many entries over the workers, since each may be too small to spread by itself.

use std::collections::VecDeque;
use std::sync::Arc;

use super::task::{Job, Task};
use super::workers::Workers;
use crate::codec::Options;

/// Work on about so many decoded bytes, which any thread may do.
pub(crate) struct Errand<R> {
    bytes: u64,
    work: Option<Box<dyn FnOnce() -> R + Send>>,
    result: Option<R>,
}

impl<R> Errand<R> {
    pub fn new(bytes: u64, work: impl FnOnce() -> R + Send + 'static) -> Self {
        Self { bytes, work: Some(Box::new(work)), result: None }
    }
}

impl<R> Job for Errand<R> {
    fn run(&mut self) {
        self.result = self.work.take().map(|work| work());
    }
}

/// The results of `errands`, in their order. A few are begun before they are asked for.
pub(crate) fn run_errands<R: Send + 'static>(
    errands: impl Iterator<Item = Errand<R>>,
    options: Options,
) -> impl Iterator<Item = R> {
    Running { errands: errands.fuse(), options, bytes: 0, under_way: VecDeque::new() }
}

struct Running<I, R> {
    errands: I,
    options: Options,
    bytes: u64,
    under_way: VecDeque<Arc<Task<Errand<R>>>>,
}

impl<I: Iterator<Item = Errand<R>>, R: Send + 'static> Iterator for Running<I, R> {
    type Item = R;

    fn next(&mut self) -> Option<R> {
        for errand in &mut self.errands {
            self.bytes = self.bytes.saturating_add(errand.bytes);
            let task = Task::new(errand);
            self.under_way.push_back(Arc::clone(&task));
            let Some(workers) = Workers::for_entry(self.bytes, self.options) else { break };
            // The first is about to be done here.
            if self.under_way.len() > 1 {
                workers.spawn(move || _ = task.try_run());
            }
            if self.under_way.len() >= workers.window() {
                break;
            }
        }
        self.under_way.pop_front()?.finish(self.under_way.iter().rev()).result
    }
}

impl<I, R> Drop for Running<I, R> {
    fn drop(&mut self) {
        self.under_way.iter().for_each(|task| task.cancel());
    }
}
