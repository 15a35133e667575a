//! GLSL shaders: compiling them with their passes, includes and text, and binding images to them.

#[cfg(feature = "text")]
pub(crate) mod atlas;
mod bundle;
pub(crate) mod date;
pub(crate) mod files;
mod jpeg;
pub(crate) mod keyboard;
mod media;
mod options;
mod project;
pub(crate) mod provided;
pub(crate) mod shadertoy;
mod stand_in;
pub(crate) mod texture;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use screentone_glsl::{self as compiler, Fault, File, Sampler};
use screentone_ir::{self as ir, Channel, Code, Pass, Pipeline, Shape, Span};

use crate::setting::advise;
use crate::shader::{Body, Compiled};
use crate::{Control, Diagnostic, Error, Shader, Texture};
use files::Files;
use media::Lack;
pub(crate) use options::Options;
pub use options::serve_as_worker;

/// The most samplers of a pass that get a warning each.
const MAX_WARNINGS: usize = 10;

/// What a GLSL shader has, whichever images are bound to it.
pub(crate) struct Glsl {
    /// One for each of the pipeline's passes, but for a picture that only shows the last buffer. The last is the
    /// source itself.
    pub parts: Vec<Part>,
    pub period: Option<f64>,
    controls: Vec<Control>,
    warnings: Vec<Diagnostic>,
    /// Every text that the user wrote, each once.
    files: Vec<File>,
    /// The name of each pass, whether or not it is drawn.
    titles: Vec<String>,
    /// The files of its channels.
    images: Vec<PathBuf>,
    /// Every file that it names.
    named_files: Vec<PathBuf>,
    is_export: bool,
}

/// What one pass has.
pub(crate) struct Part {
    pub files: Vec<File>,
    /// For a pass of an export, the author's text. The first of `files` is then ours.
    code: Option<File>,
    pub anatomy: compiler::Anatomy,
    pub uniforms: Vec<compiler::Uniform>,
    pub samplers: Vec<Sampler>,
    /// A sampler, the image that it has for lack of its own, and why.
    stand_ins: Vec<(usize, Arc<ir::Texture>, Lack)>,
    #[cfg(feature = "text")]
    atlases: Vec<atlas::Atlas>,
}

/// A fault in the wiring of an export is put at the start of `code`.
fn diagnostics(
    faults: impl IntoIterator<Item = Fault>,
    files: &[File],
    code: Option<&File>,
) -> Vec<Diagnostic> {
    let place = |fault: Fault| match (fault.locate(files), code) {
        ((file, diagnostic), Some(code)) if file.name == files[0].name => {
            let moved = ir::Diagnostic { span: Span::default(), labels: Vec::new(), ..diagnostic };
            Diagnostic::new(&code.name, &code.text, moved)
        }
        ((file, diagnostic), _) => Diagnostic::new(&file.name, &file.text, diagnostic),
    };
    faults.into_iter().map(place).collect()
}

/// Other files are found relative to `path`, which also names the shader.
pub(crate) fn compile(options: &Options, path: &Path, source: &str) -> Result<Shader, Error> {
    let mut disk = Files::new(path, options);
    let main = File { name: path.to_string_lossy().into_owned(), text: source.into() };
    disk.add_main(path, &main);
    let (glsl, pipeline) = project::Builder::new(options, disk).build(main.clone())?;
    Ok(Arc::new(glsl).bound(&main.name, main.text, pipeline))
}

impl Part {
    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.code.as_ref().unwrap_or(&self.files[0]).name
    }

    fn diagnostics(&self, faults: impl IntoIterator<Item = Fault>) -> Vec<Diagnostic> {
        diagnostics(faults, &self.files, self.code.as_ref())
    }

    /// Of the samplers that are read, and have no image of their own.
    fn warnings(&self, pass: &Pass) -> Vec<Diagnostic> {
        let samplers = self.samplers.iter().zip(&pass.channels).enumerate();
        let read = samplers.filter(|(_, (sampler, _))| sampler.is_read);
        read.filter_map(|(index, (_, channel))| self.warning(index, channel.as_ref()))
            .take(MAX_WARNINGS)
            .collect()
    }

    fn warning(&self, index: usize, channel: Option<&Channel>) -> Option<Diagnostic> {
        let Sampler { name, kind, place, .. } = &self.samplers[index];
        let warn = |message: String, hint: Option<&str>| {
            self.diagnostics([Fault::warning(Code::Input, place.clone(), message).hints(hint)]).pop()
        };
        let Some(channel) = channel else {
            if Shape::of_sampler(kind).is_none() {
                return warn(
                    format!("`{name}` is a {kind}, which cannot be bound, so it reads (0, 0, 0, 1)"),
                    None,
                );
            }
            let unbound = warn(format!("no texture is bound to `{name}`, so it reads (0, 0, 0, 1)"), None);
            return unbound.map(Diagnostic::about_unbound_sampler);
        };
        // An image that was bound since has taken the stand-in's place.
        let bound = channel.texture()?;
        let (.., lack) =
            self.stand_ins.iter().find(|(at, texture, _)| *at == index && Arc::ptr_eq(texture, bound))?;
        warn(lack.reason.clone(), lack.hint)
    }

    #[cfg(not(feature = "text"))]
    fn baked_channel(&self, _: &str) -> Option<Channel> {
        None
    }
}

