//! GLSL shaders: compiling them with their includes and text, and binding images to them.

#[cfg(feature = "text")]
pub(crate) mod atlas;
mod bundle;
pub(crate) mod files;
pub(crate) mod provided;
pub(crate) mod texture;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use screentone_glsl::{self as compiler, Fault, File, Sampler};
use screentone_ir::{Code, Pass};

use crate::setting::advise;
use crate::shader::{Body, Compiled};
use crate::{Control, Diagnostic, Error, Loader, Shader, Texture};
use files::Files;

/// The most unbound samplers that get a warning each.
const MAX_WARNINGS: usize = 10;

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
    defines: Vec<(String, String)>,
    include_folders: Vec<PathBuf>,
    root: Option<PathBuf>,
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

    /// Refuses an include or a font file that is outside this folder and the include folders, once links
    /// are followed. Use it for sources that you do not trust to read your files.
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

    fn worker(&self) -> Result<Option<&Path>, Error> {
        match (&self.worker, OWN_WORKER.get()) {
            (Worker::Named(program), _) | (Worker::ThisProgram, Some(program)) => Ok(Some(program)),
            (Worker::None, _) => Ok(None),
            (Worker::ThisProgram, None) => Err(Error::new(
                "INPUT",
                "GLSL needs a worker process: call `screentone::serve_as_worker()` first in `main`, name one with \
                 `Loader::worker`, or choose `Loader::trust_glsl`",
            )),
        }
    }
}

/// What a GLSL shader has, whichever images are bound to it.
pub(crate) struct Glsl {
    pub files: Vec<File>,
    pub anatomy: compiler::Anatomy,
    pub uniforms: Vec<compiler::Uniform>,
    pub samplers: Vec<Sampler>,
    pub period: Option<f64>,
    warnings: Vec<Diagnostic>,
    #[cfg(feature = "text")]
    atlases: Vec<atlas::Atlas>,
}

fn diagnostics(faults: impl IntoIterator<Item = Fault>, files: &[File]) -> Vec<Diagnostic> {
    let located = faults.into_iter().map(|fault| fault.locate(files));
    located.map(|(file, diagnostic)| Diagnostic::new(&file.name, &file.text, diagnostic)).collect()
}

/// Includes are found relative to `path`, which also names the shader.
pub(crate) fn compile(options: &Options, path: &Path, source: &str) -> Result<Shader, Error> {
    let mut disk = Files::new(path, &options.include_folders, options.root.as_deref());
    let mut files = vec![File { name: path.to_string_lossy().into_owned(), text: source.into() }];
    let include = &mut |path: &str, from: &str| disk.include(path, from);
    let compiled = compiler::compile(
        &mut files,
        compiler::Options { defines: &options.defines, worker: options.worker()?, include },
    );
    let refuse = |faults: Vec<Fault>| Error::diagnosed(diagnostics(faults, &files));
    let compiler::Shader { program, uniforms, samplers, texts, period, anatomy, warnings } =
        compiled.map_err(refuse)?;

    #[cfg(feature = "text")]
    let (atlases, warnings) =
        atlas::bake(&texts, &disk, &files, warnings).map_err(|fault| refuse(fault.into()))?;
    #[cfg(not(feature = "text"))]
    if let Some(text) = texts.first() {
        return Err(refuse(
            Fault::error(Code::Input, text.place.clone(), "baking text needs the `text` feature").into(),
        ));
    }
    let glsl = Glsl {
        warnings: diagnostics(warnings, &files),
        files,
        anatomy,
        uniforms,
        samplers,
        period,
        #[cfg(feature = "text")]
        atlases,
    };
    let channels = glsl.samplers.iter().map(|sampler| glsl.baked_channel(&sampler.name)).collect();
    Ok(Arc::new(glsl).bound(Pass { program: Arc::new(program), channels }))
}

impl Glsl {
    fn bound(self: Arc<Self>, pass: Pass) -> Shader {
        let unbound = self
            .samplers
            .iter()
            .zip(&pass.channels)
            .filter(|(sampler, channel)| sampler.is_read && channel.is_none());
        let warning = |(Sampler { name, kind, place, .. }, _): (&Sampler, _)| {
            let message = match *kind {
                Sampler::IMAGE => format!("no texture is bound to `{name}`, so it reads (0, 0, 0, 1)"),
                _ => format!("`{name}` is a {kind}, which cannot be bound, so it reads (0, 0, 0, 1)"),
            };
            Fault::warning(Code::Input, place.clone(), message)
        };
        let unbound = diagnostics(unbound.take(MAX_WARNINGS).map(warning), &self.files);
        Shader(Arc::new(Compiled {
            name: self.files[0].name.clone(),
            source: self.files[0].text.clone(),
            warnings: self.warnings.iter().cloned().chain(unbound).collect(),
            controls: self
                .uniforms
                .iter()
                .filter(|uniform| uniform.is_control())
                .map(|own| Control(own.control.clone()))
                .collect(),
            pass,
            body: Body::Glsl(self),
        }))
    }

    #[cfg(not(feature = "text"))]
    fn baked_channel(&self, _: &str) -> Option<screentone_ir::Channel> {
        None
    }
}

/// Images, for GLSL.
impl Shader {
    /// The names of the samplers that [`Self::with_texture`] can bind.
    pub fn samplers(&self) -> impl Iterator<Item = &str> {
        let samplers = self.glsl().into_iter().flat_map(|glsl| &glsl.samplers);
        samplers.filter(|sampler| sampler.kind == Sampler::IMAGE).map(|sampler| sampler.name.as_str())
    }

    /// The same shader with an image bound to a sampler. Nothing is compiled again.
    ///
    /// Any of `iChannel0` to `iChannel3` is accepted, even if the shader does not use it.
    pub fn with_texture(&self, sampler: &str, texture: &Texture) -> Result<Self, Error> {
        let unknown = || {
            Error::of_uniform(format!(
                "the shader has no sampler `{sampler}`; {}",
                advise(sampler, self.samplers())
            ))
        };
        let (glsl, mut pass) = (self.glsl().ok_or_else(unknown)?, self.0.pass.clone());
        match glsl.samplers.iter().zip(&mut pass.channels).find(|(known, _)| known.name == sampler) {
            Some((Sampler { kind: Sampler::IMAGE, .. }, channel)) => *channel = Some(texture.0.clone()),
            Some((Sampler { kind, .. }, _)) => {
                return Err(Error::of_uniform(format!(
                    "`{sampler}` is a {kind}, and only a sampler2D can be bound"
                )));
            }
            None if compiler::CHANNELS.contains(&sampler) => {}
            None => return Err(unknown()),
        }
        Ok(glsl.clone().bound(pass))
    }

    /// The files that the source includes, by the names that diagnostics give them.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        self.glsl().into_iter().flat_map(|glsl| &glsl.files[1..]).map(|file| file.name.as_str())
    }

    pub(crate) fn glsl(&self) -> Option<&Arc<Glsl>> {
        if let Body::Glsl(glsl) = &self.0.body { Some(glsl) } else { None }
    }
}
