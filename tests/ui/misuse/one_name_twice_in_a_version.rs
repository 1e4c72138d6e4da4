use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, retired(slot = 0, field = current, ty = u16, until = 2))]
struct Health {
    current: u32,
}

fn main() {}
