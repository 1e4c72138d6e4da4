use persist::Persist;

#[derive(Persist)]
#[persist(with = as_text)]
struct Health {
    #[persist(skip)]
    current: u32,
}

mod as_text {
    pub type Saved = String;
}

fn main() {}
