use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Item", version = 2)]
struct Item(u32, #[persist(since = 2)] bool);

#[derive(Persist)]
#[persist(name = "game.Bag")]
struct Bag {
    items: Vec<Item>,
    pouch: Option<Item>,
}

fn main() {}
