//! What a failed request means, and how it is worded.

use std::error::Error as StdError;

use object_store::RetryError;

use crate::storage::backend::changed_by_another;
use crate::{Error, ErrorKind};

pub(super) enum Failure {
    /// The bucket has no such object.
    Missing,
    /// The request's condition was false.
    Unmet,
    /// The object ends before the range starts.
    OutOfRange,
    Other(Error),
}

impl From<object_store::Error> for Failure {
    fn from(error: object_store::Error) -> Self {
        use object_store::Error::{AlreadyExists, NotFound, Precondition};
        let reply = reply(&error);
        let status = reply.and_then(RetryError::status).map(u16::from);
        let other = |kind| Self::Other(Error::new(kind, describe(&error)));
        match (&error, status, reply.and_then(|reply| element(reply, "Code"))) {
            // A game takes a missing save as the cue to start anew, which a wrong bucket must not be.
            (_, _, Some("NoSuchBucket")) => other(ErrorKind::Io),
            (_, Some(507), _) | (_, _, Some("QuotaExceeded")) => other(ErrorKind::Full),
            (_, Some(416), _) => Self::OutOfRange,
            (NotFound { .. }, ..) => Self::Missing,
            (AlreadyExists { .. } | Precondition { .. }, ..) => Self::Unmet,
            _ => other(ErrorKind::Io),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Missing => Self::new(ErrorKind::Io, "the server answered 404 Not Found"),
            Failure::Unmet | Failure::OutOfRange => changed_by_another(),
            Failure::Other(error) => error,
        }
    }
}

/// Words an error. Of a reply it keeps the code and the message, since the rest can echo the
/// request, with its session token.
pub(super) fn describe(error: &object_store::Error) -> String {
    if let Some(reply) = reply(error)
        && let Some(status) = reply.status()
    {
        let details = ["Code", "Message"].into_iter().filter_map(|name| element(reply, name));
        let details = String::from_iter(details.map(|text| format!(": {text}")));
        return format!("the server answered {status}{details}");
    }
    let summary = error.to_string();
    match causes(error).last().map(ToString::to_string) {
        Some(root) if !summary.contains(&root) => format!("{summary}: {root}"),
        _ => summary,
    }
}

fn causes(error: &object_store::Error) -> impl Iterator<Item = &(dyn StdError + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}

fn reply(error: &object_store::Error) -> Option<&RetryError> {
    causes(error).find_map(|cause| cause.downcast_ref())
}

/// The text of an element of an error's XML body.
fn element<'a>(reply: &'a RetryError, name: &str) -> Option<&'a str> {
    let (_, rest) = reply.body()?.split_once(&format!("<{name}>"))?;
    Some(rest.split_once('<')?.0)
}
