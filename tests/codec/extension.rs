//! What a crate other than persist can add: containers, and forms for foreign types.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use persist::Persist;
use persist::codec::{Place, Reader, Refused, Shape, Writer};

use crate::{assert_round_trips, convert, failure};

/// A list that always has a first element.
#[derive(Debug, PartialEq)]
struct NonEmpty<T>(Vec<T>);

impl<Form: Persist<T>, T> Persist<NonEmpty<T>> for NonEmpty<Form> {
    const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

    fn write(value: &NonEmpty<T>, writer: &mut Writer<'_>, at: Place) {
        writer.list::<Form, T>(at, &value.0);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<NonEmpty<T>, Refused> {
        let elements = reader.list::<Form, T>(at)?;
        if elements.is_empty() {
            Err(reader.refuse("the list is empty"))
        } else {
            Ok(NonEmpty(elements))
        }
    }
}

#[derive(Persist)]
#[persist(name = "Coin")]
struct OldCoin {
    value: u8,
}

#[derive(Persist, Debug, PartialEq)]
#[persist(name = "Coin", version = 2, after_load)]
struct Coin {
    value: u8,
    #[persist(since = 2, default = 7)]
    year: u16,
    #[persist(skip)]
    loaded_from: u32,
}

impl Coin {
    fn after_load(&mut self, old: u32, _new: u32) {
        self.loaded_from = old;
    }
}

#[test]
fn the_elements_of_a_users_container_keep_their_upgrades_and_hooks() {
    let purse: NonEmpty<Coin> = convert(&NonEmpty(vec![OldCoin { value: 3 }])).unwrap();
    assert_eq!(purse.0, [Coin { value: 3, year: 7, loaded_from: 1 }]);
}

#[test]
fn a_users_container_can_refuse_with_a_path() {
    let error = failure(convert::<Vec<NonEmpty<u8>>>(&vec![vec![1_u8], vec![]]));
    assert_eq!(error.to_string(), "[1]: the list is empty");
}

#[derive(Persist)]
#[persist(foreign = Ipv4Addr)]
struct SavedAddress([u8; 4]);

impl From<&Ipv4Addr> for SavedAddress {
    fn from(address: &Ipv4Addr) -> Self {
        Self(address.octets())
    }
}

impl From<SavedAddress> for Ipv4Addr {
    fn from(saved: SavedAddress) -> Self {
        saved.0.into()
    }
}

#[derive(Persist, Debug, PartialEq)]
struct Lobby {
    #[persist(via = Option<SavedAddress>)]
    host: Option<Ipv4Addr>,
    #[persist(via = HashMap<SavedAddress, NonEmpty<(String, SavedAddress)>>)]
    friends: HashMap<Ipv4Addr, NonEmpty<(String, Ipv4Addr)>>,
    #[persist(via = Vec<SavedAddress>)]
    banned: Vec<Ipv4Addr>,
}

#[test]
fn a_foreign_type_is_described_once_and_used_at_any_depth() {
    let friends = (0..9).map(|bits| {
        (Ipv4Addr::from_bits(bits), NonEmpty(vec![("elf".into(), Ipv4Addr::LOCALHOST)]))
    });
    assert_round_trips(Lobby {
        host: Some(Ipv4Addr::LOCALHOST),
        friends: friends.collect(),
        banned: Vec::new(),
    });
}

#[test]
fn a_foreign_type_is_stored_in_columns() {
    let lobby =
        Lobby { host: None, friends: HashMap::new(), banned: vec![Ipv4Addr::LOCALHOST; 30_000] };
    assert!(
        persist::to_vec(&lobby).unwrap().len() < 400,
        "four constant columns should take next to nothing"
    );
}
