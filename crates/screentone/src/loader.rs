//! From a name and some text to a [`Shader`].

use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[cfg(feature = "glsl")]
use screentone_glsl::Worker;
use screentone_load::text::MAX_JSON_BYTES;
use screentone_material::Material;

use crate::disk::{Disk, Search};
use crate::scene::Scenes;
use crate::{Error, ErrorKind, Language, Preset, Shader, presets, read};

/// No more than this is read of a GLSL file, since the compiler would refuse it.
pub(crate) const MAX_GLSL_BYTES: usize = 1 << 20;

/// Compiles shaders. [`Shader::compile`], [`Shader::open`] and [`Shader::preset`] use a new one.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    options: screentone_load::Options,
    pub(crate) search: Search,
    pub(crate) scenes: Scenes,
}

impl Loader {
    /// A loader with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles a source. Diagnostics call it `name`.
    ///
    /// The ending of `name` gives the language, in any letter case: `.tone` is a material, `.glsl`, `.frag`
    /// and `.fs` are GLSL, and `.json` is a Shadertoy export or a material's IR. Otherwise the first token decides.
    /// Includes, passes, images and fonts are found relative to `name`.
    pub fn compile(&self, name: &str, source: &str) -> Result<Shader, Error> {
        self.compile_at(Path::new(name), source)
    }

    fn compile_at(&self, path: &Path, source: &str) -> Result<Shader, Error> {
        if let Some(scene) = self.scenes.load(path, source)? {
            return Ok(scene);
        }
        let mut disk = Disk::new(&self.search, path, source);
        let project = screentone_load::load(&path.to_string_lossy(), source, &mut disk, &self.options)?;
        Ok(Shader::loaded(project, disk))
    }

    /// Lends the files and the options that a source at this path is loaded with, for the language server.
    #[doc(hidden)]
    pub fn with_files<T>(
        &self,
        path: &Path,
        source: &str,
        work: impl FnOnce(&mut dyn screentone_load::Files, &screentone_load::Options) -> T,
    ) -> T {
        work(&mut Disk::new(&self.search, path, source), &self.options)
    }

    /// Reads UTF-8 text, no more of it than its language allows, and compiles it.
    pub fn read(&self, name: &str, reader: impl Read) -> Result<Shader, Error> {
        self.read_at(Path::new(name), Ok(reader))
    }

    /// Reads a file and compiles it.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Shader, Error> {
        self.read_at(path.as_ref(), read::open(path.as_ref()))
    }

    fn read_at(&self, path: &Path, reader: Result<impl Read, Error>) -> Result<Shader, Error> {
        let language = Language::of_file(path);
        let limit = match language {
            Some(Language::Material) => Material::MAX_SOURCE_BYTES,
            Some(_) => MAX_GLSL_BYTES,
            None => MAX_JSON_BYTES,
        };
        #[cfg(feature = "glsl")]
        let reader = reader.and_then(|reader| refuse_picture(path, reader));
        match (reader.and_then(|reader| read::text(&path.to_string_lossy(), reader, limit)), language) {
            (Ok(source), _) => self.compile_at(path, &source),
            (Err(error), Some(language)) => Err(error.in_language(language)),
            (Err(error), None) => Err(error),
        }
    }

    /// Compiles a built-in shader. A filter or a transition shows test cards until it is given pictures.
    pub fn preset(&self, name: &str) -> Result<Shader, Error> {
        let preset = Preset::named(name)?;
        #[cfg(feature = "glsl")]
        {
            // A preset cannot crash the compiler unless macros change it, so it is spared the start of a worker.
            let loader =
                if self.options.defines.is_empty() { self.clone().trust_glsl() } else { self.clone() };
            Ok(loader.compile(preset.file_name(), preset.source())?.with_test_cards())
        }
        #[cfg(not(feature = "glsl"))]
        self.compile(preset.file_name(), preset.source())
    }

    /// Opens the file of this name or, if there is none, the preset.
    pub fn file_or_preset(&self, name: impl AsRef<Path>) -> Result<Shader, Error> {
        let path = name.as_ref();
        let name = path.to_string_lossy();
        let preset = Preset::named(&name);
        if preset.is_ok() && !path.is_file() {
            return self.preset(&name);
        }
        let error = match self.open(path) {
            Err(error) if error.io_kind() == Some(io::ErrorKind::NotFound) => error,
            opened => return opened,
        };
        let hint = match (preset, presets().find(|preset| preset.file_name() == name)) {
            (_, Some(meant)) => format!("; did you mean the preset `{}`?", meant.name()),
            (Err(unknown), None) if !name.contains(['.', '/', '\\']) => format!(", and {unknown}"),
            _ => return Err(error),
        };
        Err(Error::new(ErrorKind::Input, format!("there is no file `{name}`{hint}")))
    }
}

