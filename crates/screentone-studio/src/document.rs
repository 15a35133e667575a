//! What can be opened: a preset, or a shader in the folder.

use std::fmt;
use std::path::PathBuf;

use screentone::{Language, Preset};
use serde::{Deserialize, Serialize};

use crate::drafts::{self, Draft};
use crate::folder::{Folder, Saved, language_of};
use crate::refusal::Result;

/// It is written `preset:NAME` or `file:PATH`.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub enum Id {
    Preset(Preset),
    /// Not yet checked: only [`Folder`] makes a path of it.
    File(String),
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        match text.split_once(':') {
            Some(("preset", name)) => {
                Preset::named(name).map(Self::Preset).map_err(|error| error.to_string())
            }
            Some(("file", name)) => Ok(Self::File(name.to_owned())),
            _ => Err(format!("`{text}` names no preset or file")),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Preset(preset) => write!(f, "preset:{}", preset.name()),
            Self::File(name) => write!(f, "file:{name}"),
        }
    }
}

#[derive(Serialize)]
pub struct Entry {
    id: String,
    name: String,
    language: String,
    description: &'static str,
}

#[derive(Serialize)]
pub struct Document {
    #[serde(flatten)]
    entry: Entry,
    path: Option<String>,
    folder: String,
    saved: Saved,
    draft: Option<Draft>,
}

impl Id {
    pub fn language(&self) -> Language {
        let name = match self {
            Self::Preset(preset) => preset.file_name(),
            Self::File(name) => name,
        };
        language_of(name).unwrap_or(Language::Glsl)
    }

    pub fn entry(&self) -> Entry {
        let (name, description) = match self {
            Self::Preset(preset) => (preset.name(), preset.description()),
            Self::File(name) => (name.as_str(), ""),
        };
        Entry {
            id: self.to_string(),
            name: name.to_owned(),
            language: self.language().to_string(),
            description,
        }
    }

    pub fn saved(&self, folder: &Folder) -> Result<Saved> {
        match self {
            Self::Preset(preset) => Ok(Saved::of(Some(preset.source()))),
            Self::File(name) => folder.read(name),
        }
    }

    /// The path to compile a text under, which gives its language and the folder of its includes. A preset
    /// takes the language of what is pasted over it.
    pub fn path_for(&self, folder: &Folder, source: &str) -> Result<PathBuf> {
        let preset = match self {
            Self::Preset(preset) => preset,
            Self::File(name) => return folder.shader_path(name),
        };
        let path = folder.root().join(preset.file_name());
        Ok(match (source.contains("@shader"), source.contains("mainImage") || source.contains("void main")) {
            (true, false) => path.with_extension("tone"),
            (false, true) => path.with_extension("glsl"),
            _ => path,
        })
    }

    pub fn open(&self, folder: &Folder) -> Result<Document> {
        let path = self.path_for(folder, "")?;
        Ok(Document {
            entry: self.entry(),
            folder: path.parent().unwrap_or(&path).to_string_lossy().into_owned(),
            path: matches!(self, Self::File(_)).then(|| path.to_string_lossy().into_owned()),
            saved: self.saved(folder)?,
            draft: drafts::read(folder, self)?,
        })
    }
}
