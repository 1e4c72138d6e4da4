use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, retired(slot = 2, field = shield, ty = u16, until = 2))]
struct Health {
    current: u32,
}

fn main() {}
