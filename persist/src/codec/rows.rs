//! Writing and reading many values of one type, each of which may fail alone.

use std::marker::PhantomData;

use super::plan::Plan;
use super::{Persist, Place, Reader, Writer};
use crate::Result;
use crate::error::ValuePath;

fn with_paths(plan: &Plan, dangling: Vec<Place>) -> Vec<ValuePath> {
    dangling.into_iter().map(|at| plan.path(at)).collect()
}

pub(crate) struct RowWriter<'a, Form, T> {
    pub(super) writer: Writer<'a>,
    pub(super) plan: &'a Plan,
    pub(super) rows: u64,
    /// The first failure, after which the columns are of no use.
    pub(super) spoiled: Option<crate::Error>,
    pub(super) row_type: PhantomData<fn(Form, &T)>,
}

impl<Form: Persist<T>, T> RowWriter<'_, Form, T> {
    /// Whether the rows may hold references to entities.
    pub fn may_refer(&self) -> bool {
        self.plan.has_references()
    }

    /// Adds a row. If it fails, so does the capture; later rows can still be tried, to find all
    /// that must be left out.
    #[inline]
    pub fn push(&mut self, value: &T) -> Result<()> {
        self.rows += 1;
        if self.writer.allocate(Place::ROOT, 1, size_of::<T>()) {
            Form::write(value, &mut self.writer, Place::ROOT);
        }
        self.end_row()
    }

    /// Adds many rows, with one copy if they are numbers. A failure does not say which row it was.
    #[inline]
    pub fn extend(&mut self, values: &[T]) -> Result<()> {
        self.rows += values.len() as u64;
        if self.writer.allocate(Place::ROOT, values.len(), size_of::<T>()) {
            match values {
                [value] => Form::write(value, &mut self.writer, Place::ROOT),
                _ => self.writer.elements::<Form, T>(Place::ROOT, values),
            }
        }
        self.end_row()
    }

    #[inline]
    fn end_row(&mut self) -> Result<()> {
        self.writer.end_row().inspect_err(|error| {
            self.spoiled.get_or_insert_with(|| error.clone());
        })
    }

    /// The fields whose references had no target, since the last call.
    #[inline]
    pub fn take_dangling(&mut self) -> Vec<ValuePath> {
        if self.writer.has_dangling() {
            with_paths(self.plan, self.writer.take_dangling())
        } else {
            Vec::new()
        }
    }
}

pub(crate) struct RowReader<'a, Form, T> {
    pub(super) reader: Reader<'a>,
    pub(super) plan: &'a Plan,
    pub(super) rows_left: usize,
    pub(super) may_refer: bool,
    pub(super) row_type: PhantomData<fn(Form) -> T>,
}

/// Why a row gave no value.
#[derive(Debug)]
pub(crate) enum RowError {
    /// This row was refused. The next one can be read.
    Refused(crate::Error),
    /// The columns are damaged or past a limit. No more rows follow.
    Broken(crate::Error),
}

impl<Form, T> RowReader<'_, Form, T> {
    /// Passes over a row without building it or running its hooks.
    pub fn skip_row(&mut self) -> Result<()> {
        self.rows_left = self.rows_left.saturating_sub(1);
        self.reader.skip(Place::ROOT).map_err(|refused| self.reader.explain(refused))
    }

    /// The fields whose references had no target, since the last call.
    #[inline]
    pub fn take_dangling(&mut self) -> Vec<ValuePath> {
        if self.reader.has_dangling() {
            with_paths(self.plan, self.reader.take_dangling())
        } else {
            Vec::new()
        }
    }

    #[cold]
    fn explain(&mut self, refused: super::Refused) -> RowError {
        let error = self.reader.explain(refused);
        if self.reader.is_in_step() {
            return RowError::Refused(error);
        }
        self.rows_left = 0;
        RowError::Broken(error)
    }
}

impl<Form: Persist<T>, T> RowReader<'_, Form, T> {
    /// Appends up to `count` rows to `values`. It stops at a row that gives no value, and after one
    /// that has dangling references.
    pub fn read_into(&mut self, values: &mut Vec<T>, count: usize) -> Result<(), RowError> {
        let (count, before) = (count.min(self.rows_left), values.len());
        if !self.may_refer {
            values.reserve(count);
            let outcome = self.reader.many::<Form, T>(Place::ROOT, count, values);
            self.rows_left -= values.len() - before + usize::from(outcome.is_err());
            return outcome.map_err(|refused| self.explain(refused));
        }
        for _ in 0..count {
            self.rows_left -= 1;
            match Form::read(&mut self.reader, Place::ROOT) {
                Ok(value) => values.push(value),
                Err(refused) => return Err(self.explain(refused)),
            }
            if self.reader.has_dangling() {
                break;
            }
        }
        Ok(())
    }
}

impl<Form: Persist<T>, T> Iterator for RowReader<'_, Form, T> {
    type Item = Result<T, RowError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        Some(Form::read(&mut self.reader, Place::ROOT).map_err(|refused| self.explain(refused)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.rows_left))
    }
}
