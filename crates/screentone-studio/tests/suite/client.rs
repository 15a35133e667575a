//! A studio on a scratch folder, and a client that has been let in to it.

use std::fs;
use std::path::PathBuf;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::header::{LOCATION, SET_COOKIE};
use axum::http::{HeaderMap, HeaderName, Request};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tower::ServiceExt;

pub const HOST: &str = "127.0.0.1:7420";
pub const GLSL: &str = "void mainImage(out vec4 o, vec2 p) { o++; }";
pub const FADE: &str = "@shader #fade {
  @uniform gain: float(0, 1, .5);
  @fragment { color: mix(#000, #fff, fract(uv_u) * gain); }
}
";

pub struct Studio {
    /// The opened folder is `open` inside this one, so that a test can put a file outside it.
    scratch: TempDir,
    runtime: Runtime,
    router: Router,
    /// The path that the routes are under, with a slash at its end.
    home: String,
    pub cookie: String,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Studio {
    /// Opens a folder with these files, and enters as a browser does, by trading the token for a cookie.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        fs::create_dir(scratch.path().join("open")).unwrap();
        let (router, token) = screentone_studio::in_process(&scratch.path().join("open")).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut studio = Self { scratch, runtime, router, home: "/".to_owned(), cookie: String::new() };
        for (name, text) in files {
            studio.write(name, text);
        }

        let entrance = studio.request("GET", &format!("?token={token}"), &[], Vec::new());
        studio.home = entrance.headers[LOCATION].to_str().unwrap().to_owned();
        studio.cookie = entrance.headers[SET_COOKIE].to_str().unwrap().split(';').next().unwrap().to_owned();
        studio
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join("open").join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Sends the headers that the page would, but with `headers` in the place of any of the same names.
    pub fn request(&self, method: &str, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> Answer {
        let uri = format!("{}{path}", self.home);
        let mut request = Request::builder().method(method).uri(uri).body(Body::from(body)).unwrap();
        let usual = [("host", HOST), ("cookie", &self.cookie), ("content-type", "application/json")];
        for (name, value) in usual.iter().chain(headers) {
            request.headers_mut().insert(name.parse::<HeaderName>().unwrap(), value.parse().unwrap());
        }
        self.runtime.block_on(async {
            let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
            let body = to_bytes(body, usize::MAX).await.unwrap().to_vec();
            Answer { status: head.status.as_u16(), headers: head.headers, body }
        })
    }

    pub fn get(&self, route: &str) -> Answer {
        self.request("GET", &format!("api/{route}"), &[], Vec::new())
    }

    pub fn send(&self, method: &str, route: &str, body: Value) -> Answer {
        self.request(method, &format!("api/{route}"), &[], body.to_string().into_bytes())
    }

    pub fn open(&self, id: &str) -> Answer {
        self.get(&format!("document?id={id}"))
    }

    pub fn check(&self, id: &str, source: &str) -> Answer {
        self.send("POST", "check", json!({"id": id, "source": source}))
    }
}

impl Answer {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    /// Requires success.
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert_eq!(self.status, 200, "{}", self.text());
        self.body
    }

    /// Requires success.
    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_slice(&self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn says(&self, status: u16, words: &str) {
        assert!(self.status == status && self.text().contains(words), "{}: {}", self.status, self.text());
    }
}
