// Reads the text of a lock.

use super::entry::{Content, Entry, Member, unescape_first};

/// The first line that is not a comment.
pub const FORMAT: &str = "format 1";

/// The entries in `text`, or what is wrong with it and on which line.
pub fn parse(text: &str) -> Result<Vec<Entry>, String> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    if let Some((number, _)) = lines.clone().find(|(_, line)| is_conflict_marker(line)) {
        return Err(format!(
            "persist.lock has a merge conflict marker on line {number}. Where the sides hold \
             different types, keep both; where they changed one type, keep the released side"
        ));
    }
    match lines.next() {
        Some((_, FORMAT)) | None => {}
        Some((_, line)) if line.starts_with("format ") => {
            return Err(format!("persist.lock has {line:?}, which needs a newer persist"));
        }
        Some((number, _)) => return Err(unreadable(number, &format!("`{FORMAT}`"))),
    }

    let mut entries = Vec::new();
    while let Some((start, line)) = lines.next() {
        let expected = "a line such as `struct game.Health; version 1`";
        let mut entry = header(line).ok_or_else(|| unreadable(start, expected))?;
        let end = format!("end {}", entry.label());
        loop {
            match lines.next() {
                Some((_, line)) if line == end => break,
                Some((number, line)) => add_member(&mut entry, line)
                    .ok_or_else(|| unreadable(number, &format!("the next slot or {end:?}")))?,
                None => return Err(unreadable(start, &format!("this type to close with {end:?}"))),
            }
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

fn unreadable(line: usize, expected: &str) -> String {
    format!(
        "line {line} of persist.lock cannot be read: expected {expected}. \
         Restore the file from version control"
    )
}

/// Splits `subject; note; note`. An array's `;` stands inside brackets and splits nothing.
fn notes(line: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let brackets_end = line.rfind(']').unwrap_or(0);
    let end = line[brackets_end..].find(';').map_or(line.len(), |at| brackets_end + at);
    let notes = line[end..].split(';').skip(1).map(str::trim);
    (&line[..end], notes.map(|note| note.split_once(' ').unwrap_or((note, ""))))
}

fn version(text: &str) -> Option<u32> {
    text.parse::<u16>().ok().filter(|version| *version > 0).map(u32::from)
}

fn unescape(name: &str) -> Option<String> {
    let (mut bytes, mut rest) = (Vec::new(), name.as_bytes());
    while !rest.is_empty() {
        let byte;
        (byte, rest) = unescape_first(rest)?;
        bytes.push(byte);
    }
    String::from_utf8(bytes).ok()
}

fn header(line: &str) -> Option<Entry> {
    let (subject, notes) = notes(line);
    let (keyword, label) = subject.split_once(' ')?;
    let (name, arguments) = label.split_at(label.find('<').unwrap_or(label.len()));
    let (mut stated, mut was) = (None, Vec::new());
    for note in notes {
        match note {
            ("version", number) => stated = version(number),
            ("was", name) => was.push(unescape(name)?),
            _ => return None,
        }
    }
    let is_enum = match keyword {
        "struct" => false,
        "enum" => true,
        _ => return None,
    };
    let (name, arguments) = (unescape(name)?, arguments.to_owned());
    Some(Entry { name, arguments, was, version: stated?, is_enum, members: Vec::new() })
}

/// Reads `slot name: type`, `slot Variant`, or `slot.slot name: type` for a variant's field.
fn add_member(entry: &mut Entry, line: &str) -> Option<()> {
    let (subject, notes) = notes(line);
    let (slots, subject) = subject.split_once(' ')?;
    let (siblings, slot, since, is_variant) = match slots.split_once('.') {
        None => (&mut entry.members, slots, 1, entry.is_enum),
        Some((outer, slot)) => match entry.members.get_mut(outer.parse::<usize>().ok()?)? {
            Member { content: Content::Variant(fields), since, .. } => {
                (fields, slot, *since, false)
            }
            _ => return None,
        },
    };
    let (name, content) = match (subject.split_once(": "), is_variant) {
        (Some((name, ty)), false) => (name, Content::Field { ty: ty.to_owned(), parent: false }),
        (None, true) => (subject, Content::Variant(Vec::new())),
        _ => return None,
    };
    let mut member = Member { name: name.to_owned(), was: Vec::new(), since, until: None, content };
    for note in notes {
        match (note, &mut member.content) {
            (("since", number), _) => member.since = version(number)?,
            (("until", number), _) => member.until = Some(version(number)?),
            (("was", name), _) => member.was.push(unescape(name)?),
            (("parent", ""), Content::Field { parent, .. }) => *parent = true,
            _ => return None,
        }
    }
    (slot.parse() == Ok(siblings.len())).then(|| siblings.push(member))
}
