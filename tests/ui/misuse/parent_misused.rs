use persist::Persist;

#[derive(Persist)]
struct Health {
    #[persist(parent(first))]
    current: u32,
    #[persist(parent, serde)]
    max: u32,
}

fn main() {}
