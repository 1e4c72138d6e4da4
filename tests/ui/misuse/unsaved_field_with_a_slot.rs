use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
struct Health {
    #[persist(skip, since = 2)]
    current: u32,
    #[persist(skip, keep)]
    max: u32,
}

fn main() {}
