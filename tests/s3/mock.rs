//! As much of S3 as the back end uses, on a loopback port, with faults to order.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use percent_encoding::percent_decode_str;
use persist::storage::S3;
use persist::storage::object_store::aws::AmazonS3Builder;

use crate::BUCKET;

const KEYS_A_PAGE: usize = 100;
const WRITES: &str = "x-amz-meta-persist-writes";

pub struct Mock {
    pub endpoint: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    pub objects: BTreeMap<String, Object>,
    /// Request headers that the server takes no notice of.
    pub ignored: Vec<&'static str>,
    /// Each befalls the next request with that method, in turn.
    pub faults: VecDeque<(&'static str, Fault)>,
    pub bytes_served: usize,
}

#[derive(Clone, Default)]
pub struct Object {
    bytes: Vec<u8>,
    writes: String,
}

pub enum Fault {
    /// Answers with this status and error code, and does nothing.
    Refuse(u16, &'static str),
    /// Does the work, runs the closure, and hangs up.
    LoseReply(Box<dyn FnOnce() + Send>),
    /// Runs the closure, and then serves the request.
    Delay(Box<dyn FnOnce() + Send>),
    /// Does the work, and says nothing until the client hangs up.
    Stall,
    /// Sends all but the last bytes of the reply.
    CutReply,
}

struct Request {
    method: String,
    path: String,
    query: BTreeMap<String, String>,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
}

impl Mock {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::default());
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || serve(&stream, &state));
            }
        });
        Self { endpoint, state }
    }

    pub fn settings(&self) -> AmazonS3Builder {
        crate::settings(&self.endpoint, "mock-key", "mock-secret")
    }

    pub fn store(&self) -> S3 {
        S3::new(&format!("s3://{BUCKET}/game"), self.settings()).unwrap()
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn inject(&self, method: &'static str, fault: Fault) {
        self.state().faults.push_back((method, fault));
    }
}

fn serve(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut request = Request::read(stream)?;
    let fault = {
        let mut state = state.lock().unwrap();
        request.headers.retain(|name, _| !state.ignored.contains(&name.as_str()));
        state.faults.pop_front_if(|(method, _)| *method == request.method)
    };
    let answer = || state.lock().unwrap().answer(&request);
    match fault.map(|(_, fault)| fault) {
        None => stream.write_all(&answer()),
        Some(Fault::Refuse(status, code)) => stream.write_all(&refusal(&request, status, code)),
        Some(Fault::LoseReply(meanwhile)) => {
            answer();
            meanwhile();
            Ok(())
        }
        Some(Fault::Delay(meanwhile)) => {
            meanwhile();
            stream.write_all(&answer())
        }
        Some(Fault::Stall) => {
            answer();
            stream.read_to_end(&mut Vec::new()).map(drop)
        }
        Some(Fault::CutReply) => {
            let reply = answer();
            stream.write_all(&reply[..reply.len() - 10])
        }
    }
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head)? > "\r\n".len() {}
        let mut room = [httparse::EMPTY_HEADER; 32];
        let mut parsed = httparse::Request::new(&mut room);
        parsed.parse(head.as_bytes()).map_err(io::Error::other)?;
        let (method, target) = parsed.method.zip(parsed.path).ok_or(io::ErrorKind::InvalidData)?;

        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let query = query.split('&').filter_map(|pair| pair.split_once('='));
        let query = query.map(|(name, value)| (decode(name), decode(value))).collect();
        let headers = BTreeMap::from_iter(parsed.headers.iter().map(|header| {
            (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned())
        }));
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |text| text.parse().unwrap())];
        reader.read_exact(&mut body)?;
        Ok(Self { method: method.to_owned(), path: decode(path), query, headers, body })
    }
}

impl Object {
    /// Like S3's, it depends on the bytes alone.
    fn tag(&self) -> String {
        let mut hasher = DefaultHasher::new();
        self.bytes.hash(&mut hasher);
        format!("\"{:x}\"", hasher.finish())
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Vec<u8> {
        let path = &request.path[1..];
        let key = match path.split_once('/').unwrap_or((path, "")) {
            (BUCKET, "") => return self.list(request),
            (BUCKET, key) => key,
            _ => return refusal(request, 404, "NoSuchBucket"),
        };
        let tag = self.objects.get(key).map(Object::tag);
        let expected = request.headers.get("if-match");
        if tag.is_none() && (expected.is_some() || request.method == "GET") {
            return refusal(request, 404, "NoSuchKey");
        }
        let must_be_new = request.headers.contains_key("if-none-match");
        if tag.is_some_and(|tag| must_be_new || expected.is_some_and(|expected| *expected != tag)) {
            return refusal(request, 412, "PreconditionFailed");
        }
        match request.method.as_str() {
            "GET" => self.get(request, key),
            "PUT" => {
                let writes = request.headers[WRITES].clone();
                let object = Object { bytes: request.body.clone(), writes };
                let headers = format!("etag: {}\r\n", object.tag());
                self.objects.insert(key.to_owned(), object);
                reply(200, &headers, b"")
            }
            "DELETE" => {
                self.objects.remove(key);
                reply(204, "", b"")
            }
            _ => refusal(request, 501, "NotImplemented"),
        }
    }

    fn get(&mut self, request: &Request, key: &str) -> Vec<u8> {
        let object = &self.objects[key];
        let size = object.bytes.len();
        let mut headers = format!("etag: {}\r\n{WRITES}: {}\r\n", object.tag(), object.writes);
        let (mut status, mut range) = (200, 0..size);
        if let Some(asked) = request.headers.get("range") {
            let (first, last) = asked.trim_start_matches("bytes=").split_once('-').unwrap();
            (status, range) =
                (206, first.parse().unwrap()..size.min(last.parse::<usize>().unwrap() + 1));
            if range.is_empty() {
                return refusal(request, 416, "InvalidRange");
            }
            headers +=
                &format!("content-range: bytes {}-{}/{size}\r\n", range.start, range.end - 1);
        }
        self.bytes_served += range.len();
        reply(status, &headers, &object.bytes[range])
    }

    fn list(&self, request: &Request) -> Vec<u8> {
        let parameter = |name| request.query.get(name).map_or("", String::as_str);
        let (prefix, after) = (parameter("prefix"), parameter("continuation-token"));
        let mut found = self.objects.iter().filter(|(key, _)| {
            key.as_str() > after && key.strip_prefix(prefix).is_some_and(|name| !name.contains('/'))
        });
        let page = Vec::from_iter(found.by_ref().take(KEYS_A_PAGE));
        let mut body = String::from_iter(page.iter().map(|(key, object)| {
            format!(
                "<Contents><Key>{key}</Key><Size>{}</Size><ETag>{}</ETag>\
                 <LastModified>2026-01-01T00:00:00Z</LastModified></Contents>",
                object.bytes.len(),
                object.tag()
            )
        }));
        if let (Some((last, _)), Some(_)) = (page.last(), found.next()) {
            body += &format!("<NextContinuationToken>{last}</NextContinuationToken>");
        }
        reply(200, "", format!("<ListBucketResult>{body}</ListBucketResult>").as_bytes())
    }
}

/// Echoes the request's headers, as S3 does when a signature is wrong.
fn refusal(request: &Request, status: u16, code: &str) -> Vec<u8> {
    let echo = format!("<CanonicalRequest>{:?}</CanonicalRequest>", request.headers);
    reply(status, "", format!("<Error><Code>{code}</Code>{echo}</Error>").as_bytes())
}

fn reply(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head = format!(
        "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n"
    );
    [head.as_bytes(), body].concat()
}
