use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, retired(slot = 1, variant = Shield(u16), until = 2))]
struct Health {
    current: u32,
}

#[derive(Persist)]
#[persist(version = 2, retired(slot = 1, field = sling, ty = u8, until = 2))]
#[persist(retired(slot = 1, variant = Sling, ty = u8, until = 2))]
enum Weapon {
    Fist,
}

fn main() {}
