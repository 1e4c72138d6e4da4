//! Fields and types that are saved as something else: `with`, `via`, `foreign` and `serde`.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use persist::{ErrorKind, Persist};
use serde::{Deserialize, Serialize};

use crate::{reload, round_trip, try_reload};

mod as_text {
    use std::net::{AddrParseError, Ipv4Addr};

    pub type Saved = String;

    pub fn save(address: &Ipv4Addr) -> String {
        address.to_string()
    }

    pub fn load(text: String) -> Result<Ipv4Addr, AddrParseError> {
        text.parse()
    }
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "Server")]
struct Server {
    #[persist(with = as_text)]
    address: Ipv4Addr,
}

#[test]
fn a_field_is_saved_as_what_its_module_makes() {
    #[derive(Persist)]
    #[persist(name = "Server")]
    struct Plain {
        address: String,
    }

    let server = Server { address: Ipv4Addr::LOCALHOST };
    round_trip(&server);
    assert_eq!(reload::<Plain>(&server).address, "127.0.0.1");
    let error = try_reload::<Server>(&Plain { address: "home".into() }).unwrap_err();
    assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Invalid, "address".into()));
}

#[test]
fn a_retired_field_keeps_its_conversion() {
    #[derive(Persist, Debug, PartialEq)]
    #[persist(name = "Server", version = 2, upgrade(to = 2, with = note_if_local))]
    #[persist(retired(slot = 0, field = address, ty = Ipv4Addr, with = as_text, until = 2))]
    struct Host {
        #[persist(since = 2)]
        local: bool,
    }

    fn note_if_local(old: HostV1) -> HostV2 {
        HostV2 { local: old.address.is_loopback() }
    }

    assert_eq!(reload::<Host>(&Server { address: Ipv4Addr::LOCALHOST }), Host { local: true });
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "Even", version = 2, with = halved, upgrade(to = 2, with = parse_half))]
#[persist(retired(slot = 0, ty = String, until = 2))]
struct Even(u32);

fn parse_half(old: EvenV1) -> Result<EvenV2, std::num::ParseIntError> {
    old.0.parse().map(EvenV2)
}

mod halved {
    use super::Even;

    pub type Saved = u32;

    pub fn save(even: &Even) -> Result<u32, &'static str> {
        if even.0.is_multiple_of(2) { Ok(even.0 / 2) } else { Err("odd") }
    }

    pub fn load(half: u32) -> Even {
        Even(half * 2)
    }
}

#[test]
fn a_whole_type_is_saved_through_a_conversion_that_may_fail() {
    round_trip(&Even(8));
    assert_eq!(Even(8).snapshot().unwrap().0, 4);
    assert_eq!(persist::to_vec(&Even(7)).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_converted_type_can_change_what_it_is_saved_as() {
    #[derive(Persist)]
    #[persist(name = "Even")]
    struct OldEven(String);

    assert_eq!(reload::<Even>(&OldEven("21".into())), Even(42));
}

/// Stands for another crate's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rgb([u8; 3]);

#[derive(Persist)]
#[persist(foreign = Rgb)]
struct SavedRgb(u8, u8, u8);

impl From<&Rgb> for SavedRgb {
    fn from(&Rgb([red, green, blue]): &Rgb) -> Self {
        Self(red, green, blue)
    }
}

impl From<SavedRgb> for Rgb {
    fn from(saved: SavedRgb) -> Self {
        Self([saved.0, saved.1, saved.2])
    }
}

#[test]
fn a_foreign_type_is_described_once_and_used_at_any_depth() {
    #[derive(Persist, Debug, PartialEq)]
    struct Theme<T> {
        #[persist(via = SavedRgb)]
        ink: Rgb,
        #[persist(via = BTreeMap<SavedRgb, Vec<(Option<SavedRgb>, T)>>)]
        blends: BTreeMap<Rgb, Vec<(Option<Rgb>, T)>>,
    }

    let (ink, paper) = (Rgb([1, 2, 3]), Rgb([4, 5, 6]));
    round_trip(&Theme { ink, blends: [(paper, vec![(Some(ink), 'a'), (None, 'b')])].into() });
    assert_eq!(SavedRgb::from(&ink).snapshot().2, 3);
}

#[test]
fn serde_types_round_trip_with_untagged_flatten_and_skipped_fields() {
    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(untagged)]
    enum Setting {
        Number(i64),
        Text(String),
    }

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct Config {
        #[serde(skip_serializing_if = "Option::is_none")]
        title: Option<String>,
        #[serde(flatten)]
        rest: BTreeMap<String, Setting>,
    }

    #[derive(Persist, Debug, PartialEq)]
    struct Mod<T>(#[persist(serde)] T);

    let rest = [("a".into(), Setting::Number(-1)), ("b".into(), Setting::Text("x".into()))].into();
    round_trip(&Mod(Config { title: None, rest }));
}

#[test]
fn a_variant_passes_a_conversion_on_to_its_only_field() {
    #[derive(Persist, Debug, PartialEq)]
    enum Peer {
        #[persist(with = as_text)]
        Remote(Ipv4Addr),
    }

    round_trip(&Peer::Remote(Ipv4Addr::BROADCAST));
}
