use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Fist,
    Bow { range: u8, arrows: u8 },
}

fn main() {}
