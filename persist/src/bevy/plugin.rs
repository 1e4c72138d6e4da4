//! Where saving fits into an app.

use std::sync::Mutex;

use bevy_app::{App, AppExit, Last, MainScheduleOrder, Plugin, PreStartup, SpawnScene};
use bevy_asset::AssetServer;
use bevy_ecs::schedule::common_conditions::on_message;
use bevy_ecs::schedule::{IntoScheduleConfigs, ScheduleLabel, SystemSet};
use bevy_ecs::world::World;

use super::runner::{Pace, Runner};
use super::{
    Activity, ChunkRequest, ChunksLoaded, ChunksUnloaded, GameRequest, LoadFinished, SaveFinished,
};
use crate::Game;
use crate::storage::lock;
use crate::world::ChunkKey;

crate::__implement_for_bevy!(resource [K: ChunkKey] [Game<World, K>] []);

/// Carries out [`GameRequest`]s and [`ChunkRequest`]s, with the file work off the main thread.
///
/// The [`Game`] and its [`IdAllocator`](crate::world::IdAllocator) become resources, and the
/// `AssetServer` joins its [context](Game::context). Saves that were asked for are finished before
/// the app exits, and failures are logged as well as sent.
///
/// ```
/// use bevy_app::App;
/// use persist::{Game, bevy::PersistPlugin};
///
/// App::new().add_plugins(PersistPlugin::new(Game::new("arena", 1)));
/// ```
#[derive(Debug)]
pub struct PersistPlugin<K = ()>(Mutex<Option<Game<World, K>>>);

impl<K: ChunkKey> PersistPlugin<K> {
    /// A plugin that saves and loads through `game`.
    pub fn new(game: Game<World, K>) -> Self {
        Self(Mutex::new(Some(game)))
    }
}

/// The plugin's system. It runs in `SpawnScene`, so what it restores has its transforms propagated
/// before it is drawn.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct PersistSystems;

/// Runs after `Last`, since any system may end the app.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct BeforeExit;

impl<K: ChunkKey> Plugin for PersistPlugin<K> {
    fn build(&self, app: &mut App) {
        let game = lock(&self.0).take().expect("a `PersistPlugin` is added to one app");
        let step = |pace| move |world: &mut World| Runner::<K>::step(world, pace);
        app.insert_resource(game.ids().clone())
            .insert_resource(game)
            .insert_resource(Runner::<K>::new())
            .init_resource::<Activity>()
            .add_message::<GameRequest>()
            .add_message::<SaveFinished>()
            .add_message::<LoadFinished>()
            .add_message::<ChunkRequest<K>>()
            .add_message::<ChunksLoaded<K>>()
            .add_message::<ChunksUnloaded<K>>()
            .add_systems(PreStartup, lend_asset_server::<K>)
            .add_systems(SpawnScene, step(Pace::NeverWait).in_set(PersistSystems))
            .add_systems(BeforeExit, step(Pace::FinishAll).run_if(on_message::<AppExit>));
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, BeforeExit);
    }

    // Without `K`, so that Bevy refuses a second plugin: both would read the same requests.
    fn name(&self) -> &str {
        "persist::bevy::PersistPlugin"
    }
}

/// This waits for startup, so that the order of the plugins does not matter.
fn lend_asset_server<K: ChunkKey>(world: &mut World) {
    if let Some(server) = world.get_resource::<AssetServer>().cloned()
        && let Some(game) = world.remove_resource::<Game<World, K>>()
    {
        world.insert_resource(game.context(server));
    }
}
