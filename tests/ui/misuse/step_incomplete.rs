use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
#[persist(upgrade(to = 2))]
#[persist(upgrade(with = step))]
struct Health {
    current: u32,
}

fn main() {}
