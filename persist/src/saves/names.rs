//! The names of files. None contains a player's text.
//!
//! An archive under any other name than these is a copy, made by a person or a cloud client.

use std::hash::{BuildHasher, Hash, RandomState};

use super::Kind;
use super::label::Role;

pub(super) const INDEX: &str = "index.persist";
const EXTENSION: &str = ".sav";
const TOKEN_DIGITS: usize = 16;

/// A number that no other machine will pick. The salt counts where the platform has no entropy.
pub(super) fn random(salt: impl Hash) -> u64 {
    RandomState::new().hash_one(salt)
}

/// Whether a file is worth opening. Copies tend to keep the extension, if not always at the end.
pub(super) fn may_be_save(file: &str) -> bool {
    file.contains(EXTENSION)
}

/// The name that a slot's file has unless a held one is in its way. Two writers that fill an empty
/// slot thus meet at one file.
pub(super) fn of_slot(number: u32) -> String {
    format!("{}{EXTENSION}", stem(Role::Save(Kind::Slot(number))))
}

pub(super) fn of_archive(role: Role, token: u64) -> String {
    format!("{}-{token:0TOKEN_DIGITS$x}{EXTENSION}", stem(role))
}

pub(super) fn of_copy(role: Role, token: u64) -> String {
    format!("{}-{token:0TOKEN_DIGITS$x}-copy{EXTENSION}", stem(role))
}

/// What a file holds, if it has a name from [`of_slot`] or [`of_archive`].
pub(super) fn role_of(file: &str) -> Option<Role> {
    let rest = file.strip_suffix(EXTENSION)?;
    let is_token = |token: &str| {
        token.len() == TOKEN_DIGITS
            && token.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    };
    let (start, has_token) = match rest.split_once('-') {
        Some((start, token)) => (is_token(token).then_some(start)?, true),
        None => (rest, false),
    };
    let role = match start {
        "begin" if has_token => Role::Begin,
        "quick" if has_token => Role::Save(Kind::Quick),
        "auto" if has_token => Role::Save(Kind::Auto),
        "manual" if has_token => Role::Save(Kind::Manual),
        "ended" if has_token => Role::Save(Kind::Ended),
        _ => {
            let role = Role::Save(Kind::Slot(start.strip_prefix("slot")?.parse().ok()?));
            (stem(role) == start).then_some(role)?
        }
    };
    Some(role)
}

fn stem(role: Role) -> String {
    match role {
        Role::Begin => "begin".to_owned(),
        Role::Save(Kind::Slot(number)) => format!("slot{number}"),
        Role::Save(kind) => kind.to_string(),
    }
}
