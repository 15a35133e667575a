//! The files that a shader names: its includes, passes, images and fonts.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use screentone_glsl::{File, MAX_SOURCE_BYTES};
use screentone_ir::Code;

use super::Options;
use crate::{Error, text};

pub struct Files<'a> {
    options: &'a Options,
    /// The tabs of an export, by the names that its wiring has for them.
    tabs: HashMap<String, Tab>,
    /// By the name that diagnostics give. A name may not spell its path exactly.
    paths: HashMap<String, PathBuf>,
    /// By real path, so that a file has one name however it is reached.
    known: HashMap<PathBuf, File>,
}

/// A pass of an export is compiled as its wiring, which includes its code. So a line of that keeps its number.
struct Tab {
    wiring: File,
    code: File,
}

/// A refusal to be placed at the directive that named the file.
pub type Refusal = (Code, String);

pub fn refusal(error: Error) -> Refusal {
    (if error.code() == "BUDGET" { Code::Budget } else { Code::Input }, error.to_string())
}

impl<'a> Files<'a> {
    /// Ends the name of a tab's wiring.
    pub const WIRING: &'static str = " (wiring)";

    pub fn new(source: &Path, options: &'a Options) -> Self {
        let paths = HashMap::from([(source.to_string_lossy().into_owned(), source.to_owned())]);
        Self { options, tabs: HashMap::new(), paths, known: HashMap::new() }
    }

    /// Adds the source itself, for the passes that read it.
    pub fn add_main(&mut self, path: &Path, file: &File) {
        self.known.extend(path.canonicalize().map(|real| (real, file.clone())));
    }

    /// Adds a tab of the export at `path`, and returns the file that compiles it.
    pub fn add_tab(&mut self, path: &Path, written: String, wiring: String, code: File) -> File {
        let wiring = File {
            name: code.name.clone() + Self::WIRING,
            text: format!("{wiring}#include \"{written}\"\n").into(),
        };
        self.paths.extend([&wiring, &code].map(|file| (file.name.clone(), path.to_owned())));
        self.tabs.insert(written, Tab { wiring: wiring.clone(), code });
        wiring
    }

    /// If the file is the wiring of a tab, its code.
    pub fn code_of(&self, file: &File) -> Option<File> {
        self.tabs.values().find(|tab| tab.wiring.name == file.name).map(|tab| tab.code.clone())
    }

    /// The file that compiles a pass.
    pub fn pass(&mut self, written: &str, from: &str) -> Result<File, Refusal> {
        self.tabs.get(written).map(|tab| tab.wiring.clone()).map_or_else(|| self.include(written, from), Ok)
    }

    pub fn include(&mut self, written: &str, from: &str) -> Result<File, Refusal> {
        if let Some(tab) = self.tabs.get(written) {
            return Ok(tab.code.clone());
        }
        let (path, real) = self.find(written, from).or_else(|refusal| {
            let beside = self.folder_of(from).join(written);
            let is_unsaved = self.options.unsaved.iter().any(|(path, _)| *path == beside);
            is_unsaved.then(|| (beside.clone(), beside)).ok_or(refusal)
        })?;
        if let Some(file) = self.known.get(&real) {
            return Ok(file.clone());
        }
        let name = path.to_string_lossy().into_owned();
        let read = || text::open(&real).and_then(|file| text::read_text(&name, file, MAX_SOURCE_BYTES));
        let is_it = |path: &PathBuf| *path == real || path.canonicalize().is_ok_and(|path| path == real);
        let unsaved = self.options.unsaved.iter().rfind(|(path, _)| is_it(path));
        let text = unsaved.map_or_else(read, |(_, text)| Ok(text.clone())).map_err(refusal)?;
        self.paths.insert(name.clone(), path);
        Ok(self.known.entry(real).or_insert(File { name, text: text.into() }).clone())
    }

    fn folder_of(&self, file: &str) -> &Path {
        self.paths.get(file).and_then(|path| path.parent()).unwrap_or(Path::new(""))
    }

    /// The path as it was reached, and with its links followed. It is beside `from`, or in an include folder.
    pub fn find(&self, written: &str, from: &str) -> Result<(PathBuf, PathBuf), Refusal> {
        let beside = self.folder_of(from);
        let folders =
            || std::iter::once(beside).chain(self.options.include_folders.iter().map(PathBuf::as_path));
        for folder in folders() {
            // A source written on Windows works everywhere.
            let path: PathBuf = folder.join(written.replace('\\', "/")).components().collect();
            match path.canonicalize() {
                // Whether a forbidden file exists is not given away either.
                Ok(real) if !self.allows(&real) => {}
                Ok(real) if real.is_file() => return Ok((path, real)),
                // A pipe or a device might never end.
                Ok(_) => return Err((Code::Input, format!("`{}` is not a regular file", path.display()))),
                Err(error) if error.kind() == io::ErrorKind::NotFound || self.options.root.is_some() => {}
                Err(error) => return Err(refusal(Error::reading(&path.to_string_lossy(), &error))),
            }
        }
        let shown =
            |folder: &Path| format!("`{}`", if folder == "" { Path::new(".") } else { folder }.display());
        let confined = self
            .options
            .root
            .as_deref()
            .map(|root| format!("; files outside {} may not be read", shown(root)))
            .unwrap_or_default();
        let searched = folders().map(shown).collect::<Vec<_>>().join(" or ");
        Err((Code::Input, format!("cannot find `{written}` in {searched}{confined}")))
    }

    /// Where an image is: as [`Self::find`] has it, or in a media folder under any last part of its path.
    pub fn media(&self, written: &str, from: &str) -> Option<PathBuf> {
        let parts: Vec<&str> =
            written.split(['/', '\\']).filter(|part| !matches!(*part, "" | "..")).collect();
        let within = |folder: &PathBuf| {
            let mut paths = (0..parts.len()).map(|first| folder.join(parts[first..].join("/")));
            paths.find(|path| path.is_file() && path.canonicalize().is_ok_and(|real| self.allows(&real)))
        };
        let beside = self.find(written, from).ok().map(|(path, _)| path);
        beside.or_else(|| self.options.media_folders.iter().find_map(within))
    }

    fn allows(&self, real: &Path) -> bool {
        let holds = |folder: &Path| {
            Path::new(".").join(folder).canonicalize().is_ok_and(|folder| real.starts_with(folder))
        };
        let Options { root, include_folders, media_folders, .. } = self.options;
        root.is_none() || root.iter().chain(include_folders).chain(media_folders).any(|folder| holds(folder))
    }
}
