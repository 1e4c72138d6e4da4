//! The part of a save that `dump` prints.

use crate::archive::Key;
use crate::inspect::{AnySave, OpenEntry, Table};
use crate::{Error, ErrorKind, Result, StableId, Value};

#[derive(clap::Args, Default)]
pub(super) struct Selection {
    /// Only this section, in the world and in each chunk
    #[arg(long, value_name = "NAME")]
    section: Option<String>,
    /// Only this chunk: its key as `inspect` prints it, or the parts of that, as in 3,-2
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    chunk: Option<String>,
    /// Only this entity: its stable id, as in 17 or 'authored #4'
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    pub entity: Option<u64>,
}

impl Selection {
    pub fn is_everything(&self) -> bool {
        self.section.is_none() && self.chunk.is_none() && self.entity.is_none()
    }

    /// What is selected of an entry, unless that is nothing.
    pub fn entry(&self, save: &AnySave, key: &Key) -> Result<Option<OpenEntry>> {
        if !self.may_include(save, key) {
            return Ok(None);
        }
        let mut entry = save.entry(key)?;
        if self.section.is_none() && self.entity.is_none() {
            return Ok(Some(entry));
        }
        entry.tables.retain(|table| self.includes(table));
        entry.contents = None;
        Ok(Some(entry).filter(|entry| !entry.tables.is_empty()))
    }

    pub fn not_found(&self) -> Error {
        let parts = [
            self.entity.map(|id| format!("entity {}", StableId::from_bits(id))),
            self.section.as_ref().map(|name| format!("section {name}")),
            self.chunk.as_ref().map(|key| format!("chunk {key}")),
        ];
        let parts = parts.into_iter().flatten().collect::<Vec<_>>().join(" in ");
        let cause = format!("it has no values for {parts}; `persist inspect` lists what it has");
        Error::new(ErrorKind::NotFound, cause)
    }

    fn may_include(&self, save: &AnySave, key: &Key) -> bool {
        match (key, &self.chunk) {
            (Key::Chunk(_), None) => true,
            (Key::Chunk(bytes), Some(wanted)) => {
                let spellings = save.chunk_key(key).map_or_else(
                    || vec![hex::encode(bytes)],
                    |key| vec![key.to_string(), scalars(&key).join(",")],
                );
                spellings.iter().any(|spelling| spelling == wanted)
                    || spellings.iter().any(|spelling| *spelling == wanted.replace(", ", ","))
            }
            (_, Some(_)) => false,
            (Key::Section(name), None) => self.section.as_ref().is_none_or(|wanted| wanted == name),
            (_, None) => self.is_everything(),
        }
    }

    fn includes(&self, table: &Table) -> bool {
        let has_row_of =
            |wanted| table.entities().is_some_and(|mut ids| ids.any(|id| id == wanted));
        self.section.as_ref().is_none_or(|wanted| table.section() == Some(wanted))
            && self.entity.is_none_or(has_row_of)
    }
}

fn scalars(key: &Value) -> Vec<String> {
    match key {
        Value::List(parts) | Value::Tuple(parts) => parts.iter().flat_map(scalars).collect(),
        Value::Bytes(parts) => parts.iter().map(u8::to_string).collect(),
        Value::Struct(record) | Value::Variant(record) => {
            let variant = matches!(key, Value::Variant(_)).then(|| record.name.to_string());
            let fields = record.fields.iter().flat_map(|(_, field)| scalars(field));
            variant.into_iter().chain(fields).collect()
        }
        Value::Text(text) => vec![text.clone()],
        _ => vec![key.to_string()],
    }
}

fn parse_id(text: &str) -> Result<u64, std::num::ParseIntError> {
    let authored = text.strip_prefix("authored");
    let number: u64 = authored.unwrap_or(text).trim_start_matches([' ', '#']).parse()?;
    Ok(number | authored.map_or(0, |_| StableId::authored(0).to_bits()))
}
