use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Fist(u8),
    Bow { arrows: u8, range: u8 },
}

fn main() {}
