use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Wand", version = 2)]
enum Wand {
    Cursed(u8),
    Plain,
}

fn main() {}
