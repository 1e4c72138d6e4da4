//! A component made of other derived types, each with a version of its own.

use persist::Persist;

/// A kind of thing that can be carried.
#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq)]
#[persist(name = "rpg.Item")]
pub enum Item {
    /// A coin.
    Gold,
    /// A drink that heals.
    Potion,
    /// Opens the stairs of one floor.
    Key {
        /// The floor that it belongs to.
        floor: u32,
    },
}

/// Some items of one kind.
#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq)]
#[persist(name = "rpg.ItemStack")]
pub struct ItemStack {
    /// The kind.
    pub item: Item,
    /// How many there are.
    pub count: u32,
}

/// What a creature carries.
#[derive(Persist, Clone, Debug, Default, PartialEq, Eq)]
#[persist(name = "rpg.Backpack", component, portable)]
pub struct Backpack {
    /// One stack of each kind, in the order in which they were found.
    pub stacks: Vec<ItemStack>,
}

impl Backpack {
    /// Puts in `count` of `item`.
    pub fn add(&mut self, item: Item, count: u32) {
        match self.stacks.iter_mut().find(|stack| stack.item == item) {
            Some(stack) => stack.count = stack.count.saturating_add(count),
            None => self.stacks.push(ItemStack { item, count }),
        }
    }

    /// Takes out one `item`, and says whether there was one.
    pub fn take(&mut self, item: Item) -> bool {
        let stack = self.stacks.iter_mut().find(|stack| stack.item == item && stack.count > 0);
        let taken = stack.map(|stack| stack.count -= 1).is_some();
        self.stacks.retain(|stack| stack.count > 0);
        taken
    }
}
