//! The opened folder. Every file that the server reads or writes itself is found here.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use screentone::{Language, Loader, Sandbox};
use serde::Serialize;
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Result};
use crate::shadertoy;

const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_LISTED: usize = 500;
/// Listing stops after this many entries, since the folder may be someone's whole home.
const MAX_VISITED: usize = 20_000;
pub const MAX_DEPTH: usize = 4;
/// The endings that the loader tries for the vertex shader of an ISF file, in its order.
pub const VERTEX_ENDINGS: [&str; 3] = ["vs", "VS", "vert"];
const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Folder {
    /// The folder's path has its links followed, so that a real path can be tested against it.
    root: PathBuf,
    sandbox: Sandbox,
    /// The other folders where the images of channels may be. Their links are followed too.
    pub media: Vec<PathBuf>,
    /// This is held from reading a file's revision until the file is replaced, so that no other save comes between.
    saving: Mutex<()>,
}

/// A text as the editor holds it: with LF line ends, and no byte-order mark.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Saved {
    pub source: String,
    /// A digest of the bytes on disk. A missing file has none.
    pub revision: Option<String>,
}

impl Saved {
    pub fn of(text: Option<&str>) -> Self {
        Self { source: Self::text_of(text.unwrap_or_default()), revision: text.map(digest) }
    }

    pub fn text_of(text: &str) -> String {
        text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n").replace('\r', "\n")
    }
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:.32x}", Sha256::digest(bytes))
}

impl Folder {
    pub fn new(path: &Path) -> io::Result<Self> {
        let root = Sandbox::real_folder(path)?;
        Ok(Self { sandbox: Sandbox::new([&root]), root, media: Vec::new(), saving: Mutex::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A loader that reads only from this folder and from the media folders.
    pub fn loader(&self) -> Loader {
        let mut loader = Loader::new().confine_to(&self.root);
        for media in &self.media {
            loader = loader.media_folder(media);
        }
        loader
    }

    /// A word that no other folder has.
    pub fn identity(&self) -> String {
        digest(&*self.root.to_string_lossy())
    }

    /// The real place of a path within the folder. Neither it nor its folders need exist.
    pub fn resolve(&self, name: &str) -> Result<PathBuf> {
        let outside = || Error::forbidden(format!("`{name}` is outside the opened folder"));
        self.sandbox.place(Path::new(name)).ok_or_else(outside)
    }

    /// The names that are directly in one of its folders. One that cannot be read has none.
    pub fn entries(&self, name: &str) -> Vec<String> {
        let Ok(path) = self.resolve(name) else { return Vec::new() };
        let Ok(entries) = fs::read_dir(path) else { return Vec::new() };
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// The name within the folder of a file that exists.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str());
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }

    /// As [`Self::resolve`], but it refuses any file that is not a shader, and a link to one that is not.
    pub fn shader_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.resolve(name)?;
        if !is_source(name) || !is_source(&path) {
            return Err(Error::forbidden(format!(
                "`{name}` is not a shader; the endings are .tone, .glsl, .frag and .fs, or .vs and .vert beside ISF"
            )));
        }
        Ok(path)
    }

    /// The names of its shaders and exports, the shallowest first, and whether those are all.
    pub fn shaders(&self) -> (Vec<String>, bool) {
        let is_wanted = |entry: &DirEntry| !is_passed_over(&entry.file_name().to_string_lossy());
        let walk = WalkDir::new(&self.root).min_depth(1).max_depth(MAX_DEPTH);
        let mut entries =
            walk.sort_by_key(|entry| entry.file_type().is_dir()).into_iter().filter_entry(is_wanted);
        let names =
            entries.by_ref().take(MAX_VISITED).flatten().filter_map(|entry| self.name_of(entry.path()));
        let mut names: Vec<String> =
            names.filter(|name| Language::of_file(name).is_some() || shadertoy::is_json(name)).collect();
        names.sort_by_cached_key(|name| (name.matches('/').count(), name.to_lowercase()));
        let is_shader = |name: &String| {
            self.shader_path(name).is_ok_and(|path| path.is_file()) || shadertoy::seems_export(self, name)
        };
        let mut names: Vec<String> = names.into_iter().filter(is_shader).take(MAX_LISTED + 1).collect();
        let is_complete = entries.next().is_none() && names.len() <= MAX_LISTED;
        names.truncate(MAX_LISTED);
        (names, is_complete)
    }

    pub fn read(&self, name: &str) -> Result<Saved> {
        Ok(Saved::of(read_text(&self.shader_path(name)?, name, MAX_FILE_BYTES)?.as_deref()))
    }

    /// Writes a shader if it is still at the revision `base`, keeping its line ends and byte-order mark.
    /// Returns whether it did, and what the file now holds.
    pub fn save(&self, name: &str, source: &str, base: Option<&str>) -> Result<(bool, Saved)> {
        let _saving = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        let path = self.shader_path(name)?;
        let old = read_text(&path, name, MAX_FILE_BYTES)?;
        // Making a deleted file again overwrites nothing.
        if old.as_deref().is_some_and(|old| Some(digest(old).as_str()) != base) {
            return Ok((false, Saved::of(old.as_deref())));
        }
        let old = old.unwrap_or_default();
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let mut text = source.replace('\n', line_end);
        if old.starts_with(BYTE_ORDER_MARK) {
            text.insert(0, BYTE_ORDER_MARK);
        }
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::new(format!("cannot save `{name}`: it is larger than the limit of 1 MiB")));
        }
        replace(&path, text.as_bytes())?;
        Ok((true, Saved::of(Some(&text))))
    }
}

/// Whether the editor can open a file of this name.
pub fn is_source(name: impl AsRef<Path>) -> bool {
    Language::of_file(&name).is_some() || is_vertex_shader(name)
}

/// Whether a file is named as the vertex shader of an ISF file is. It has a tab, but no card in the gallery.
pub fn is_vertex_shader(name: impl AsRef<Path>) -> bool {
    name.as_ref().extension().is_some_and(|ending| VERTEX_ENDINGS.iter().any(|known| ending == *known))
}

/// Whether a search for shaders leaves out a file or a folder of this name.
pub fn is_passed_over(name: &str) -> bool {
    name.starts_with('.') || matches!(name, "node_modules" | "target")
}

/// Reads UTF-8 text of at most `limit` bytes, or gives `None` if there is no such file. Errors call the file `name`.
pub fn read_text(path: &Path, name: &str, limit: usize) -> Result<Option<String>> {
    let text = read_bytes(path, name, limit)?.map(String::from_utf8).transpose();
    text.map_err(|_| Error::new(format!("cannot read `{name}`: it is not UTF-8 text; save it as UTF-8")))
}

/// Reads at most `limit` bytes, or gives `None` if there is no such file. Errors call the file `name`.
pub fn read_bytes(path: &Path, name: &str, limit: usize) -> Result<Option<Vec<u8>>> {
    let cannot_read = |reason: &dyn std::fmt::Display| Error::new(format!("cannot read `{name}`: {reason}"));
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        // Opening a pipe might never end.
        Ok(metadata) if !metadata.is_file() => return Err(cannot_read(&"it is not a regular file")),
        _ => {}
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| cannot_read(&error))?;
    if bytes.len() > limit {
        return Err(cannot_read(&format_args!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(Some(bytes))
}

pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(screentone::write_file(path, |out| Ok(out.write_all(bytes)?))?)
}
