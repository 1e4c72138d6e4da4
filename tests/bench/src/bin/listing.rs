//! Times a list of 1,000 records against reading their index.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use persist::archive::Archive;
use persist::saves::To;
use persist::storage::{Blob, Folder, Listed, Memory, Storage, Update};
use persist::{Persist, Result, Saves};

const RECORDS: u32 = 1_000;
const ROUNDS: usize = 100;
const INDEX: &str = "index.persist";
const MODE: &str = "solo";

#[derive(Persist)]
struct Header {
    place: String,
    level: u32,
}

/// A folder that counts the archives opened. Given `files`, it lists those at no cost.
#[derive(Clone)]
struct Observed {
    folder: Folder,
    files: Option<Vec<Listed>>,
    archives_opened: Arc<AtomicUsize>,
}

impl Storage for Observed {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        self.archives_opened.fetch_add(usize::from(name != INDEX), Ordering::Relaxed);
        self.folder.open(name)
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        self.folder.update(name)
    }

    fn list(&self) -> Result<Vec<Listed>> {
        self.files.clone().map_or_else(|| self.folder.list(), Ok)
    }
}

fn open(storage: impl Storage + 'static) -> Saves {
    Saves::new("bench", 1).storage(storage)
}

/// Saves in memory, which spares a thousand syncs, and leaves the index to be rebuilt.
fn fill(folder: &Folder, with_headers: bool) -> Result<()> {
    let memory = Memory::new();
    let saves = open(memory.clone());
    for level in 0..RECORDS {
        if level % 50 == 0 {
            saves.start(MODE)?;
        }
        let (name, state) = (format!("Save {level}"), vec![level; 1_000]);
        let header = Header { place: format!("Floor {}", level % 17), level };
        match with_headers {
            true => saves.save(To::Manual(&name), (&state, &header))?,
            false => saves.save(To::Manual(&name), &state)?,
        };
    }
    std::fs::create_dir_all(folder.path_of(""))?;
    for file in memory.list()?.iter().filter(|file| file.name != INDEX) {
        std::fs::write(folder.path_of(&file.name), memory.open(&file.name)?.read_all()?)?;
    }
    Ok(())
}

fn best<T>(mut work: impl FnMut() -> Result<T>) -> Result<Duration> {
    (0..ROUNDS).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        let result = black_box(work()?);
        let time = start.elapsed();
        drop(result);
        Ok(best.min(time))
    })
}

fn main() -> Result<()> {
    println!(
        "| headers | the index's bytes | the index as records | the list of files | `list` | ratio |"
    );
    println!("|---|---|---|---|---|---|");
    for with_headers in [true, false] {
        let temporary = tempfile::tempdir()?;
        let folder = Folder::new(temporary.path());
        fill(&folder, with_headers)?;
        assert_eq!(open(folder.clone()).list(MODE)?.len(), RECORDS as usize);

        let whole =
            Observed { folder: folder.clone(), files: None, archives_opened: Arc::default() };
        let index_only = open(Observed { files: Some(folder.list()?), ..whole.clone() });
        let entries = best(|| {
            let index = Archive::open(folder.path_of(INDEX))?;
            index.pin()?;
            index.globals().map(|listing| index.read(&listing?.key)).collect::<Result<Vec<_>>>()
        })?;
        let index = best(|| index_only.list(MODE))?;
        let files = best(|| folder.list())?;
        let list = best(|| open(whole.clone()).list(MODE))?;
        assert_eq!(whole.archives_opened.load(Ordering::Relaxed), 0, "listing opened an archive");

        let ratio = list.div_duration_f64(index);
        let [entries, index, files, list] =
            [entries, index, files, list].map(|time| time.as_secs_f64() * 1e3);
        let headers = if with_headers { "small" } else { "none" };
        println!("| {headers} | {entries:.2} | {index:.2} | {files:.2} | {list:.2} | {ratio:.1} |");
    }
    Ok(())
}
