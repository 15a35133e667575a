//! Every target of an export: the library's texts, glTF, and the page that only this crate can make.
//!
//! The command line's `--to` and the studio's menu both list [`ExportTarget::all`], and both write the texts with
//! [`ExportTarget::write`].

use screentone::{Error, ErrorKind, Inputs, Target, TargetInfo, TargetKind};

const HTML: TargetInfo = TargetInfo {
    name: "html",
    title: "One HTML page",
    description: "One self-contained web page",
    ending: "html",
    takes_glsl: true,
    kind: TargetKind::Web,
};

const GLTF: TargetInfo = TargetInfo {
    name: "gltf",
    title: "glTF",
    description: "The maps, baked, on a mesh, as one .glb file",
    ending: "glb",
    takes_glsl: true,
    kind: TargetKind::Model,
};

/// A form that a shader can be exported in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportTarget {
    /// One self-contained web page.
    Html,
    /// The one form that is not a text. [`screentone::Gltf`] makes it.
    Gltf,
    /// One that the library writes. A bundle also gets its poster and the player's script.
    Library(Target),
}

/// What the parts of an export are called.
pub struct ExportNames<'a> {
    /// The title of a page.
    pub title: &'a str,
    /// The name of the main file.
    pub file: &'a str,
    /// The start of the names of the images that go beside engine code.
    pub stem: &'a str,
}

/// All that an export makes.
#[derive(Default)]
pub struct Exported {
    /// The main file.
    pub text: String,
    /// The names and bytes of the files that go beside it.
    pub files: Vec<(String, Vec<u8>)>,
    /// What the target cannot hold, a sentence each.
    pub notes: Vec<String>,
    /// For a bundle, the HTML that shows it.
    pub snippet: Option<String>,
}

impl ExportTarget {
    /// Every target, grouped by kind.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Html, Self::Gltf];
        all.extend(Target::all().map(Self::Library));
        all.sort_by_key(|target| target.info().kind);
        all
    }

    /// The target of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|target| target.info().name.eq_ignore_ascii_case(name))
    }

    /// Its name, its ending and the rest.
    pub fn info(self) -> TargetInfo {
        match self {
            Self::Html => HTML,
            Self::Gltf => GLTF,
            Self::Library(target) => target.info(),
        }
    }

    /// Whether it is a bundle, which always has files beside it and so may be given a folder.
    pub fn is_bundle(self) -> bool {
        self == Self::Library(Target::Bundle)
    }

    /// Exports a shader as a text, starting at the values of `inputs`.
    pub fn write(self, inputs: &Inputs, names: &ExportNames) -> Result<Exported, Error> {
        match self {
            Self::Html => Ok(Exported { text: crate::page(inputs, names.title)?, ..Exported::default() }),
            Self::Gltf => Err(Error::new(ErrorKind::Input, "a .glb file is not a text")),
            Self::Library(Target::Bundle) => crate::site(inputs, names.file),
            Self::Library(target) => {
                let export = inputs.export(target, names.stem)?;
                Ok(Exported {
                    text: export.text().to_owned(),
                    files: export.files().map(|(name, bytes)| (name.to_owned(), bytes.to_owned())).collect(),
                    notes: export.notes().to_vec(),
                    snippet: None,
                })
            }
        }
    }
}
