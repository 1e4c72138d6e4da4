//! What a game states once, and keeps from one playthrough to the next.

use std::sync::OnceLock;

use super::adopting::Adopter;
use crate::codec::Context;
use crate::world::registry::{Order, Registry, Selection};
use crate::world::{RestoreMode, World};
use crate::{Options, Result};

type Hook<W> = dyn Fn(&mut W, u32, u32) + Send + Sync;

pub struct Settings<W: World> {
    pub id: String,
    pub version: u32,
    pub build: String,
    pub api_version: Option<u32>,
    pub options: Options,
    pub context: Context,
    pub mode: RestoreMode,
    pub strict: bool,
    pub hooks: Vec<Box<Hook<W>>>,
    pub(in crate::world) adopter: Option<Adopter<W>>,
    selection: Selection<W>,
    /// Worked out at the first use after the selection changes.
    order: OnceLock<Result<Order>>,
}

impl<W: World> Settings<W> {
    pub fn new(id: String, version: u32) -> Self {
        Self {
            id,
            version,
            build: String::new(),
            api_version: None,
            options: Options::new(),
            context: Context::new(),
            mode: RestoreMode::default(),
            strict: false,
            hooks: Vec::new(),
            adopter: None,
            selection: Selection::enrolled(),
            order: OnceLock::new(),
        }
    }

    pub fn selection_mut(&mut self) -> &mut Selection<W> {
        self.order.take();
        &mut self.selection
    }

    pub fn registry(&self) -> Result<Registry<'_, W>> {
        let order =
            self.order.get_or_init(|| self.selection.order()).as_ref().map_err(Clone::clone)?;
        Ok(Registry { selection: &self.selection, order, api_version: self.api_version })
    }
}
