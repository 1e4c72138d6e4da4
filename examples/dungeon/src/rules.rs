//! One turn of play.

use std::collections::VecDeque;

use hecs::{Entity, World};
use persist::StableId;
use rpg_components::{Backpack, Flag, Health, Item, Monster, Position, StoryFlags, Target};

use crate::state::{
    Dice, Floor, Guards, HERO, Hero, Spot, Tile, hero, hero_position, part_of, spot_of, the,
};

/// How far away a monster notices the hero, and other monsters.
const SIGHT: i32 = 5;
const SCENT: i32 = 12;
const POTION_POINTS: u32 = 30;

#[derive(Clone, Copy)]
pub enum Action {
    /// Walks by so many columns and rows, or attacks what stands there.
    Step(Spot),
    Drink,
    Wait,
}

/// Plays a turn on the loaded floor, and tells what happened.
pub fn play(world: &mut World, action: Action) -> Vec<String> {
    let mut turn = Turn { world, news: Vec::new() };
    turn.hero_acts(action);
    if hero_position(turn.world).floor == the::<Floor>(turn.world).depth {
        creatures(turn.world).into_iter().for_each(|monster| turn.monster_acts(monster.entity));
    }
    the::<Hero>(turn.world).turn += 1;
    turn.news
}

pub fn is_dead(world: &World, creature: Entity) -> bool {
    part_of::<Health>(world, creature).current == 0
}

/// The first step of a shortest walk from `from` to a spot that `is_goal` accepts.
pub fn first_step(floor: &Floor, from: Spot, is_goal: impl Fn(Spot) -> bool) -> Option<Spot> {
    let mut seen = vec![false; floor.tiles.len()];
    let mut frontier = VecDeque::from([(from, None)]);
    while let Some(((x, y), first)) = frontier.pop_front() {
        for step in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
            let (next, first) = ((x + step.0, y + step.1), first.or(Some(step)));
            if is_goal(next) {
                return first;
            }
            if floor.tile(next) == Tile::Ground
                && !std::mem::replace(&mut seen[Floor::index(next)?], true)
            {
                frontier.push_back((next, first));
            }
        }
    }
    None
}

#[derive(Clone, Copy)]
struct Creature {
    entity: Entity,
    id: StableId,
    spot: Spot,
}

/// In the order of their ids, which unlike the ECS's order is the same after a load.
fn creatures(world: &World) -> Vec<Creature> {
    let mut query = world.query::<(Entity, &StableId, &Position)>().with::<&Health>();
    let mut all: Vec<_> =
        query.iter().map(|(entity, &id, &at)| Creature { entity, id, spot: spot_of(at) }).collect();
    all.sort_by_key(|creature| creature.id);
    all
}

fn distance(from: Spot, to: Spot) -> i32 {
    (from.0 - to.0).abs() + (from.1 - to.1).abs()
}

struct Turn<'a> {
    world: &'a mut World,
    news: Vec<String>,
}

