//! Reads a body that stays in its file, one segment at a time.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ops::Range;

use super::record::{END, END_WITH_BUNDLE, Stored};
use super::{decompress, too_large};
use crate::codec::Options;
use crate::codec::column::Input;
use crate::codec::segment::{ColumnType, Segment, Source};
use crate::{Error, Result};

/// Room for the four numbers that may stand before a segment's bytes.
const HEADING_BYTES: u64 = 40;

/// The bytes of a body, wherever they are.
pub(crate) trait BodyBytes {
    fn size(&self) -> u64;

    /// `range` lies within the body.
    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>>;
}

impl BodyBytes for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        Ok(self[range.start as usize..range.end as usize].into())
    }
}

/// Like [`decompress`], in memory that does not grow with the body.
pub(crate) fn read_in_pages<R>(
    types: &[ColumnType],
    body: &dyn BodyBytes,
    options: Options,
    read: impl FnOnce(u64, &mut dyn Source) -> Result<R>,
) -> Result<R> {
    let (pages, end) = Pages::find(types, body, options)?;
    decompress(types, &end, options, |rows, bundle| read(rows, &mut Chain { pages, bundle }))
}

/// The segments that have records of their own.
pub(super) struct Pages<'a> {
    types: &'a [ColumnType],
    body: &'a dyn BodyBytes,
    /// What each column has left.
    records: Vec<VecDeque<Range<u64>>>,
}

impl<'a> Pages<'a> {
    /// Also returns the end of the body, which is itself a body: the row count and the bundle.
    pub fn find(
        types: &'a [ColumnType],
        body: &'a dyn BodyBytes,
        options: Options,
    ) -> Result<(Self, Cow<'a, [u8]>)> {
        let mut records = vec![VecDeque::new(); types.len()];
        let (mut start, mut decoded_size) = (0, 0_u64);
        loop {
            let bytes = body.read(start..body.size().min(start + HEADING_BYTES))?;
            let mut input = Input::new(&bytes);
            let heading = match input.number()? {
                END | END_WITH_BUNDLE => break,
                head => Stored::read_heading(head, types, &mut input)?,
            };
            let length = input.number()?;
            let end = length.saturating_add(start + (bytes.len() - input.rest().len()) as u64);
            if end > body.size() {
                return Err(Error::damaged("a segment runs past the end of its entry"));
            }
            decoded_size = decoded_size.saturating_add(heading.decoded_size() as u64);
            if decoded_size > options.size_limit.min(isize::MAX as u64) {
                return Err(too_large(options));
            }
            records[heading.column as usize].push_back(start..end);
            start = end;
        }
        Ok((Self { types, body, records }, body.read(start..body.size())?))
    }

    /// Gives `read` the next segment of `column`, if it has one.
    pub fn next<R>(
        &mut self,
        column: u32,
        read: impl FnOnce(&Stored<'_>) -> Result<R>,
    ) -> Result<Option<R>> {
        let Some(record) = self.records[column as usize].pop_front() else { return Ok(None) };
        let bytes = self.body.read(record)?;
        let mut input = Input::new(&bytes);
        read(&Stored::read(input.number()?, self.types, &mut input)?).map(Some)
    }
}

/// A column's bundled segment is its last.
struct Chain<'a> {
    pages: Pages<'a>,
    bundle: &'a mut dyn Source,
}

impl Source for Chain<'_> {
    fn next(&mut self, column: u32, segment: &mut Segment) -> Result<bool> {
        match self.pages.next(column, |stored| stored.decode(segment))? {
            Some(_) => Ok(true),
            None => self.bundle.next(column, segment),
        }
    }
}
