//! Putting files in a folder under names that the user did not choose.
//!
//! Such a name may already be taken by someone's work. So a hidden record in the folder says which source each of our
//! files was made from and what it held, and a file is replaced only if both still fit.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use screentone::Destination;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::output::Sources;
use crate::report::{self, Error};

const RECORD_NAME: &str = ".screentone.outputs";
const RECORD_VERSION: u32 = 1;

/// What a file is made from. It decides what the file may replace.
#[derive(Clone)]
pub enum Origin {
    /// A file or a folder, a preset's name, or `-`; and for a list of shaders, the one that was picked.
    Source(PathBuf, Option<String>),
    /// Screentone itself, as the player's script is. Every source shares such a file.
    Program,
    /// The file is for the user to edit, so it never counts as ours.
    Template,
}

pub enum Contents {
    Bytes(Vec<u8>),
    CopyOf(PathBuf),
    /// A copy that lacks a photo's private metadata.
    PublicCopyOf(PathBuf),
}

impl Contents {
    fn open(&self) -> Result<Box<dyn Read + '_>, Error> {
        match self {
            Self::Bytes(bytes) => Ok(Box::new(&bytes[..])),
            Self::CopyOf(path) => Ok(Box::new(File::open(path).map_err(|error| cannot_read(path, &error))?)),
            Self::PublicCopyOf(path) => {
                screentone::open_without_metadata(path).map_err(|error| cannot_read(path, &error))
            }
        }
    }

    fn is_copy_of(&self, file: &Path) -> bool {
        match self {
            Self::Bytes(_) => false,
            Self::CopyOf(path) | Self::PublicCopyOf(path) => Sources::default().with([path]).includes(file),
        }
    }
}

struct Planned {
    /// Its path within the folder.
    name: PathBuf,
    origin: Origin,
    /// Other sources whose file of this name it may replace.
    predecessors: Vec<Origin>,
    contents: Contents,
    /// Whether the user named this very file, which then replaces whatever is there.
    is_chosen: bool,
}

/// A stored format: for each name in the folder, where our file of that name came from.
#[derive(Deserialize, Serialize)]
struct Record {
    version: u32,
    files: BTreeMap<String, Entry>,
}

/// What is recorded of one file. It holds only digests, since the folder may be published.
#[derive(Deserialize, Serialize)]
struct Entry {
    source: String,
    /// The digests of the new contents and of the old are both kept, so that an interrupted run can be repeated.
    contents: Vec<String>,
}

/// The files that one command puts in one folder. None is written unless all may be.
pub struct Placement {
    folder: PathBuf,
    force: bool,
    files: Vec<Planned>,
}

impl Placement {
    /// With `force`, any file but an input is replaced.
    pub fn new(folder: &Path, force: bool) -> Self {
        Self { folder: folder.to_owned(), force, files: Vec::new() }
    }

    /// Files are written in the order added, so add each after those that it names.
    pub fn add(&mut self, name: impl Into<PathBuf>, origin: Origin, contents: Contents) {
        self.add_successor(name, origin, Vec::new(), contents);
    }

    /// Adds a file that may also replace an unchanged one that was made from any of `predecessors`.
    pub fn add_successor(
        &mut self,
        name: impl Into<PathBuf>,
        origin: Origin,
        predecessors: Vec<Origin>,
        contents: Contents,
    ) {
        self.files.push(Planned { name: name.into(), origin, predecessors, contents, is_chosen: false });
    }

    /// Adds the file that the user named.
    pub fn add_chosen(&mut self, name: impl Into<PathBuf>, origin: Origin, contents: Contents) {
        self.files.push(Planned {
            name: name.into(),
            origin,
            predecessors: Vec::new(),
            contents,
            is_chosen: true,
        });
    }

    pub fn write(self, sources: &Sources) -> Result<(), Error> {
        report::refuse_denied_warnings()?;
        let record_file = sources.destination(&self.folder.join(RECORD_NAME))?;
        let real_folder = record_file.path().parent().unwrap_or(&self.folder).to_owned();
        // Commands that share a folder take turns, or one would drop another's entries. A folder that cannot be made
        // is reported by the first write, and a system that cannot lock one goes without.
        let _ = fs::create_dir_all(&self.folder);
        let _turn = File::open(&real_folder).inspect(|folder| drop(folder.lock()));

        let mut record = read_record(record_file.path())?;
        let mut pending = Vec::new();
        for file in &self.files {
            if let Some(destination) = self.check(file, &real_folder, &mut record, sources)? {
                pending.push((file, destination));
            }
        }
        if self.files.iter().any(|file| !matches!(file.origin, Origin::Template)) {
            let json = serde_json::to_vec_pretty(&record)
                .map_err(|error| screentone::Error::from(io::Error::from(error)))?;
            record_file.write(|out| Ok(out.write_all(&json)?))?;
        }
        for (file, destination) in pending {
            let mut contents = file.contents.open()?;
            destination.write(|out| Ok(io::copy(&mut contents, out).map(drop)?))?;
        }
        Ok(())
    }

