use persist::Persist;

struct Texture;

#[derive(Persist)]
struct Health {
    bar: Texture,
}

fn main() {}
