//! The loader alone, on files that are only in memory.

mod bundles;
mod hosts;
mod projects;

use std::sync::Arc;

use screentone_ir::{Texels, Texture};
use screentone_load::{Error, ErrorKind, Files, Options, Project, Purpose};

/// Texts by name. Any other name that ends in `.png` is an image of 3 by 2 texels.
struct Memory<'a> {
    texts: &'a [(&'a str, &'a str)],
    fonts: screentone_atlas::NoFonts,
}

impl Files for Memory<'_> {
    fn find(&mut self, path: &str, _: &str, _: Purpose) -> Result<String, Error> {
        if path.ends_with(".png") || self.texts.iter().any(|(name, _)| *name == path) {
            return Ok(path.to_owned());
        }
        Err(Error::new(ErrorKind::Input, format!("there is no `{path}`")))
    }

    fn text(&mut self, name: &str) -> Result<Arc<str>, Error> {
        Ok(self.texts.iter().find(|(known, _)| *known == name).unwrap().1.into())
    }

    fn bytes(&mut self, name: &str, _: usize) -> Result<Vec<u8>, Error> {
        Ok(self.text(name)?.as_bytes().to_vec())
    }

    fn image(&mut self, _: &str) -> Result<Texture, Error> {
        Ok(Texture::new(3, 2, Texels::Rgba8(vec![[0; 4]; 6])).unwrap())
    }

    fn fonts(&mut self) -> &mut dyn screentone_atlas::Fonts {
        &mut self.fonts
    }

    fn distrust(&mut self) {}
}

/// Loads the first of the texts.
fn try_load(texts: &[(&str, &str)]) -> Result<Project, Error> {
    try_load_with(texts, &Options::default())
}

fn try_load_with(texts: &[(&str, &str)], options: &Options) -> Result<Project, Error> {
    let (name, source) = texts[0];
    let mut files = Memory { texts, fonts: screentone_atlas::NoFonts };
    screentone_load::load(name, source, &mut files, options)
}

#[track_caller]
fn load(texts: &[(&str, &str)]) -> Project {
    try_load(texts).unwrap_or_else(|error| panic!("{error}"))
}

/// A shader whose colour is `colour`, after these lines.
fn shader(lines: &str, colour: &str) -> String {
    format!("{lines}\nvoid mainImage(out vec4 o, vec2 p) {{ o = vec4({colour}); }}")
}
