//! What the game saves, beside the components of the library.

use std::fmt;

use hecs::{Entity, World};
use persist::{Persist, StableId};
use ratatui::style::{Color, ParseColorError};
use rpg_components::{ItemStack, Position};
use slotmap::SlotMap;

pub const WIDTH: i32 = 54;
pub const HEIGHT: i32 = 17;
pub const HERO: StableId = StableId::authored(1);

/// A tile's column and row.
pub type Spot = (i32, i32);

#[derive(Persist, Default)]
#[persist(version = 2, component)]
pub struct Hero {
    pub turn: u64,
    #[persist(since = 2)]
    pub kills: u32,
}

#[derive(Persist)]
#[persist(version = 2, component, validate)]
pub struct Floor {
    pub depth: u32,
    /// Row by row.
    pub tiles: Vec<Tile>,
    pub loot: SlotMap<LootKey, Loot>,
    pub stairs_locked: bool,
    #[persist(since = 2, default = Color::Gray, via = SavedColor)]
    pub stone: Color,
}

#[derive(Persist, Clone, Copy, PartialEq, Eq)]
pub enum Tile {
    Wall,
    Ground,
    StairsUp,
    StairsDown,
}

#[derive(Persist)]
pub struct Loot {
    pub spot: Spot,
    pub stack: ItemStack,
}

slotmap::new_key_type! {
    #[derive(Persist)]
    pub struct LootKey;
}

/// A monster stays by this loot until it is taken, and the key goes stale.
#[derive(Persist, Clone, Copy)]
#[persist(component)]
pub struct Guards(pub LootKey);

/// The source of all chance, so that a loaded game goes on exactly as it would have.
#[derive(Persist)]
#[persist(resource)]
pub struct Dice(#[persist(with = generator_state)] pub fastrand::Rng);

mod generator_state {
    pub type Saved = u64;

    pub fn save(generator: &fastrand::Rng) -> u64 {
        generator.get_seed()
    }

    pub fn load(state: u64) -> fastrand::Rng {
        fastrand::Rng::with_seed(state)
    }
}

/// How ratatui's colours are saved: by name.
#[derive(Persist)]
#[persist(foreign = Color)]
pub struct SavedColor(String);

impl From<&Color> for SavedColor {
    fn from(color: &Color) -> Self {
        Self(color.to_string())
    }
}

impl TryFrom<SavedColor> for Color {
    type Error = ParseColorError;

    fn try_from(saved: SavedColor) -> Result<Self, ParseColorError> {
        saved.0.parse()
    }
}

/// The header of a save, which menus read without loading it.
#[derive(Persist, Debug, PartialEq, Eq)]
#[persist(version = 2)]
pub struct Summary {
    floor: u32,
    turn: u64,
    #[persist(since = 2)]
    kills: u32,
}

impl Summary {
    pub fn of(world: &World) -> Self {
        let hero = the::<Hero>(world);
        Self { floor: hero_position(world).floor, turn: hero.turn, kills: hero.kills }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "floor {}, turn {}, {} slain", self.floor, self.turn, self.kills)
    }
}

impl Floor {
    pub fn index((x, y): Spot) -> Option<usize> {
        ((0..WIDTH).contains(&x) && (0..HEIGHT).contains(&y)).then(|| (y * WIDTH + x) as usize)
    }

    pub fn tile(&self, spot: Spot) -> Tile {
        Self::index(spot).map_or(Tile::Wall, |index| self.tiles[index])
    }

    fn validate(&self) -> Result<(), String> {
        let count = self.tiles.len();
        if count == (WIDTH * HEIGHT) as usize {
            Ok(())
        } else {
            Err(format!("it has {count} tiles"))
        }
    }
}

pub fn has_hero(world: &World) -> bool {
    owner_of::<Hero>(world).is_some()
}

pub fn hero(world: &World) -> Entity {
    owner_of::<Hero>(world).expect("a game is in play")
}

pub fn hero_position(world: &World) -> Position {
    *part_of(world, hero(world))
}

/// The one `T` of the world: the hero, the loaded floor, or a resource.
pub fn the<T: hecs::Component>(world: &World) -> hecs::RefMut<'_, T> {
    part_of(world, owner_of::<T>(world).expect("a game is in play"))
}

pub fn part_of<T: hecs::Component>(world: &World, entity: Entity) -> hecs::RefMut<'_, T> {
    world.get::<&mut T>(entity).expect("creatures have all their components")
}

fn owner_of<T: hecs::Component>(world: &World) -> Option<Entity> {
    world.query::<Entity>().with::<&T>().iter().next()
}

pub fn spot_of(position: Position) -> Spot {
    (position.x, position.y)
}
