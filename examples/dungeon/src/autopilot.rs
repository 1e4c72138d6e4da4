//! The script of a tour: take all the loot, then the stairs.

use hecs::World;
use rpg_components::Health;

use crate::rules::{self, Action, first_step};
use crate::state::{Floor, Tile, hero, hero_position, part_of, spot_of, the};

/// Plays one turn. The hero may be hurt, and never dies.
pub fn play(world: &mut World) {
    let action = choose(world);
    rules::play(world, action);
    if rules::is_dead(world, hero(world)) {
        part_of::<Health>(world, hero(world)).heal(u32::MAX);
    }
}

fn choose(world: &World) -> Action {
    let (floor, from) = (the::<Floor>(world), spot_of(hero_position(world)));
    let to_loot =
        first_step(&floor, from, |spot| floor.loot.values().any(|loot| loot.spot == spot));
    let step =
        to_loot.or_else(|| first_step(&floor, from, |spot| floor.tile(spot) == Tile::StairsDown));
    step.map_or(Action::Wait, Action::Step)
}
