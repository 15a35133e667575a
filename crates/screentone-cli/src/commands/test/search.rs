//! Finding the sources and the stored pictures under some paths.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use screentone::{Language, Snapshot};
use screentone_studio::{is_passed_over, starts_as_export};
use walkdir::{DirEntry, WalkDir};

use super::subject::real_path;
use crate::output::is_standard_stream;
use crate::report::Error;

#[derive(Default)]
pub struct Found {
    /// Shaders, and whatever else has a shader's ending.
    pub sources: Vec<PathBuf>,
    /// The shaders that are gone, and have left their stored pictures.
    pub stale: Vec<PathBuf>,
}

pub fn search(paths: &[PathBuf]) -> Result<Found, Error> {
    let mut found = Found::default();
    if paths.is_empty() {
        found.walk(Path::new("."))?;
    }
    for path in paths {
        if is_standard_stream(path) {
            return Err(Error::Message(
                "standard input has no stored picture; name a file or a folder".into(),
            ));
        }
        let metadata =
            path.metadata().map_err(|error| screentone::Error::reading(&path.to_string_lossy(), error))?;
        if metadata.is_dir() {
            found.walk(path)?;
        } else if metadata.is_file() {
            found.sources.push(plain(path));
        } else {
            return Err(Error::Message(format!("`{}` is neither a file nor a folder", path.display())));
        }
    }
    // Paths may overlap. A link to a file is not the same as the file, since it has a stored picture of its own.
    for list in [&mut found.sources, &mut found.stale] {
        let mut seen = HashSet::new();
        list.retain(|path| {
            seen.insert((real_path(&path.with_file_name(".")), path.file_name().map(ToOwned::to_owned)))
        });
    }
    Ok(found)
}

impl Found {
    /// Links to folders are not followed, since they may lead in a circle or out of the project.
    fn walk(&mut self, folder: &Path) -> Result<(), Error> {
        let is_wanted = |entry: &DirEntry| !is_passed_over(&entry.file_name().to_string_lossy());
        for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted)
        {
            let entry =
                entry.map_err(|error| Error::Message(format!("cannot search for shaders: {error}")))?;
            let path = plain(entry.path());
            if !path.is_file() {
                continue;
            }
            if is_source(&path) {
                self.sources.push(path);
            } else if let Some(shader) = shader_of(&path).filter(|shader| !shader.exists())
                && Snapshot::is_saved_at(&path)
            {
                self.stale.push(shader);
            }
        }
        Ok(())
    }
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// A file of another ending counts once it has been named and given a stored picture.
fn is_source(path: &Path) -> bool {
    Language::of_file(path).is_some()
        || (is_json(path) && starts_as_export(path))
        || Snapshot::is_saved_at(Snapshot::path_for(path))
}

/// The shader whose picture would be stored at this path. A copy that was given a name such as `best.png` has none.
fn shader_of(picture: &Path) -> Option<PathBuf> {
    let shader = picture.parent()?.with_file_name(picture.file_stem()?);
    let has_ending = Language::of_file(&shader).is_some() || is_json(&shader);
    (has_ending && Snapshot::path_for(&shader) == picture).then_some(shader)
}

/// The path with no `./` before it.
fn plain(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}
