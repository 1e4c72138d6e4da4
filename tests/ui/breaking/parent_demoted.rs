use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Human")]
struct Human;

#[derive(Persist)]
#[persist(name = "game.Knight")]
struct Knight {
    base: Human,
}

fn main() {}
