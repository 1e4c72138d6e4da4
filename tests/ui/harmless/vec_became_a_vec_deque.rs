use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Item")]
struct Item(u16);

#[derive(Persist)]
#[persist(name = "game.Bag")]
struct Bag {
    items: std::collections::VecDeque<Item>,
    pouch: Option<Item>,
}

fn main() {}
