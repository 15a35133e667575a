//! A shader's files, without the cost or the risk of decoding any.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use screentone_glsl::File;
use screentone_ir::{Texels, Texture};
use screentone_load::hosts::shadertoy::is_on_the_site;
use screentone_load::{Error, ErrorKind, Files, Purpose};

use crate::outline::{Link, Outline};
use crate::workspace::identity;

/// A volume in Shadertoy's format, of one texel with one channel of one byte.
const BLANK_VOLUME: &[u8] = b"BIN\n\x01\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\0\0\0";

/// Finds every file that a shader names, but gives one blank texel for each image, volume, clip and sound. So opening
/// a stranger's shader starts no decoder.
pub struct WithoutMedia<'a> {
    files: &'a mut dyn Files,
    media: HashSet<String>,
    /// The names of the sources that were found.
    pub sources: Vec<String>,
}

impl<'a> WithoutMedia<'a> {
    pub fn new(files: &'a mut dyn Files) -> Self {
        Self { files, media: HashSet::new(), sources: Vec::new() }
    }

    /// Reads the source that the file named `from` refers to as `path`, if there is one.
    pub fn open(&mut self, path: &str, from: &str) -> Option<File> {
        let name = self.find(path, from, Purpose::Source).ok()?;
        Some(File { text: self.text(&name).ok()?, name })
    }

    /// Whether a path is that of the file with this identity, or of a source that names it by way of any others.
    pub fn leads_to(&mut self, path: &str, from: &str, wanted: &Path) -> bool {
        let mut seen = HashSet::from([from.to_owned()]);
        let mut pending = vec![(path.to_owned(), from.to_owned())];
        while let Some((path, from)) = pending.pop() {
            let Some(file) = self.open(&path, &from).filter(|file| seen.insert(file.name.clone())) else {
                continue;
            };
            if identity(&file.name) == wanted {
                return true;
            }
            let links = Outline::of_glsl(&file.text).links;
            pending
                .extend(links.into_iter().filter(Link::is_source).map(|link| (link.path, file.name.clone())));
        }
        false
    }
}

impl Files for WithoutMedia<'_> {
    fn find(&mut self, path: &str, from: &str, purpose: Purpose) -> Result<String, Error> {
        // Shadertoy's own media are never an error, and a stand-in for one takes time to draw.
        let name = if purpose == Purpose::Media && is_on_the_site(path) {
            path.to_owned()
        } else if path.replace('\\', "/").starts_with("//") {
            // Windows signs in to a server, as the user, just to look for a file on it.
            let message = format!("`{path}` is on another computer, and the editor does not look there");
            return Err(Error::new(ErrorKind::Input, message));
        } else {
            self.files.find(path, from, purpose)?
        };
        match purpose {
            Purpose::Source => self.sources.push(name.clone()),
            Purpose::Media => self.media.extend([name.clone()]),
            Purpose::Font => {}
        }
        Ok(name)
    }

    fn text(&mut self, name: &str) -> Result<Arc<str>, Error> {
        self.files.text(name)
    }

    fn bytes(&mut self, name: &str, limit: usize) -> Result<Vec<u8>, Error> {
        if self.media.contains(name) { Ok(BLANK_VOLUME.to_vec()) } else { self.files.bytes(name, limit) }
    }

    fn image(&mut self, _: &str) -> Result<Texture, Error> {
        Ok(Texture::new(1, 1, Texels::Rgba8(vec![[0; 4]])).expect("it has one texel"))
    }

    fn fonts(&mut self) -> &mut dyn screentone_atlas::Fonts {
        self.files.fonts()
    }

    fn distrust(&mut self) {
        self.files.distrust();
    }
}
