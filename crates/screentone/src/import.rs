//! Shadertoy's exports, as files that can be edited.

use std::path::{Path, PathBuf};

use screentone_load::hosts::shadertoy::{Export, read_exports};
use screentone_load::{Files, Purpose};

use crate::disk::Disk;
use crate::{Error, ErrorKind, Loader, read};

/// One shader of a Shadertoy export, as files that can be edited. They draw the same picture as the export.
///
/// ```
/// let json = r#"{"info": {"id": "abc123", "name": "Red", "username": "someone"},
///                "renderpass": [{"type": "image", "code": "void mainImage(out vec4 o, vec2 p) { o.r = 1.; }"}]}"#;
/// let imports = screentone::Import::read("red.json", json.as_bytes(), None)?;
/// let (name, text) = imports[0].files().next().unwrap();
/// assert!(name == "image.glsl" && text.starts_with("// Title: Red\n// Author: someone\n"));
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Import(Export);

impl Import {
    /// Reads a file; see [`Self::read`].
    pub fn open(path: impl AsRef<Path>, pick: Option<&str>) -> Result<Vec<Self>, Error> {
        Self::read(&path.as_ref().to_string_lossy(), read::open(path.as_ref())?, pick)
    }

    /// Reads every shader of an export, or the one that `pick` names, as [`Loader::pick`](crate::Loader::pick) has
    /// it. Nothing is compiled. Errors call the export `name`.
    pub fn read(name: &str, reader: impl std::io::Read, pick: Option<&str>) -> Result<Vec<Self>, Error> {
        Ok(read_exports(name, &read::json(name, reader)?, pick)?.into_iter().map(Self).collect())
    }

    /// Refuses it if its code names a file outside its folder. Call this before you write its files, since those are
    /// trusted as your own are. The error calls the export `name`.
    pub fn check_paths(&self, name: &str) -> Result<(), Error> {
        let Some((pass, path)) = self.0.outside_path() else { return Ok(()) };
        let message =
            format!("`{name}#{pass}` names {path:?}, and an export may not read files outside its folder");
        Err(Error::new(ErrorKind::Input, message))
    }

    /// The site's id for it; empty if the export has none.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// What its author named it.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// The name and the text of each file. The last is `image.glsl`, which draws the picture.
    pub fn files(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.files()
    }

    /// The paths of the site's images that the files name. They are not part of an export.
    pub fn media(&self) -> &[String] {
        &self.0.media
    }

    /// The images that `loader` finds for the export at this path, beside it or in a media folder. Each has the name
    /// under which it must be copied beside the files, and its present path.
    pub fn images(&self, loader: &Loader, export: &Path) -> Vec<(String, PathBuf)> {
        let mut disk = Disk::new(&loader.search, export, "");
        disk.distrust();
        let mut images = Vec::new();
        for path in self.0.media_files() {
            if let Ok(name) = disk.find(&path, &export.to_string_lossy(), Purpose::Media) {
                images.push((path, disk.path_of(&name).to_owned()));
            }
        }
        images
    }

    /// What will not be drawn, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}
