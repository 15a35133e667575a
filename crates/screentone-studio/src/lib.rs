//! The studio's server. It listens on loopback, serves the editor from the binary, compiles for it, and
//! keeps to one folder.
//!
//! This crate is internal to Screentone and may change in any release, as may its routes; use
//! `screentone studio`.

#![forbid(unsafe_code)]

mod access;
mod compile;
mod document;
mod drafts;
mod error;
mod export;
mod folder;
mod footage;
mod guard;
mod inspect;
mod jobs;
mod kept;
mod picture;
mod references;
mod routes;
mod save_as;
mod seams;
mod shadertoy;
mod store;
mod tabs;
mod thumbnail;
mod trial;
#[cfg(test)]
mod typescript;
mod watch;
mod watcher;

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use screentone::Preset;
pub use screentone_web::NOTICES;
use tempfile::TempPath;

use access::{Access, Secret};
use document::{Id, is_shared_code};
use folder::Folder;
pub use folder::is_passed_over;
pub use shadertoy::starts_as_export;
pub use watcher::Watcher;

const USUAL_PORT: u16 = 7420;
const FIRST_PRESET: &str = "halftone_dots";

/// A server that has its port.
pub struct Server {
    listener: TcpListener,
    port: u16,
    folder: Folder,
    start: Id,
    access: Access,
    warning: Option<String>,
}

impl Server {
    /// `path` is a shader, an export, a folder or a preset's name, and `pick` chooses from a list of exports. `media`
    /// are more folders for the images of channels. With no `port`, it takes the usual one or else any.
    pub fn bind(
        path: Option<&Path>,
        pick: Option<&str>,
        media: &[PathBuf],
        port: Option<u16>,
    ) -> io::Result<Self> {
        screentone_web::assets().map_err(io::Error::other)?;
        let (mut folder, start) = locate(path, pick)?;
        folder.media = media.iter().map(|media| media.canonicalize()).collect::<io::Result<_>>()?;
        let listen = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = match port {
            None => listen(USUAL_PORT).or_else(|_| listen(0))?,
            Some(port) => listen(port).map_err(|error| {
                io::Error::other(format!(
                    "cannot listen on port {port}: {error}; `--port 0` takes a free one"
                ))
            })?,
        };
        let (secret, warning) = match Secret::kept() {
            Ok(secret) => (secret, None),
            Err(error) => {
                let warning =
                    format!("cannot keep the studio's secret, so this address ends with this run: {error}");
                (Secret::random()?, Some(warning))
            }
        };
        let access = secret.access_to(folder.root());
        Ok(Self { port: listener.local_addr()?.port(), listener, folder, start, access, warning })
    }

    /// The address that a browser opens. It holds the secret token, so it must not be given to a program as an
    /// argument, which other accounts can see.
    pub fn url(&self) -> String {
        format!("http://{}:{}/?token={}", Ipv4Addr::LOCALHOST, self.port, self.access.token)
    }

    /// A page that only this account can read, and that sends a browser on to [`Self::url`]. It is removed when
    /// the path is dropped.
    pub fn redirect_file(&self) -> io::Result<TempPath> {
        let url = self.url();
        let mut file = tempfile::Builder::new().prefix("screentone-studio-").suffix(".html").tempfile()?;
        writeln!(file, r#"<!doctype html><meta charset="utf-8"><title>Screentone</title>"#)?;
        writeln!(file, r#"<meta http-equiv="refresh" content="0; url={url}">"#)?;
        writeln!(file, r#"<a href="{url}">Open the studio</a>"#)?;
        Ok(file.into_temp_path())
    }

    /// What the user should be told, though the server works.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
    }

    /// Serves until Ctrl-C or a request to terminate, or with `ends_on_hang_up` until its terminal closes. A save that
    /// has begun is finished.
    pub fn serve(self, ends_on_hang_up: bool) -> io::Result<()> {
        self.listener.set_nonblocking(true)?;
        let router = routes::router(self.folder, self.start, self.access);
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            tokio::select! {
                served = axum::serve(listener, router) => served,
                interrupted = tokio::signal::ctrl_c() => interrupted,
                terminated = terminated(ends_on_hang_up) => terminated,
            }
        })
    }
}

/// The routes of a studio that has `path` open, for tests to call with no port. It also gives the studio's token,
/// whose secret is not kept.
pub fn in_process(path: &Path) -> io::Result<(axum::Router, String)> {
    let (folder, start) = locate(Some(path), None)?;
    let access = Secret::random()?.access_to(folder.root());
    let token = access.token.clone();
    Ok((routes::router(folder, start, access), token))
}

#[cfg(unix)]
async fn terminated(ends_on_hang_up: bool) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut request = signal(SignalKind::terminate())?;
    if ends_on_hang_up {
        let mut hang_up = signal(SignalKind::hangup())?;
        tokio::select! {
            _ = request.recv() => {}
            _ = hang_up.recv() => {}
        }
    } else {
        request.recv().await;
    }
    Ok(())
}

#[cfg(not(unix))]
async fn terminated(_: bool) -> io::Result<()> {
    std::future::pending().await
}

/// The folder to keep to, and the document to open first.
fn locate(path: Option<&Path>, pick: Option<&str>) -> io::Result<(Folder, Id)> {
    let first_preset = || Preset::named(FIRST_PRESET).map(Id::Preset).map_err(io::Error::other);
    let Some(path) = path else { return Ok((Folder::new(Path::new("."))?, first_preset()?)) };
    if !path.exists()
        && let Ok(preset) = Preset::named(&path.to_string_lossy())
    {
        return Ok((Folder::new(Path::new("."))?, Id::Preset(preset)));
    }
    let cannot_open = |reason: &dyn std::fmt::Display| {
        io::Error::other(format!("cannot open `{}`: {reason}", path.display()))
    };
    let real = path.canonicalize().map_err(|error| cannot_open(&error))?;
    if real.is_dir() {
        let folder = Folder::new(&real)?;
        let start = match first_file(&folder) {
            Some(name) => Id::File(name),
            None => first_preset()?,
        };
        return Ok((folder, start));
    }
    let name = real
        .file_name()
        .and_then(|name| name.to_str())
        .ok_or_else(|| cannot_open(&"its name is not UTF-8"))?;
    let folder = Folder::new(real.parent().unwrap_or(&real))?;
    let start = if shadertoy::is_json(name) {
        shadertoy::Tab::main(&folder, name, pick).map(Id::Tab)
    } else {
        folder.read(name).map(|_| Id::File(name.to_owned()))
    };
    Ok((folder, start.map_err(|error| io::Error::other(error.message))?))
}

/// The file to open first in a folder, which is one that draws a picture if there is any.
fn first_file(folder: &Folder) -> Option<String> {
    let (names, _) = folder.shaders();
    // An imported project is drawn by its main file, and its other files are only passes.
    if names.iter().any(|name| name == shadertoy::MAIN_FILE) {
        return Some(shadertoy::MAIN_FILE.to_owned());
    }
    let is_shared = |name: &str| folder.read(name).is_ok_and(|saved| is_shared_code(name, &saved.source));
    names.iter().find(|name| !is_shared(name)).or(names.first()).cloned()
}
