//! Relationships that cross chunks, and streaming through the plugin.

use bevy_app::App;
use bevy_ecs::prelude::*;
use persist::bevy::{
    ChunkRequest, ChunksLoaded, ChunksUnloaded, GameRequest, LoadFinished, PersistPlugin,
};
use persist::world::{Chunks, Section};
use persist::{Game, Persist, StableId};

use crate::support::*;

#[derive(Component, Persist, Clone, Copy, Debug, PartialEq)]
#[persist(component)]
struct Room(u8);

fn rooms() -> Chunks<World, u8> {
    Chunks::new().locate(|world: &World, entity| world.get::<Room>(entity).map(|room| room.0))
}

/// Parent 9 is in room 0. Its children 1 to 5 are in rooms 1, 2, 1, 2 and 0.
fn scattered_family() -> (Game<World, u8>, World) {
    let game = Game::with_chunks("test", 1, rooms().generate(|_, _, _| {}));
    let mut game = game.with(Section::relationship::<ChildOf>("bevy.ChildOf"));
    let mut world = World::new();
    drop(game.load_chunks(&mut world, [0, 1, 2]).unwrap());
    let parent = world.spawn((id(9), Room(0))).id();
    for (number, room) in (1..).zip([1, 2, 1, 2, 0]) {
        world.spawn((id(number), Room(room), ChildOf(parent)));
    }
    (game, world)
}

fn bring(game: &mut Game<World, u8>, world: &mut World, room: u8) {
    let report = game.load_chunks(world, [room]).unwrap();
    assert!(report.is_clean(), "{report}");
}

#[test]
fn the_hierarchy_is_whole_in_whatever_order_its_chunks_go_and_come() {
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for (going, coming) in orders.iter().flat_map(|going| orders.map(|coming| (going, coming))) {
        for saves_between in [false, true] {
            let (mut game, mut world) = scattered_family();
            for (step, &room) in going.iter().enumerate() {
                game.unload_chunks(&mut world, [room]).unwrap();
                if saves_between && step < 2 {
                    world = reloaded(&mut game, &world);
                }
            }
            coming.into_iter().for_each(|room| bring(&mut game, &mut world, room));
            assert_eq!(
                sources::<Children>(&world, 9),
                [1, 2, 3, 4, 5],
                "{going:?} {coming:?} {saves_between}"
            );
        }
    }
}

#[test]
fn a_child_outlives_the_unloading_of_its_parent() {
    let (mut game, mut world) = scattered_family();
    let child = entity(&world, 1);
    game.unload_chunks(&mut world, [0]).unwrap();
    assert_eq!((world.get(child), world.get::<ChildOf>(child)), (Some(&Room(1)), None));
    bring(&mut game, &mut world, 0);
    assert_eq!(world.get(child), Some(&ChildOf(entity(&world, 9))));
}

#[test]
fn a_child_that_was_adopted_meanwhile_does_not_go_back() {
    let (mut game, mut world) = scattered_family();
    game.unload_chunks(&mut world, [0]).unwrap();
    let [first, second, third] = [1, 2, 3].map(|number| entity(&world, number));
    world.entity_mut(third).add_children(&[first, second]);
    world.entity_mut(second).remove::<ChildOf>();
    bring(&mut game, &mut world, 0);
    assert_eq!(sources::<Children>(&world, 9), [3, 4, 5]);
    assert_eq!(sources::<Children>(&world, 3), [1]);
}

#[test]
fn the_plugin_streams_chunks_in_the_order_of_the_requests() {
    let rooms = rooms().starting([0]).generate(|world, &room, ids| {
        world.spawn((ids.allocate(), Room(room), Health(1)));
    });
    let mut app = App::new();
    app.add_plugins(PersistPlugin::new(Game::with_chunks("test", 1, rooms)));
    let state = |app: &mut App| {
        let mut query = app.world_mut().query::<(&StableId, &Room, &Health)>();
        Vec::from_iter(
            query.iter(app.world()).sort::<&StableId>().map(|(_, room, health)| (room.0, health.0)),
        )
    };
    app.world_mut().write_message(GameRequest::start_new());
    app.world_mut().write_message(ChunkRequest::Load(vec![1_u8, 2]));
    app.world_mut().write_message(ChunkRequest::Unload(vec![2_u8]));
    assert!(next_message::<LoadFinished>(&mut app).result.is_ok());
    assert_eq!(next_message::<ChunksUnloaded<u8>>(&mut app).keys, [2]);
    assert_eq!(next_message::<ChunksLoaded<u8>>(&mut app).result.unwrap().chunks.len(), 2);
    assert_eq!(state(&mut app), [(0, 1), (1, 1)]);

    let world = app.world_mut();
    world.query::<&mut Health>().iter_mut(world).for_each(|mut health| health.0 = 5);
    world.write_message(ChunkRequest::Unload(vec![0_u8, 1]));
    world.write_message(ChunkRequest::Load(vec![1_u8, 2]));
    assert!(next_message::<ChunksLoaded<u8>>(&mut app).result.is_ok());
    assert_eq!(state(&mut app), [(1, 5), (2, 1)]);
}
