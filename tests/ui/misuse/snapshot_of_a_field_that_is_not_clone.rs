use persist::Persist;

#[derive(Persist)]
struct Shield;

#[derive(Persist)]
struct Health {
    shield: Shield,
}

fn main() {
    Health { shield: Shield }.snapshot();
}
