//! A connection to IndexedDB, for the tests to drive.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use persist::saves::To;
use persist::storage::{IndexedDb, Location, Storage};
use persist::{Saves, Slots};
use wasm_bindgen::prelude::*;

use crate::{noise, thrown};

const MODE: &str = "solo";

/// Each save holds a number, and as much noise as the test asks for.
type Saved = (u32, Vec<u8>);

fn saved(number: u32, size: usize) -> Saved {
    (number, noise(number.into(), size))
}

#[wasm_bindgen]
struct Store {
    storage: IndexedDb,
    saves: Saves,
    slots: Slots,
}

#[wasm_bindgen]
impl Store {
    pub async fn connect() -> Result<Store, JsError> {
        let storage = IndexedDb::connect("tests").await.map_err(thrown)?;
        let saves = || Saves::new("tests", 1).storage(storage.clone());
        Ok(Self { saves: saves(), slots: Slots::new(saves(), 3), storage })
    }

    pub async fn settled(&self) -> Result<(), JsError> {
        self.storage.settled().await.map_err(thrown)
    }

    pub fn save(&self, name: &str, number: u32, size: usize) -> Result<(), JsError> {
        persist::save(self.file(name), &saved(number, size)).map_err(thrown)
    }

    pub fn delete(&self, name: &str) -> Result<(), JsError> {
        self.file(name).delete().map_err(thrown)
    }

    /// Each file as `name=number`.
    pub fn contents(&self) -> Result<Vec<String>, JsError> {
        let describe = |name: String| {
            let (number, _) = persist::load::<Saved>(self.file(&name)).map_err(thrown)?;
            Ok(format!("{name}={number}"))
        };
        self.storage.list().map_err(thrown)?.into_iter().map(|file| describe(file.name)).collect()
    }

    pub fn start_run(&self) -> Result<String, JsError> {
        Ok(format!("{:?}", self.saves.start(MODE).map_err(thrown)?))
    }

    pub fn autosave(&self, number: u32, size: usize) -> Result<(), JsError> {
        self.saves
            .save_in_background(To::Auto, &saved(number, size))
            .wait()
            .map(drop)
            .map_err(thrown)
    }

    /// The number in each record, sorted.
    pub fn autosaves(&self) -> Result<Vec<u32>, JsError> {
        let mut numbers = Vec::new();
        for record in self.saves.list(MODE).map_err(thrown)? {
            numbers.push(self.saves.resume::<Saved>(&record, MODE).map_err(thrown)?.confirm().0);
        }
        numbers.sort();
        Ok(numbers)
    }

    pub fn latest_save_time(&self) -> Result<f64, JsError> {
        let record = self.saves.latest(MODE).map_err(thrown)?.expect("there is a save");
        Ok(record.saved().duration_since(UNIX_EPOCH)?.as_millis() as f64)
    }

    pub fn write_slot(&self, number: u32, size: usize) -> Result<(), JsError> {
        self.slots.write(1, &saved(number, size)).map(drop).map_err(thrown)
    }

    pub fn load_slot(&self) -> Result<u32, JsError> {
        Ok(self.slots.load::<Saved>(1).map_err(thrown)?.0)
    }

    fn file(&self, name: &str) -> Location {
        Location::new(Arc::new(self.storage.clone()), name)
    }
}
