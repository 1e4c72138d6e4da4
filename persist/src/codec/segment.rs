//! What passes between the row-wise half of the codec and the column-wise half.

use std::mem;

use super::spare;
use crate::Result;

/// The writer hands a column over whenever it has gathered about this many bytes.
pub(crate) const SEGMENT_BYTES: usize = 128 << 10;

/// The size of one word of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Width {
    One = 1,
    Two = 2,
    Four = 4,
    Eight = 8,
}

/// What the words of a column mean. Encodings use it as a hint; any bits round-trip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Unsigned,
    Signed,
    Float,
    /// Each word is four bytes: the length of one string of [`Segment::text`].
    Text,
}

/// How a column's segments are to be understood. It follows from the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColumnType {
    pub content: Content,
    pub width: Width,
    /// How many unlike words take turns, from 1 to 16: 3 for `[f32; 3]`, 2 for `u128`.
    /// A segment need not hold a multiple of it.
    pub lanes: u8,
}

/// Consecutive values of one column, unencoded. It is never empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Segment {
    /// Little-endian words.
    pub words: Vec<u8>,
    /// In a text column, the strings end to end.
    pub text: String,
}

impl Segment {
    pub fn decoded_size(&self) -> usize {
        self.words.len() + self.text.len()
    }

    /// Gives the words room for `needed` bytes in all.
    pub fn grow_words(&mut self, needed: usize) {
        if needed > self.words.capacity() {
            let mut words = spare::larger(self.words.len(), needed);
            words.extend_from_slice(&self.words);
            self.words = words;
        }
    }

    pub fn push_text(&mut self, text: &str) {
        self.grow_text(self.text.len() + text.len());
        self.text.push_str(text);
    }

    /// Gives the text room for `needed` bytes in all.
    pub fn grow_text(&mut self, needed: usize) {
        if needed > self.text.capacity() {
            let room = spare::larger(self.text.len(), needed);
            let mut text = String::from_utf8(room).expect("it is empty");
            text.push_str(&self.text);
            self.text = text;
        }
    }
}

impl Drop for Segment {
    #[inline]
    fn drop(&mut self) {
        spare::keep(mem::take(&mut self.words));
        spare::keep(mem::take(&mut self.text).into_bytes());
    }
}

/// Takes segments from a writer, in an order that depends on the value alone.
pub(crate) trait Sink {
    /// Takes the content of `segment`, and leaves it empty, perhaps with its capacity.
    fn accept(&mut self, column: u32, segment: &mut Segment);
}

/// Gives segments to a reader, which may ask for columns in any order and leave some unread.
pub(crate) trait Source {
    /// Replaces `segment` with the next one of `column`; `false` when the column has no more.
    fn next(&mut self, column: u32, segment: &mut Segment) -> Result<bool>;
}
