//! Saving and restoring whole worlds.

mod background;
mod conformance;
mod evolving;
mod participants;
mod registry;
mod subjects;
mod writing;

conformance::run_on!(on_hecs, hecs::World);
#[cfg(feature = "bevy")]
conformance::run_on!(on_bevy, bevy_ecs::world::World);
conformance::run_on!(on_shipyard, crate::subjects::Shipyard);
conformance::run_on!(on_a_plain_struct, crate::subjects::Town);
