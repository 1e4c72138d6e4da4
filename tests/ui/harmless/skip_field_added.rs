use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Item")]
struct Item(u16);

#[derive(Persist)]
#[persist(name = "game.Bag")]
struct Bag {
    items: Vec<Item>,
    #[persist(skip)]
    weight: u32,
    pouch: Option<Item>,
}

fn main() {}
