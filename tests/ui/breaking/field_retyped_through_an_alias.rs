use persist::Persist;

type Points = i64;

#[derive(Persist)]
#[persist(name = "game.Health")]
struct Health {
    current: u32,
    max: Points,
}

fn main() {}
