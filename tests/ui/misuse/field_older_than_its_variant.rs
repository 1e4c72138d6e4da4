use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
enum Weapon {
    Fist,
    #[persist(since = 2)]
    Bow(#[persist(since = 1)] u8),
}

fn main() {}
