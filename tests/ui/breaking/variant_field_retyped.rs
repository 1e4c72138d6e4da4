use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Fist,
    Bow { arrows: u8, range: f32 },
}

fn main() {}
