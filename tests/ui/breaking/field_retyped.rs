use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Health")]
struct Health {
    current: u32,
    max: f32,
}

fn main() {}
