use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Armour", version = 2)]
#[persist(retired(slot = 1, field = dents, ty = u16, until = 2))]
#[persist(retired(slot = 0, field = weight, ty = u32, until = 2))]
struct Armour {
    #[persist(since = 2, was = "class")]
    rating: u32,
}

fn main() {}
