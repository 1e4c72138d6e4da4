//! Writes the text of a lock.

use super::entry::{Content, Entry, Member, escape};
use super::parse::FORMAT;

const PREAMBLE: &str = "\
# The saved types that this package has released. Commit this file.
# `PERSIST_FREEZE=1 cargo test` adds to it; the build refuses whatever would break it.";

pub(super) fn render<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut text = format!("{PREAMBLE}\n{FORMAT}\n");
    for entry in entries {
        let keyword = if entry.is_enum { "enum" } else { "struct" };
        let (label, version) = (entry.label(), entry.version);
        text += &format!("\n{keyword} {label}; version {version}{}\n", was(&entry.was));
        members(&entry.members, "  ", 1, &mut text);
        // A closing line of its own keeps git from mixing up the lines of neighbouring types.
        text += &format!("end {label}\n");
    }
    text
}

/// `first` is the version in which their owner appeared.
fn members(members: &[Member], prefix: &str, first: u32, text: &mut String) {
    for (slot, member) in members.iter().enumerate() {
        *text += &format!("{prefix}{slot} {}", member.name);
        if let Content::Field { ty, parent } = &member.content {
            *text += &format!(": {ty}{}", if *parent { "; parent" } else { "" });
        }
        text.extend((member.since != first).then(|| format!("; since {}", member.since)));
        text.extend(member.until.map(|until| format!("; until {until}")));
        *text += &format!("{}\n", was(&member.was));
        if let Content::Variant(fields) = &member.content {
            self::members(fields, &format!("    {slot}."), member.since, text);
        }
    }
}

fn was(names: &[String]) -> String {
    names.iter().map(|name| format!("; was {}", escape(name))).collect()
}
