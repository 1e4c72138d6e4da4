use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Armour", version = 2)]
struct Armour {
    weight: u32,
    colour: u16,
    #[persist(since = 2, was = "class")]
    rating: u32,
}

fn main() {}
