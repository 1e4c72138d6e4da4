use persist::Persist;

#[derive(Persist)]
struct Health {
    #[persist(slot = 1)]
    max: u32,
    current: u32,
}

fn main() {}
