//! `bevy-demo [FILE]` loads a save that `dungeon` wrote with hecs, and prints the report.
//!
//! Both programs use the components of `rpg-components`, and neither lists them.

use std::path::PathBuf;
use std::time::Duration;

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Update};
use bevy_ecs::prelude::*;
use persist::bevy::{GameRequest, LoadFinished, PersistPlugin};
use persist::world::Chunks;
use persist::{Game, StableId};
use rpg_components::{Health, Monster, Position};

const USAGE: &str = "usage: bevy-demo [FILE], where `dungeon --export FILE` wrote FILE";
const OLDEST_SAVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../dungeon/saves/release-1.sav");
const FRAME: Duration = Duration::from_millis(16);

fn main() -> AppExit {
    let file = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [] => PathBuf::from(OLDEST_SAVE),
        [help] if help == "--help" || help == "-h" => {
            println!("{USAGE}");
            return AppExit::Success;
        }
        [file] => PathBuf::from(file),
        _ => {
            eprintln!("{USAGE}");
            return AppExit::from_code(2);
        }
    };
    // The dungeon's identity, and its chunks: a floor each.
    let game = Game::with_chunks("dungeon", 4, Chunks::<World, u32>::new());

    let mut app = App::new();
    app.add_plugins((ScheduleRunnerPlugin::run_loop(FRAME), PersistPlugin::new(game)));
    app.add_systems(Update, show_what_loaded);
    app.world_mut().write_message(GameRequest::load(file));
    app.run()
}

fn show_what_loaded(
    mut loads: MessageReader<LoadFinished>,
    creatures: Query<(&StableId, &Health, &Position, Option<&Monster>)>,
    mut exit: MessageWriter<AppExit>,
) {
    let Some(load) = loads.read().next() else { return };
    match &load.result {
        Ok(report) => println!("{report}\n"),
        Err(error) => {
            eprintln!("error: {error}");
            exit.write(AppExit::error());
            return;
        }
    }
    for (id, health, Position { x, y, floor }, monster) in creatures.iter().sort::<&StableId>() {
        let name = monster.map_or("hero", |monster| &monster.creature.thing.name).escape_debug();
        println!(
            "{id} {name}: {}/{} health at ({x}, {y}) on floor {floor}",
            health.current, health.max
        );
    }
    exit.write(AppExit::Success);
}
