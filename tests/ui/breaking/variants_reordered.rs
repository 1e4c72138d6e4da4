use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Bow { arrows: u8, range: u8 },
    Fist,
}

fn main() {}