impl Turn<'_> {
    fn hero_acts(&mut self, action: Action) {
        let hero = hero(self.world);
        match action {
            Action::Step(step) if self.step(hero, step) => self.hero_arrives(hero),
            Action::Drink if part_of::<Backpack>(self.world, hero).take(Item::Potion) => {
                part_of::<Health>(self.world, hero).heal(POTION_POINTS);
                self.news.push("You drink a potion.".into());
            }
            Action::Drink => self.news.push("You have no potion.".into()),
            Action::Step(_) | Action::Wait => {}
        }
    }

    fn hero_arrives(&mut self, hero: Entity) {
        let (mut floor, mut story) = (the::<Floor>(self.world), the::<StoryFlags>(self.world));
        let (mut position, mut backpack) =
            (part_of::<Position>(self.world, hero), part_of::<Backpack>(self.world, hero));
        let key = Item::Key { floor: floor.depth };
        let found =
            floor.loot.iter().find(|(_, loot)| loot.spot == spot_of(*position)).map(|(key, _)| key);
        if let Some(loot) = found.and_then(|found| floor.loot.remove(found)) {
            backpack.add(loot.stack.item, loot.stack.count);
            self.news.push(format!(
                "You find {} x {}.",
                loot.stack.count,
                item_name(loot.stack.item)
            ));
            if loot.stack.item == key {
                story.set(Flag::FoundKey, true);
            }
        }
        match floor.tile(spot_of(*position)) {
            Tile::StairsDown if floor.stairs_locked && !backpack.take(key) => {
                self.news.push("The stairs are locked. Their key is on this floor.".into());
            }
            Tile::StairsDown => {
                floor.stairs_locked = false;
                position.floor += 1;
                story.set(Flag::WentDeeper, true);
                story.set(Flag::GateOpen, false);
                self.news.push(format!("You descend to floor {}.", position.floor));
            }
            Tile::StairsUp if position.floor > 1 => {
                position.floor -= 1;
                self.news.push(format!("You climb to floor {}.", position.floor));
            }
            Tile::StairsUp if story.get(Flag::GateOpen) => {
                self.news.push("Daylight. But your fortune lies below.".into())
            }
            Tile::StairsUp => self.news.push("The gate has fallen shut.".into()),
            Tile::Wall | Tile::Ground => {}
        }
    }

    fn monster_acts(&mut self, monster: Entity) {
        if !self.world.satisfies::<&Monster>(monster) {
            return;
        }
        let from = spot_of(*part_of(self.world, monster));
        let victim = self.choose_victim(monster, from);
        *part_of(self.world, monster) = Target(victim.map(|victim| victim.id));
        part_of::<Monster>(self.world, monster).awake |= victim.is_some();
        let step = victim
            .and_then(|victim| first_step(&the(self.world), from, |spot| spot == victim.spot));
        step.into_iter().for_each(|step| _ = self.step(monster, step));
    }

    /// The hero if near; else the victim that it had, if that lives; else any other kind of monster.
    fn choose_victim(&self, monster: Entity, from: Spot) -> Option<Creature> {
        let guarded = self.world.get::<&Guards>(monster).map(|guards| guards.0);
        let is_guarding =
            guarded.is_ok_and(|loot| the::<Floor>(self.world).loot.contains_key(loot));
        let (sight, scent) = if is_guarding { (1, 1) } else { (SIGHT, SCENT) };
        let (Target(before), kind) = (*part_of(self.world, monster), self.name(monster));
        let others = creatures(self.world);
        let hero =
            others.iter().find(|other| other.id == HERO && distance(from, other.spot) <= sight);
        let before = || others.iter().find(|other| Some(other.id) == before);
        let prey = || {
            others.iter().find(|other| {
                other.id != HERO
                    && distance(from, other.spot) <= scent
                    && self.name(other.entity) != kind
            })
        };
        hero.or_else(before).or_else(prey).copied()
    }

    /// Whether the creature moved, instead of attacking or meeting a wall.
    fn step(&mut self, creature: Entity, (columns, rows): Spot) -> bool {
        let from: Position = *part_of(self.world, creature);
        let to = Position { x: from.x + columns, y: from.y + rows, ..from };
        if let Some(other) =
            creatures(self.world).into_iter().find(|other| other.spot == spot_of(to))
        {
            self.attack(creature, other.entity);
            return false;
        }
        let is_open = the::<Floor>(self.world).tile(spot_of(to)) != Tile::Wall;
        if is_open {
            *part_of(self.world, creature) = to;
        }
        is_open
    }

    fn attack(&mut self, attacker: Entity, victim: Entity) {
        let hero = hero(self.world);
        let might = match self.world.get::<&Monster>(attacker) {
            Ok(monster) => monster.creature.damage,
            Err(_) => 4 + 3 * hero_position(self.world).floor,
        };
        let damage = the::<Dice>(self.world).0.u32(might / 2..=might);
        part_of::<Health>(self.world, victim).hurt(damage);
        let is_slain = is_dead(self.world, victim);
        let deed = if is_slain { "slays".into() } else { format!("deals {damage} to") };
        self.news.push(format!("The {} {deed} the {}.", self.name(attacker), self.name(victim)));
        if !is_slain || victim == hero {
            return;
        }
        if attacker == hero {
            let bounty = part_of::<Monster>(self.world, victim).bounty;
            part_of::<Backpack>(self.world, hero).add(Item::Gold, bounty);
            the::<Hero>(self.world).kills += 1;
            the::<StoryFlags>(self.world).set(Flag::FirstBlood, true);
        }
        self.world.despawn(victim).expect("it was just hit");
    }

    fn name(&self, creature: Entity) -> String {
        self.world
            .get::<&Monster>(creature)
            .map_or("hero".into(), |monster| monster.creature.thing.name.clone())
    }
}

pub fn item_name(item: Item) -> String {
    match item {
        Item::Gold => "gold".into(),
        Item::Potion => "potion".into(),
        Item::Key { floor } => format!("key {floor}"),
    }
}
