//! Saved values as JSON, and back. `docs/command.md` gives the mapping.

mod input;
mod leaves;
mod output;
mod read;
mod write;

pub(super) use input::{Input, invalid};
pub(super) use output::{Output, room_for_one, to_text};
pub(super) use read::read_value;
pub(super) use write::ValuePrinter;

use crate::codec::{Place, Plan, Role};

/// The key around the content of an option, where that could itself be `null`.
const SOME: &str = "Some";

fn may_be_null(plan: &Plan, at: Place) -> bool {
    matches!(plan[at].role, Role::Option | Role::Serde)
}

/// The places of the fields that a struct, variant or tuple has.
pub(super) fn fields(plan: &Plan, record: Place) -> impl Iterator<Item = Place> + Clone {
    plan[record].parts().filter(|&part| plan[part].role != Role::Absent)
}
