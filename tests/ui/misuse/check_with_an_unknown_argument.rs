fn main() {
    persist::testing::check!(deleted("game.Pet"));
}
