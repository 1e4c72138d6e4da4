use persist::Persist;

#[derive(Persist)]
#[repr(C, packed)]
struct Health {
    current: u32,
    #[persist(keep)]
    max: u32,
}

fn main() {}
