use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, upgrade(to = 1, with = step), upgrade(to = 3, with = step))]
#[persist(upgrade(to = 2, with = step), upgrade(to = 2, with = step))]
struct Health {
    current: u32,
}

fn main() {}
