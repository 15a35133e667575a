//! The files that a shader names, found on the disk or among an editor's unsaved texts.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use screentone_load::{Files, Purpose};

use crate::loader::MAX_GLSL_BYTES;
use crate::{Denial, Error, ErrorKind, Sandbox, read};

/// Where a [`Loader`](crate::Loader) looks for files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    pub include_folders: Vec<PathBuf>,
    pub media_folders: Vec<PathBuf>,
    pub root: Option<PathBuf>,
    /// The last text for a path counts.
    pub unsaved: Vec<(PathBuf, String)>,
    /// These are found without looking, wherever their source is.
    pub relocated: Vec<Reference>,
    pub observer: Option<Observer>,
    #[cfg(feature = "glsl")]
    pub decoding: screentone_media::Options,
}

/// Something that is told of each path before a file is looked for there, whether or not one is then found.
#[derive(Clone)]
pub struct Observer(Arc<dyn Fn(&Path) + Send + Sync>);

impl Observer {
    /// Makes one that calls this function.
    pub fn new(observe: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self(Arc::new(observe))
    }

    /// Tells it of a path.
    pub fn observe(&self, path: &Path) {
        self.0(path);
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// A file that a source names, and where it was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The name of the source.
    pub from: String,
    /// The path as the source has it.
    pub written: String,
    /// The path as it was reached, which diagnostics show.
    pub path: PathBuf,
    /// Where its bytes are.
    pub real: PathBuf,
}

/// The files of one load.
pub(crate) struct Disk<'a> {
    search: &'a Search,
    /// The folder that a message names as the limit, and all that may be read.
    confinement: Option<(PathBuf, Sandbox)>,
    main: &'a Path,
    /// What has been found, by name. A name may not spell its path exactly, since it is UTF-8.
    found: HashMap<String, Found>,
    /// The name of each source by its real path, so that it has one name however it is reached.
    source_names: HashMap<PathBuf, String>,
    texts: HashMap<String, Arc<str>>,
    pub references: Vec<Reference>,
    /// The sources and fonts that were read, as they were reached.
    pub sources_read: BTreeSet<PathBuf>,
    /// The same for images, volumes, clips and sounds.
    pub media_read: BTreeSet<PathBuf>,
    /// The clips and sounds among those, by name.
    #[cfg(feature = "glsl")]
    pub played: HashMap<String, screentone_media::Medium>,
    #[cfg(feature = "text")]
    fonts: screentone_atlas::SystemFonts,
}

#[derive(Clone)]
struct Found {
    /// The path as it was reached.
    path: PathBuf,
    /// The same with its links followed.
    real: PathBuf,
    purpose: Purpose,
}

impl<'a> Disk<'a> {
    /// `source` is the text of the shader at `main`, which need not be saved there.
    pub fn new(search: &'a Search, main: &'a Path, source: &str) -> Self {
        let name = main.to_string_lossy().into_owned();
        let mut disk = Self {
            search,
            confinement: None,
            main,
            found: HashMap::new(),
            source_names: HashMap::new(),
            texts: HashMap::new(),
            references: Vec::new(),
            sources_read: BTreeSet::new(),
            media_read: BTreeSet::new(),
            #[cfg(feature = "glsl")]
            played: HashMap::new(),
            #[cfg(feature = "text")]
            fonts: Default::default(),
        };
        if let Ok(real) = main.canonicalize() {
            disk.source_names.insert(real, name.clone());
        }
        disk.texts.insert(name, source.into());
        if let Some(root) = &search.root {
            disk.confine(root);
        }
        disk
    }

    /// Narrows what may be read to a folder. The include and media folders stay open, since the user named them.
    fn confine(&mut self, folder: &Path) {
        let mut inside = Sandbox::new([folder]);
        if let Some((_, earlier)) = &self.confinement {
            inside = inside.intersection(earlier);
        }
        let granted = Sandbox::new(self.search.include_folders.iter().chain(&self.search.media_folders));
        self.confinement = Some((folder.to_owned(), inside.union(&granted)));
    }

    /// The path of a file that was found.
    #[cfg(feature = "glsl")]
    pub fn path_of(&self, name: &str) -> &Path {
        &self.found[name].path
    }

    fn folder_of(&self, name: &str) -> &Path {
        let path = self.found.get(name).map_or(self.main, |found| &found.path);
        path.parent().unwrap_or(Path::new(""))
    }

    /// A file is looked for beside the one that names it, and then in each include folder.
    fn folders_for(&self, from: &str) -> impl Iterator<Item = &Path> {
        [self.folder_of(from)].into_iter().chain(self.search.include_folders.iter().map(PathBuf::as_path))
    }

    fn real_file(&self, path: &Path) -> Result<PathBuf, Denial> {
        if let Some(observer) = &self.search.observer {
            observer.observe(path);
        }
        match &self.confinement {
            Some((_, sandbox)) => sandbox.file(path),
            None => Sandbox::real_file(path),
        }
    }

