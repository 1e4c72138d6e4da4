use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Health", version = 2)]
struct Health {
    current: u32,
    #[persist(since = 2)]
    max: u32,
}

fn main() {}
