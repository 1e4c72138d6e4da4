use persist::Persist;

#[derive(Persist)]
struct Health {
    #[persist(parent)]
    current: u32,
}

fn main() {}