    /// Returns the path as it was reached, and with its links followed.
    fn look_up(&self, written: &str, from: &str) -> Result<(PathBuf, PathBuf), Error> {
        if let Some(known) =
            self.search.relocated.iter().find(|known| known.from == from && known.written == written)
        {
            return Ok((known.path.clone(), known.real.clone()));
        }
        for folder in self.folders_for(from) {
            // A source that was written on Windows works everywhere.
            let path: PathBuf = folder.join(written.replace('\\', "/")).components().collect();
            match self.real_file(&path) {
                Ok(real) => return Ok((path, real)),
                Err(Denial::NotRegular) => {
                    return Err(Error::new(
                        ErrorKind::Input,
                        format!("`{}` is not a regular file", path.display()),
                    ));
                }
                Err(Denial::Missing(error))
                    if error.kind() != io::ErrorKind::NotFound && self.confinement.is_none() =>
                {
                    return Err(Error::reading(&path.to_string_lossy(), error));
                }
                // Whether a forbidden file exists is not given away either.
                Err(Denial::Missing(_) | Denial::Outside) => {}
            }
        }
        Err(self.not_found(written, from))
    }

    /// Looks in each media folder, under every last part of the path.
    fn look_up_media(&self, written: &str) -> Option<(PathBuf, PathBuf)> {
        let parts: Vec<&str> =
            written.split(['/', '\\']).filter(|part| !matches!(*part, "" | "..")).collect();
        for folder in &self.search.media_folders {
            for first in 0..parts.len() {
                let path = folder.join(parts[first..].join("/"));
                if let Ok(real) = self.real_file(&path) {
                    return Some((path, real));
                }
            }
        }
        None
    }

    /// A text that has never been saved has no real path, so it is known by its spelling.
    fn look_up_unsaved(&self, written: &str, from: &str) -> Option<(PathBuf, PathBuf)> {
        let beside = self.folder_of(from).join(written);
        let (path, _) = self.search.unsaved.iter().find(|(path, _)| *path == beside)?;
        Some((path.clone(), path.clone()))
    }

    fn not_found(&self, written: &str, from: &str) -> Error {
        let shown =
            |folder: &Path| format!("`{}`", if folder == "" { Path::new(".") } else { folder }.display());
        let searched = self.folders_for(from).map(shown).collect::<Vec<_>>().join(" or ");
        let mut message = format!("cannot find `{written}` in {searched}");
        if let Some((limit, _)) = &self.confinement {
            message += &format!("; files outside {} may not be read", shown(limit));
        }
        Error::new(ErrorKind::Input, message)
    }

    /// Notes that a file is being read, and returns its real path.
    fn record(&mut self, name: &str) -> PathBuf {
        let Found { path, real, purpose } = self.found[name].clone();
        let read = if purpose == Purpose::Media { &mut self.media_read } else { &mut self.sources_read };
        read.insert(path);
        real
    }
}

impl Files for Disk<'_> {
    fn find(&mut self, written: &str, from: &str, purpose: Purpose) -> Result<String, Error> {
        let (path, real) = self.look_up(written, from).or_else(|error| {
            let elsewhere = match purpose {
                Purpose::Source => self.look_up_unsaved(written, from),
                Purpose::Media => self.look_up_media(written),
                Purpose::Font => None,
            };
            elsewhere.ok_or(error)
        })?;
        self.references.push(Reference {
            from: from.to_owned(),
            written: written.to_owned(),
            path: path.clone(),
            real: real.clone(),
        });
        let name = path.to_string_lossy().into_owned();
        if purpose == Purpose::Source {
            if let Some(known) = self.source_names.get(&real) {
                return Ok(known.clone());
            }
            self.source_names.insert(real.clone(), name.clone());
        }
        self.found.insert(name.clone(), Found { path, real, purpose });
        Ok(name)
    }

    fn text(&mut self, name: &str) -> Result<Arc<str>, Error> {
        if let Some(text) = self.texts.get(name) {
            return Ok(text.clone());
        }
        let real = self.record(name);
        let is_it = |path: &PathBuf| *path == real || path.canonicalize().is_ok_and(|path| path == real);
        let text: Arc<str> = match self.search.unsaved.iter().rfind(|(path, _)| is_it(path)) {
            Some((_, text)) => text.as_str().into(),
            None => read::text(name, read::open(&real)?, MAX_GLSL_BYTES)?.into(),
        };
        self.texts.insert(name.to_owned(), text.clone());
        Ok(text)
    }

    fn bytes(&mut self, name: &str, limit: usize) -> Result<Vec<u8>, Error> {
        read::bytes(name, read::open(&self.record(name))?, limit)
    }

    #[cfg(feature = "glsl")]
    fn image(&mut self, name: &str) -> Result<screentone_ir::Texture, Error> {
        screentone_media::image::read(name, read::open(&self.record(name))?)
    }

    #[cfg(feature = "glsl")]
    fn medium(&mut self, name: &str) -> Result<screentone_load::FileKind, Error> {
        use screentone_load::FileKind;
        use screentone_media::Medium;

        let medium = match self.played.get(name) {
            Some(medium) => medium.clone(),
            None => screentone_media::open(name, &self.record(name), &self.search.decoding)?,
        };
        let kind = match &medium {
            Medium::Picture(file) => return file.picture().map(FileKind::Still),
            Medium::Clip(clip) => FileKind::Clip(clip.blank()),
            Medium::Sound(_) => FileKind::Sound,
        };
        self.played.insert(name.to_owned(), medium);
        Ok(kind)
    }

    #[cfg(not(feature = "glsl"))]
    fn image(&mut self, name: &str) -> Result<screentone_ir::Texture, Error> {
        Err(Error::new(ErrorKind::Input, format!("`{name}` is an image, which needs the `glsl` feature")))
    }

    #[cfg(feature = "text")]
    fn fonts(&mut self) -> &mut dyn screentone_atlas::Fonts {
        &mut self.fonts
    }

    fn distrust(&mut self) {
        self.confine(self.main.parent().unwrap_or(Path::new("")));
    }
}
