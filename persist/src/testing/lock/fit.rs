//! Whether a type that the lock spells still loads as a shape.
//!
//! It is all `const`, so that `cargo check` can tell. Structs and enums are compared by name and
//! arguments, as each has an entry of its own.

use super::entry::unescape_first;
use crate::layout::{Named, Scalar, Shape};

/// How today's type of a field relates to the released one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// Old saves load as they are.
    Same,
    /// A number is wider or an array longer, which needs a new version.
    Wider,
    /// Old saves do not load.
    Other,
}

impl Fit {
    /// Compares the text of a released type with today's shape.
    pub const fn of(released: &str, shape: &Shape) -> Self {
        let mut text = Text { rest: released.as_bytes(), widened: false };
        // Only a field's own `default` can fill an array, so only the outermost one may grow.
        let fits = match shape {
            Shape::Array(element, length) => text.array(element, *length, true),
            _ => text.shape(shape),
        };
        text.verdict(fits)
    }

    /// Compares the arguments of an instance, written as in `<u32>`.
    pub(super) const fn of_arguments(released: &str, named: &Named) -> Self {
        let mut text = Text { rest: released.as_bytes(), widened: false };
        let fits = text.arguments(named.arguments);
        text.verdict(fits)
    }
}

/// Each method takes what it expects off the front of the text, or returns `false`.
struct Text<'a> {
    rest: &'a [u8],
    widened: bool,
}

impl<'a> Text<'a> {
    const fn verdict(&self, fits: bool) -> Fit {
        match (fits && self.rest.is_empty(), self.widened) {
            (false, _) => Fit::Other,
            (true, true) => Fit::Wider,
            (true, false) => Fit::Same,
        }
    }

    const fn shape(&mut self, shape: &Shape) -> bool {
        match *shape {
            Shape::Scalar(scalar) => self.scalar(scalar),
            Shape::Text => self.word("String") || self.bounded_text(usize::MAX),
            Shape::BoundedText(bound) => self.bounded_text(bound),
            Shape::Serde => self.word("serde"),
            Shape::Reference => self.word("StableId"),
            Shape::Option(value) => self.take("Option<") && self.shape(value) && self.take(">"),
            Shape::List(element) if self.take("Vec<") || self.take("Set<") => {
                self.shape(element) && self.take(">")
            }
            Shape::List(element) => self.bounded_list(element, usize::MAX),
            Shape::BoundedList(element, bound) => self.bounded_list(element, bound),
            Shape::Set(element) => self.take("Set<") && self.shape(element) && self.take(">"),
            Shape::Map(key, value) => {
                self.take("Map<") && self.parts(&[key, value]) && self.take(">")
            }
            Shape::Array(element, length) => self.array(element, length, false),
            Shape::Tuple(parts) => {
                self.take("(") && self.parts(parts) && (self.take(")") || self.take(",)"))
            }
            Shape::Named(named) => {
                (self.word(named.name) || self.any_word(named.was))
                    && self.arguments(named.arguments)
            }
        }
    }

    const fn scalar(&mut self, scalar: Scalar) -> bool {
        use Scalar::{F32, I8, I16, I32, I64, U8, U16, U32, U64};
        if self.word(scalar.name()) {
            return true;
        }
        let mut narrow: &[Scalar] = &[U8, U16, U32, U64, I8, I16, I32, I64, F32];
        while let [released, others @ ..] = narrow {
            if released.widens_to(scalar) && self.word(released.name()) {
                self.widened = true;
                return true;
            }
            narrow = others;
        }
        false
    }

    const fn bounded_text(&mut self, bound: usize) -> bool {
        self.take("ArrayString<") && self.at_most(bound) && self.take(">")
    }

    const fn bounded_list(&mut self, element: &Shape, bound: usize) -> bool {
        self.take("ArrayVec<")
            && self.shape(element)
            && self.take(", ")
            && self.at_most(bound)
            && self.take(">")
    }

    const fn array(&mut self, element: &Shape, length: usize, may_grow: bool) -> bool {
        self.take("[")
            && self.shape(element)
            && self.take("; ")
            && self.length(length, may_grow)
            && self.take("]")
    }

    const fn parts(&mut self, parts: &[&Shape]) -> bool {
        match parts {
            [] => true,
            [last] => self.shape(last),
            [first, others @ ..] => self.shape(first) && self.take(", ") && self.parts(others),
        }
    }

    /// A type may gain or lose arguments in a new version, so only those that both have count.
    const fn arguments(&mut self, mut arguments: &[&Shape]) -> bool {
        if !self.take("<") {
            return true;
        }
        while let [argument, others @ ..] = arguments {
            let fits = match argument {
                Shape::Array(Shape::Tuple([]), constant) => self.length(*constant, true),
                _ => self.shape(argument),
            };
            if !fits || !self.take(", ") {
                return fits && self.take(">");
            }
            arguments = others;
        }
        let mut depth = 1;
        while let ([byte, rest @ ..], 1..) = (self.rest, depth) {
            depth += (*byte == b'<') as i32 - (*byte == b'>') as i32;
            self.rest = rest;
        }
        depth == 0
    }

    const fn length(&mut self, length: usize, may_grow: bool) -> bool {
        let Some(released) = self.number() else { return false };
        self.widened |= released < length;
        released == length || (may_grow && released < length)
    }

    const fn at_most(&mut self, bound: usize) -> bool {
        matches!(self.number(), Some(released) if released <= bound)
    }

    const fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.split_word();
        self.rest = rest;
        let Ok(digits) = str::from_utf8(digits) else { return None };
        if let Ok(number) = usize::from_str_radix(digits, 10) { Some(number) } else { None }
    }

    const fn any_word(&mut self, words: &[&str]) -> bool {
        matches!(words, [first, others @ ..] if self.word(first) || self.any_word(others))
    }

    const fn word(&mut self, word: &str) -> bool {
        let (mut found, rest) = self.split_word();
        let mut expected = word.as_bytes();
        while let [wanted, more @ ..] = expected {
            match unescape_first(found) {
                Some((byte, after)) if byte == *wanted => (expected, found) = (more, after),
                _ => return false,
            }
        }
        if found.is_empty() {
            self.rest = rest;
        }
        found.is_empty()
    }

    const fn split_word(&self) -> (&'a [u8], &'a [u8]) {
        let mut end = 0;
        while end < self.rest.len()
            && !matches!(self.rest[end], b'<' | b'>' | b')' | b']' | b',' | b';')
        {
            end += 1;
        }
        self.rest.split_at(end)
    }

    const fn take(&mut self, expected: &str) -> bool {
        let (mut expected, mut rest) = (expected.as_bytes(), self.rest);
        while let [wanted, more @ ..] = expected {
            match rest {
                [found, after @ ..] if *found == *wanted => (expected, rest) = (more, after),
                _ => return false,
            }
        }
        self.rest = rest;
        true
    }
}
