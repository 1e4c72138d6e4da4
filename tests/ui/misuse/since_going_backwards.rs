use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
struct Health {
    #[persist(since = 2)]
    max: u32,
    current: u32,
}

fn main() {}
