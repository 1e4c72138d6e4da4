//! Writes a body, encoding segments while the writer makes more.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use super::record::{self, END, END_WITH_BUNDLE, SMALL_BYTES};
use super::task::{Job, Task};
use super::too_large;
use super::workers::Workers;
use crate::Result;
use crate::codec::Options;
use crate::codec::column::{self, Compression, Effort, push_number};
use crate::codec::segment::{ColumnType, Segment, Sink};

/// On fewer bytes zstd takes many times as long as the rest of the save, and gains little.
const FEWEST_BUNDLE_BYTES: usize = 512;

/// Appends to `out` the body of the segments that `fill` produces; `fill` returns the row count.
///
/// On failure `out` is left as it was.
pub(crate) fn compress(
    types: &[ColumnType],
    options: Options,
    out: &mut Vec<u8>,
    fill: impl FnOnce(&mut dyn Sink) -> Result<u64>,
) -> Result<()> {
    let start = out.len();
    let mut sink = BodySink::new(types, options, out);
    let result = fill(&mut sink).and_then(|rows| sink.finish(rows));
    if result.is_err() {
        out.truncate(start);
    }
    result
}

pub(super) struct BodySink<'a> {
    types: &'a [ColumnType],
    options: Options,
    pub out: &'a mut Vec<u8>,
    decoded_size: u64,
    /// The records of small segments, which wait for the end of the body.
    bundle: Vec<u8>,
    last_bundled: Option<u32>,
    /// Segments whose records come next in `out`, oldest first.
    under_way: VecDeque<Arc<Task<Encode>>>,
}

struct Encode {
    column: u32,
    column_type: ColumnType,
    segment: Segment,
    record: Vec<u8>,
}

impl Job for Encode {
    fn run(&mut self) {
        let Self { column, column_type, segment, record } = self;
        record.clear();
        record.reserve(segment.decoded_size());
        record::write(*column, *column_type, &mem::take(segment), Compression::Own, record);
    }
}

impl Sink for BodySink<'_> {
    fn accept(&mut self, column: u32, segment: &mut Segment) {
        self.decoded_size += segment.decoded_size() as u64;
        if self.decoded_size <= self.options.size_limit {
            self.encode(column, segment);
        }
        segment.words.clear();
        segment.text.clear();
    }
}

impl<'a> BodySink<'a> {
    pub fn new(types: &'a [ColumnType], options: Options, out: &'a mut Vec<u8>) -> Self {
        let (bundle, under_way) = Default::default();
        Self { types, options, out, decoded_size: 0, bundle, last_bundled: None, under_way }
    }

    fn encode(&mut self, column: u32, segment: &mut Segment) {
        // The bundle is read last, so what it holds must not be followed by more of its column.
        if self.last_bundled >= Some(column) {
            self.collect_all();
            self.out.append(&mut self.bundle);
            self.last_bundled = None;
        }
        let column_type = self.types[column as usize];
        if segment.decoded_size() < SMALL_BYTES {
            self.bundle.reserve(FEWEST_BUNDLE_BYTES / 2);
            record::write(column, column_type, segment, Compression::Shared, &mut self.bundle);
            self.last_bundled = Some(column);
        } else if let Some(workers) = Workers::for_encoding(self.decoded_size, self.options) {
            let is_full = self.under_way.len() >= workers.window();
            let record = is_full.then(|| self.collect_oldest()).flatten().unwrap_or_default();
            let segment = mem::take(segment);
            let task = Task::new(Encode { column, column_type, segment, record });
            self.under_way.push_back(Arc::clone(&task));
            workers.spawn(move || _ = task.try_run());
        } else {
            record::write(column, column_type, segment, Compression::Own, self.out);
        }
    }

    /// Moves the oldest record to `out`, and returns its buffer.
    fn collect_oldest(&mut self) -> Option<Vec<u8>> {
        // The workers start at the oldest segment, and the newest is still in this core's cache.
        let job = self.under_way.pop_front()?.finish(self.under_way.iter().rev());
        self.out.extend_from_slice(&job.record);
        Some(job.record)
    }

    fn collect_all(&mut self) {
        while self.collect_oldest().is_some() {}
    }

    pub fn finish(mut self, rows: u64) -> Result<()> {
        if self.decoded_size > self.options.size_limit {
            return Err(too_large(self.options));
        }
        let mut compressed = Vec::new();
        if self.bundle.len() >= FEWEST_BUNDLE_BYTES {
            push_number(&mut compressed, self.bundle.len() as u64);
            column::compress(&self.bundle, Effort::Repeats, &mut compressed);
        }
        self.collect_all();
        if (1..self.bundle.len()).contains(&compressed.len()) {
            push_number(self.out, END_WITH_BUNDLE);
            push_number(self.out, rows);
            self.out.extend_from_slice(&compressed);
        } else {
            self.out.extend_from_slice(&self.bundle);
            push_number(self.out, END);
            push_number(self.out, rows);
        }
        Ok(())
    }
}
