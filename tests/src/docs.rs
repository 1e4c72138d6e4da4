//! Compiles and runs every Rust block of the manual.

#[doc = include_str!("../../docs/types.md")]
struct Types;

#[doc = include_str!("../../docs/durability.md")]
struct Durability;

#[doc = include_str!("../../docs/adopting.md")]
struct Adopting;

#[doc = include_str!("../../docs/command.md")]
struct Command;

#[doc = include_str!("../../docs/format.md")]
struct Format;

#[doc = include_str!("../../docs/evolving.md")]
struct Evolving;

#[doc = include_str!("../../README.md")]
struct Readme;

#[doc = include_str!("../../docs/guide.md")]
struct Guide;

#[doc = include_str!("../../docs/saves.md")]
struct Saves;

#[doc = include_str!("../../docs/worlds.md")]
struct Worlds;

#[doc = include_str!("../../docs/chunks.md")]
struct Chunks;

#[doc = include_str!("../../docs/platforms.md")]
struct Platforms;

#[cfg(feature = "bevy")]
#[doc = include_str!("../../docs/bevy.md")]
struct Bevy;
