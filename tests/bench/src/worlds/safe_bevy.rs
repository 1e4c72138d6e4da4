//! What the Bevy adapter gains from its `unsafe` calls, where Bevy has a safe way that comes close.

use std::time::Duration;

use bevy_ecs::prelude::{Entity, World};
use persist::world::Stores;

use super::creatures::*;
use super::{Ecs, in_play, through_memory};
use crate::race::{Lap, Race, timed};
use crate::report::{Report, milliseconds};

pub fn run(creatures: &[Creature], budget: Duration, report: &mut Report) {
    let world = &World::spawn_saved(&World::game(), creatures);
    let mut race = Race::new();
    race.enter("a whole load, with `insert_by_ids`", || {
        let saver = in_play(World::game(), creatures.len());
        through_memory(saver, world, World::game(), &mut World::new())
    });
    race.enter("only spawning, with `insert_batch` for each type", || spawn_by_type(creatures));
    race.enter(
        "changing a component of each, with `get_mut_assume_mutable`",
        rewrite(creatures, |world, entity, new| {
            Stores::<Placement>::modify_component(world, entity, |old| *old = new);
        }),
    );
    race.enter(
        "the same with `modify_component`",
        rewrite(creatures, |world, entity, new| {
            world.entity_mut(entity).modify_component(|old| *old = new);
        }),
    );
    let table = report.table("Safe and unsafe ways into Bevy, for the same entities", ["", "ms"]);
    for (name, lap) in race.run(budget).0 {
        table.row(name, [milliseconds(lap.load)]);
    }
}

fn only_loading(load: Duration) -> Lap {
    Lap { save: Duration::ZERO, load, bytes: 0 }
}

fn spawn_by_type(creatures: &[Creature]) -> Lap {
    let (game, mut world) = (World::game(), World::new());
    let ids = Vec::from_iter(creatures.iter().map(|_| game.ids().allocate()));
    let (entities, mut time) = timed(|| Vec::from_iter(world.spawn_batch(ids)));
    macro_rules! insert {
        ($($field:ident: $type:ident),*) => {$(
            let owned = entities.iter().zip(creatures);
            let values = Vec::from_iter(owned.filter_map(|(&entity, it)| Some((entity, it.$field.clone()?))));
            time += timed(|| world.insert_batch(values)).1;
        )*};
    }
    with_components!(insert);
    assert!(world.saved() == creatures, "the spawned world differs");
    only_loading(time)
}

/// Has `write` give each entity the placement that it started with.
fn rewrite(
    creatures: &[Creature],
    write: impl Fn(&mut World, Entity, Placement),
) -> impl FnMut() -> Lap {
    let mut world = World::spawn_saved(&World::game(), creatures);
    let mut placed = world.query::<(Entity, &Placement)>();
    let placed = Vec::from_iter(placed.iter(&world).map(|(entity, it)| (entity, it.clone())));
    move || {
        let all = placed.iter().cloned();
        only_loading(timed(|| all.for_each(|(entity, new)| write(&mut world, entity, new))).1)
    }
}
