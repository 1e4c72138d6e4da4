//! Writing JSON text that is safe to show on a terminal.

use std::io::Write;

use serde::Serialize;

use crate::Result;
use crate::cli::console::unwritable;
use crate::error::steers_terminal;

const BLOCK_BYTES: usize = 64 << 10;
/// Deeper lines are not indented further, or a long chain would take space quadratic in its length.
const DEEPEST_INDENT: usize = 40;

/// JSON, written in blocks.
pub(in crate::cli) struct Output<'a> {
    sink: &'a mut dyn Write,
    block: Vec<u8>,
    sent: u64,
    depth: usize,
}

/// An array or object that is being written.
pub(in crate::cli) struct Items {
    per_line: Option<usize>,
    count: usize,
}

impl<'a> Output<'a> {
    pub fn new(sink: &'a mut dyn Write) -> Self {
        Self { sink, block: Vec::new(), sent: 0, depth: 0 }
    }

    /// The bytes written so far.
    pub fn length(&self) -> u64 {
        self.sent + self.block.len() as u64
    }

    #[inline]
    pub fn raw(&mut self, json: &str) {
        self.block.extend_from_slice(json.as_bytes());
    }

    /// Writes a number or a `bool`.
    #[inline]
    pub fn plain(&mut self, value: impl Serialize) {
        serde_json::to_writer(&mut self.block, &value).expect("a number always serialises");
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
            ["\"", text, "\""].into_iter().for_each(|part| self.raw(part));
        } else {
            self.serialized(&text);
        }
    }

    /// Writes any of the command's own data, on one line.
    pub fn serialized(&mut self, value: &impl Serialize) {
        self.raw(&inert(serde_json::to_string(value)));
    }

    #[inline]
    pub fn key(&mut self, name: &str) {
        self.text(name);
        self.raw(": ");
    }

    /// Starts an array or object with so many items to a line, or all on the current one.
    #[inline]
    pub fn open(&mut self, bracket: &str, per_line: Option<usize>) -> Items {
        self.raw(bracket);
        self.depth += usize::from(per_line.is_some());
        Items { per_line, count: 0 }
    }

    /// Makes way for the next item.
    #[inline]
    pub fn next(&mut self, items: &mut Items) -> Result<()> {
        if items.count > 0 {
            self.raw(",");
        }
        match items.per_line {
            Some(per_line) if items.count.is_multiple_of(per_line) => self.new_line(),
            _ if items.count > 0 => self.raw(" "),
            _ => {}
        }
        items.count += 1;
        if self.block.len() >= BLOCK_BYTES { self.send() } else { Ok(()) }
    }

    /// Makes way for the next member of an object.
    #[inline]
    pub fn member(&mut self, items: &mut Items, name: &str) -> Result<()> {
        self.next(items).map(|()| self.key(name))
    }

    #[inline]
    pub fn close(&mut self, items: Items, bracket: &str) {
        self.depth -= usize::from(items.per_line.is_some());
        if items.per_line.is_some() && items.count > 0 {
            self.new_line();
        }
        self.raw(bracket);
    }

    pub fn array<T>(
        &mut self,
        values: impl IntoIterator<Item = T>,
        per_line: Option<usize>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let mut items = self.open("[", per_line);
        for value in values {
            self.next(&mut items).and_then(|()| write(self, value))?;
        }
        self.close(items, "]");
        Ok(())
    }

    pub fn object<'n, T>(
        &mut self,
        members: impl IntoIterator<Item = (&'n str, T)>,
        per_line: Option<usize>,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let mut items = self.open("{", per_line);
        for (name, value) in members {
            self.member(&mut items, name).and_then(|()| write(self, value))?;
        }
        self.close(items, "}");
        Ok(())
    }

    /// Stands for the items that a preview leaves out.
    pub fn elision(&mut self, count: u64) {
        self.raw(&format!("{{\"…\": {count}}}"));
    }

    pub fn finish(mut self) -> Result<()> {
        self.raw("\n");
        self.send()
    }

    fn new_line(&mut self) {
        self.raw("\n");
        self.block.resize(self.block.len() + 2 * self.depth.min(DEEPEST_INDENT), b' ');
    }

    fn send(&mut self) -> Result<()> {
        self.sink.write_all(&self.block).map_err(unwritable)?;
        self.sent += self.block.len() as u64;
        self.block.clear();
        Ok(())
    }
}

/// Where an array that starts now has to end in a preview, to leave room for what follows it.
pub(in crate::cli) fn room_for_one(json: &Output<'_>, limit: Option<u64>) -> u64 {
    limit.map_or(u64::MAX, |limit| limit - limit.saturating_sub(json.length()) / 2)
}

/// A report for `--json`.
pub(in crate::cli) fn to_text(value: &impl Serialize) -> String {
    inert(serde_json::to_string_pretty(value))
}

/// Escapes the control codes that JSON allows in a string.
fn inert(json: serde_json::Result<String>) -> String {
    let json = json.expect("the command's own data has only strings as keys");
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character > '~' && steers_terminal(character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
