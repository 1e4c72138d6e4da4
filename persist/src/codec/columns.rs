//! Rows held in memory, unencoded: a capture, or an entry that has been decompressed.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem;
use std::sync::Arc;

use super::column::{Input, push_number};
use super::plan::{Known, Plan};
use super::references::ReferenceMap;
use super::segment::{ColumnType, Content, SEGMENT_BYTES, Segment, Sink, Source};
use super::value::ValueWriter;
use super::writer::Validation;
use super::{
    Options, Persist, Pieces, Place, Reader, RowReader, RowWriter, Value, ValueRows, Writer, body,
};
use crate::layout::Layout;
use crate::{Error, Result};

/// Any number of values of one type. It owns its data and can go to another thread.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    layout: Arc<Layout>,
    /// Any plan for the layout; only the types of its columns are used.
    plan: Arc<Plan>,
    rows: u64,
    segments: Segments,
}

/// Each with its column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Segments(Vec<(u32, Segment)>);

impl Columns {
    /// Takes the rows that `fill` pushes. It fails if any of them did.
    pub fn capture<Form: Persist<T>, T>(
        options: Options,
        references: Option<&mut dyn ReferenceMap>,
        fill: impl FnOnce(&mut RowWriter<'_, Form, T>),
    ) -> Result<Self> {
        let known = Known::of::<Form, T>()?;
        let (plan, mut segments) = (&*known.plan, Segments::default());
        let writer = Writer::new(plan, &mut segments, options, references, Validation::Off);
        let mut rows = RowWriter { writer, plan, rows: 0, spoiled: None, row_type: PhantomData };
        fill(&mut rows);
        let RowWriter { writer, rows, spoiled, .. } = rows;
        spoiled.map_or_else(|| writer.finish(), Err)?;
        segments.settle();
        Ok(Self {
            layout: Arc::clone(&known.layout),
            plan: Arc::clone(&known.plan),
            rows,
            segments,
        })
    }

    /// Gives `read` the rows as `T`, upgraded. It can be called any number of times.
    pub fn read<Form: Persist<T>, T, R>(
        &self,
        options: Options,
        references: Option<&mut dyn ReferenceMap>,
        read: impl FnOnce(&mut RowReader<'_, Form, T>) -> R,
    ) -> Result<R> {
        let plan = Known::of::<Form, T>()?.plan_for(&self.layout)?;
        let mut source = self.source();
        let mut reader = Reader::new(&plan, &mut source, options, references, true);
        let rows_left = usize::try_from(self.rows).unwrap_or(usize::MAX);
        reader.allocate(rows_left, size_of::<T>()).map_err(|refused| reader.explain(refused))?;
        let may_refer = plan.has_references();
        Ok(read(&mut RowReader {
            reader,
            plan: &plan,
            rows_left,
            may_refer,
            row_type: PhantomData,
        }))
    }

    /// Takes rows that have no Rust type. One that does not fit `layout` is `Invalid`, with its path.
    pub fn from_values<V: Borrow<Value>>(
        layout: Arc<Layout>,
        values: impl IntoIterator<Item = Result<V>>,
        options: Options,
    ) -> Result<Self> {
        let (plan, mut segments, mut rows) =
            (Arc::new(Plan::stored(&layout)?), Segments::default(), 0);
        let mut writer = Writer::new(&plan, &mut segments, options, None, Validation::Off);
        for value in values {
            ValueWriter { layout: &layout, plan: &plan }.write(
                value?.borrow(),
                &mut writer,
                Place::ROOT,
            )?;
            rows += 1;
        }
        writer.finish()?;
        segments.settle();
        Ok(Self { layout, plan, rows, segments })
    }

    /// Gives `read` the rows as they are stored, with no upgrade.
    pub fn read_values<R>(
        &self,
        options: Options,
        read: impl FnOnce(&mut ValueRows<'_>) -> Result<R>,
    ) -> Result<R> {
        read(&mut ValueRows::new(
            &Plan::stored(&self.layout)?,
            &mut self.source(),
            self.rows,
            options,
        )?)
    }

    /// These rows alone, in this order. It needs no Rust type.
    pub fn select(&self, rows: &[u32], options: Options) -> Result<Self> {
        let mut wanted: BTreeMap<u32, Option<Value>> =
            rows.iter().map(|&row| (row, None)).collect();
        self.read_values(options, |values| {
            (0..).zip(values).try_for_each(|(row, value)| {
                value
                    .map(|value| wanted.entry(row).and_modify(|slot| *slot = Some(value)))
                    .map(drop)
            })
        })?;
        let value = |row| wanted[row].as_ref().ok_or_else(|| Error::damaged("a row is missing"));
        Self::from_values(Arc::clone(&self.layout), rows.iter().map(value), options)
    }

    /// The segments with no encoding at all: bytes that no later release will write otherwise.
    pub fn to_plain_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (column, Segment { words, text }) in &self.segments.0 {
            push_number(&mut bytes, u64::from(*column));
            for content in [words, text.as_bytes()] {
                push_number(&mut bytes, content.len() as u64);
                bytes.extend_from_slice(content);
            }
        }
        bytes
    }

    /// The reverse, for a single row.
    pub fn row_from_plain_bytes(layout: Arc<Layout>, bytes: &[u8]) -> Result<Self> {
        let plan = Arc::new(Plan::stored(&layout)?);
        let (mut input, mut segments) = (Input::new(bytes), Segments::default());
        let malformed = || Error::damaged("a key is malformed");
        while !input.is_empty() {
            let column = u32::try_from(input.number()?).map_err(|_| malformed())?;
            let mut content = || input.counted_bytes().map(<[u8]>::to_vec);
            let (words, text) =
                (content()?, String::from_utf8(content()?).map_err(|_| malformed())?);
            let segment = Segment { words, text };
            if !plan.columns.get(column as usize).is_some_and(|&kind| segment.suits(kind)) {
                return Err(malformed());
            }
            segments.0.push((column, segment));
        }
        Ok(Self { layout, plan, rows: 1, segments })
    }

    /// The body of an entry with these rows.
    pub fn compress(&self, options: Options) -> Result<Pieces> {
        Pieces::compress(&self.plan.columns, self.segments.0.iter().cloned(), self.rows, options)
    }

    /// Like [`compress`](Self::compress), but needs no copy, and frees the rows as it goes.
    pub fn into_compressed(self, options: Options) -> Result<Pieces> {
        Pieces::compress(&self.plan.columns, self.segments.0.into_iter(), self.rows, options)
    }

    pub fn decoded_size(&self) -> u64 {
        self.segments.0.iter().map(|(_, segment)| segment.decoded_size() as u64).sum()
    }

    pub fn decompress(layout: Arc<Layout>, body: &[u8], options: Options) -> Result<Self> {
        let plan = Arc::new(Plan::stored(&layout)?);
        let mut segments = Segments::default();
        let rows = body::decompress(&plan.columns, body, options, |rows, source| {
            let mut unfinished: Vec<u32> = (0..plan.columns.len() as u32).collect();
            // By turns, which is about the order of the file, and so of whatever is decoded ahead.
            while !unfinished.is_empty() {
                for column in mem::take(&mut unfinished) {
                    let mut segment = Segment::default();
                    if source.next(column, &mut segment)? {
                        segments.0.push((column, segment));
                        unfinished.push(column);
                    }
                }
            }
            Ok::<_, Error>(rows)
        })?;
        Ok(Self { layout, plan, rows, segments })
    }

    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    fn source(&self) -> impl Source + '_ {
        let mut queues = vec![Vec::new(); self.plan.columns.len()];
        self.segments
            .0
            .iter()
            .rev()
            .for_each(|(column, segment)| queues[*column as usize].push(segment));
        Queues(queues)
    }
}

impl Segments {
    /// Puts them in an order that does not depend on how the rows were batched: the columns take
    /// turns, and the last segment of each comes at the end.
    fn settle(&mut self) {
        if self.0.is_sorted_by(|a, b| a.0 < b.0) {
            return;
        }
        self.0.sort_by_key(|&(column, _)| column);
        let mut turns = Vec::with_capacity(self.0.len());
        for same in self.0.chunk_by(|a, b| a.0 == b.0) {
            turns.extend((1..same.len()).chain([usize::MAX]));
        }
        let mut segments = Vec::from_iter(turns.into_iter().zip(self.0.drain(..)));
        segments.sort_by_key(|&(turn, _)| turn);
        self.0.extend(segments.into_iter().map(|(_, segment)| segment));
    }
}

impl Sink for Segments {
    fn accept(&mut self, column: u32, segment: &mut Segment) {
        // A capture may be kept for long, so a buffer that is mostly empty is not.
        let is_roomy = |length: usize, room: usize| room == SEGMENT_BYTES && length < room / 2;
        let Segment { words, text } = &*segment;
        if is_roomy(words.len(), words.capacity()) || is_roomy(text.len(), text.capacity()) {
            self.0.push((column, segment.clone()));
            segment.words.clear();
            segment.text.clear();
        } else {
            self.0.push((column, mem::take(segment)));
        }
    }
}

/// The segments of each column, last first.
struct Queues<'a>(Vec<Vec<&'a Segment>>);

impl Source for Queues<'_> {
    fn next(&mut self, column: u32, segment: &mut Segment) -> Result<bool> {
        Ok(self.0[column as usize].pop().map(|next| segment.copy_from(next)).is_some())
    }
}

impl Segment {
    /// Whether it is what a reader may expect from a column of this type.
    fn suits(&self, kind: ColumnType) -> bool {
        let lengths = if kind.content == Content::Text { self.words.as_chunks().0 } else { &[] };
        let end = lengths.iter().try_fold(0_usize, |start, &length| {
            let end = start.checked_add(u32::from_le_bytes(length) as usize)?;
            self.text.is_char_boundary(end).then_some(end)
        });
        let is_whole =
            !self.words.is_empty() && self.words.len().is_multiple_of(kind.width as usize);
        is_whole && end == Some(self.text.len())
    }

    fn copy_from(&mut self, other: &Self) {
        self.words.clone_from(&other.words);
        self.text.clone_from(&other.text);
    }
}
