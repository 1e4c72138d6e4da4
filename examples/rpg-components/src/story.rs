//! A resource: one value for the whole world.

use persist::Persist;

/// Something that is true or false of the story so far. New flags go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// The way back to the surface is open. True at the start.
    GateOpen,
    /// The hero has killed a monster.
    FirstBlood,
    /// The hero has been below the first floor.
    WentDeeper,
    /// The hero has found a key.
    FoundKey,
}

/// Saves from before a flag existed take its value from here.
const INITIAL: [bool; 4] = [true, false, false, false];

/// The state of every [`Flag`].
#[derive(Persist, Clone, Debug, PartialEq, Eq)]
#[persist(name = "rpg.StoryFlags", resource, portable)]
pub struct StoryFlags {
    #[persist(default = INITIAL)]
    flags: [bool; INITIAL.len()],
}

impl StoryFlags {
    /// Whether `flag` is set.
    pub fn get(&self, flag: Flag) -> bool {
        self.flags[flag as usize]
    }

    /// Sets or clears `flag`.
    pub fn set(&mut self, flag: Flag, value: bool) {
        self.flags[flag as usize] = value;
    }
}

impl Default for StoryFlags {
    fn default() -> Self {
        Self { flags: INITIAL }
    }
}
