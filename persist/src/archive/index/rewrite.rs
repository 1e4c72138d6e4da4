//! Writing the pages that turn one index into the next.

use super::page::{PAGE_ITEMS, Page};
use super::{Gap, Index, Item, Link, Pages};
use crate::Result;
use crate::archive::output::Output;
use crate::archive::record::{Extent, unless_damaged};

/// A key, and its new record or `None` to remove it.
type Edit<'a> = (&'a [u8], Option<Extent>);

struct Rewrite<'a, 'o> {
    /// `None` for a new file, whose index is empty.
    pages: Option<&'a Pages>,
    output: &'a mut Output<'o>,
    gaps: Vec<Gap>,
}

impl Index {
    /// Applies `edits`, which are in key order. Returns the new root, and the pages found damaged
    /// on the way, which the new index leaves out.
    pub fn rewrite(
        &self,
        pages: Option<&Pages>,
        edits: &[Edit<'_>],
        output: &mut Output<'_>,
    ) -> Result<(Option<Link>, Vec<Gap>)> {
        if edits.is_empty() {
            return Ok((self.root, Vec::new()));
        }
        let mut rewrite = Rewrite { pages, output, gaps: Vec::new() };
        let mut height = self.top.height;
        let mut items = rewrite.edited(&self.top, None, edits)?;
        while items.len() > 1 || (height == 0 && !items.is_empty()) {
            items = rewrite.write_level(height, &items)?;
            height += 1;
        }
        Ok((items.pop().map(|item| item.link), rewrite.gaps))
    }
}

impl Rewrite<'_, '_> {
    /// The items of `page` after the edits, with all that lies below them written.
    fn edited(
        &mut self,
        page: &Page,
        until: Option<&[u8]>,
        mut edits: &[Edit<'_>],
    ) -> Result<Vec<Item>> {
        let Some(below) = page.height.checked_sub(1) else {
            return Ok(merge(page, edits));
        };
        let empty = Page::empty(below);
        let Some(pages) = self.pages.filter(|_| page.key(0).is_some()) else {
            let items = self.edited(&empty, until, edits)?;
            return self.write_level(below, &items);
        };
        let mut items = Vec::with_capacity(PAGE_ITEMS);
        for (position, item) in page.items().enumerate() {
            let next = page.key(position + 1);
            let count = edits.partition_point(|(key, _)| next.is_none_or(|next| *key < next));
            let own = edits.split_off(..count).unwrap_or_default();
            if own.is_empty() {
                items.push(item);
                continue;
            }
            let child = unless_damaged(pages.child(page, position, until))?;
            if child.is_none() {
                self.gaps.push(Gap::of_child(page, position, until));
            }
            let edited = self.edited(child.as_deref().unwrap_or(&empty), next.or(until), own)?;
            items.extend(self.write_level(below, &edited)?);
        }
        Ok(items)
    }

    /// Spreads items evenly over as few pages as hold them.
    fn write_level(&mut self, height: u8, items: &[Item]) -> Result<Vec<Item>> {
        if items.is_empty() {
            return Ok(Vec::new());
        }
        let each = items.len().div_ceil(items.len().div_ceil(PAGE_ITEMS));
        items.chunks(each).map(|items| Page::write(height, items, self.output)).collect()
    }
}

fn merge(page: &Page, edits: &[Edit<'_>]) -> Vec<Item> {
    let mut merged = Vec::with_capacity(PAGE_ITEMS + edits.len());
    let mut items = page.items().peekable();
    for &(key, extent) in edits {
        merged.extend(std::iter::from_fn(|| items.next_if(|item| *item.key < *key)));
        items.next_if(|item| *item.key == *key);
        merged.extend(extent.map(|extent| Item { key: key.into(), link: Link::to_leaf(extent) }));
    }
    merged.extend(items);
    merged
}
