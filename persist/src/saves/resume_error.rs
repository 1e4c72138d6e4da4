//! The reasons why a resume is refused.

use super::Record;
use crate::error::Printable;
use crate::{Error, ErrorKind};

/// Why a record cannot be resumed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// Its archive is gone.
    #[error("the save's file is gone")]
    Missing,
    /// Its archive has been saved over since it was listed.
    #[error("the save has been replaced by a later one")]
    Replaced,
    /// Its archive is damaged.
    #[error("{error}")]
    Damaged {
        /// The damage.
        error: Error,
        /// The save that it replaced, if that one is whole. Resume this record instead.
        previous: Option<Box<Record>>,
    },
    /// It belongs to another mode, which this names.
    #[error("the save belongs to the mode `{}`", Printable(.0))]
    OtherMode(String),
    /// It is the end of a run.
    #[error("this game has ended")]
    Ended,
    /// A later release wrote it.
    #[error("{0}")]
    TooNew(Error),
    /// The game's [own rule](super::Saves::resume_rule) rejected it, for this reason.
    #[error("{}", Printable(.0))]
    Rejected(String),
    /// The back end failed, or the state would not load.
    #[error("{0}")]
    Failed(Error),
}

impl From<Error> for ResumeError {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::Missing,
            ErrorKind::Damaged => Self::Damaged { error, previous: None },
            // It has a record, so it was a save once.
            ErrorKind::NotASave => {
                let wiped = Error::damaged("nothing is left of its first bytes");
                Self::Damaged {
                    error: error.file().into_iter().fold(wiped, Error::in_file),
                    previous: None,
                }
            }
            ErrorKind::TooNew => Self::TooNew(error),
            _ => Self::Failed(error),
        }
    }
}

impl From<ResumeError> for Error {
    fn from(refusal: ResumeError) -> Self {
        use ResumeError::{Damaged, Ended, Failed, Missing, OtherMode, Rejected, Replaced, TooNew};
        let kind = match refusal {
            Damaged { error, .. } | TooNew(error) | Failed(error) => return error,
            Missing => ErrorKind::NotFound,
            Replaced => ErrorKind::Conflict,
            OtherMode(_) => ErrorKind::Mismatch,
            Ended | Rejected(_) => ErrorKind::Invalid,
        };
        Self::new(kind, refusal.to_string())
    }
}
