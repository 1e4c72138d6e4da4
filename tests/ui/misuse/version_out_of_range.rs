use persist::Persist;

#[derive(Persist)]
#[persist(version = 0)]
struct Health {
    current: u32,
}

#[derive(Persist)]
#[persist(version = 20260101)]
struct Mana {
    current: u32,
}

fn main() {}
