use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, retired(slot = 1, field = shield, ty = u16, since = 2, until = 2))]
struct Health {
    current: u32,
}

fn main() {}
