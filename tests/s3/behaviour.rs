//! What must hold on any server. Each check runs on the mock and on a real one.

use std::sync::Barrier;
use std::{env, thread};

use persist::archive::{Archive, Entry, Key, Target};
use persist::saves::Held;
use persist::saves::To;
use persist::storage::{Location, S3, Storage, check_conformance};
use persist::{ErrorKind, Options, Saves, Slots};

use crate::mock::Mock;
use crate::{BUCKET, kind_of, noise, settings, slot};

const WRITERS: usize = 8;

/// Makes a client of its own, as another machine would, for one folder that starts empty.
type Connect<'a> = &'a (dyn Fn() -> S3 + Sync);

macro_rules! on_each_server {
    ($($check:ident,)*) => {
        mod on_the_mock {$(
            #[test]
            fn $check() {
                let mock = super::Mock::start();
                super::$check(&|| mock.store());
            }
        )*}

        mod on_a_real_server {$(
            #[test]
            #[ignore = "needs the S3 server that .ci/s3 starts"]
            fn $check() {
                let folder = fastrand::u64(..);
                super::$check(&|| super::real_store(folder));
            }
        )*}
    };
}

on_each_server! {
    the_back_end_conforms,
    eight_writers_lose_no_update,
    of_eight_saves_to_one_slot_one_lands,
    a_machine_spares_a_slot_that_another_has_saved_since,
    a_listing_has_every_page,
    a_subfolder_is_a_store_of_its_own,
    a_save_is_copied_there_and_back,
    two_machines_share_a_players_saves,
}

fn real_store(folder: u64) -> S3 {
    let [endpoint, key, secret] = ["ENDPOINT", "KEY", "SECRET"].map(|name| {
        env::var(format!("PERSIST_TEST_S3_{name}")).expect("run this test through .ci/s3")
    });
    S3::new(&format!("s3://{BUCKET}/{folder:x}"), settings(&endpoint, &key, &secret)).unwrap()
}

