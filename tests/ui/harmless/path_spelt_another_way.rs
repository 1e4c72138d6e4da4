use persist::Persist;

type Maybe<T> = core::option::Option<T>;

#[derive(Persist)]
#[persist(name = "game.Item")]
struct Item(u16);

#[derive(Persist)]
#[persist(name = "game.Bag")]
struct Bag {
    items: std::vec::Vec<crate::Item>,
    pouch: Maybe<self::Item>,
}

fn main() {}
