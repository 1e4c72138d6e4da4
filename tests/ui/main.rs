//! One small program for each mistake, beside the error that it must give.
//!
//! After changing a message, `TRYBUILD=overwrite cargo test -p persist-ui-tests` rewrites them.

use trybuild::TestCases;

// With no passing case among them, trybuild runs a single `cargo check` for all.
#[test]
fn mistakes_fail_cargo_check() {
    let cases = TestCases::new();
    cases.compile_fail("misuse/*.rs");
    cases.compile_fail("breaking/*.rs");
    cases.compile_fail("conflict/*.rs");
}

#[test]
fn harmless_edits_build() {
    TestCases::new().pass("harmless/*.rs");
}
