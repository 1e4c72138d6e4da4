use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
#[persist(retired(slot = 0, field = shield, ty = u16, until = 2))]
#[persist(retired(slot = 0, field = armour, ty = u16, until = 2))]
struct Health {
    current: u32,
}

fn main() {}
