//! How GLSL is compiled, and where its files are found.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use screentone_glsl as compiler;

use crate::{Error, ErrorKind, Loader};

/// This program, once it has offered to be a worker.
static OWN_WORKER: OnceLock<PathBuf> = OnceLock::new();

/// Makes this program its own worker for compiling GLSL. Call it first in `main`.
///
/// The GLSL compiler is C++, and an oversized source can crash it or keep it running. So it runs in another
/// process, which gets 5 s and 1 GiB. If this process was started as that one, this call does the work and
/// exits. The other choices are [`Loader::worker`] and [`Loader::trust_glsl`].
pub fn serve_as_worker() {
    compiler::serve_if_asked();
    if let Ok(program) = std::env::current_exe() {
        OWN_WORKER.get_or_init(|| program);
    }
}

#[derive(Clone, Debug, Default)]
enum Worker {
    #[default]
    ThisProgram,
    Named(PathBuf),
    None,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    worker: Worker,
    pub defines: Vec<(String, String)>,
    pub include_folders: Vec<PathBuf>,
    pub media_folders: Vec<PathBuf>,
    pub root: Option<PathBuf>,
    pub pick: Option<String>,
    pub unsaved: Vec<(PathBuf, String)>,
    pub bound_later: Vec<String>,
}

/// Options for GLSL.
impl Loader {
    /// Compiles GLSL in this program: the `screentone` command of the same release, or one that calls
    /// [`serve_as_worker`].
    #[must_use]
    pub fn worker(mut self, program: impl Into<PathBuf>) -> Self {
        self.glsl.worker = Worker::Named(program.into());
        self
    }

    /// Compiles GLSL in this process, with no cap on time or memory. An oversized source can then crash it.
    #[must_use]
    pub fn trust_glsl(mut self) -> Self {
        self.glsl.worker = Worker::None;
        self
    }

    /// Defines a macro before the source. The value is one line of GLSL, and may be empty.
    #[must_use]
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.glsl.defines.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Adds a folder to search for an `#include` or a font that is not beside the file that names it.
    #[must_use]
    pub fn include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.glsl.include_folders.push(folder.into());
        self
    }

    /// Adds a folder to search for the image of a channel, by its path or by any last part of that. One of
    /// Shadertoy's own that is missing gets stand-in noise and a warning, and any other is an error.
    #[must_use]
    pub fn media_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.glsl.media_folders.push(folder.into());
        self
    }

    /// Says that [`Shader::with_texture`](crate::Shader::with_texture) will bind this sampler, so that the image which
    /// the source names for it may be missing.
    #[must_use]
    pub fn bound_later(mut self, sampler: &str) -> Self {
        self.glsl.bound_later.push(sampler.to_owned());
        self
    }

    /// Chooses from a list of Shadertoy exports by id, by position from 1, or by title. Otherwise the first is taken.
    #[must_use]
    pub fn pick(mut self, shader: &str) -> Self {
        self.glsl.pick = Some(shader.to_owned());
        self
    }

    /// Takes this text for an include or a pass in place of what its file holds, as an editor needs. If there is
    /// no such file, `path` must be the folder of the source that names it, joined to that name.
    #[must_use]
    pub fn unsaved(mut self, path: impl Into<PathBuf>, text: &str) -> Self {
        self.glsl.unsaved.push((path.into(), text.to_owned()));
        self
    }

    /// Refuses a file that is outside this folder and the include and media folders, once links
    /// are followed. Use it for sources that you do not trust to read your files. A Shadertoy export is always kept to
    /// its own folder in this way.
    #[must_use]
    pub fn confine_to(mut self, folder: impl Into<PathBuf>) -> Self {
        self.glsl.root = Some(folder.into());
        self
    }
}

impl Options {
    /// A preset is trusted, unless macros can change it.
    pub fn for_preset(&self) -> Self {
        Self {
            worker: if self.defines.is_empty() { Worker::None } else { self.worker.clone() },
            ..self.clone()
        }
    }

    pub fn worker(&self) -> Result<Option<&Path>, Error> {
        match (&self.worker, OWN_WORKER.get()) {
            (Worker::Named(program), _) | (Worker::ThisProgram, Some(program)) => Ok(Some(program)),
            (Worker::None, _) => Ok(None),
            (Worker::ThisProgram, None) => Err(Error::new(
                ErrorKind::Input,
                "GLSL needs a worker process: call `screentone::serve_as_worker()` first in `main`, name one with \
                 `Loader::worker`, or choose `Loader::trust_glsl`",
            )),
        }
    }
}
