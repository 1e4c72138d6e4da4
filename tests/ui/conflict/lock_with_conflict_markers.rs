use persist::Persist;

#[derive(Persist)]
struct Health;

fn main() {}