/// Passes a reader on, unless it starts as an image, a clip or a sound does.
#[cfg(feature = "glsl")]
fn refuse_picture(path: &Path, mut reader: impl Read) -> Result<impl Read, Error> {
    use screentone_media::image::{SIGNATURE_BYTES, is_image};

    let name = &path.to_string_lossy();
    let start = read::bytes(name, reader.by_ref().take(SIGNATURE_BYTES), MAX_GLSL_BYTES)?;
    if is_image(name, &start) {
        let message = format!(
            "`{name}` is a picture, and not a shader; name a shader, and give it the picture with `-i`"
        );
        return Err(Error::new(ErrorKind::Input, message));
    }
    if screentone_media::is_clip_or_sound(&start) {
        let message = format!(
            "`{name}` is a clip or a sound, and not a shader; name a shader, and give it this with `-i`"
        );
        return Err(Error::new(ErrorKind::Input, message));
    }
    Ok(io::Cursor::new(start).chain(reader))
}

/// Options for maps.
impl Loader {
    /// Draws the [map](crate::Map) of this name of a material, or the `out` variable of this name or location of GLSL.
    /// Otherwise the colour, or the first, is drawn.
    #[must_use]
    pub fn map(mut self, output: &str) -> Self {
        self.options.output = Some(output.to_owned());
        self
    }

    /// Multiplies every slope of a material's normal map, by from 0 to 100. The default is 1.
    #[must_use]
    pub fn normal_strength(mut self, strength: f64) -> Self {
        self.options.normals.strength = strength;
        self
    }

    /// Whether green points down in a material's normal map, as DirectX and Unreal have it. By default it points up.
    #[must_use]
    pub fn directx(mut self, is_directx: bool) -> Self {
        self.options.normals.is_directx = is_directx;
        self
    }
}

/// Options for GLSL.
impl Loader {
    /// Reads GLSL as written for this host, whatever it seems to be written for.
    #[cfg(feature = "glsl")]
    #[must_use]
    pub fn host(mut self, host: crate::Host) -> Self {
        self.options.host = Some(host.name().to_owned());
        self
    }

    /// Compiles GLSL in this other program, such as the `screentone` command of the same release.
    ///
    /// The GLSL compiler is C++, and an oversized source can crash it or keep it running. So it runs in another
    /// process, which gets 5 s and 1 GiB. By default that is a second copy of your own program, which never reaches
    /// its `main`. If Screentone is inside a shared library, it is `screentone-worker` in that library's folder.
    #[cfg(feature = "glsl")]
    #[must_use]
    pub fn worker(mut self, program: impl Into<PathBuf>) -> Self {
        self.options.worker = Worker::Program(program.into());
        self
    }

    /// Compiles GLSL in this process, with no cap on time or memory. An oversized source can then crash it.
    #[cfg(feature = "glsl")]
    #[must_use]
    pub fn trust_glsl(mut self) -> Self {
        self.options.worker = Worker::None;
        self
    }

    /// Defines a macro before the source. The value is one line of GLSL, and may be empty.
    #[must_use]
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.options.defines.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Adds a folder to search for an `#include` or a font that is not beside the file that names it.
    #[must_use]
    pub fn include_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.search.include_folders.push(folder.into());
        self
    }

    /// Adds a folder to search for the image of a channel, by its path or by any last part of that. One of
    /// Shadertoy's own that is missing gets stand-in noise and a warning, and any other is an error.
    #[must_use]
    pub fn media_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.search.media_folders.push(folder.into());
        self
    }

    /// Says that a texture will be bound to this sampler afterwards, so that the image which the source names for it
    /// may be missing.
    #[must_use]
    pub fn bound_later(mut self, sampler: &str) -> Self {
        self.options.bound_later.push(sampler.to_owned());
        self
    }

    /// Chooses from a list of Shadertoy exports by id, by position from 1, or by title. Otherwise the first is taken.
    #[must_use]
    pub fn pick(mut self, shader: &str) -> Self {
        self.options.pick = Some(shader.to_owned());
        self
    }

    /// Takes this text for an include or a pass in place of what its file holds, as an editor needs. If there is
    /// no such file, `path` must be the folder of the source that names it, joined to that name.
    #[must_use]
    pub fn unsaved(mut self, path: impl Into<PathBuf>, text: &str) -> Self {
        self.search.unsaved.push((path.into(), text.to_owned()));
        self
    }

    /// Takes a file that a source names from the place that this gives.
    #[doc(hidden)]
    #[must_use]
    pub fn relocate(mut self, reference: crate::Reference) -> Self {
        self.search.relocated.push(reference);
        self
    }

    /// Tells `observer` of each place where a file that a source names is looked for.
    #[doc(hidden)]
    #[must_use]
    pub fn observer(mut self, observer: crate::Observer) -> Self {
        self.search.observer = Some(observer);
        self
    }

    /// Gives a plain GLSL file an entry that calls one of these unit tests, in place of its own.
    #[cfg(feature = "glsl")]
    pub(crate) fn calling_tests(mut self, names: &[String]) -> Self {
        self.options.tests = Some(names.to_vec());
        self
    }

    /// Refuses a file that is outside this folder and the include and media folders, once links are followed. Use it
    /// for sources that you do not trust to read your files. A Shadertoy export is always kept to its own folder in
    /// this way.
    #[must_use]
    pub fn confine_to(mut self, folder: impl Into<PathBuf>) -> Self {
        self.search.root = Some(folder.into());
        self
    }
}
