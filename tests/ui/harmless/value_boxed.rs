use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Item")]
struct Item(u16);

#[derive(Persist)]
#[persist(name = "game.Bag")]
struct Bag {
    items: Vec<Item>,
    pouch: Option<Box<Item>>,
}

fn main() {}
