use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, upgrade(to = 2, with = step))]
struct Health {
    current: u32,
}

fn step(old: HealthV1) -> Health {
    Health { current: old.current }
}

fn main() {}
