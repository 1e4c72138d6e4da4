use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
#[persist(retired(field = shield, ty = u16, until = 2))]
#[persist(retired(slot = 1, field = shield, ty = u16))]
#[persist(retired(slot = 1, field = shield, until = 2))]
#[persist(retired(slot = 1, ty = u16, until = 2))]
struct Health {
    current: u32,
}

fn main() {}
