use persist::Persist;

#[derive(Persist)]
#[persist(version = 2)]
enum Weapon {
    Fist,
    #[persist(since = 2, default = Self::Fist)]
    Sword,
}

fn main() {}
