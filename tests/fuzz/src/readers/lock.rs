//! The text of `persist.lock`, and the rules that compare its entries.

#[path = "../../../../persist-derive/src/lock/shared"]
#[expect(dead_code, reason = "the derive and `check!` use the rest")]
mod shared {
    pub mod entry;
    pub mod parse;
    mod placeholder;
    pub mod rules;
}

use std::collections::BTreeMap;

use persist::Persist;

const RELEASES: &str = "\
format 1
struct game.Health; version 1
  0 current: u16
  1 shield: [u8; 2]
end game.Health
struct game.Health; version 3; was game.Life
  0 current: u32; was points; parent
  1 shield: [u8; 2]; until 3
  2 max: Option<game.Stack<u8>>; since 2
end game.Health
enum game.Stack<u8>; version 2
  0 Empty; until 2
  1 Full; was Filled
  1.0 top: u8
  1.1 rest: Vec<u8>; since 2
  1.2 wide: [Map<u16, (String, std.Result<u8, Vec<f32>>)>; 2]
end game.Stack<u8>
";

pub fn seeds() -> Vec<Vec<u8>> {
    vec![RELEASES.into()]
}

pub fn read(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    for (_, spelled) in text.lines().filter_map(|line| line.split_once(": ")) {
        persist::__private::Fit::of(
            spelled,
            <[BTreeMap<u32, (String, Result<u8, Vec<f64>>)>; 3]>::SHAPE,
        );
    }
    let Ok(entries) = shared::parse::parse(&text) else { return false };
    let built = shared::parse::parse(RELEASES).unwrap();
    for released in &entries {
        built.iter().for_each(|current| drop(shared::rules::compare(released, current)));
    }
    true
}
