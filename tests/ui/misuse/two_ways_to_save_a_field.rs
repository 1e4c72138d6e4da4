use persist::Persist;

#[derive(Persist)]
struct Health {
    #[persist(via = u32, serde)]
    current: u32,
}

fn main() {}
