use std::collections::VecDeque;
use std::fmt;

use super::Printable;

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// A field of a struct, variant or tuple.
    Field(String),
    /// A variant of an enum.
    Variant(String),
    /// An element of a list or array, or an entry of a map in saved order.
    Index(usize),
    /// The entry of a map that has this key, as the key prints.
    Key(String),
}

/// The way from a saved value to a part of it. It prints as `party[3].health.max`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ValuePath(VecDeque<Step>);

/// How many steps are printed at each end of a long path.
const PRINTED_AT_EACH_END: usize = 12;

impl ValuePath {
    /// The steps, outermost first.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = &Step> + DoubleEndedIterator {
        self.0.iter()
    }

    /// Whether the path means the whole value.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn prepend(&mut self, step: Step) {
        self.0.push_front(step);
    }
}

impl FromIterator<Step> for ValuePath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elided = PRINTED_AT_EACH_END..self.0.len().saturating_sub(PRINTED_AT_EACH_END);
        for (position, step) in self.0.iter().enumerate() {
            if elided.contains(&position) {
                if position == elided.start {
                    write!(f, ".({} more)", elided.len())?;
                }
                continue;
            }
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Key(key) => write!(f, "[{}]", Printable(key))?,
                Step::Field(name) | Step::Variant(name) => {
                    let dot = if position == 0 { "" } else { "." };
                    write!(f, "{dot}{}", Printable(name))?;
                }
            }
        }
        Ok(())
    }
}
