//! The container's literal bytes, as docs/format.md gives them, and what a later persist may write.

use persist::archive::{Archive, Entry, Key, Salvage, Target};
use persist::{ErrorKind, Options};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::support::*;

fn preamble(fields: [u8; 4]) -> Vec<u8> {
    let bytes = [&b"\x89PERSIST"[..], &fields].concat();
    [&bytes[..], &xxh3_64(&bytes).to_le_bytes()[..4]].concat()
}

/// Appends a record, and returns its offset, length and hash.
fn record(file: &mut Vec<u8>, kind: u8, payload: &[u8]) -> [u64; 3] {
    let (offset, length) = (file.len() as u64, payload.len() as u64);
    let (word, hash) =
        ((length << 8 | u64::from(kind)).to_le_bytes(), xxh3_64_with_seed(payload, kind.into()));
    let check = xxh3_64_with_seed(&word, offset).to_le_bytes();
    file.extend([&word, &check[..4], payload, &hash.to_le_bytes()].concat());
    [offset, length, hash]
}

fn number(value: u64) -> Vec<u8> {
    let (marker, width) = match value {
        0..=250 => return vec![value as u8],
        251..=0xffff => (251, 2),
        0x1_0000..=0xffff_ffff => (252, 4),
        _ => (253, 8),
    };
    [&[marker], &value.to_le_bytes()[..width]].concat()
}

