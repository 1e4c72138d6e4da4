//! zstd, with contexts that each thread keeps.

use std::cell::Cell;
use std::io::Cursor;
use std::thread::LocalKey;

use zstd::zstd_safe::{self, CCtx, CParameter, DCtx, ParamSwitch};

use crate::{Error, Result};

/// What zstd is asked to look for. The reader need not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::codec) enum Effort {
    /// Only bytes that are more frequent than others. This is several times as fast.
    Frequencies,
    /// Repeated sequences too.
    Repeats,
}

thread_local! {
    static FOR_FREQUENCIES: Cell<Option<CCtx<'static>>> = const { Cell::new(None) };
    static FOR_REPEATS: Cell<Option<CCtx<'static>>> = const { Cell::new(None) };
    static FOR_READING: Cell<Option<DCtx<'static>>> = const { Cell::new(None) };
}

/// Appends one zstd frame.
pub(in crate::codec) fn compress(bytes: &[u8], effort: Effort, out: &mut Vec<u8>) {
    // At a level this low zstd steps over nearly all input, and leaves it to its Huffman coder.
    const HUFFMAN_ONLY: &[CParameter] = &[
        CParameter::CompressionLevel(-4096),
        CParameter::HashLog(6),
        CParameter::LiteralCompressionMode(ParamSwitch::Enable),
    ];
    let (kept, parameters) = match effort {
        Effort::Frequencies => (&FOR_FREQUENCIES, HUFFMAN_ONLY),
        Effort::Repeats => (&FOR_REPEATS, &[CParameter::CompressionLevel(1)][..]),
    };
    let create = || {
        let mut context = CCtx::create();
        for &parameter in parameters {
            context.set_parameter(parameter).expect("the parameters are within zstd's bounds");
        }
        context
    };
    out.reserve(zstd_safe::compress_bound(bytes.len()));
    let end = out.len() as u64;
    let mut out = Cursor::new(out);
    out.set_position(end);
    with_kept(kept, create, |context| context.compress2(&mut out, bytes))
        .expect("with room for the worst case, zstd fails only when memory runs out");
}

/// Fills `out` from a frame that must hold exactly that many bytes.
pub(in crate::codec) fn decompress(frame: &[u8], out: &mut [u8]) -> Result<()> {
    match with_kept(&FOR_READING, DCtx::create, |context| context.decompress(out, frame)) {
        Ok(length) if length == out.len() => Ok(()),
        Ok(_) => Err(Error::damaged("compressed data is shorter than declared")),
        Err(code) => Err(Error::damaged(format!("zstd: {}", zstd_safe::get_error_name(code)))),
    }
}

/// A game may save from the destructor of a thread-local, when `kept` is already gone.
fn with_kept<C, R>(
    kept: &'static LocalKey<Cell<Option<C>>>,
    create: impl FnOnce() -> C,
    work: impl FnOnce(&mut C) -> R,
) -> R {
    let mut context = kept.try_with(Cell::take).ok().flatten().unwrap_or_else(create);
    let result = work(&mut context);
    let _ = kept.try_with(|kept| kept.set(Some(context)));
    result
}
