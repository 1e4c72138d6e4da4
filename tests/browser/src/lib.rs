//! The Rust half of the tests in `browser.test.cjs`, which `.ci/browser` runs.
#![cfg(target_family = "wasm")]

mod checks;
mod store;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(start)]
fn show_panics() {
    console_error_panic_hook::set_once();
}

/// Keeps the kind in the message, for the tests to match.
fn thrown(error: impl Into<persist::Error>) -> JsError {
    JsError::new(&format!("{:?}", error.into()))
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
