use persist::Persist;

#[derive(Persist)]
struct Shield;

#[derive(Persist)]
#[persist(version = 2)]
struct Health {
    #[persist(since = 2)]
    shield: Shield,
}

fn main() {}
