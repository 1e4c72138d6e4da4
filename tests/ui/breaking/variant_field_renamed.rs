use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Fist,
    Bow { bolts: u8, range: u8 },
}

fn main() {}
