//! The files that a shader names: its includes, passes, images and fonts.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use screentone_glsl::{File, MAX_SOURCE_BYTES};
use screentone_ir::Code;

use super::Options;
use crate::{Error, ErrorKind, text};

pub struct Files<'a> {
    options: &'a Options,
    /// A file must lie within each of these, or else in an include or media folder.
    bounds: Vec<PathBuf>,
    /// The tabs of an export, by the names that its wiring has for them.
    tabs: HashMap<String, Tab>,
    /// By the name that diagnostics give. A name may not spell its path exactly.
    paths: HashMap<String, PathBuf>,
    /// By real path, so that a file has one name however it is reached.
    known: HashMap<PathBuf, File>,
    /// The sources and fonts that were read, as they were reached.
    read: BTreeSet<PathBuf>,
}

/// A pass of an export is compiled as its wiring, which includes its code. So a line of that keeps its number.
struct Tab {
    wiring: File,
    code: File,
}

/// A refusal to be placed at the directive that named the file.
pub type Refusal = (Code, String);

pub fn refusal(error: Error) -> Refusal {
    (if error.kind() == ErrorKind::Budget { Code::Budget } else { Code::Input }, error.to_string())
}

impl<'a> Files<'a> {
    /// Ends the name of a tab's wiring.
    pub const WIRING: &'static str = " (wiring)";

    pub fn new(source: &Path, options: &'a Options) -> Self {
        let paths = HashMap::from([(source.to_string_lossy().into_owned(), source.to_owned())]);
        let bounds = options.root.iter().cloned().collect();
        Self { options, bounds, tabs: HashMap::new(), paths, known: HashMap::new(), read: BTreeSet::new() }
    }

    /// An export is a stranger's text that nobody has read, so it is kept to its own folder.
    pub fn of_export(export: &Path, options: &'a Options) -> Self {
        let mut files = Self::new(export, options);
        files.bounds.push(export.parent().unwrap_or(Path::new("")).to_owned());
        files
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
        self.read.insert(path.clone());
        self.paths.insert(name.clone(), path);
        Ok(self.known.entry(real).or_insert(File { name, text: text.into() }).clone())
    }

    /// The bytes of a font.
    #[cfg(feature = "text")]
    pub fn font(&mut self, written: &str, from: &str) -> Result<Vec<u8>, Refusal> {
        const MAX_BYTES: usize = 256 << 20;
        let quoting = if written.contains(['.', '/']) { "" } else { "; the name of a family needs quotes" };
        let (path, real) = self.find(written, from).map_err(|(code, message)| (code, message + quoting))?;
        self.read.insert(path);
        text::open(&real).and_then(|file| text::read_bytes(written, file, MAX_BYTES)).map_err(refusal)
    }

    /// The sources and fonts that were read.
    pub fn into_paths(self) -> Vec<PathBuf> {
        self.read.into_iter().collect()
    }

    fn folder_of(&self, file: &str) -> &Path {
        self.paths.get(file).and_then(|path| path.parent()).unwrap_or(Path::new(""))
    }

    /// Where a file that `from` names is looked for: beside it, and then in each include folder.
    fn folders_for(&self, from: &str) -> impl Iterator<Item = &Path> {
        std::iter::once(self.folder_of(from)).chain(self.options.include_folders.iter().map(PathBuf::as_path))
    }

    /// The path as it was reached, and with its links followed.
    fn find(&self, written: &str, from: &str) -> Result<(PathBuf, PathBuf), Refusal> {
        for folder in self.folders_for(from) {
            // A source written on Windows works everywhere.
            let path: PathBuf = folder.join(written.replace('\\', "/")).components().collect();
            match path.canonicalize() {
                // Whether a forbidden file exists is not given away either.
                Ok(real) if !self.allows(&real) => {}
                Ok(real) if real.is_file() => return Ok((path, real)),
                // A pipe or a device might never end.
                Ok(_) => return Err((Code::Input, format!("`{}` is not a regular file", path.display()))),
                Err(error) if error.kind() == io::ErrorKind::NotFound || !self.bounds.is_empty() => {}
                Err(error) => return Err(refusal(Error::reading(&path.to_string_lossy(), error))),
            }
        }
        Err(self.not_found(&format!("`{written}`"), from))
    }

    /// Says where `what` was looked for.
    pub fn not_found(&self, what: &str, from: &str) -> Refusal {
        let shown =
            |folder: &Path| format!("`{}`", if folder == "" { Path::new(".") } else { folder }.display());
        let confined = self
            .bounds
            .last()
            .map(|root| format!("; files outside {} may not be read", shown(root)))
            .unwrap_or_default();
        let searched = self.folders_for(from).map(shown).collect::<Vec<_>>().join(" or ");
        (Code::Input, format!("cannot find {what} in {searched}{confined}"))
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
        let mut granted = self.options.include_folders.iter().chain(&self.options.media_folders);
        self.bounds.iter().all(|folder| holds(folder)) || granted.any(|folder| holds(folder))
    }
}
