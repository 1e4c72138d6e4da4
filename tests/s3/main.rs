//! The S3 back end: against a mock on loopback and, through `.ci/s3`, against a real server.
//!
//! Every store is given its endpoint and keys, so that nothing looks for credentials elsewhere.

mod behaviour;
mod failures;
mod mock;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use persist::storage::object_store::aws::AmazonS3Builder;
use persist::storage::object_store::{BackoffConfig, RetryConfig};
use persist::storage::{Location, S3};
use persist::{ErrorKind, Result};

const BUCKET: &str = "saves";
const RETRIES: usize = 3;

fn settings(endpoint: &str, key: &str, secret: &str) -> AmazonS3Builder {
    let pause = Duration::from_millis(5);
    let backoff = BackoffConfig { init_backoff: pause, max_backoff: pause, base: 2.0 };
    AmazonS3Builder::new()
        .with_endpoint(endpoint)
        .with_allow_http(true)
        .with_access_key_id(key)
        .with_secret_access_key(secret)
        .with_retry(RetryConfig { backoff, max_retries: RETRIES, ..RetryConfig::default() })
}

fn slot(store: &S3) -> Location {
    Location::new(Arc::new(store.clone()), "slot.sav")
}

fn kind_of<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
