//! What `index.html` calls.

use std::sync::Arc;

use persist::storage::{IndexedDb, Location, Memory, Storage};
use wasm_bindgen::prelude::*;

use crate::Walk;

/// The game of this page.
#[wasm_bindgen]
pub struct Page {
    storage: Arc<IndexedDb>,
    walk: Walk,
}

#[wasm_bindgen]
impl Page {
    /// Continues the saved game, if there is one.
    pub async fn open() -> Result<Page, JsError> {
        let storage = Arc::new(IndexedDb::connect("web-demo").await?);
        let walk = Walk::open(Location::new(storage.clone(), "walk.sav"))?;
        Ok(Self { storage, walk })
    }

    /// The hero's state, in words.
    pub fn describe(&self) -> String {
        self.walk.to_string()
    }

    /// Takes a step, and resolves once that is stored.
    pub async fn step(&mut self) -> Result<(), JsError> {
        self.walk.step()?;
        Ok(self.storage.settled().await?)
    }

    /// Continues from the bytes of a save, and resolves once that is stored.
    pub async fn import_save(&mut self, bytes: Vec<u8>) -> Result<(), JsError> {
        let upload = Location::new(Arc::new(Memory::new()), "the imported file");
        upload.write(&bytes)?;
        self.walk.import(upload)?;
        Ok(self.storage.settled().await?)
    }

    /// The bytes of the save.
    pub fn export_save(&self) -> Result<Vec<u8>, JsError> {
        Ok(self.walk.file.read()?)
    }
}
