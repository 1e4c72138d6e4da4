use persist::Persist;

#[derive(Persist)]
#[persist(validate = is_alive)]
struct Health {
    current: u32,
}

fn is_alive(health: &Health) -> bool {
    health.current > 0
}

fn main() {}
