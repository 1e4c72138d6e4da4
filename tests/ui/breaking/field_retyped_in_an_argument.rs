use persist::Persist;

#[derive(Persist)]
#[persist(name = "game.Stack")]
struct Stack<T>(Vec<T>);

#[derive(Persist)]
#[persist(name = "game.Party")]
struct Party {
    members: Stack<String>,
}

fn main() {}
