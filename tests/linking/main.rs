//! A game that lists none of its library's components. `.ci/linking` runs it with link-time
//! optimisation, which drops whatever it takes to be unused.

use std::sync::Arc;

use persist::Game;
use persist::storage::{Location, Memory};
use rpg_components::Health;

fn main() -> persist::Result<()> {
    let (mut game, mut world) = (Game::new("linking", 1), hecs::World::new());
    let file = Location::new(Arc::new(Memory::new()), "slot.sav");
    world.spawn((game.ids().allocate(), Health::new(15, 20)));
    game.save(&world, &file)?;

    let mut world = hecs::World::new();
    let report = game.load(&mut world, &file)?;
    let health =
        Vec::from_iter(world.query_mut::<&Health>().into_iter().map(|health| health.current));
    assert_eq!(health, [15]);
    // Nothing in this program mentions these types.
    for name in ["rpg.Backpack", "rpg.StoryFlags"] {
        assert!(report.section(name).is_some(), "{name} is not saved:\n{report}");
    }
    println!("{report}");
    Ok(())
}
