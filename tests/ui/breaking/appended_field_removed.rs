use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Armour", version = 2)]
#[persist(retired(slot = 1, field = dents, ty = u16, until = 2))]
struct Armour {
    weight: u32,
}

fn main() {}
