use super::*;
use crate::Result;
#[cfg(feature = "cli")]
use crate::codec::column::Encoding;
use crate::codec::column::tests::{TEXT, column, noise, numbers, strings, typical_segments};
use crate::codec::segment::{ColumnType, Content, Segment, Width};

const INTEGERS: ColumnType = column(Content::Unsigned, Width::Four);
const ROWS: u64 = 1;

fn body_of(types: &[ColumnType], segments: &[(u32, Segment)], options: Options) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    compress(types, options, &mut body, |sink| {
        for (column, mut segment) in segments.iter().cloned() {
            sink.accept(column, &mut segment);
            assert_eq!(segment, Segment::default());
        }
        Ok(ROWS)
    })?;
    Ok(body)
}

/// Reads all segments, the last column first.
fn segments_of(types: &[ColumnType], body: &[u8], options: Options) -> Result<Vec<(u32, Segment)>> {
    decompress(types, body, options, |_, source| {
        let (mut segments, mut segment) = (Vec::new(), Segment::default());
        for column in (0..types.len() as u32).rev() {
            while source.next(column, &mut segment)? {
                segments.push((column, segment.clone()));
            }
        }
        Ok(segments)
    })
}

fn many_small_columns() -> (Vec<ColumnType>, Vec<(u32, Segment)>) {
    let segment = |column| (column, strings([format!("the same long description, {column}")]));
    (vec![TEXT; 40], (0..40).map(segment).collect())
}

/// A column for each encoding, and then small ones for the bundle.
fn with_every_encoding() -> (Vec<ColumnType>, Vec<(u32, Segment)>) {
    let typical = typical_segments().into_iter().map(|(_, column, segment, _)| (column, segment));
    let (mut types, mut segments): (Vec<_>, Vec<_>) = typical.unzip();
    let (small_types, small_segments) = many_small_columns();
    types.extend(small_types);
    segments.extend(small_segments.into_iter().map(|(_, segment)| segment));
    (types, (0..).zip(segments).collect())
}

#[test]
fn a_small_body_has_these_bytes() {
    let segments = [(0, numbers(Width::Four, [300])), (2, strings(["hi"]))];
    let types = [INTEGERS, INTEGERS, TEXT];
    let body = body_of(&types, &segments, Options::new()).unwrap();
    assert_eq!(body, b"\x00\x01\x03\x01\xac\x02\x04\x01\x02\x06\x0b\x01\x02\x00hi\x01\x01");
    assert_eq!(decompress(&types, &body, Options::new(), |rows, _| Ok(rows)).unwrap(), ROWS);
}

#[test]
fn segments_of_any_size_keep_their_order_and_their_bytes_on_any_number_of_threads() {
    let segment = |index: u64| {
        let length = [1, 100, 600, 20_000][noise(index) as usize % 4];
        let values = (0..length).map(|row| index + row / (1 + index % 7));
        ((noise(!index) % 3) as u32, numbers(Width::Four, values))
    };
    let mut segments: Vec<_> = (0..80).map(segment).collect();
    let types = [INTEGERS; 4];
    let body = body_of(&types, &segments, Options::new()).unwrap();
    assert!(body == body_of(&types, &segments, Options::new().threads(false)).unwrap());
    segments.sort_by_key(|&(column, _)| std::cmp::Reverse(column));
    for threads in [true, false] {
        assert!(segments_of(&types, &body, Options::new().threads(threads)).unwrap() == segments);
    }
}

#[test]
fn small_columns_are_compressed_together() {
    let (types, mut segments) = many_small_columns();
    let body = body_of(&types, &segments, Options::new()).unwrap();
    assert!(body.len() < 10 * segments.len(), "{} bytes", body.len());
    segments.reverse();
    assert_eq!(segments_of(&types, &body, Options::new()).unwrap(), segments);
}

#[test]
fn writer_and_reader_agree_on_the_size_limit() {
    let constant = (vec![INTEGERS], vec![(0, numbers(Width::Four, [0; 5000]))]);
    for (types, segments) in [constant, many_small_columns()] {
        let size: usize = segments.iter().map(|(_, segment)| segment.decoded_size()).sum();
        let [enough, short] = [size, size - 1].map(|limit| Options::new().size_limit(limit as u64));
        let body = body_of(&types, &segments, enough).unwrap();
        assert_eq!(segments_of(&types, &body, enough).unwrap().len(), segments.len());
        assert_eq!(body_of(&types, &segments, short).unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(segments_of(&types, &body, short).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_huge_constant_column_is_refused_before_it_is_allocated() {
    let body = b"\x00\xff\xff\xff\xff\xff\xff\xff\xff\x7f\x02\x01\x00\x01\x01";
    for options in [Options::new(), Options::new().size_limit(u64::MAX)] {
        assert_eq!(segments_of(&[INTEGERS], body, options).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn an_unknown_record_is_too_new() {
    assert_eq!(segments_of(&[], &[5], Options::new()).unwrap_err().kind(), ErrorKind::TooNew);
}

#[test]
fn a_body_cut_anywhere_is_damaged() {
    let (types, mut segments) = many_small_columns();
    segments.insert(0, (3, strings(["a"; 600])));
    let body = body_of(&types, &segments, Options::new()).unwrap();
    for length in 0..body.len() {
        let error = segments_of(&types, &body[..length], Options::new()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }
}

#[cfg(feature = "cli")]
#[test]
fn sizes_account_for_the_body_and_name_the_encodings() {
    let (types, segments) = with_every_encoding();
    let body = body_of(&types, &segments, Options::new()).unwrap();
    let (_, sizes) = super::sizes(&types, &body, Options::new()).unwrap();
    for ((size, (_, segment)), encoding) in sizes.iter().zip(&segments).zip(Encoding::ALL) {
        assert_eq!(size.decoded, segment.decoded_size() as u64);
        assert!(size.encodings.iter().any(|used| used == encoding));
    }
    let stored: u64 = sizes.iter().map(|size| size.stored).sum();
    assert!((0..8 * types.len() as u64).contains(&(body.len() as u64 - stored)));
}

/// The file stands for saves that exist, so it must never be written again.
#[test]
fn a_stored_body_with_every_encoding_still_decodes() {
    let (body, mut bundle) = (include_bytes!("every_encoding.bin").to_vec(), Vec::new());
    let (types, mut segments) = with_every_encoding();
    let directory = directory::Directory::read(&types, &body, Options::new(), &mut bundle).unwrap();
    let tags = directory.segments.iter().map(|stored| stored.bytes[0]);
    assert!(tags.take(14).eq(0..14));
    segments.reverse();
    assert!(segments_of(&types, &body, Options::new()).unwrap() == segments);
}
