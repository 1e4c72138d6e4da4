use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Wand", version = 2, upgrade(to = 2, with = drain))]
#[persist(retired(slot = 0, variant = Charged(bool), until = 2))]
enum Wand {
    Plain,
}

fn drain(_: WandV1) -> WandV2 {
    WandV2::Plain
}

fn main() {}
