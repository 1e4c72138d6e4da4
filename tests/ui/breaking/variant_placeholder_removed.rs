use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Wand", version = 2)]
enum Wand {
    Plain,
}

fn main() {}
