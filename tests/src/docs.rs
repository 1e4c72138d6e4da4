//! Compiles and runs every Rust block of the manual.
//!
//! A block that marks a component or a resource is a `standalone_crate`, or the games of all other
//! blocks would save that type too.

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
