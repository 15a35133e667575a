//! Finding the shader that a file is part of.
//!
//! An include often uses what its includer declared before it, so it makes sense only as part of that shader.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use screentone::Language;
use screentone_glsl::{File, MAX_SOURCE_BYTES};
use screentone_load::hosts::{self, Survey};
use screentone_load::text;

use crate::outline::{Link, Outline};
use crate::workspace::{Form, Workspace, identity};

/// These keep the search short in a folder of any size.
const MAX_ENTRIES: usize = 5000;
const MAX_BYTES: usize = 16 << 20;
const MAX_LEVELS_UP: usize = 3;
const MAX_LINKS: usize = 64;

const ENTRIES: [&str; 4] = ["main", "mainImage", "mainSound", "mainCubemap"];
const VERTEX_ENDINGS: [&str; 2] = ["vs", "vert"];
/// Editors count these stages as GLSL too.
const OTHER_STAGES: [&str; 11] =
    ["geom", "comp", "tesc", "tese", "mesh", "task", "rgen", "rmiss", "rchit", "rahit", "rint"];

/// Whether a text has something to start from, without its includes. A wrong capital still shows what was meant.
pub fn has_entry(file: &File) -> bool {
    let symbols = Outline::of_glsl(&file.text).symbols;
    let mut globals = symbols.iter().filter(|symbol| symbol.is_global);
    globals.any(|symbol| ENTRIES.iter().any(|entry| entry.eq_ignore_ascii_case(&symbol.name)))
        || match hosts::recognise(&Survey::new(file)).name {
            "twigl" => true,
            "transition" => symbols.iter().any(|symbol| symbol.name == "transition"),
            _ => false,
        }
}

/// Whether a file is for a stage other than the fragment's.
pub fn is_other_stage(file: &File) -> bool {
    let ending = text::ending(&file.name);
    VERTEX_ENDINGS.iter().chain(&OTHER_STAGES).any(|known| *known == ending)
}

impl Workspace {
    /// The ISF shader whose vertex shader this is.
    pub fn fragment_for(&self, vertex: &File) -> Option<File> {
        if !VERTEX_ENDINGS.contains(&text::ending(&vertex.name).as_str()) {
            return None;
        }
        let beside =
            ["fs", "FS", "frag", "glsl"].map(|ending| Path::new(&vertex.name).with_extension(ending));
        let mut files = beside.iter().filter_map(|path| self.read(path));
        files.find(|file| hosts::recognise(&Survey::new(file)).name == "isf")
    }

    /// The nearest shader that includes a file, by way of any others. Open documents come first.
    pub fn includer_of(&self, file: &File) -> Option<File> {
        self.shader_naming(file, |link| link.is_include)
    }

    /// The same, but it may also read the file as a pass.
    pub fn reader_of(&self, file: &File) -> Option<File> {
        self.shader_naming(file, Link::is_source)
    }

    fn shader_naming(&self, file: &File, counts: fn(&Link) -> bool) -> Option<File> {
        let candidates = self.candidates(Path::new(&file.name));
        let mut seen = HashSet::from([identity(&file.name)]);
        let mut reached = vec![file];
        for next in 0..MAX_LINKS {
            let Some(&included) = reached.get(next) else { break };
            for candidate in candidates.iter().filter(|candidate| self.names(candidate, included, counts)) {
                if !seen.insert(identity(&candidate.name)) {
                    continue;
                }
                if has_entry(candidate) {
                    return Some(candidate.clone());
                }
                reached.push(candidate);
            }
        }
        // Where the entry is in the included file, its includer needs none.
        reached.get(1).filter(|_| has_entry(file)).map(|&includer| includer.clone())
    }

    fn names(&self, candidate: &File, included: &File, counts: fn(&Link) -> bool) -> bool {
        let file_name = Path::new(&included.name).file_name().unwrap_or_default().to_string_lossy();
        if !candidate.text.contains(&*file_name) {
            return false;
        }
        let wanted = identity(&included.name);
        let links = Outline::of_glsl(&candidate.text).links;
        self.with_files(candidate, |files, _| {
            let named = links.iter().filter(|link| counts(link) && link.path.ends_with(&*file_name));
            named
                .filter_map(|link| files.open(&link.path, &candidate.name))
                .any(|found| identity(found.name) == wanted)
        })
    }

    /// The open GLSL documents, and then the GLSL files near a path.
    fn candidates(&self, path: &Path) -> Vec<File> {
        let open = self.documents.values().map(|document| document.file.clone());
        let mut files: Vec<File> = open.filter(|file| Form::of(file) == Form::Glsl).collect();
        let mut bytes = 0;
        for near in self.paths_near(path) {
            if bytes > MAX_BYTES {
                break;
            }
            if let Some(file) = self.read(&near) {
                bytes += file.text.len();
                files.push(file);
            }
        }
        files
    }

    /// The GLSL files in a path's folder and the one above. Inside a folder that the editor has open, the search goes
    /// further up, and into each folder that it meets on the way.
    fn paths_near(&self, path: &Path) -> Vec<PathBuf> {
        let mut budget = MAX_ENTRIES;
        let mut list = |folder: &Path| {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(budget);
            let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
            budget -= paths.len();
            paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
            paths.sort();
            paths
        };
        let mut paths = Vec::new();
        for (level, folder) in path.ancestors().skip(1).take(1 + MAX_LEVELS_UP).enumerate() {
            let is_open = self.folders.iter().any(|open| folder.starts_with(open));
            if !is_open && level > 1 {
                break;
            }
            let entries = list(folder);
            let inner = entries.iter().filter(|entry| is_open && !path.starts_with(entry) && entry.is_dir());
            let inner: Vec<PathBuf> = inner.flat_map(|entry| list(entry)).collect();
            paths.extend(entries.into_iter().chain(inner));
        }
        paths.retain(|path| Language::of_file(path) == Some(Language::Glsl));
        paths
    }

    /// The text of a regular file that is small enough to compile, or of its open document.
    fn read(&self, path: &Path) -> Option<File> {
        if let Some(document) = self.document_of(path) {
            return Some(document.file.clone());
        }
        path.metadata().ok().filter(|facts| facts.is_file() && facts.len() <= MAX_SOURCE_BYTES as u64)?;
        Some(File { name: path.to_string_lossy().into_owned(), text: fs::read_to_string(path).ok()?.into() })
    }
}
