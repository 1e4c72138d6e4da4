//! Saves as objects in an S3 bucket.

mod bucket;
mod failure;
mod object;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;

use object_store::ClientConfigKey;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::{Path, PathPart};

use self::bucket::Bucket;
use self::object::{Object, Upload};
use super::backend::{bad_name, check_name, no_such_file};
use super::{Blob, Listed, Storage, Update};
use crate::{Error, ErrorKind, Result};

/// The objects under one prefix of a bucket, in Amazon S3 or a compatible store.
///
/// Reads fetch only the ranges that they need. A save writes the whole object on condition that
/// nobody else has changed it, and otherwise fails with `Conflict`. Every call blocks, and may be
/// made from any thread. Clones share their connections.
///
/// ```no_run
/// use std::sync::Arc;
/// use persist::storage::{Location, S3};
///
/// let store = S3::from_env("s3://my-game/saves")?;
/// let slot = Location::new(Arc::new(store), "scores.sav");
/// persist::save(&slot, &vec![120_u32, 85])?;
/// # Ok::<(), persist::Error>(())
/// ```
#[derive(Clone)]
pub struct S3 {
    bucket: Arc<Bucket>,
    prefix: Path,
}

impl S3 {
    /// Uses `s3://bucket/prefix` with the `AWS_*` environment variables. It makes no request.
    ///
    /// It fails with `Misuse` if they name no source of credentials. The metadata service of an EC2
    /// instance is asked only if `AWS_METADATA_ENDPOINT` gives its address.
    pub fn from_env(url: &str) -> Result<Self> {
        let settings = AmazonS3Builder::from_env();
        check_credentials(&settings)?;
        Self::new(url, settings)
    }

    /// Uses `s3://bucket/prefix` with settings of your own. It makes no request.
    ///
    /// The bucket's name and the HTTP connector of `settings` are replaced. Settings without
    /// credentials mean, as they do in `object_store`, those of the EC2 instance.
    ///
    /// ```
    /// use persist::storage::S3;
    /// use persist::storage::object_store::aws::AmazonS3Builder;
    ///
    /// let settings = AmazonS3Builder::new()
    ///     .with_endpoint("https://localhost:9000")
    ///     .with_access_key_id("game-server")
    ///     .with_secret_access_key("secret");
    /// let store = S3::new("s3://my-game/saves", settings)?;
    /// # Ok::<(), persist::Error>(())
    /// ```
    pub fn new(url: &str, settings: AmazonS3Builder) -> Result<Self> {
        let (bucket, prefix) = split_url(url).ok_or_else(|| {
            Error::new(ErrorKind::Misuse, format!("`{url}` is not like `s3://bucket/prefix`"))
        })?;
        check_endpoint(&settings)?;
        Ok(Self { bucket: Arc::new(Bucket::new(bucket, &prefix, settings)?), prefix })
    }

    /// A store of its own below this one, such as one player's, on the same connections.
    pub fn subfolder(&self, name: &str) -> Result<Self> {
        Ok(Self { bucket: self.bucket.clone(), prefix: self.key(name)? })
    }

    fn key(&self, name: &str) -> Result<Path> {
        check_name(name)?;
        Ok(self.prefix.clone().join(PathPart::parse(name).map_err(|_| bad_name(name))?))
    }

    /// Some tools mark a folder with an object whose key is the prefix itself; that has no name.
    fn name_of(&self, key: &Path) -> Option<String> {
        let name = key.prefix_match(&self.prefix)?.next()?;
        check_name(name.as_ref()).is_ok().then(|| name.as_ref().to_owned())
    }
}

impl Storage for S3 {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        Ok(Object::open(&self.bucket, &self.key(name)?)?.ok_or_else(no_such_file)?)
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        Ok(Box::new(Upload::start(&self.bucket, self.key(name)?)?))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let objects = self.bucket.list(&self.prefix)?.into_iter();
        let named =
            objects.filter_map(|(key, stat)| Some(Listed { name: self.name_of(&key)?, stat }));
        let mut files = Vec::from_iter(named);
        files.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(files)
    }

    fn path_of(&self, name: &str) -> PathBuf {
        let folders = self.prefix.parts().map(|part| format!("{}/", part.as_ref()));
        format!("s3://{}/{}{name}", self.bucket.name(), String::from_iter(folders)).into()
    }
}

fn split_url(url: &str) -> Option<(&str, Path)> {
    let rest = url.strip_prefix("s3://")?;
    let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
    let is_name = bucket.starts_with(|first: char| first.is_ascii_alphanumeric())
        && bucket.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
    is_name.then_some((bucket, Path::parse(prefix).ok()?))
}

/// The client would refuse each request to such an endpoint, without saying what to change.
fn check_endpoint(settings: &AmazonS3Builder) -> Result<()> {
    use AmazonS3ConfigKey as Key;
    let setting = |key| settings.get_config_value(&key);
    let refuses_http = setting(Key::Client(ClientConfigKey::AllowHttp)).as_deref() == Some("false");
    match setting(Key::S3Endpoint).or_else(|| setting(Key::Endpoint)) {
        Some(endpoint) if endpoint.starts_with("http://") && refuses_http => Err(Error::new(
            ErrorKind::Misuse,
            "the endpoint for S3 is not encrypted: use https, or set AWS_ALLOW_HTTP=true \
             (`with_allow_http` on a builder)",
        )),
        _ => Ok(()),
    }
}

/// Left without credentials, `object_store` turns to the address of EC2's metadata service, which
/// anywhere else ends in a timeout that hides the real mistake.
fn check_credentials(settings: &AmazonS3Builder) -> Result<()> {
    use AmazonS3ConfigKey as Key;
    let sources: [&[Key]; 5] = [
        &[Key::AccessKeyId, Key::SecretAccessKey],
        &[Key::WebIdentityTokenFile, Key::RoleArn],
        &[Key::ContainerCredentialsRelativeUri],
        &[Key::ContainerCredentialsFullUri, Key::ContainerAuthorizationTokenFile],
        &[Key::MetadataEndpoint],
    ];
    if sources.iter().any(|keys| keys.iter().all(|key| settings.get_config_value(key).is_some())) {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Misuse,
        "there are no credentials for S3: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or \
         AWS_METADATA_ENDPOINT to use the role of an EC2 instance",
    ))
}
