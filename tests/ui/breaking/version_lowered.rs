use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Armour")]
struct Armour {
    weight: u32,
}

fn main() {}
