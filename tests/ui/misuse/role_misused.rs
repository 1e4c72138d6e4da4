use persist::Persist;

#[derive(Persist)]
#[persist(component, resource)]
struct Health {
    current: u32,
}

#[derive(Persist)]
#[persist(portable)]
struct Mana {
    current: u32,
}

fn main() {}
