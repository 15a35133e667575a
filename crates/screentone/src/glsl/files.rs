//! The files that a shader names: its includes and its fonts.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use screentone_glsl::{File, MAX_SOURCE_BYTES};
use screentone_ir::Code;

use crate::{Error, text};

pub struct Files<'a> {
    include_folders: &'a [PathBuf],
    root: Option<&'a Path>,
    /// By the name that diagnostics give. A name may not spell its path exactly.
    paths: HashMap<String, PathBuf>,
    /// By real path, so that a file has one name however it is reached.
    known: HashMap<PathBuf, File>,
}

/// A refusal to be placed at the directive that named the file.
pub type Refusal = (Code, String);

pub fn refusal(error: Error) -> Refusal {
    (if error.code() == "BUDGET" { Code::Budget } else { Code::Input }, error.to_string())
}

impl<'a> Files<'a> {
    pub fn new(source: &Path, include_folders: &'a [PathBuf], root: Option<&'a Path>) -> Self {
        let paths = HashMap::from([(source.to_string_lossy().into_owned(), source.to_owned())]);
        Self { include_folders, root, paths, known: HashMap::new() }
    }

    pub fn include(&mut self, written: &str, from: &str) -> Result<File, Refusal> {
        let (path, real) = self.find(written, from)?;
        if let Some(file) = self.known.get(&real) {
            return Ok(file.clone());
        }
        let name = path.to_string_lossy().into_owned();
        let text = text::open(&real)
            .and_then(|file| text::read_text(&name, file, MAX_SOURCE_BYTES))
            .map_err(refusal)?;
        self.paths.insert(name.clone(), path);
        Ok(self.known.entry(real).or_insert(File { name, text: text.into() }).clone())
    }

    /// The path as it was reached, and with its links followed. It is beside `from`, or in an include folder.
    pub fn find(&self, written: &str, from: &str) -> Result<(PathBuf, PathBuf), Refusal> {
        let beside = self.paths.get(from).and_then(|from| from.parent()).unwrap_or(Path::new(""));
        let folders = || std::iter::once(beside).chain(self.include_folders.iter().map(PathBuf::as_path));
        for folder in folders() {
            // A source written on Windows works everywhere.
            let path: PathBuf = folder.join(written.replace('\\', "/")).components().collect();
            match path.canonicalize() {
                // Whether a forbidden file exists is not given away either.
                Ok(real) if !self.allows(&real) => {}
                Ok(real) if real.is_file() => return Ok((path, real)),
                // A pipe or a device might never end.
                Ok(_) => return Err((Code::Input, format!("`{}` is not a regular file", path.display()))),
                Err(error) if error.kind() == io::ErrorKind::NotFound || self.root.is_some() => {}
                Err(error) => return Err(refusal(Error::reading(&path.to_string_lossy(), &error))),
            }
        }
        let shown =
            |folder: &Path| format!("`{}`", if folder == "" { Path::new(".") } else { folder }.display());
        let confined = self
            .root
            .map(|root| format!("; files outside {} may not be read", shown(root)))
            .unwrap_or_default();
        let searched = folders().map(shown).collect::<Vec<_>>().join(" or ");
        Err((Code::Input, format!("cannot find `{written}` in {searched}{confined}")))
    }

    fn allows(&self, real: &Path) -> bool {
        let holds = |folder: &Path| {
            Path::new(".").join(folder).canonicalize().is_ok_and(|folder| real.starts_with(folder))
        };
        self.root.is_none_or(|root| holds(root) || self.include_folders.iter().any(|folder| holds(folder)))
    }
}
