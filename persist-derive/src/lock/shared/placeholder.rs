// Spells the `retired(..)` that stands for a released member.

use super::entry::{Content, Member};

/// `first` is the version in which the member's owner appeared.
pub fn placeholder(member: &Member, slot: usize, until: u32, first: u32) -> String {
    let name = &member.name;
    let what = match &member.content {
        Content::Field { ty, .. } if is_positional(member) => format!("ty = {}", rust(ty)),
        Content::Field { ty, .. } => format!("field = {name}, ty = {}", rust(ty)),
        Content::Variant(fields) => format!("variant = {}", variant(member, fields)),
    };
    let options: String =
        options(member, first).iter().map(|option| format!(", {option}")).collect();
    format!("retired(slot = {slot}, {what}{options}, until = {until})")
}

fn options(member: &Member, first: u32) -> Vec<String> {
    let since = (member.since > first).then(|| format!("since = {}", member.since));
    let was = member.was.iter().map(|was| format!("was = {was:?}"));
    let is_serde = matches!(&member.content, Content::Field { ty, .. } if ty == "serde");
    since.into_iter().chain(was).chain(is_serde.then(|| "serde".to_owned())).collect()
}

fn attribute(options: &[String]) -> String {
    if options.is_empty() { String::new() } else { format!("#[persist({})] ", options.join(", ")) }
}

fn is_positional(field: &Member) -> bool {
    field.name.starts_with(|first: char| first.is_ascii_digit())
}

fn variant(variant: &Member, fields: &[Member]) -> String {
    let (mut retired, mut live) = (Vec::new(), Vec::new());
    for (slot, field) in fields.iter().enumerate() {
        if let Some(until) = field.until {
            retired.push(placeholder(field, slot, until, variant.since));
        } else if let Content::Field { ty, .. } = &field.content {
            let name =
                if is_positional(field) { String::new() } else { format!("{}: ", field.name) };
            live.push(format!("{}{name}{}", attribute(&options(field, variant.since)), rust(ty)));
        }
    }
    let (head, live) = (attribute(&retired) + &variant.name, live.join(", "));
    match fields.first() {
        None => head,
        Some(first) if is_positional(first) => format!("{head}({live})"),
        Some(_) => format!("{head} {{ {live} }}"),
    }
}

/// A type of the lock as Rust code would most likely spell it: `Vec<Item>` for `Vec<game.Item>`.
fn rust(ty: &str) -> String {
    let words = ty.split_inclusive(['<', '(', '[', ' ']).map(|word| match word {
        "Map<" => "HashMap<",
        "Set<" => "HashSet<",
        "serde" => "TheOldType",
        _ => word.rsplit(['.', ':', '/']).next().unwrap_or(word),
    });
    words.collect()
}
