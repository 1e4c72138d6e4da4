use persist::Persist;

mod inventory {
    #[derive(persist::Persist)]
    #[persist(name = "game.Item")]
    pub struct Thing(u16);
}

#[derive(Persist)]
#[persist(name = "game.Bag")]
struct Bag {
    items: Vec<inventory::Thing>,
    pouch: Option<inventory::Thing>,
}

fn main() {}