impl Glsl {
    /// The pass of the source itself.
    pub fn main(&self) -> &Part {
        &self.parts[self.parts.len() - 1]
    }

    fn bound(self: Arc<Self>, name: &str, source: Arc<str>, pipeline: Pipeline) -> Shader {
        let of_channels =
            self.parts.iter().zip(pipeline.passes()).flat_map(|(part, pass)| part.warnings(pass));
        let mut warnings = Vec::from_iter(self.warnings.iter().cloned().chain(of_channels));
        let mut seen = HashSet::new();
        // Each pass that includes a file finds the same in it.
        warnings.retain(|warning| {
            seen.insert((warning.file().to_owned(), warning.utf16_range(), warning.message().to_owned()))
        });
        let name = name.to_owned();
        let controls = self.controls.clone();
        Shader(Arc::new(Compiled { name, source, warnings, controls, pipeline, body: Body::Glsl(self) }))
    }
}

/// Whether an image may take the place of what is there.
fn takes_image(sampler: &Sampler, channel: &Option<Channel>) -> bool {
    sampler.kind == Sampler::IMAGE && channel.as_ref().is_none_or(|channel| channel.texture().is_some())
}

/// Passes and images, for GLSL.
impl Shader {
    /// The names of the samplers that [`Self::with_texture`] can bind.
    pub fn samplers(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let bindable = self.channels().filter(|(sampler, channel)| takes_image(sampler, channel));
        bindable.map(|(sampler, _)| sampler.name.as_str()).filter(move |&name| seen.insert(name))
    }

    fn channels(&self) -> impl Iterator<Item = (&Sampler, &Option<Channel>)> {
        let passes = self.glsl().into_iter().flat_map(|glsl| &glsl.parts).zip(self.0.pipeline.passes());
        passes.flat_map(|(part, pass)| part.samplers.iter().zip(&pass.channels))
    }

    /// The same shader with an image bound to a sampler, in each pass where that does not read a buffer or the
    /// keyboard. Nothing is compiled again.
    ///
    /// Any of `iChannel0` to `iChannel3` is accepted, even if the shader does not use it.
    pub fn with_texture(&self, sampler: &str, texture: &Texture) -> Result<Self, Error> {
        let unknown = || {
            Error::of_uniform(format!(
                "the shader has no sampler `{sampler}`; {}",
                advise(sampler, self.samplers())
            ))
        };
        let glsl = self.glsl().ok_or_else(unknown)?;
        let mut pipeline = self.0.pipeline.clone();
        match self.channels().find(|(known, _)| known.name == sampler) {
            _ if self.samplers().any(|known| known == sampler) => {}
            Some((Sampler { kind: Sampler::IMAGE, .. }, _)) => {
                return Err(Error::of_uniform(format!(
                    "`{sampler}` reads a pass or the keyboard, so no image can be bound to it"
                )));
            }
            Some((Sampler { kind, .. }, _)) => {
                return Err(Error::of_uniform(format!(
                    "`{sampler}` is a {kind}, and only a sampler2D can be bound; a line such as `#iChannel0` wires a cube or a volume"
                )));
            }
            None if compiler::CHANNELS.contains(&sampler) => {}
            None => return Err(unknown()),
        }
        for (part, pass) in glsl.parts.iter().zip(pipeline.buffers.iter_mut().chain([&mut pipeline.image])) {
            for (known, channel) in part.samplers.iter().zip(&mut pass.channels) {
                if known.name == sampler && takes_image(known, channel) {
                    *channel = Some(texture.channel());
                }
            }
        }
        Ok(glsl.clone().bound(self.name(), self.0.source.clone(), pipeline))
    }

    /// The other sources that it was compiled from, includes and passes, by the names that diagnostics give them.
    /// The tabs of an export are not files, and are left out.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        let is_export = self.glsl().is_some_and(|glsl| glsl.is_export);
        let is_own = move |name: &str| {
            name.strip_prefix(self.name())
                .is_some_and(|rest| rest.is_empty() || (is_export && rest.starts_with('#')))
        };
        self.sources().map(|(name, _)| name).filter(move |name| !is_own(name))
    }

    /// The name and the text of each GLSL source that it was compiled from. A tab of an export is named as
    /// `toy.json#Buffer A` is.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.glsl().into_iter().flat_map(|glsl| &glsl.files).map(|file| (file.name.as_str(), &*file.text))
    }

    /// The names of those that are passes, in the order that they run. The last draws the picture.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.glsl().into_iter().flat_map(|glsl| &glsl.titles).map(String::as_str)
    }

    /// The files that lines such as `#iChannel0` have bound.
    pub fn images(&self) -> impl Iterator<Item = &Path> {
        self.glsl().into_iter().flat_map(|glsl| &glsl.images).map(PathBuf::as_path)
    }

    /// Every other file that it was made from: its includes, passes, images and fonts.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.glsl().into_iter().flat_map(|glsl| &glsl.named_files).map(PathBuf::as_path)
    }

    pub(crate) fn glsl(&self) -> Option<&Arc<Glsl>> {
        if let Body::Glsl(glsl) = &self.0.body { Some(glsl) } else { None }
    }
}
