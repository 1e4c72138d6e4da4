//! A walk down an endless corridor. The same code plays it in a page and in a terminal.

#[cfg(target_family = "wasm")]
mod page;

use std::fmt;

use hecs::World;
use persist::storage::Location;
use persist::{ErrorKind, Game, Result};
use rpg_components::{Backpack, Health, Item, Position};

/// A game in progress, and where it is saved.
pub struct Walk {
    game: Game<World>,
    world: World,
    file: Location,
}

impl Walk {
    /// Continues the game in `file`, or starts one if there is no such file.
    pub fn open(file: Location) -> Result<Self> {
        // A strict game loads all of a save or none of it, so its reports hold no bad news.
        let (mut game, mut world) = (Game::new("web-demo", 1).strict(), World::new());
        match game.load(&mut world, &file) {
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let id = game.ids().allocate();
                world.spawn((id, Position::default(), Health::new(20, 20), Backpack::default()));
            }
            Err(error) => return Err(error),
        }
        Ok(Self { game, world, file })
    }

    /// Takes one step, and saves.
    pub fn step(&mut self) -> Result<()> {
        let heroes = self.world.query_mut::<(&mut Position, &mut Health, &mut Backpack)>();
        for (position, health, backpack) in heroes {
            position.x += 1;
            backpack.add(Item::Gold, 3);
            if position.x % 4 == 0 { health.heal(3) } else { health.hurt(1) }
        }
        self.save()
    }

    /// Continues the game in another file instead, and saves it as this one.
    pub fn import(&mut self, other: Location) -> Result<()> {
        let _report = self.game.load(&mut self.world, other)?;
        self.save()
    }

    fn save(&mut self) -> Result<()> {
        self.game.save(&self.world, &self.file).map(drop)
    }
}

impl fmt::Display for Walk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut heroes = self.world.query::<(&Position, &Health, &Backpack)>();
        heroes.iter().try_for_each(|(Position { x, .. }, Health { current, max, .. }, backpack)| {
            let gold = backpack.stacks.iter().find(|stack| stack.item == Item::Gold);
            let gold = gold.map_or(0, |stack| stack.count);
            write!(f, "step {x}, health {current}/{max}, gold {gold}")
        })
    }
}
