use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, version = 3)]
struct Health {
    current: u32,
}

fn main() {}
