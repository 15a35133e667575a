//! Finds the documents of a site, and decides where the page of each goes.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use screentone::{Error, ErrorKind};
use walkdir::{DirEntry, WalkDir};

use super::{INDEX, Request};
use crate::document::Report;
use crate::document::scope::{Scope, is_hidden, real_folder};

pub struct Lesson {
    /// Its path, as the user would write it.
    pub path: PathBuf,
    /// Its absolute path, which its links start from.
    pub place: PathBuf,
    /// Its page, from the top of the site.
    pub page: PathBuf,
}

pub struct Plan {
    /// The lessons in reading order. If one of them is the index, it comes first.
    pub lessons: Vec<Lesson>,
    /// The folder that the pages mirror.
    pub top: PathBuf,
    /// The folder that the copied files mirror.
    pub files_top: PathBuf,
    pub scope: Scope,
    /// Whether the source is one file, which is then the whole site.
    pub is_single: bool,
}

impl Plan {
    pub fn new(request: &Request, report: &mut Report) -> Result<Self, Error> {
        let folders: Vec<PathBuf> =
            request.sources.iter().map(|source| folder_of(source)).collect::<Result<_, _>>()?;
        let top = common_folder(&folders);
        let mut published = folders.clone();
        published.extend(request.root.map(real_folder).transpose()?);
        let files_top = common_folder(&published);
        let scope = Scope::new(published, "`--root`");

        let mut lessons = Vec::new();
        for (source, folder) in request.sources.iter().zip(&folders) {
            let mut add = |path: PathBuf, inner: &Path| {
                let place = folder.join(inner);
                let page = place.strip_prefix(&top).unwrap_or(inner).with_extension("html");
                lessons.push(Lesson { path, place, page });
            };
            if !source.is_dir() {
                add(source.clone(), source.file_name().unwrap_or_default().as_ref());
                continue;
            }
            for inner in documents_in(source, request.output)? {
                let path = if source == Path::new(".") { inner.clone() } else { source.join(&inner) };
                match scope.validate(&path) {
                    Ok(()) => add(path, &inner),
                    Err(error) => report.notices.push(format!("`{}` {error}", path.display())),
                }
            }
        }
        let mut seen = HashSet::new();
        lessons.retain(|lesson| seen.insert(lesson.place.clone()));
        if lessons.is_empty() {
            let message = format!("`{}` has no file that ends in .md or .org", request.sources[0].display());
            return Err(Error::new(ErrorKind::Input, message));
        }

        let is_single = matches!(request.sources, [source] if !source.is_dir());
        if is_single {
            lessons[0].page = INDEX.into();
        }
        name_indexes(&mut lessons)?;
        lessons.sort_by_key(|lesson| lesson.page != Path::new(INDEX));
        Ok(Self { lessons, top, files_top, scope, is_single })
    }
}

pub fn is_org(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("org"))
}

pub fn is_document(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["md", "markdown", "org"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

fn folder_of(source: &Path) -> Result<PathBuf, Error> {
    real_folder(if source.is_dir() { source } else { source.parent().unwrap_or(source) })
}

fn common_folder(folders: &[PathBuf]) -> PathBuf {
    let holds_all = |candidate: &&Path| folders.iter().all(|folder| folder.starts_with(candidate));
    folders[0].ancestors().find(holds_all).unwrap_or(Path::new("")).to_owned()
}

/// Returns the paths of the documents under a folder, relative to it. The site itself and `node_modules` are skipped.
fn documents_in(folder: &Path, output: &Path) -> Result<Vec<PathBuf>, Error> {
    let output = output.canonicalize().ok();
    let is_output =
        |entry: &DirEntry| entry.file_type().is_dir() && entry.path().canonicalize().ok() == output;
    let is_searched = |entry: &DirEntry| {
        !is_hidden(entry.file_name()) && entry.file_name() != "node_modules" && !is_output(entry)
    };
    let order =
        |entry: &DirEntry| (entry.file_type().is_dir(), natural(&entry.file_name().to_string_lossy()));
    let walk = WalkDir::new(folder).min_depth(1).sort_by_key(order);
    let mut documents = Vec::new();
    for entry in walk.into_iter().filter_entry(is_searched) {
        let entry = entry.map_err(|error| Error::new(ErrorKind::Input, error.to_string()))?;
        if !entry.file_type().is_dir() && is_document(entry.path()) {
            documents.extend(entry.path().strip_prefix(folder).map(Path::to_owned));
        }
    }
    Ok(documents)
}

/// Returns a sort key by which `2.md` comes before `10.md`.
fn natural(name: &str) -> (String, String) {
    let characters: Vec<char> = name.to_lowercase().chars().collect();
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|run| {
        let text = String::from_iter(run);
        if run[0].is_ascii_digit() { format!("{text:0>20}") } else { text }
    });
    (runs.collect(), name.to_owned())
}

/// Makes a README the index of a folder that has no other, and refuses two lessons with one page. Some file systems
/// ignore letter case.
fn name_indexes(lessons: &mut [Lesson]) -> Result<(), Error> {
    let key = |page: &Path| page.to_string_lossy().to_lowercase();
    let pages: HashSet<String> = lessons.iter().map(|lesson| key(&lesson.page)).collect();
    let mut owners: HashMap<String, &Path> = HashMap::new();
    for lesson in lessons {
        let name = lesson.page.file_name().unwrap_or_default();
        let index = lesson.page.with_file_name(INDEX);
        let is_readme = name.eq_ignore_ascii_case("readme.html") && !pages.contains(&key(&index));
        if is_readme || name.eq_ignore_ascii_case(INDEX) {
            lesson.page = index;
        }
        if let Some(other) = owners.insert(key(&lesson.page), &lesson.path) {
            let [first, second, page] = [other, &lesson.path, &lesson.page].map(Path::display);
            let message = format!("`{first}` and `{second}` would both be `{page}`; rename one");
            return Err(Error::new(ErrorKind::Input, message));
        }
    }
    Ok(())
}
