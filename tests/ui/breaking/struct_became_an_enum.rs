use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Health")]
enum Health {
    Alive,
}

fn main() {}