    /// Refuses a file that may not be written, and enters any other in the record. Gives `None` if the folder
    /// has it already.
    fn check(
        &self,
        file: &Planned,
        real_folder: &Path,
        record: &mut Record,
        sources: &Sources,
    ) -> Result<Option<Destination>, Error> {
        let path = self.folder.join(&file.name);
        let present = real_folder.join(&file.name);
        // A page may be built in its document's own folder, where a linked file is its own copy. It stays the user's.
        if file.contents.is_copy_of(&present) {
            return Ok(None);
        }
        let new = digest(file.contents.open()?).map_err(|error| cannot_read(&file.name, &error))?;
        let old = if present.is_file() {
            Some(File::open(&present).and_then(digest).map_err(|error| cannot_read(&path, &error))?)
        } else {
            None
        };
        let is_there = old.as_ref() == Some(&new);
        let destination = if is_there { None } else { Some(sources.destination(&path)?) };

        let name = file.name.to_string_lossy().replace('\\', "/");
        let source = file.origin.digest(real_folder);
        let may_replace_anything = self.force || file.is_chosen;
        if !is_there
            && !may_replace_anything
            && let Some(old) = &old
            && let Some(reason) = file.reason_to_keep(old, record.files.get(&name), real_folder)
        {
            let advice = "choose another folder, or write over it with --force";
            return Err(Error::Message(format!("`{}` {reason}; {advice}", path.display())));
        }
        if let Some(source) = source {
            let mut contents = vec![new];
            if !is_there && let Some(old) = old {
                contents.push(old);
            }
            record.files.insert(name, Entry { source, contents });
        }
        Ok(destination)
    }
}

impl Planned {
    /// Why this may not replace the file whose digest is `old`, unless the record shows that to be ours to replace.
    fn reason_to_keep(
        &self,
        old: &String,
        entry: Option<&Entry>,
        real_folder: &Path,
    ) -> Option<&'static str> {
        let entry = match entry {
            Some(entry) if !matches!(self.origin, Origin::Template) => entry,
            _ => return Some("holds something else"),
        };
        if !entry.contents.contains(old) {
            return Some("has been changed since it was written");
        }
        let is_its_source = |origin: &Origin| origin.digest(real_folder).as_ref() == Some(&entry.source);
        if !is_its_source(&self.origin) && !self.predecessors.iter().any(is_its_source) {
            return Some("was made from another source");
        }
        None
    }
}

impl Origin {
    /// A source is known by its path from the folder, so a project that is moved or cloned whole builds as before.
    fn digest(&self, real_folder: &Path) -> Option<String> {
        let description = match self {
            Self::Template => return None,
            Self::Program => String::new(),
            Self::Source(path, pick) => {
                // Both are made canonical, since on Windows that also changes how a path starts.
                let canonical = path.canonicalize().ok().zip(real_folder.canonicalize().ok());
                let from_folder = canonical.and_then(|(file, folder)| pathdiff::diff_paths(file, folder));
                let path = from_folder.as_ref().unwrap_or(path).to_string_lossy().replace('\\', "/");
                format!("{path}\n{}", pick.as_deref().unwrap_or_default())
            }
        };
        digest(description.as_bytes()).ok()
    }
}

fn digest(mut contents: impl Read) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut contents, &mut hasher)?;
    Ok(format!("{:.32x}", hasher.finalize()))
}

fn read_record(path: &Path) -> Result<Record, Error> {
    if !path.is_file() {
        return Ok(Record { version: RECORD_VERSION, files: BTreeMap::new() });
    }
    let json = fs::read(path).map_err(|error| cannot_read(path, &error))?;
    let reason = match serde_json::from_slice::<Record>(&json) {
        Ok(record) if record.version == RECORD_VERSION => return Ok(record),
        Ok(record) => format!("is of version {}, and this release reads {RECORD_VERSION}", record.version),
        Err(error) => format!("is damaged ({error})"),
    };
    Err(Error::Message(format!("the record `{}` {reason}; delete it to go on", path.display())))
}

fn cannot_read(path: &Path, error: &io::Error) -> Error {
    Error::Message(format!("cannot read `{}`: {error}", path.display()))
}
