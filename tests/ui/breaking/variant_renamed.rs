use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Hand,
    Bow { arrows: u8, range: u8 },
}

fn main() {}
