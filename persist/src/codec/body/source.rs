//! Reads a body, decoding segments shortly before the reader asks for them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use super::directory::Directory;
use super::record::{SMALL_BYTES, Stored};
use super::task::{Job, Task};
use super::workers::{Scope, Workers};
use crate::Result;
use crate::codec::Options;
use crate::codec::segment::{ColumnType, Segment, Source};

/// Calls `read` with the row count and the segments of `body`.
///
/// Of a column that `read` never asks for, at most the first segment is decoded.
pub(crate) fn decompress<R>(
    types: &[ColumnType],
    body: &[u8],
    options: Options,
    read: impl FnOnce(u64, &mut dyn Source) -> Result<R>,
) -> Result<R> {
    // Behind `dyn`, `read` is compiled once, and the rest only in this crate.
    let (mut read, mut value) = (Some(read), None);
    with_source(types, body, options, &mut |rows, source| {
        value = read.take().map(|read| read(rows, source)).transpose()?;
        Ok(())
    })?;
    Ok(value.expect("`read` has been called"))
}

fn with_source(
    types: &[ColumnType],
    body: &[u8],
    options: Options,
    read: &mut dyn FnMut(u64, &mut dyn Source) -> Result<()>,
) -> Result<()> {
    let mut bundle = Vec::new();
    let directory = Directory::read(types, body, options, &mut bundle)?;
    let mut queues = Queues::new(types.len(), &directory.segments);
    match Workers::for_entry(directory.decoded_size, options) {
        None => read(directory.rows, &mut queues),
        Some(workers) => workers.scope(|scope| {
            read(directory.rows, &mut ReadAhead::start(queues, scope, workers.window()))
        }),
    }
}

/// The segments that each column has left, as linked lists.
struct Queues<'a> {
    segments: &'a [Stored<'a>],
    /// For each segment the next one of its column, and after those, each column's first.
    links: Vec<usize>,
}

/// Ends a list.
const NONE: usize = usize::MAX;

impl<'a> Queues<'a> {
    fn new(columns: usize, segments: &'a [Stored<'a>]) -> Self {
        let mut links = vec![NONE; segments.len() + columns];
        for (index, stored) in segments.iter().enumerate().rev() {
            links[index] = mem::replace(&mut links[segments.len() + stored.column as usize], index);
        }
        Self { segments, links }
    }

    fn columns(&self) -> u32 {
        (self.links.len() - self.segments.len()) as u32
    }

    /// The indices of the segments that `column` has left.
    fn remaining(&self, column: u32) -> impl Iterator<Item = usize> {
        let follow = |&index: &usize| self.links.get(index).copied().filter(|&next| next != NONE);
        std::iter::successors(follow(&(self.segments.len() + column as usize)), follow)
    }

    fn pop(&mut self, column: u32) -> Option<usize> {
        let index = self.remaining(column).next()?;
        self.links[self.segments.len() + column as usize] = self.links[index];
        Some(index)
    }
}

impl Source for Queues<'_> {
    fn next(&mut self, column: u32, segment: &mut Segment) -> Result<bool> {
        let Some(index) = self.pop(column) else { return Ok(false) };
        self.segments[index].decode(segment)?;
        Ok(true)
    }
}

struct Decode<'a> {
    stored: &'a Stored<'a>,
    segment: Segment,
    result: Result<()>,
}

impl Job for Decode<'_> {
    fn run(&mut self) {
        self.result = self.stored.decode(&mut self.segment).map(drop);
    }
}

/// Keeps each column's next segment under way, and a window of further ones for the busiest.
struct ReadAhead<'a, 'scope> {
    queues: Queues<'a>,
    scope: &'scope Scope<'a>,
    window: usize,
    /// By the index of their segments, which is about the order in which they will be needed.
    under_way: BTreeMap<usize, Arc<Task<Decode<'a>>>>,
}

impl<'a, 'scope> ReadAhead<'a, 'scope> {
    fn start(queues: Queues<'a>, scope: &'scope Scope<'a>, window: usize) -> Self {
        let mut source = Self { queues, scope, window, under_way: BTreeMap::new() };
        for column in 0..source.queues.columns() {
            source.look_ahead(column, 1);
        }
        source
    }

    /// Sees to it that up to `depth` segments of `column` are under way.
    fn look_ahead(&mut self, column: u32, depth: usize) {
        let mut coming = self.queues.remaining(column).take(depth).peekable();
        let Some(&first) = coming.peek() else { return };
        // What the writer made much later is not needed soon.
        for index in coming.take_while(|&index| index < first + self.window) {
            let stored = &self.queues.segments[index];
            if stored.decoded_size() >= SMALL_BYTES && !self.under_way.contains_key(&index) {
                let segment = Segment::default();
                let task = Task::new(Decode { stored, segment, result: Ok(()) });
                self.under_way.insert(index, Arc::clone(&task));
                self.scope.spawn(move |_| _ = task.try_run());
            }
        }
    }
}

impl Source for ReadAhead<'_, '_> {
    fn next(&mut self, column: u32, segment: &mut Segment) -> Result<bool> {
        let Some(index) = self.queues.pop(column) else { return Ok(false) };
        let Some(task) = self.under_way.remove(&index) else {
            self.look_ahead(column, self.window);
            return self.queues.segments[index].decode(segment).map(|_| true);
        };
        drop(mem::take(segment));
        self.look_ahead(column, self.window);
        let job = task.finish(self.under_way.values());
        *segment = job.segment;
        job.result.map(|()| true)
    }
}

impl Drop for ReadAhead<'_, '_> {
    fn drop(&mut self) {
        self.under_way.values().for_each(|task| task.cancel());
    }
}
