use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Armour", version = 3)]
#[persist(retired(slot = 1, field = dents, ty = u16, until = 2))]
struct Armour {
    weight: u32,
    #[persist(since = 2, was = "class")]
    rating: u32,
    #[persist(since = 2)]
    colour: u8,
}

fn main() {}
