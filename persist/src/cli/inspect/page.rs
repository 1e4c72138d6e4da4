//! One page that needs no other file and no network.

use std::path::Path;

use super::summary::Summary;
use crate::Result;
use crate::cli::dump::Dumper;
use crate::cli::json::to_text;
use crate::cli::selection::Selection;
use crate::inspect::AnySave;
use crate::storage::Location;

/// About the most JSON that a page holds. A browser parses and searches all of it at once.
const DATA_BYTES: u64 = 16 << 20;

pub(super) fn write(save: &AnySave, summary: &Summary, file: &Path) -> Result<()> {
    let mut data = Vec::new();
    // The summary has named the damage already.
    Dumper::new(save, &Selection::default(), &mut Vec::new())?
        .write(&mut data, Some(DATA_BYTES))?;
    let page = format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = concat!(
            include_str!("page/treemap.js"),
            include_str!("page/tree.js"),
            include_str!("page/main.js")
        ),
        summary = inside_script(&to_text(summary)),
        data = inside_script(&String::from_utf8_lossy(&data)),
    );
    Location::from(file).write(page.as_bytes())
}

/// With no `<`, nothing in the JSON can end the element that holds it.
fn inside_script(json: &str) -> String {
    json.replace('<', "\\u003c")
}
