use persist::Persist;

#[derive(Persist)]
#[persist(version = 2, retired(slot = 1, variant = Sling(u8), until = 2))]
enum Weapon {
    Fist,
}

fn main() {}
