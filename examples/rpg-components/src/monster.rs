//! A parent chain of three levels. A hook can rely on its parent's, and never calls it.

use persist::Persist;

/// Anything that appears on the map.
#[derive(Persist, Clone, Debug, PartialEq, Eq)]
#[persist(name = "rpg.Thing", after_load)]
pub struct Thing {
    /// What the game calls it.
    pub name: String,
    /// The character that stands for it: the first of its name.
    #[persist(skip)]
    pub glyph: char,
}

impl Thing {
    fn after_load(&mut self, _old: u32, _new: u32) {
        self.glyph = glyph_of(&self.name);
    }
}

fn glyph_of(name: &str) -> char {
    name.chars().next().unwrap_or('?')
}

/// A thing that fights.
#[derive(Persist, Clone, Debug, PartialEq, Eq)]
#[persist(name = "rpg.Creature", version = 2, after_load)]
pub struct Creature {
    /// The creature as a thing.
    #[persist(parent)]
    pub thing: Thing,
    /// The damage of a blow, for each level.
    pub strength: u32,
    /// How seasoned it is.
    #[persist(since = 2, default = 1)]
    pub level: u32,
    /// The damage of a blow.
    #[persist(skip)]
    pub damage: u32,
}

impl Creature {
    fn after_load(&mut self, _old: u32, _new: u32) {
        self.damage = self.strength.saturating_mul(self.level);
    }
}

/// A creature that the game controls.
#[derive(Persist, Clone, Debug, PartialEq, Eq)]
#[persist(name = "rpg.Monster", component, portable, after_load)]
pub struct Monster {
    /// The monster as a creature.
    #[persist(parent)]
    pub creature: Creature,
    /// Whether it has noticed anyone.
    pub awake: bool,
    /// The gold that it drops.
    #[persist(skip)]
    pub bounty: u32,
}

impl Monster {
    /// A sleeping monster.
    pub fn new(name: &str, strength: u32, level: u32) -> Self {
        let thing = Thing { name: name.to_owned(), glyph: glyph_of(name) };
        let creature = Creature { thing, strength, level, damage: strength.saturating_mul(level) };
        Self { bounty: bounty_for(&creature), creature, awake: false }
    }

    fn after_load(&mut self, _old: u32, _new: u32) {
        self.bounty = bounty_for(&self.creature);
    }
}

fn bounty_for(creature: &Creature) -> u32 {
    creature.damage.saturating_mul(2)
}
