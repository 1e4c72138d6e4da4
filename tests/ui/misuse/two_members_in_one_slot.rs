use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, retired(slot = 0, field = shield, ty = u16, until = 2))]
struct Health {
    #[persist(slot = 0)]
    current: u32,
}

fn main() {}
