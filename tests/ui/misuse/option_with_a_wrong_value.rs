use persist::Persist;

#[derive(Persist)]
#[persist(name = Health)]
#[persist(version)]
struct Health {
    #[persist(was = "")]
    current: u32,
}

fn main() {}
