//! Shadertoy's exports. The tabs of one are the files that importing it would write, and the JSON is never changed.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use screentone::{Import, Language};
use serde::Serialize;

use crate::document::Id;
use crate::error::{Error, Result};
use crate::folder::{self, Folder, Saved};

/// The tab that draws the picture.
pub const MAIN_FILE: &str = "image.glsl";
/// This much is enough to find an export's passes, since only its title, tags and description come before them.
const SNIFFED_BYTES: u64 = 64 << 10;
const MAX_STEM_LETTERS: usize = 48;

/// A tab of an export, which is written `PICK:NAME:FILE`.
#[derive(Clone)]
pub struct Tab {
    /// The export's name within the folder. It comes from a request, and is not yet checked.
    pub file: String,
    /// The shader's id or its position.
    pick: String,
    /// The name that importing would give its file, such as `buffer-a.glsl`.
    pub name: String,
}

/// What a Shadertoy export holds.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Contents {
    /// What `--pick` takes to choose this shader. One that is not in a list needs none.
    pick: Option<String>,
    /// The id and the title of each shader of the list.
    shaders: Vec<(String, String)>,
    /// The ids of this shader's tabs, in order.
    tabs: Vec<String>,
    /// What will not be drawn, a sentence each.
    notes: Vec<String>,
}

pub fn is_json(name: impl AsRef<Path>) -> bool {
    name.as_ref().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

fn export_path(folder: &Folder, name: &str) -> Result<PathBuf> {
    let path = folder.resolve(name)?;
    if !is_json(name) || !is_json(&path) {
        return Err(Error::forbidden(format!("`{name}` is not JSON")));
    }
    // A pipe does not count, since opening one might never end.
    if !path.is_file() {
        return Err(Error::new(format!("there is no file `{name}`")));
    }
    Ok(path)
}

/// Whether a file looks like an export. Only its start is read, since a folder may have thousands of JSON files.
pub fn seems_export(folder: &Folder, name: &str) -> bool {
    export_path(folder, name).is_ok_and(|path| starts_as_export(&path))
}

/// Whether the start of a JSON file is that of a Shadertoy export.
pub fn starts_as_export(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SNIFFED_BYTES).read_to_end(&mut start));
    read.is_ok() && String::from_utf8_lossy(&start).contains("\"renderpass\"")
}

fn read(folder: &Folder, name: &str, pick: Option<&str>) -> Result<Vec<Import>> {
    let file = File::open(export_path(folder, name)?)
        .map_err(|error| Error::new(format!("cannot read `{name}`: {error}")))?;
    Ok(Import::read(name, file, pick)?)
}

/// What picks each shader of a list. An id, where it can serve, keeps a draft with its shader when the list changes.
fn picks(all: &[Import]) -> impl Iterator<Item = String> {
    let mut seen = std::collections::HashSet::new();
    all.iter().zip(1..).map(move |(import, position): (_, usize)| {
        let id = import.id();
        let is_word = id.chars().all(char::is_alphanumeric) && id.chars().any(char::is_alphabetic);
        if is_word && seen.insert(id) { id.to_owned() } else { position.to_string() }
    })
}

impl fmt::Display for Tab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.pick, self.name, self.file)
    }
}

impl Tab {
    pub fn parse(text: &str) -> Option<Self> {
        let (pick, rest) = text.split_once(':')?;
        let (name, file) = rest.split_once(':')?;
        let is_plain = !name.contains(['/', '\\']) && Language::of_file(name) == Some(Language::Glsl);
        is_plain.then(|| Self { file: file.to_owned(), pick: pick.to_owned(), name: name.to_owned() })
    }

    /// The main tab of the shader that `pick` names, or of the first.
    pub fn main(folder: &Folder, file: &str, pick: Option<&str>) -> Result<Self> {
        let all = read(folder, file, None)?;
        let mut position = 0;
        if let Some(pick) = pick {
            let picked = read(folder, file, Some(pick))?.remove(0);
            position = all.iter().position(|one| one.files().eq(picked.files())).unwrap_or(0);
        }
        let pick = picks(&all).nth(position).unwrap_or_default();
        Ok(Self { file: file.to_owned(), pick, name: MAIN_FILE.to_owned() })
    }

    /// The path that a tab is compiled under. It is beside the export, so that the same images are found as on the
    /// command line.
    pub fn path(&self, folder: &Folder) -> Result<PathBuf> {
        Ok(folder.resolve(&self.file)?.with_file_name(&self.name))
    }

    fn import(&self, folder: &Folder) -> Result<Import> {
        let import = read(folder, &self.file, Some(&self.pick))?.remove(0);
        import.check_paths(&self.file)?;
        Ok(import)
    }

    pub fn saved(&self, folder: &Folder) -> Result<Saved> {
        let text = self.import(folder)?.files().find(|(name, _)| *name == self.name).map(|(_, text)| text);
        Ok(Saved::of(text.as_deref()))
    }

    /// The images that are found for its shader, each with the name that the tabs have for it.
    pub fn images(&self, folder: &Folder) -> Result<Vec<(String, PathBuf)>> {
        Ok(self.import(folder)?.images(&folder.loader(), &export_path(folder, &self.file)?))
    }

    pub fn contents(&self, folder: &Folder) -> Result<Contents> {
        let all = read(folder, &self.file, None)?;
        let import = self.import(folder)?;
        let id = |pick: &str, name: &str| {
            Id::Tab(Self { file: self.file.clone(), pick: pick.to_owned(), name: name.to_owned() })
                .to_string()
        };
        let entry = |(pick, shader): (String, &Import)| (id(&pick, MAIN_FILE), shader.title().to_owned());
        // The tabs stand in the order of their letters, whatever order their buffers run in.
        let mut names: Vec<&str> = import.files().map(|(name, _)| name).collect();
        names.sort_by_key(|&name| (name == MAIN_FILE, name != "common.glsl", name));
        Ok(Contents {
            pick: (all.len() > 1).then(|| self.pick.clone()),
            shaders: picks(&all).zip(&all).map(entry).collect(),
            tabs: names.iter().map(|name| id(&self.pick, name)).collect(),
            notes: import.notes().to_vec(),
        })
    }
}

/// The first shader of an export, for its thumbnail.
pub fn compile(folder: &Folder, name: &str) -> Result<screentone::Shader> {
    Ok(folder.loader().pick("1").open(export_path(folder, name)?)?)
}

/// Puts an export that was pasted or dropped into the folder, and returns its name there. It replaces no file.
pub fn adopt(folder: &Folder, dropped_name: Option<&str>, json: &[u8]) -> Result<String> {
    let all = Import::read(dropped_name.unwrap_or("the pasted text"), json, None)?;
    let dropped_stem = dropped_name.and_then(|name| Path::new(name).file_stem()?.to_str());
    let title = match dropped_stem {
        Some(stem) => stem.to_owned(),
        None => all[0].title().to_lowercase(),
    };
    let words = title.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut stem: String = words.join("-").chars().take(MAX_STEM_LETTERS).collect();
    if stem.is_empty() {
        stem = "shadertoy".to_owned();
    }

    let mut name = format!("{stem}.json");
    for number in 2.. {
        let path = folder.root().join(&name);
        if path.symlink_metadata().is_err() {
            folder::replace(&path, json)?;
            break;
        }
        let old = folder.resolve(&name).and_then(|path| folder::read_bytes(&path, &name, json.len()));
        if old.is_ok_and(|old| old.as_deref() == Some(json)) {
            break;
        }
        name = format!("{stem}-{number}.json");
    }
    Ok(name)
}
