//! The calls to IndexedDB.

use std::collections::BTreeMap;

use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{DomException, IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransaction};

use super::{File, Files};
use crate::storage::backend::changed_by_another;
use crate::{Error, ErrorKind, Result};

/// The bytes of each file, by name.
const FILES: &str = "files";
/// The stamp of each file, by name. They tell another tab's change without reading any file.
const STAMPS: &str = "stamps";

#[wasm_bindgen]
extern "C" {
    /// An `IDBDatabase`. `web-sys` keeps the options of a transaction behind a compiler flag.
    #[wasm_bindgen(extends = IdbDatabase)]
    type Connection;

    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &Connection,
        stores: &Array,
        mode: &str,
        options: &Object,
    ) -> Result<IdbTransaction, JsValue>;
}

pub(super) struct Database {
    connection: Connection,
    /// As this tab last read or wrote them.
    stamps: BTreeMap<String, Option<String>>,
}

pub(super) struct Change<'a> {
    pub name: &'a str,
    /// `None` deletes it.
    pub file: Option<&'a File>,
}

struct Transaction {
    handle: IdbTransaction,
    files: IdbObjectStore,
    stamps: IdbObjectStore,
}

impl Database {
    pub async fn open(name: &str) -> Result<Self> {
        Ok(Self { connection: connect(name).await.map_err(failure)?, stamps: BTreeMap::new() })
    }

    pub async fn read(&mut self) -> Result<Files> {
        let transaction = self.begin("readonly").map_err(failure)?;
        let files = all(&transaction.files).await?;
        let stamps = all(&transaction.stamps).await?;
        self.stamps = stamps.map(|(name, stamp)| (name, stamp.as_string())).collect();
        Ok(files.map(|(name, bytes)| (name, File::new(Uint8Array::new(&bytes).to_vec()))).collect())
    }

    /// Makes all the changes or none.
    pub async fn write(&mut self, changes: &[Change<'_>]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let transaction = self.begin("readwrite").map_err(failure)?;
        for Change { name, .. } in changes {
            let found = outcome(transaction.stamps.get(&(*name).into())).await.map_err(failure)?;
            if found.as_string() != self.stamps.get(*name).cloned().flatten() {
                return Err(changed_by_another().in_file(name));
            }
        }
        transaction.commit(changes).await.map_err(failure)?;
        for Change { name, file } in changes {
            match file {
                Some(file) => self.stamps.insert((*name).to_owned(), Some(stamp_text(file))),
                None => self.stamps.remove(*name),
            };
        }
        Ok(())
    }

    fn begin(&self, mode: &str) -> Result<Transaction, JsValue> {
        // By default a browser calls a transaction complete before it has reached the disk.
        let options = Object::new();
        Reflect::set(&options, &"durability".into(), &"strict".into())?;
        let stores = Array::of2(&FILES.into(), &STAMPS.into());
        let handle = self.connection.transaction(&stores, mode, &options)?;
        let (files, stamps) = (handle.object_store(FILES)?, handle.object_store(STAMPS)?);
        Ok(Transaction { handle, files, stamps })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.connection.close();
    }
}

impl Transaction {
    async fn commit(self, changes: &[Change<'_>]) -> Result<(), JsValue> {
        if let Err(error) = changes.iter().try_for_each(|change| self.request(change)) {
            // Left alone, it would commit the requests that were made.
            self.handle.abort().ok();
            return Err(error);
        }
        let ended = Promise::new(&mut |resolve, reject| {
            self.handle.set_oncomplete(Some(&resolve));
            self.handle.set_onabort(Some(&reject));
        });
        ended.await.map(drop).map_err(|_| self.handle.error().into())
    }

    fn request(&self, Change { name, file }: &Change<'_>) -> Result<(), JsValue> {
        let key = JsValue::from(*name);
        match file {
            Some(file) => {
                self.files.put_with_key(&Uint8Array::from(file.bytes.as_slice()), &key)?;
                self.stamps.put_with_key(&stamp_text(file).into(), &key)?
            }
            None => {
                self.files.delete(&key)?;
                self.stamps.delete(&key)?
            }
        };
        Ok(())
    }
}

fn stamp_text(file: &File) -> String {
    format!("{:016x}", file.stamp.0)
}

async fn connect(name: &str) -> Result<Connection, JsValue> {
    // Through the global object, since a worker has no window.
    let factory = Reflect::get(&js_sys::global(), &"indexedDB".into())?;
    let factory = factory.dyn_into::<IdbFactory>().map_err(|_| "this context has none")?;
    let request = factory.open_with_u32(name, 1)?;
    let upgrading = request.clone();
    let create_stores = Closure::<dyn Fn() -> Result<(), JsValue>>::new(move || {
        let database: IdbDatabase = upgrading.result()?.unchecked_into();
        [FILES, STAMPS]
            .into_iter()
            .try_for_each(|store| database.create_object_store(store).map(drop))
    });
    request.set_onupgradeneeded(Some(create_stores.as_ref().unchecked_ref()));
    Ok(outcome(Ok(request.into())).await?.unchecked_into())
}

/// Every record of a store. Both requests answer in the order of the keys.
async fn all(store: &IdbObjectStore) -> Result<impl Iterator<Item = (String, JsValue)> + use<>> {
    let keys: Array = outcome(store.get_all_keys()).await.map_err(failure)?.unchecked_into();
    let values: Array = outcome(store.get_all()).await.map_err(failure)?.unchecked_into();
    Ok(keys.into_iter().zip(values).filter_map(|(key, value)| Some((key.as_string()?, value))))
}

/// Waits for a request. The caller resumes in a microtask, so its transaction is still active.
async fn outcome(request: Result<IdbRequest, JsValue>) -> Result<JsValue, JsValue> {
    let request = request?;
    let finished = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    match finished.await {
        Ok(_) => request.result(),
        Err(_) => Err(request.error()?.into()),
    }
}

fn failure(thrown: JsValue) -> Error {
    let cause = match thrown.dyn_ref::<DomException>() {
        Some(exception) if exception.name() == "QuotaExceededError" => {
            return Error::new(ErrorKind::Full, "the browser's quota for this site is used up");
        }
        Some(exception) => format!("{}: {}", exception.name(), exception.message()),
        None => thrown.as_string().unwrap_or_else(|| format!("{thrown:?}")),
    };
    Error::new(ErrorKind::Io, format!("IndexedDB failed: {cause}"))
}
