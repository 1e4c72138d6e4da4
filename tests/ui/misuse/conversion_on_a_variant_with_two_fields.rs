use persist::Persist;

#[derive(Persist)]
enum Weapon {
    #[persist(serde)]
    Bow(u8, u8),
}

fn main() {}
