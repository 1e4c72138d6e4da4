//! The address and the environment.

use std::env;
use std::process::Command;

use persist::ErrorKind;
use persist::storage::S3;

use crate::mock::Mock;
use crate::{kind_of, slot};

const IN_CHILD: &str = "PERSIST_TEST_CHILD";

/// Runs one test of this file again, with exactly these `AWS_*` variables and the mock's address.
fn run_again(test: &str, mock: &Mock, variables: &[(&str, &str)]) {
    let mut command = Command::new(env::current_exe().unwrap());
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("AWS_")) {
        command.env_remove(name);
    }
    command
        .env(IN_CHILD, "1")
        .env("AWS_ENDPOINT_URL", &mock.endpoint)
        .env("AWS_ALLOW_HTTP", "true");
    let output =
        command.envs(variables.to_vec()).arg(format!("settings::{test}")).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

#[test]
fn the_usual_variables_configure_a_store() {
    if env::var_os(IN_CHILD).is_some() {
        return slot(&S3::from_env("s3://saves/game/").unwrap()).write(b"from afar").unwrap();
    }
    let mock = Mock::start();
    let keys = [("AWS_ACCESS_KEY_ID", "mock-key"), ("AWS_SECRET_ACCESS_KEY", "mock-secret")];
    run_again("the_usual_variables_configure_a_store", &mock, &keys);
    assert_eq!(slot(&mock.store()).read().unwrap(), b"from afar");
}

#[test]
fn missing_credentials_are_named_before_any_request() {
    if env::var_os(IN_CHILD).is_some() {
        let error = S3::from_env("s3://saves").err().unwrap();
        return assert!(error.to_string().contains("set AWS_ACCESS_KEY_ID"), "{error}");
    }
    run_again("missing_credentials_are_named_before_any_request", &Mock::start(), &[]);
}

#[test]
fn a_malformed_address_is_refused() {
    let mock = Mock::start();
    for url in ["", "saves/game", "s3://", "s3:///game", "s3://..", "s3://a b", "s3://saves/../x"] {
        assert_eq!(kind_of(S3::new(url, mock.settings())), Some(ErrorKind::Misuse), "{url}");
    }
}

#[test]
fn plain_http_is_refused_unless_it_is_allowed() {
    let error =
        S3::new("s3://saves", Mock::start().settings().with_allow_http(false)).err().unwrap();
    assert!(error.to_string().contains("AWS_ALLOW_HTTP"), "{error}");
}
