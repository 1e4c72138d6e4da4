// What the lock knows about a type.

/// The name of the lock, which lies beside a package's `Cargo.toml`.
pub const FILE_NAME: &str = "persist.lock";

/// One type, or one instance of a generic type.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    /// An instance's arguments as in `<u32>`, and else empty.
    pub arguments: String,
    pub was: Vec<String>,
    pub version: u32,
    pub is_enum: bool,
    /// Fields or variants. The index is the slot.
    pub members: Vec<Member>,
}

/// A field or a variant.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub was: Vec<String>,
    pub since: u32,
    pub until: Option<u32>,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Only the runtime writes and reads the text of a type.
    Field {
        ty: String,
        parent: bool,
    },
    Variant(Vec<Member>),
}

impl Entry {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.was.iter().any(|was| was == name)
    }

    /// What the lock's text calls it.
    pub fn label(&self) -> String {
        escape(&self.name) + &self.arguments
    }
}

impl Member {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.was.iter().any(|was| was == name)
    }
}

/// A name as the lock writes it: `%` and two digits stand for each byte that could be punctuation.
pub fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for character in name.chars() {
        if character.is_alphanumeric() || "_.-:/@+".contains(character) {
            escaped.push(character);
        } else {
            escaped.extend(character.to_string().bytes().map(|byte| format!("%{byte:02x}")));
        }
    }
    escaped
}

/// The first byte of an escaped name, and the rest of it.
pub const fn unescape_first(escaped: &[u8]) -> Option<(u8, &[u8])> {
    match escaped {
        [b'%', high, low, rest @ ..] => {
            match ((*high as char).to_digit(16), (*low as char).to_digit(16)) {
                (Some(high), Some(low)) => Some(((high * 16 + low) as u8, rest)),
                _ => None,
            }
        }
        [byte, rest @ ..] => Some((*byte, rest)),
        [] => None,
    }
}
