use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Health")]
struct Health {
    current: u32,
    limit: u32,
}

fn main() {}
