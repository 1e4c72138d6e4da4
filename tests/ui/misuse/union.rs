use persist::Persist;

#[derive(Persist)]
union Health {
    current: u32,
}

fn main() {}
