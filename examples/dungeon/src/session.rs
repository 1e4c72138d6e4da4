//! Saving and loading: everything that the game says to persist.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hecs::World;
use persist::saves::{Record, ResumeError, Saved, To};
use persist::storage::{Location, Memory};
use persist::world::{Chunks, Task};
use persist::{Game, Report, Result, Saves};
use rpg_components::Position;

use crate::generate;
use crate::state::{Floor, Hero, Summary, hero_position};

const GAME: &str = "dungeon";
const SAVE_VERSION: u32 = 4;
const MODE: &str = "solo";

/// Saves that releases 1 to 3 wrote. They are never written again.
pub const OLD_SAVES: [&[u8]; 3] = [
    include_bytes!("../saves/release-1.sav"),
    include_bytes!("../saves/release-2.sav"),
    include_bytes!("../saves/release-3.sav"),
];

pub struct Session {
    pub world: World,
    /// Each floor is a chunk, under its depth.
    game: Game<World, u32>,
    saves: Saves,
    quick_save: Option<Task<Saved>>,
}

impl Session {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let floors = Chunks::new().locate(floor_of).generate(generate::floor);
        let game = Game::with_chunks(GAME, SAVE_VERSION, floors);
        let saves = Saves::new(GAME, SAVE_VERSION);
        let saves = if let Some(folder) = folder { saves.folder(folder) } else { saves };
        Self { world: World::new(), game, saves, quick_save: None }
    }

    pub fn start(&mut self, seed: u64) -> Result<()> {
        self.game.start_new(&mut self.world).map(drop)?;
        generate::beginning(&mut self.world, seed);
        self.follow_hero()?;
        self.saves.start_with_begin(MODE, (&mut self.game, &self.world)).map(drop)
    }

    /// Takes up one of [`OLD_SAVES`] as a new run.
    pub fn start_from(&mut self, old_save: &[u8]) -> Result<Report> {
        let file = Location::new(Arc::new(Memory::new()), "old.sav");
        file.write(old_save)?;
        let report = self.game.load(&mut self.world, file)?;
        self.saves.start(MODE).map(|_| report)
    }

    pub fn records(&self) -> Result<Vec<Record>> {
        self.saves.list(MODE)
    }

    pub fn newest(&self) -> Result<Option<Record>> {
        self.saves.latest(MODE)
    }

    pub fn resume(&mut self, record: &Record) -> Result<Report, ResumeError> {
        match self.saves.resume_game(record, MODE, &mut self.game, &mut self.world) {
            Err(ResumeError::Damaged { previous: Some(previous), .. }) => self.resume(&previous),
            resumed => Ok(resumed?.confirm()),
        }
    }

    /// Streams in the floor that the hero is on, and streams out the others.
    pub fn follow_hero(&mut self) -> Result<()> {
        let here = hero_position(&self.world).floor;
        self.game.load_chunks(&mut self.world, [here]).map(drop)?;
        let elsewhere = self.game.loaded_chunks().into_iter().filter(|&floor| floor != here);
        self.game.unload_chunks(&mut self.world, elsewhere).map(drop)?;
        self.game.set_header(&Summary::of(&self.world))
    }

    /// Starts a quick save in the background, and returns how the one before it went.
    pub fn quick_save(&mut self) -> Result<()> {
        let before = self.finish_quick_save();
        self.quick_save =
            Some(self.saves.save_in_background(To::Quick, (&mut self.game, &self.world)));
        before
    }

    pub fn finish_quick_save(&mut self) -> Result<()> {
        self.quick_save.take().map_or(Ok(()), |task| task.wait().map(drop))
    }

    pub fn save_as(&mut self, name: &str) -> Result<Saved> {
        self.saves.save(To::Manual(name), (&mut self.game, &self.world))
    }

    pub fn end(&mut self) -> Result<Saved> {
        self.saves.end((&mut self.game, &self.world))
    }

    pub fn export(&mut self, file: &Path) -> Result<()> {
        self.game.save(&self.world, file).map(drop)
    }

    /// Packs every save of the run in play.
    pub fn report_bug(&mut self, zip: &Path) -> Result<()> {
        self.finish_quick_save()?;
        let records = self.records()?;
        self.saves
            .pack(records.iter().filter(|record| record.run() == self.saves.active_run()), zip)
    }
}

/// The hero belongs to no floor, and so is always loaded.
fn floor_of(world: &World, entity: hecs::Entity) -> Option<u32> {
    let entity = world.entity(entity).ok().filter(|entity| !entity.has::<Hero>())?;
    entity
        .get::<&Floor>()
        .map(|floor| floor.depth)
        .or_else(|| Some(entity.get::<&Position>()?.floor))
}
