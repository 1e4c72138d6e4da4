//! The other formats, at their best: each keeps its buffers and its zstd contexts between runs.

use rkyv::api::high::{HighDeserializer, HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Failure;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;

use crate::race::Lap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    Bitcode,
    Rkyv,
    Savefile,
    Revision,
    Bincode,
}

impl Peer {
    pub const ALL: [Self; 5] =
        [Self::Bitcode, Self::Rkyv, Self::Savefile, Self::Revision, Self::Bincode];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn has_versions(self) -> bool {
        matches!(self, Self::Savefile | Self::Revision)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Zstd,
    Lz4,
    Uncompressed,
}

/// What every peer but bitcode asks of a type.
pub trait Portable:
    PartialEq
    + serde::Serialize
    + serde::de::DeserializeOwned
    + savefile::Serialize
    + savefile::Deserialize
    + revision::SerializeRevisioned
    + revision::DeserializeRevisioned
    + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>
    + rkyv::Archive<
        Archived: for<'a> CheckBytes<HighValidator<'a, Failure>>
                      + rkyv::Deserialize<Self, HighDeserializer<Failure>>,
    >
{
}

impl<T> Portable for T where
    T: PartialEq
        + serde::Serialize
        + serde::de::DeserializeOwned
        + savefile::Serialize
        + savefile::Deserialize
        + revision::SerializeRevisioned
        + revision::DeserializeRevisioned
        + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>
        + rkyv::Archive<
            Archived: for<'a> CheckBytes<HighValidator<'a, Failure>>
                          + rkyv::Deserialize<T, HighDeserializer<Failure>>,
        >
{
}

/// The way into bitcode: its own derive where that builds, else serde.
pub struct Bitcode<T> {
    encode: fn(&mut bitcode::Buffer, &T, &mut Compressor) -> Vec<u8>,
    decode: fn(&mut bitcode::Buffer, &[u8]) -> T,
}

impl<T: bitcode::Encode + bitcode::DecodeOwned> Bitcode<T> {
    pub const DERIVED: Self = Self {
        encode: |buffer, value, compressor| compressor.compress(buffer.encode(value)),
        decode: |buffer, bytes| buffer.decode(bytes).unwrap(),
    };
}

impl<T: Portable> Bitcode<T> {
    pub const SERDE: Self = Self {
        encode: |_, value, compressor| compressor.compress(&bitcode::serialize(value).unwrap()),
        decode: |_, bytes| bitcode::deserialize(bytes).unwrap(),
    };
}

/// The step after a peer.
pub struct Compressor {
    compression: Compression,
    zstd: zstd::bulk::Compressor<'static>,
    unzstd: zstd::bulk::Decompressor<'static>,
    plain: AlignedVec,
}

impl Compressor {
    pub fn new(compression: Compression) -> Self {
        let zstd = zstd::bulk::Compressor::new(1).unwrap();
        Self { compression, zstd, unzstd: Default::default(), plain: AlignedVec::new() }
    }

    pub fn compress(&mut self, bytes: &[u8]) -> Vec<u8> {
        match self.compression {
            Compression::Zstd => self.zstd.compress(bytes).unwrap(),
            Compression::Lz4 => lz4_flex::block::compress_prepend_size(bytes),
            Compression::Uncompressed => bytes.to_vec(),
        }
    }

    pub fn decompress<'a>(&'a mut self, bytes: &'a [u8]) -> &'a [u8] {
        match self.compression {
            Compression::Zstd => {
                let length = zstd::zstd_safe::get_frame_content_size(bytes).unwrap().unwrap();
                self.plain.resize(length as usize, 0);
                self.unzstd.decompress_to_buffer(bytes, &mut self.plain[..]).unwrap();
            }
            Compression::Lz4 => {
                let (length, block) = lz4_flex::block::uncompressed_size(bytes).unwrap();
                self.plain.resize(length, 0);
                lz4_flex::block::decompress_into(block, &mut self.plain).unwrap();
            }
            Compression::Uncompressed => return bytes,
        }
        &self.plain
    }
}

/// One peer with its buffers.
pub struct Pipeline<'a, T> {
    peer: Peer,
    compressor: Compressor,
    bitcode: &'a Bitcode<T>,
    bitcode_buffer: bitcode::Buffer,
    rkyv_buffer: AlignedVec,
    buffer: Vec<u8>,
}

impl<'a, T: Portable> Pipeline<'a, T> {
    pub fn new(peer: Peer, compression: Compression, bitcode: &'a Bitcode<T>) -> Self {
        Self {
            peer,
            compressor: Compressor::new(compression),
            bitcode,
            bitcode_buffer: bitcode::Buffer::new(),
            rkyv_buffer: AlignedVec::new(),
            buffer: Vec::new(),
        }
    }

    pub fn lap(&mut self, value: &T) -> Lap {
        let this = std::cell::RefCell::new(self);
        Lap::in_memory(
            value,
            |value| this.borrow_mut().save(value),
            |bytes| this.borrow_mut().load(bytes),
        )
    }

    fn save(&mut self, value: &T) -> Vec<u8> {
        let buffer = &mut self.buffer;
        buffer.clear();
        match self.peer {
            Peer::Bitcode => {
                return (self.bitcode.encode)(
                    &mut self.bitcode_buffer,
                    value,
                    &mut self.compressor,
                );
            }
            Peer::Rkyv => {
                let mut buffer = std::mem::take(&mut self.rkyv_buffer);
                buffer.clear();
                self.rkyv_buffer = rkyv::api::high::to_bytes_in(value, buffer).unwrap();
                return self.compressor.compress(&self.rkyv_buffer);
            }
            Peer::Savefile => savefile::save(buffer, 0, value).unwrap(),
            Peer::Revision => revision::to_writer(buffer, value).unwrap(),
            Peer::Bincode => {
                let config = bincode::config::standard();
                bincode::serde::encode_into_std_write(value, buffer, config).unwrap();
            }
        }
        self.compressor.compress(buffer)
    }

    fn load(&mut self, bytes: &[u8]) -> T {
        let bytes = self.compressor.decompress(bytes);
        match self.peer {
            Peer::Bitcode => (self.bitcode.decode)(&mut self.bitcode_buffer, bytes),
            Peer::Rkyv => rkyv::from_bytes(bytes).unwrap(),
            Peer::Savefile => savefile::load_from_mem(bytes, 0).unwrap(),
            Peer::Revision => revision::from_slice(bytes).unwrap(),
            Peer::Bincode => {
                bincode::serde::decode_from_slice(bytes, bincode::config::standard()).unwrap().0
            }
        }
    }
}
