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

    pub fn label(&self) -> String {
        format!("{}{}", self.name, self.arguments)
    }
}

impl Member {
    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.was.iter().any(|was| was == name)
    }
}