fn link([offset, length, hash]: [u64; 3], below: u64) -> Vec<u8> {
    [offset, length, hash, below].map(number).concat()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The layout and the body of `7_u8`.
const LAYOUT: &[u8] = &[1, 0, 1, 0, 2];
const BODY: &[u8] = &[0, 1, 2, 1, 7, 1, 1];

/// Appends the layout and the entry of `7_u8`.
fn seven(file: &mut Vec<u8>, key: &[u8], save_version: u8) -> [[u64; 3]; 2] {
    let layout = record(file, 1, LAYOUT);
    let entry = [&[key.len() as u8], key, &[save_version, 1, 0], &number(layout[2]), &[0], BODY];
    [layout, record(file, 2, &entry.concat())]
}

/// An archive of one entry, made from the specification alone.
fn archive_of_seven(key: &[u8]) -> Vec<u8> {
    let mut file = [preamble([1, 1, 0, 0]), vec![0; 64]].concat();
    let [layout, entry] = seven(&mut file, key, 3);
    let mut root = |key: &[u8], leaf: [u64; 3]| {
        let page = record(&mut file, 3, &[&[0, 1, key.len() as u8], key, &link(leaf, 0)].concat());
        [&[1], &link(page, leaf[1] + 20)[..], &[0]].concat()
    };
    let mut roots = [root(&layout[2].to_le_bytes(), layout), root(key, entry), vec![0, 0]];
    if key[0] == 4 {
        roots.swap(1, 2);
    }
    let commit = [&roots.concat()[..], &xxh3_64(&file[80..]).to_le_bytes()].concat();
    let slot = record(&mut file, 4, &commit).map(u64::to_le_bytes).concat();
    file[16..80].copy_from_slice(&[&slot[..], &xxh3_64(&slot).to_le_bytes()].concat().repeat(2));
    file
}

#[test]
fn a_file_of_one_value_has_these_bytes() {
    let bytes = persist::to_vec(&7_u8).unwrap();
    let documented = "
        8950455253495354 01 00 0000 9c99bc22
        01 05000000000000 f468b12f  0100010002  496caf8e66f03fa6
        02 16000000000000 7dbe521f  0100 00 01 00 fd496caf8e66f03fa6 00  00010201070101
        55861c4975ac479a";
    assert_eq!(hex(&bytes), documented.replace([' ', '\n'], ""));
    let mut specified = preamble([1, 0, 0, 0]);
    seven(&mut specified, &[0], 0);
    assert_eq!(bytes, specified);
}

#[test]
fn an_archive_has_the_specified_bytes() {
    for (key, stored) in [
        (Key::Info, &[1][..]),
        (Key::Header, &[2]),
        (Key::Section("hp".into()), b"\x03hp"),
        (Key::Chunk(vec![9, 8]), &[4, 9, 8]),
        (Key::Record, &[5]),
    ] {
        let (file, entry) = (in_memory(), Entry::of(&7_u8, 3, Options::new()).unwrap());
        Target::lock(&file).unwrap().commit(None, |changes| changes.put(&key, &entry)).unwrap();
        assert_eq!(hex(&file.read().unwrap()), hex(&archive_of_seven(stored)), "{key}");
    }
}

#[test]
fn a_later_format_form_or_flag_is_too_new_and_is_never_overwritten() {
    for fields in [[2, 0, 0, 0], [1, 2, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0x80]] {
        let bytes = [preamble(fields), noise(1, 100)].concat();
        let file = holding(&bytes);
        let errors = [
            persist::load::<u8>(&file).err(),
            persist::save(&file, &7_u8).err(),
            Archive::open(&file).err(),
            Target::lock(&file).err(),
            Salvage::scan(&file).err(),
        ];
        assert_eq!(errors.map(|error| error.unwrap().kind()), [ErrorKind::TooNew; 5]);
        assert_eq!(file.read().unwrap(), bytes);
    }
}

#[test]
fn an_unknown_kind_of_record_is_too_new() {
    let mut bytes = preamble([1, 0, 0, 0]);
    record(&mut bytes, 9, b"from the future");
    seven(&mut bytes, &[0], 0);
    assert_eq!(persist::from_slice::<u8>(&bytes).unwrap_err().kind(), ErrorKind::TooNew);
    assert_eq!(persist::save(holding(&bytes), &7_u8).unwrap_err().kind(), ErrorKind::TooNew);
}

#[test]
fn an_unknown_kind_of_entry_is_carried_into_the_next_save() {
    let (bytes, copy) = (archive_of_seven(&[200, 1]), in_memory());
    let base = Archive::open(holding(&bytes)).unwrap();
    assert_eq!(base.globals().next().unwrap().unwrap_err().kind(), ErrorKind::TooNew);
    assert!(commit(&copy, Some(&base), &Edits::new()).unwrap().damaged.is_empty());
    assert_eq!(copy.read().unwrap(), bytes);
}

/// Gives every record its right hash again, in its trailer and wherever else the file names it.
fn mend_checksums(original: &[u8], changed: &mut [u8]) {
    let word = |at: usize| u64::from_le_bytes(*original[at..].first_chunk().unwrap());
    let mut offset = 80;
    while offset < original.len() {
        let payload = offset + 12..offset + 12 + (word(offset) >> 8) as usize;
        let hash = xxh3_64_with_seed(&changed[payload.clone()], original[offset].into());
        for at in places_of(&original[payload.end..][..8], original) {
            changed[at..][..8].copy_from_slice(&hash.to_le_bytes());
        }
        offset = payload.end + 8;
    }
    for slot in [16, 48] {
        let check = xxh3_64(&changed[slot..][..24]);
        changed[slot + 24..][..8].copy_from_slice(&check.to_le_bytes());
    }
}

#[test]
fn an_index_that_passes_its_checksums_but_is_wrong_never_panics_or_outgrows_its_file() {
    let file = in_memory();
    commit(&file, None, &chunks_of_day(1, 0..34, 1)).unwrap();
    let original = file.read().unwrap();
    let index_start = places_of(&[5, 4, 0, 0, 0, 33], &original)[0];
    let (mut random, mut opened) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..150 {
        let mut bytes = original.clone();
        let any = random.u8(..);
        bytes[random.usize(index_start..original.len())] = random.choice([0, 1, 253, any]).unwrap();
        mend_checksums(&original, &mut bytes);
        let file = holding(&bytes);
        let Ok(archive) = Archive::open(&file) else { continue };
        opened += 1;
        for listing in archive.chunks().flatten() {
            assert!(listing.size < bytes.len() as u64);
            if let Ok(Some(entry)) = archive.read(&listing.key) {
                assert_eq!(
                    archive.fingerprint(&listing.key).unwrap(),
                    Some(entry.fingerprint(&listing.key))
                );
            }
        }
        for target in [in_memory(), file] {
            let next = commit(&target, Some(&archive), &chunks_of_day(2, [3, 30], 1)).unwrap();
            assert!(next.archive.read(&chunk(30)).unwrap().is_some());
            assert!(next.bytes_written < 3 * bytes.len() as u64);
        }
    }
    assert!(opened > 50, "only {opened} changes got past the checksums");
}
