//! Makes a new game, and floors that nobody has visited.

use fastrand::Rng;
use hecs::World;
use persist::world::IdAllocator;
use ratatui::style::Color;
use rpg_components::{Backpack, Health, Item, ItemStack, Monster, Position, Target};
use slotmap::SlotMap;

use crate::state::{Dice, Floor, Guards, HEIGHT, HERO, Hero, Loot, Spot, Tile, WIDTH, the};

const ROOMS: i32 = 6;
const STONES: [Color; 4] = [
    Color::Rgb(176, 141, 87),
    Color::Rgb(106, 153, 120),
    Color::Rgb(110, 140, 190),
    Color::Rgb(170, 110, 150),
];

pub fn beginning(world: &mut World, seed: u64) {
    let (x, y) = stairs_below(0);
    world.spawn((
        HERO,
        Hero::default(),
        Position { x, y, floor: 1 },
        Health::new(100, 100),
        Backpack::default(),
    ));
    world.spawn((Dice(Rng::with_seed(seed)),));
}

/// The stairs between this floor and the next are in the same spot on both.
pub fn stairs_below(depth: u32) -> Spot {
    (if depth.is_multiple_of(2) { 4 } else { WIDTH - 5 }, HEIGHT / 2)
}

pub fn floor(world: &mut World, &depth: &u32, ids: &IdAllocator) {
    let mut dice = the::<Dice>(world).0.fork();
    let stone = STONES[depth as usize % STONES.len()];
    let tiles = vec![Tile::Wall; (WIDTH * HEIGHT) as usize];
    let mut floor = Floor { depth, tiles, loot: SlotMap::with_key(), stairs_locked: true, stone };

    let (up, down) = (stairs_below(depth - 1), stairs_below(depth));
    let rooms: Vec<Spot> = (1..=ROOMS)
        .map(|room| (up.0 + (down.0 - up.0) * room / (ROOMS + 1), dice.i32(3..HEIGHT - 3)))
        .collect();
    let route = [&[up], rooms.as_slice(), &[down]].concat();
    for (&from, &to) in route.iter().zip(&route[1..]) {
        let reach = dice.i32(1..=2);
        lay(&mut floor, (from.0 - 2, from.1 - reach), (from.0 + 2, from.1 + reach), Tile::Ground);
        lay(&mut floor, from, (to.0, from.1), Tile::Ground);
        lay(&mut floor, (to.0, from.1), to, Tile::Ground);
    }
    lay(&mut floor, up, up, Tile::StairsUp);
    lay(&mut floor, down, down, Tile::StairsDown);

    let key_room = dice.usize(..rooms.len());
    for (room, &(x, y)) in rooms.iter().enumerate() {
        let stack = match dice.bool() {
            _ if room == key_room => ItemStack { item: Item::Key { floor: depth }, count: 1 },
            true => ItemStack { item: Item::Potion, count: 1 },
            false => ItemStack { item: Item::Gold, count: dice.u32(3..20) },
        };
        let loot = floor.loot.insert(Loot { spot: (x + 1, y), stack });
        let (name, strength, points) =
            [("rat", 1, 6), ("bat", 1, 4), ("goblin", 2, 10)][dice.usize(..3)];
        let (monster, health) =
            (Monster::new(name, strength, depth), Health::new(points * depth, points * depth));
        let entity = world.spawn((
            ids.allocate(),
            monster,
            health,
            Position { x, y, floor: depth },
            Target(None),
        ));
        if room % 2 == 0 {
            world.insert_one(entity, Guards(loot)).expect("it was just spawned");
        }
    }
    world.spawn((ids.allocate(), floor));
}

/// Fills the rectangle between two corners.
fn lay(floor: &mut Floor, (x1, y1): Spot, (x2, y2): Spot, tile: Tile) {
    let spots =
        (y1.min(y2)..=y1.max(y2)).flat_map(|y| (x1.min(x2)..=x1.max(x2)).map(move |x| (x, y)));
    spots.filter_map(Floor::index).for_each(|index| floor.tiles[index] = tile);
}
