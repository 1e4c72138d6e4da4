use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Fist,
    Bow { arrows: u8, range: u8 },
    Axe,
}

fn main() {}
