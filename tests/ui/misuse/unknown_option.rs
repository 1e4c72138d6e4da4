use persist::Persist;

#[derive(Persist)]
#[persist(versoin = 2)]
struct Health {
    #[persist(skipped)]
    current: u32,
}

#[derive(Persist)]
enum Weapon {
    #[persist(hide)]
    Fist,
}

fn main() {}
