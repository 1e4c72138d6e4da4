use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Elf")]
struct Elf;

#[derive(Persist)]
#[persist(name = "game.Knight")]
struct Knight {
    #[persist(parent)]
    base: Elf,
}

fn main() {}
