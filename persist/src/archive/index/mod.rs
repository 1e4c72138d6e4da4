//! The index from keys to records: a B-tree whose pages are written once and never changed.
//!
//! A lookup reads one page a level, and a commit writes only the pages above its changes.

mod page;
mod rewrite;

use std::sync::Arc;

use super::record::Extent;
use crate::{Error, Result};
use page::Page;
pub(super) use page::{Item, Link, Pages};

#[derive(Clone, Default)]
pub(super) struct Index {
    pub root: Option<Link>,
    top: Arc<Page>,
    pub gaps: Vec<Gap>,
}

/// The keys of a page that was lost to damage. One of them that the index lacks may have been
/// saved, so it must never be taken as absent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gap {
    pub from: Box<[u8]>,
    pub until: Option<Box<[u8]>>,
}

/// What a walk through an index comes upon.
pub(super) enum Found {
    Item(Item),
    Gap(Gap),
}

/// The items of an index in key order, and the pages that turn out to be damaged.
pub(super) struct Walk<'a> {
    pages: &'a Pages,
    path: Vec<Visit>,
}

struct Visit {
    page: Arc<Page>,
    next: usize,
    until: Option<Box<[u8]>>,
}

impl Gap {
    fn of_child(parent: &Page, position: usize, until: Option<&[u8]>) -> Self {
        let until = parent.key(position + 1).or(until).map(Box::from);
        Self { from: parent.key(position).unwrap_or_default().into(), until }
    }

    fn contains(&self, key: &[u8]) -> bool {
        *self.from <= *key && self.until.as_deref().is_none_or(|until| key < until)
    }

    pub fn error() -> Error {
        Error::damaged("a page of its index is lost")
    }
}

impl Index {
    /// Reads the top page of an index that `commit` names.
    pub fn open(pages: &Pages, root: Option<Link>, gaps: Vec<Gap>, commit: Extent) -> Result<Self> {
        let top = root.map(|root| pages.root(root, commit)).transpose()?.unwrap_or_default();
        Ok(Self { root, top, gaps })
    }

    /// The bytes of its pages and of the records that they point to.
    pub fn live_size(&self) -> u64 {
        self.root.map_or(0, |root| root.weight())
    }

    pub fn get(&self, pages: &Pages, key: &[u8]) -> Result<Option<Extent>> {
        let mut page = self.top.clone();
        while let Some(position) = page.position_of(key) {
            if page.height > 0 {
                page = pages.child(&page, position, None)?;
            } else if page.key(position) == Some(key) {
                return Ok(Some(page.link(position).extent));
            } else {
                break;
            }
        }
        if self.gaps.iter().any(|gap| gap.contains(key)) { Err(Gap::error()) } else { Ok(None) }
    }

    pub fn walk<'a>(&self, pages: &'a Pages) -> Walk<'a> {
        Walk { pages, path: vec![Visit { page: self.top.clone(), next: 0, until: None }] }
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<Found>;

    fn next(&mut self) -> Option<Result<Found>> {
        loop {
            let visit = self.path.last_mut()?;
            let position = visit.next;
            let Some(item) = visit.page.item(position) else {
                self.path.pop();
                continue;
            };
            visit.next += 1;
            if visit.page.height == 0 {
                return Some(Ok(Found::Item(item)));
            }
            let span = Gap::of_child(&visit.page, position, visit.until.as_deref());
            let child = self.pages.child(&visit.page, position, span.until.as_deref());
            match super::record::unless_damaged(child) {
                Ok(Some(page)) => self.path.push(Visit { page, next: 0, until: span.until }),
                Ok(None) => return Some(Ok(Found::Gap(span))),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
