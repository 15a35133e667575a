//! The editor's open documents, laid over the disk.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{Location, Uri};
use screentone::{Language, Loader};
use screentone_glsl::File;
use screentone_load::{Files, Options, text};
use screentone_material::Material;

use crate::files::WithoutMedia;
use crate::{position, uri};

/// What a document is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Material,
    Glsl,
    Json,
}

impl Form {
    /// The ending decides, and failing that the start of the text.
    pub fn of(file: &File) -> Self {
        match Language::of_file(&file.name) {
            Some(Language::Material) => Self::Material,
            Some(_) => Self::Glsl,
            None if text::ending(&file.name) == "json" => Self::Json,
            None if Material::is_source(&file.text) => Self::Material,
            None if file.text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']) => {
                Self::Json
            }
            None => Self::Glsl,
        }
    }
}

/// A text that is open in the editor.
#[derive(Clone, Debug)]
pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Its name is its path. One that is no file has a made-up path in the first folder.
    pub file: File,
    /// What [`identity`] gives for it.
    pub identity: PathBuf,
}

/// All that an answer depends on, but for the disk. Its texts are shared, so a copy is cheap.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    pub loader: Loader,
    /// The folders that the editor has open.
    pub folders: Vec<PathBuf>,
    /// By the text of their URIs.
    pub documents: BTreeMap<String, Document>,
}

/// The one path that a file has however it is reached, even if it was never saved.
pub fn identity(name: impl AsRef<Path>) -> PathBuf {
    name.as_ref().canonicalize().unwrap_or_else(|_| without_parents(name.as_ref()))
}

fn without_parents(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_default().components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

impl Workspace {
    /// Opens a document, or gives an open one its new text.
    pub fn set(&mut self, uri: Uri, version: i32, text: Arc<str>) -> &Document {
        let made_up = || self.folders.first().cloned().unwrap_or_default().join(uri::to_name(&uri));
        let path = uri::to_path(&uri).unwrap_or_else(made_up);
        let file = File { name: path.to_string_lossy().into_owned(), text };
        let key = uri.0.clone();
        self.documents.insert(key.clone(), Document { uri, version, file, identity: identity(path) });
        &self.documents[&key]
    }

    /// The document of a file, if it is open.
    pub fn document_of(&self, name: impl AsRef<Path>) -> Option<&Document> {
        let wanted = identity(name);
        self.documents.values().find(|document| document.identity == wanted)
    }

    /// Does some work with the files that a source can name, as a render would find them.
    pub fn with_files<T>(&self, main: &File, work: impl FnOnce(&mut WithoutMedia, &Options) -> T) -> T {
        let mut loader = self.loader.clone();
        for document in self.documents.values() {
            loader = loader.unsaved(&document.file.name, &document.file.text);
        }
        loader.with_files(Path::new(&main.name), &main.text, |files: &mut dyn Files, options| {
            work(&mut WithoutMedia::new(files), &Options { leaves_texts_blank: true, ..options.clone() })
        })
    }

    /// Where some bytes of a file are, for the editor.
    pub fn locate(&self, name: &str, text: &str, bytes: Range<usize>) -> Location {
        if let Some(document) = self.document_of(name) {
            return Location { uri: document.uri.clone(), range: position::range(text, bytes) };
        }
        // An editor drops a byte-order mark when it opens the file.
        let shown = text.strip_prefix('\u{feff}').unwrap_or(text);
        let dropped = text.len() - shown.len();
        let range =
            position::range(shown, bytes.start.saturating_sub(dropped)..bytes.end.saturating_sub(dropped));
        // The editor knows a folder by the links that the user came through, so those are kept if they can be.
        let plain = without_parents(Path::new(name));
        let real = identity(name);
        Location { uri: uri::from_path(if identity(&plain) == real { &plain } else { &real }), range }
    }
}