fn by_each_writer<T: Send>(connect: Connect, work: impl Fn(usize, S3) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let start = |writer| scope.spawn(move || work(writer, connect()));
        let threads = Vec::from_iter((0..WRITERS).map(start));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn chunk(index: u8) -> (Key, Vec<u8>) {
    (Key::Chunk(vec![index]), noise(index.into(), 20_000))
}

fn save_chunks(location: &Location, count: u8) {
    let saved = Target::lock(location).unwrap().commit(None, |changes| {
        (0..count).map(chunk).try_for_each(|(key, blocks)| {
            changes.put(&key, &Entry::of(&blocks, 1, Options::new())?)
        })
    });
    saved.unwrap();
}

fn assert_has_chunk(location: &Location, index: u8) {
    let (key, blocks) = chunk(index);
    let entry = Archive::open(location).unwrap().read(&key).unwrap().unwrap();
    assert!(entry.decode::<Vec<u8>>(Options::new()).unwrap() == blocks);
}

fn the_back_end_conforms(connect: Connect) {
    let (store, mut checks) = (connect(), 0..);
    check_conformance(|| store.subfolder(&checks.next().unwrap().to_string()).unwrap());
}

fn eight_writers_lose_no_update(connect: Connect) {
    // SeaweedFS makes a writer wait about a second for each turn that it loses.
    const ROUNDS: usize = 3;
    let append = |store: &S3, item: usize| {
        let update = slot(store).update()?;
        let current = update.current().map(|blob| persist::from_slice(&blob.read_all()?));
        let mut items: Vec<usize> = current.transpose()?.unwrap_or_default();
        items.push(item);
        update.replace_with(&persist::to_vec(&items)?)
    };
    by_each_writer(connect, |writer, store| {
        for round in 0..ROUNDS {
            while let Err(error) = append(&store, writer * ROUNDS + round) {
                assert_eq!(error.kind(), ErrorKind::Conflict, "{error}");
            }
        }
    });
    let mut items: Vec<usize> = persist::load(slot(&connect())).unwrap();
    items.sort();
    assert_eq!(items, Vec::from_iter(0..WRITERS * ROUNDS));
}

fn of_eight_saves_to_one_slot_one_lands(connect: Connect) {
    // The first round races to create the slot, the second to replace it.
    for round in 0..2 {
        let started = Barrier::new(WRITERS);
        let outcomes = by_each_writer(connect, |writer, store| {
            let target = Target::lock(slot(&store));
            started.wait();
            kind_of(target.unwrap().commit(None, |changes| {
                changes.put(&Key::Header, &Entry::of(&(round, writer), 1, Options::new())?)
            }))
        });
        let conflicts = outcomes.iter().filter(|kind| **kind == Some(ErrorKind::Conflict));
        assert_eq!(conflicts.count(), WRITERS - 1, "{outcomes:?}");
        let winner = outcomes.iter().position(Option::is_none).unwrap();
        let header = Archive::open(slot(&connect())).unwrap().read(&Key::Header).unwrap().unwrap();
        assert_eq!(header.decode::<(i32, usize)>(Options::new()).unwrap(), (round, winner));
    }
}

fn a_machine_spares_a_slot_that_another_has_saved_since(connect: Connect) {
    let machine = || Slots::new(Saves::new("game", 1).storage(connect()), 3);
    let (first, second) = (machine(), machine());
    first.write(0, &1_u32).unwrap();
    assert_eq!(second.load::<u32>(0).unwrap(), 1);
    first.write(0, &2_u32).unwrap();
    let spared = second.write(0, &3_u32).unwrap().beside.expect("the conflict is reported");
    assert_eq!(spared.held(), Some(Held::ChangedElsewhere));
    assert_eq!(machine().load::<u32>(0).unwrap(), 3);
    machine().delete(0).unwrap();
    assert_eq!(machine().load::<u32>(0).unwrap(), 2);
}

fn a_listing_has_every_page(connect: Connect) {
    // A page of S3's holds 1,000 keys.
    let names = Vec::from_iter((0..1_010).map(|index| format!("{index:04}.sav")));
    by_each_writer(connect, |writer, store| {
        for name in names.iter().skip(writer).step_by(WRITERS) {
            store.update(name).unwrap().replace_with(b"saved").unwrap();
        }
    });
    assert_eq!(Vec::from_iter(connect().list().unwrap().into_iter().map(|file| file.name)), names);
}

fn a_subfolder_is_a_store_of_its_own(connect: Connect) {
    let store = connect();
    let [first, second] = ["player", "player2"].map(|name| store.subfolder(name).unwrap());
    slot(&second).write(b"second").unwrap();
    assert_eq!(kind_of(slot(&first).read()), Some(ErrorKind::NotFound));
    assert_eq!([store, first, second].map(|store| store.list().unwrap().len()), [0, 0, 1]);
    assert_eq!(kind_of(connect().subfolder("..")), Some(ErrorKind::Misuse));
}

fn two_machines_share_a_players_saves(connect: Connect) {
    let [here, there] = [(); 2].map(|()| Saves::new("dungeon", 1).storage(connect()).autosaves(2));
    here.start_with_begin("solo", &0_u32).unwrap();
    let saves =
        [To::Auto, To::Auto, To::Auto, To::Manual("camp"), To::Quick].into_iter().zip(1_u32..);
    let records =
        Vec::from_iter(saves.map(|(to, turn)| here.save(to, (&turn, &turn)).unwrap().record));
    assert!(there.list("solo").unwrap().iter().eq(records[1..].iter().rev()));

    assert_eq!(there.resume::<u32>(&records[4], "solo").unwrap().confirm(), 5);
    assert!(there.save(To::Quick, &6_u32).unwrap().beside.is_none());
    assert!(here.save(To::Quick, &7_u32).unwrap().beside.is_some());
    here.clean_up(&records[3]).unwrap();
    assert_eq!(there.collect_garbage().unwrap().files, [records[3].file()]);
}

fn a_save_is_copied_there_and_back(connect: Connect) {
    let folder = tempfile::tempdir().unwrap();
    let [original, copy] =
        ["one.sav", "two.sav"].map(|name| Location::from(folder.path().join(name)));
    let remote = slot(&connect());
    save_chunks(&original, 100);
    original.copy_to(&remote).unwrap();
    assert_has_chunk(&remote, 57);
    remote.copy_to(&copy).unwrap();
    assert!(copy.read().unwrap() == original.read().unwrap());
}

#[test]
fn one_chunk_comes_by_ranged_reads() {
    let mock = Mock::start();
    let location = slot(&mock.store());
    save_chunks(&location, 200);
    mock.state().bytes_served = 0;
    assert_has_chunk(&location, 120);
    let served = mock.state().bytes_served;
    assert!((20_000..40_000).contains(&served), "{served} bytes of 4 MB");
}

#[test]
fn a_handler_in_an_async_runtime_may_save() {
    let mock = Mock::start();
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
        let location = slot(&mock.store());
        persist::save(&location, &7_u32).unwrap();
        assert_eq!(persist::load::<u32>(&location).unwrap(), 7);
    });
}
