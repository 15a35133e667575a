//! Keeps each row's output inside its folder, off the other rows' and off the files that are read.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};
use unicode_normalization::UnicodeNormalization;

use super::bad_row;
use crate::Error;
use crate::destination::resolve;

pub struct Outputs {
    /// It has no link in it.
    folder: PathBuf,
    /// They are known by identity, so that no spelling of a path and no link gets past.
    inputs: HashSet<FileId>,
    /// The line of the row that has each [`folded`] path within the folder.
    claimed: HashMap<Box<str>, u64>,
}

impl Outputs {
    pub fn new(folder: &Path) -> Result<Self, Error> {
        Ok(Self { folder: resolve(folder)?, inputs: HashSet::new(), claimed: HashMap::new() })
    }

    /// Lets no row replace this file, if it exists.
    pub fn protect(&mut self, file: &Path) {
        self.inputs.extend(get_file_id(file));
    }

    /// Gives a path to the row on this line, or says why that may not have it.
    pub fn claim(&mut self, path: &Path, line: u64) -> Result<(), Error> {
        let refuse = |reason: &str| Err(bad_row(format!("its output `{}` {reason}", path.display())));
        let real = resolve(path)?;
        let Ok(within) = real.strip_prefix(&self.folder) else {
            return refuse("leads out of the folder");
        };
        if real.exists() && !real.is_file() {
            return refuse("is not a regular file");
        }
        if get_file_id(&real).is_ok_and(|file| self.inputs.contains(&file)) {
            return refuse("is an input; choose another output");
        }
        match self.claimed.entry(folded(within)) {
            Entry::Occupied(other) => refuse(&format!("is also that of line {}", other.get())),
            Entry::Vacant(vacant) => {
                vacant.insert(line);
                Ok(())
            }
        }
    }
}

/// A form that is the same for two paths if some common file system takes them for one. The pictures may be copied to
/// such a system later, so this holds on all. macOS ignores case and normal forms, and Windows ignores case and the
/// dots and spaces at the end of a name.
fn folded(path: &Path) -> Box<str> {
    let fold = |name: &std::ffi::OsStr| {
        let decomposed: String = name.to_string_lossy().trim_end_matches(['.', ' ']).nfd().collect();
        decomposed.to_uppercase().to_lowercase()
    };
    path.iter().map(fold).collect::<Vec<_>>().join("/").into()
}
