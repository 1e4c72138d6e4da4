use std::io;
use std::sync::Arc;

/// The particulars of an [`Error`](crate::Error), as data.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The save holds a later version of a type than this build has.
    #[error("the save needs version {stored} of {name}, and this build has version {supported}")]
    NewerType {
        /// The type's name in files.
        name: String,
        /// The version in the save.
        stored: u32,
        /// The version in this build.
        supported: u32,
    },
    /// A later release of the game wrote the save.
    #[error(
        "the save needs save version {stored} of the game{}, and this build has version {supported}",
        if .build.is_empty() { String::new() } else { format!(" (it was written by {})", .build) }
    )]
    NewerSave {
        /// The save version in the save.
        stored: u32,
        /// The save version of this build.
        supported: u32,
        /// The label of the build that wrote it, which may be empty.
        build: String,
    },
    /// Another game wrote the save.
    #[error("the save belongs to the game `{stored}`, and this is `{expected}`")]
    OtherGame {
        /// The game's id in the save.
        stored: String,
        /// This game's id.
        expected: String,
    },
    /// A participant was written for another version of the game's API.
    #[error("it needs API version {needed}, and the game has version {provided}")]
    ApiVersion {
        /// The version that the participant was written for.
        needed: u32,
        /// The game's version.
        provided: u32,
    },
    /// A type changed in a way that nobody declared.
    #[error("{}the save has {stored}, and this build has {expected}", member_of(.owner, .member))]
    Mismatch {
        /// The derived type in which the difference lies, if any.
        owner: Option<String>,
        /// Its field or variant, if the difference lies in one.
        member: Option<String>,
        /// What the save holds there.
        stored: String,
        /// What this build has there.
        expected: String,
    },
    /// `validate`, an upgrade step or a conversion refused the value.
    #[error("{reason}")]
    Refused {
        /// The text of the error that it returned.
        reason: String,
    },
    /// A hook, an upgrade step or a participant panicked.
    #[error("panicked: {message}")]
    Panicked {
        /// The panic's message.
        message: String,
    },
    /// The data is larger than the limit on decoded size.
    #[error("the data is larger than the limit of {limit} bytes (see `Options::size_limit`)")]
    TooLarge {
        /// The limit in bytes.
        limit: u64,
    },
    /// A recursive value is nested more deeply than the limit.
    #[error(
        "the value is nested more than {limit} levels deep (see `Options::depth_limit`), \
         or its shared pointers form a cycle"
    )]
    TooDeep {
        /// The limit in levels.
        limit: u32,
    },
    /// A back end of fixed capacity cannot take the save.
    #[error("the save needs {needed} bytes, and {free} are free")]
    NoRoom {
        /// The save's size, in whole blocks.
        needed: u64,
        /// The room beside the saves that are there.
        free: u64,
    },
    /// The operating system or a back end failed.
    #[error("{0}")]
    Io(Arc<io::Error>),
    /// A cause with nothing in it for a program to act on.
    #[error("{0}")]
    Other(String),
}

fn member_of(owner: &Option<String>, member: &Option<String>) -> String {
    match (owner, member) {
        (Some(owner), Some(member)) => format!("in `{member}` of {owner}, "),
        (Some(owner), None) => format!("in {owner}, "),
        (None, _) => String::new(),
    }
}

impl From<String> for Cause {
    fn from(text: String) -> Self {
        Self::Other(text)
    }
}

impl From<&str> for Cause {
    fn from(text: &str) -> Self {
        Self::Other(text.to_owned())
    }
}
