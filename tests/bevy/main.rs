//! What Bevy needs beyond the conformance suite in `worlds`.

mod components;
mod observers;
mod plugin;
mod relationships;
mod streaming;
mod support;
mod types;
