use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Health")]
struct Health {
    current: u32,
    shield: u32,
    max: u32,
}

fn main() {}
