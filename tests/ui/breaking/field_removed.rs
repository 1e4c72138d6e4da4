use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Health")]
struct Health {
    max: u32,
}

fn main() {}
