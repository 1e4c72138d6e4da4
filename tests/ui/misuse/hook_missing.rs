use persist::Persist;

#[derive(Persist)]
#[persist(after_load)]
struct Health {
    current: u32,
}

fn main() {}
