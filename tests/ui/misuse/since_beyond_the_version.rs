use persist::Persist;

#[derive(Persist)]
struct Health {
    current: u32,
    #[persist(since = 2)]
    max: u32,
}

fn main() {}
