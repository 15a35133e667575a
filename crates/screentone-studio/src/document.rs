//! What can be opened: a preset, a shader in the folder, or a tab of an export there.

use std::fmt;
use std::path::PathBuf;

use screentone::{Language, Preset};
use serde::{Deserialize, Serialize};

use crate::drafts::{self, Draft};
use crate::error::Result;
use crate::folder::{Folder, Saved};
use crate::kept::{self, Kept};
use crate::shadertoy::{self, Contents, Tab};

/// The name of a document, which is written `preset:NAME`, `file:PATH` or `export:PICK:TAB:PATH`. Drafts are stored
/// under it.
#[derive(Clone, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string"))]
#[serde(try_from = "String")]
pub enum Id {
    Preset(Preset),
    /// The name comes from a request and is not yet checked, so only [`Folder`] may make a path of it.
    File(String),
    Tab(Tab),
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unknown = || format!("`{text}` names no preset or file");
        match text.split_once(':') {
            Some(("preset", name)) => {
                Preset::named(name).map(Self::Preset).map_err(|error| error.to_string())
            }
            Some(("file", name)) => Ok(Self::File(name.to_owned())),
            Some(("export", rest)) => Tab::parse(rest).map(Self::Tab).ok_or_else(unknown),
            _ => Err(unknown()),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Preset(preset) => write!(f, "preset:{}", preset.name()),
            Self::File(name) => write!(f, "file:{name}"),
            Self::Tab(tab) => write!(f, "export:{tab}"),
        }
    }
}

/// A card in the gallery.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Entry {
    id: String,
    name: String,
    #[cfg_attr(test, ts(type = "Language"))]
    language: String,
    description: &'static str,
}

/// All that the page needs to open a shader.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Document {
    #[serde(flatten)]
    entry: Entry,
    /// The whole path of its file. A preset has none.
    path: Option<String>,
    /// The folder where its includes are found.
    folder: String,
    saved: Saved,
    draft: Option<Draft>,
    kept: Kept,
    /// The rest of a Shadertoy export, if this is the tab that draws its picture.
    export: Option<Contents>,
}

/// A transition has a function of its own in place of `main`, and a bare body of twigl's reads its pixel from `FC`.
fn has_glsl_entry(source: &str) -> bool {
    ["mainImage", "void main", "vec4 transition", "FC."].iter().any(|words| source.contains(words))
}

/// The language of a text, where its words leave no doubt.
pub fn apparent_language(source: &str) -> Option<Language> {
    match (source.contains("@shader"), has_glsl_entry(source)) {
        (true, false) => Some(Language::Material),
        (false, true) => Some(Language::Glsl),
        _ => None,
    }
}

pub fn ending_of(language: Language) -> &'static str {
    if language == Language::Material { "tone" } else { "glsl" }
}

/// Whether a file seems to be GLSL for others to include, such as `common.glsl`, which draws nothing by itself.
pub fn is_shared_code(name: &str, source: &str) -> bool {
    Language::of_file(name) == Some(Language::Glsl) && !has_glsl_entry(source)
}

impl Id {
    pub fn language(&self) -> Language {
        let name = match self {
            Self::Preset(preset) => preset.file_name(),
            Self::File(name) => name,
            Self::Tab(tab) => &tab.name,
        };
        Language::of_file(name).unwrap_or(Language::Glsl)
    }

    pub fn entry(&self) -> Entry {
        let (name, description) = match self {
            Self::Preset(preset) => (preset.name(), preset.description()),
            Self::File(name) | Self::Tab(Tab { file: name, .. }) => (name.as_str(), ""),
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
            Self::Tab(tab) => tab.saved(folder),
        }
    }

    /// The path to compile a text under, which gives its language and the folder of its includes. A preset
    /// takes the language of what is pasted over it.
    pub fn path_for(&self, folder: &Folder, source: &str) -> Result<PathBuf> {
        let preset = match self {
            Self::Preset(preset) => preset,
            Self::File(name) => return folder.shader_path(name),
            Self::Tab(tab) => return tab.path(folder),
        };
        let path = folder.root().join(preset.file_name());
        Ok(path.with_extension(ending_of(apparent_language(source).unwrap_or(self.language()))))
    }

    /// The file that holds it.
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Preset(_) => None,
            Self::File(name) | Self::Tab(Tab { file: name, .. }) => Some(name),
        }
    }

    /// Reads a document with its draft and all that is kept for it. An export opens as its first shader.
    pub fn open(&self, folder: &Folder) -> Result<Document> {
        let export = match self {
            Self::File(name) if shadertoy::is_json(name) => {
                return Self::Tab(Tab::main(folder, name, None)?).open(folder);
            }
            Self::Tab(tab) if tab.name == shadertoy::MAIN_FILE => Some(tab.contents(folder)?),
            _ => None,
        };
        let path = self.path_for(folder, "")?;
        let file = match self.file() {
            Some(name) => Some(folder.resolve(name)?),
            None => None,
        };
        Ok(Document {
            entry: self.entry(),
            folder: path.parent().unwrap_or(&path).to_string_lossy().into_owned(),
            path: file.map(|file| file.to_string_lossy().into_owned()),
            saved: self.saved(folder)?,
            draft: drafts::read(folder, self)?,
            kept: kept::read(folder, self)?,
            export,
        })
    }
}
