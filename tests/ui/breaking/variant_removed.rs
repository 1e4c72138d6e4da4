use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Weapon")]
enum Weapon {
    Fist,
}

fn main() {}
