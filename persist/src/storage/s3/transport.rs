//! What the back end needs of HTTP beyond `object_store`'s own client: conditional deletes,
//! retried writes, and timeouts that let a large save through.

use std::time::Duration;

use http::Method;
use http::header::IF_MATCH;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
    ReqwestConnector,
};
use object_store::{ClientConfigKey, ClientOptions};

/// An upload is given time for this speed, beyond the timeout.
const SLOWEST_BYTES_A_SECOND: f64 = 50_000.0;

tokio::task_local! {
    static TAG_TO_DELETE: String;
}

/// Makes the deletes of `request` conditional on the object's tag.
pub(super) async fn deleting_only<T>(tag: String, request: impl Future<Output = T>) -> T {
    TAG_TO_DELETE.scope(tag, request).await
}

#[derive(Debug)]
pub(super) struct Connector;

#[derive(Debug)]
struct Transport {
    /// Gives up on a server that is silent for the timeout, however long the whole reply takes.
    reader: HttpClient,
    /// Has no timeout of its own, since a server is silent throughout an upload.
    writer: HttpClient,
    timeout: Duration,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let timeout = options.get_config_value(&ClientConfigKey::Timeout);
        let timeout = timeout.as_deref().map(humantime::parse_duration).transpose();
        let timeout = timeout.map_err(|error| object_store::Error::Generic {
            store: "timeout",
            source: error.into(),
        })?;
        let connect = |options| ReqwestConnector::default().connect(&options);
        let patient = options.clone().with_timeout_disabled();
        let writer = connect(patient.clone())?;
        let reader = match timeout {
            Some(timeout) => connect(patient.with_read_timeout(timeout))?,
            None => writer.clone(),
        };
        Ok(HttpClient::new(Transport { reader, writer, timeout: timeout.unwrap_or(Duration::MAX) }))
    }
}

#[async_trait::async_trait]
impl HttpService for Transport {
    async fn call(&self, mut request: HttpRequest) -> Result<HttpResponse, HttpError> {
        if request.method().is_safe() {
            return self.reader.execute(request).await;
        }
        if request.method() == Method::DELETE
            && let Ok(tag) = TAG_TO_DELETE.try_with(|tag| tag.parse())
        {
            let tag = tag.map_err(|error| HttpError::new(HttpErrorKind::InvalidRequest, error))?;
            request.headers_mut().insert(IF_MATCH, tag);
        }
        let sending = request.body().content_length() as f64 / SLOWEST_BYTES_A_SECOND;
        let allowed = self.timeout.saturating_add(Duration::from_secs_f64(sending));
        // `object_store` repeats a write only after an error of the kind `Request`. Ours all carry a
        // condition, so they are safe to repeat even if they have arrived.
        match tokio::time::timeout(allowed, self.writer.execute(request)).await {
            Err(elapsed) => Err(HttpError::new(HttpErrorKind::Request, elapsed)),
            Ok(Err(error)) if error.kind() == HttpErrorKind::Interrupted => {
                Err(HttpError::new(HttpErrorKind::Request, error))
            }
            Ok(outcome) => outcome,
        }
    }
}
