//! Giving each sampler of a pass what it reads.

use std::collections::HashMap;

use screentone_glsl::{self as compiler, File, Place};
use screentone_ir::{Channel, Code, Shape, Source};

use super::media::{Library, Loaded};
use super::pass::{Compiled, open};
use super::{Generated, Input, Wire, at, locate};
use crate::{Diagnostic, Files, Formula, Options, Role, Sampler, Sampling};

/// Finding a warning's place takes a walk through its file, so no more than this many of a pass's samplers get one.
const MAX_LOCATED: usize = 64;

/// A pass that another names.
#[derive(Clone)]
pub struct Named {
    pub name: String,
    /// Its code, if a path names it and so it may be a plain file.
    pub code: Option<File>,
    /// Where it is named.
    pub place: Place,
}

/// What a sampler reads, before the buffers have their numbers.
pub enum Feed {
    /// It is unbound. If a picture was named for it, this says why that is missing.
    Nothing(Option<String>),
    Atlas(Channel),
    Image(Loaded, Sampling),
    Generated(Channel, Generated),
    Keyboard,
    Pass(Named, Sampling),
}

/// Finds the pass that an input names, if it names one.
pub fn named_pass(
    input: &Input,
    place: &Place,
    pass: &Compiled,
    files: &mut dyn Files,
) -> Result<Option<Named>, compiler::Diagnostic> {
    let (name, code) = match input {
        Input::Itself => (pass.name().to_owned(), None),
        Input::Buffer(name) => (name.clone(), None),
        Input::Pass(path) => {
            let code = open(files, path, pass.file_at(place)).map_err(|error| at(place, &error))?;
            (code.name.clone(), Some(code))
        }
        _ => return Ok(None),
    };
    Ok(Some(Named { name, code, place: place.clone() }))
}

/// Returns a feed for each of the pass's samplers.
pub fn connect(
    pass: &Compiled,
    files: &mut dyn Files,
    library: &mut Library,
    options: &Options,
) -> Result<Vec<Feed>, compiler::Diagnostic> {
    let wires: HashMap<&str, &Wire> = pass.wires.iter().map(|wire| (wire.sampler.as_str(), wire)).collect();
    let mut feeds = Vec::new();
    for sampler in &pass.code.samplers {
        let wire = wires.get(sampler.name.as_str());
        // A buffer that nothing reads would cost a pass, and might make every frame need the one before.
        let wired =
            match wire.filter(|wire| wire.is_explicit || sampler.is_read || is_measured(sampler, pass)) {
                Some(wire) => follow(wire, sampler, pass, files, library, options)?,
                None if wire.is_some() => Feed::Generated(
                    library.generated(Generated::Clear, Sampling::LINEAR_CLAMPED),
                    Generated::Clear,
                ),
                None => Feed::Nothing(None),
            };
        feeds.push(match (wired, pass.code.atlases.iter().find(|atlas| atlas.name == sampler.name)) {
            (Feed::Nothing(_), Some(atlas)) => {
                Feed::Atlas(Sampling::LINEAR_CLAMPED.of(Source::Texture(atlas.texture.clone())))
            }
            (wired, _) => wired,
        });
    }
    Ok(feeds)
}

/// Whether a provided uniform of the pass has the size of what a sampler reads.
fn is_measured(sampler: &compiler::Sampler, pass: &Compiled) -> bool {
    let [width, ..] = Formula::image_size(&sampler.name);
    pass.uniforms
        .iter()
        .filter_map(|uniform| uniform.provided.as_ref())
        .any(|provided| provided.value.contains(&width))
}

/// Finds what a wire leads to, and checks that the sampler has the shape for it.
fn follow(
    wire: &Wire,
    sampler: &compiler::Sampler,
    pass: &Compiled,
    files: &mut dyn Files,
    library: &mut Library,
    options: &Options,
) -> Result<Feed, compiler::Diagnostic> {
    let Wire { input, sampling, place, .. } = wire;
    let compiler::Sampler { name, kind, .. } = sampler;
    let mismatch = |reason: String| {
        compiler::Diagnostic::error(Code::Type, place.clone(), format!("`{name}` is a {kind}, {reason}"))
    };
    let shape = Shape::of_sampler(kind).ok_or_else(|| mismatch("which cannot be wired".into()))?;
    let is_flat = matches!(input, Input::Keyboard | Input::Generated(_) | Input::Buffer(_) | Input::Sound(_));
    let is_pass = matches!(input, Input::Itself | Input::Pass(_));
    if (is_flat && shape != Shape::Flat) || (is_pass && shape == Shape::Volume) {
        return Err(mismatch(format!("and `{input}` is flat")));
    }
    if let Some(named) = named_pass(input, place, pass, files)? {
        // The faces of a cube are kept apart by their lookups, which never leave the buffer.
        let wrap = if shape == Shape::Cube { screentone_ir::Wrap::Clamp } else { sampling.wrap };
        return Ok(Feed::Pass(named, Sampling { wrap, ..*sampling }));
    }
    match input {
        Input::Keyboard => Ok(Feed::Keyboard),
        Input::Generated(generated) => {
            Ok(Feed::Generated(library.generated(*generated, *sampling), *generated))
        }
        _ => match library.load(wire, shape, files, pass.file_at(place)) {
            Ok(loaded) => Ok(Feed::Image(loaded, *sampling)),
            Err(_) if shape == Shape::Flat && options.bound_later.contains(name) => Ok(Feed::Nothing(None)),
            Err(error) if wire.may_be_missing => Ok(Feed::Nothing(Some(error.to_string()))),
            Err(error) => Err(at(place, &error)),
        },
    }
}

impl Feed {
    /// Whether what it reads may differ from one step to the next.
    pub fn changes(&self) -> bool {
        match self {
            Self::Keyboard | Self::Pass(..) => true,
            Self::Image(loaded, _) => loaded.layout.is_some() || loaded.playing.is_some(),
            Self::Nothing(_) | Self::Atlas(_) | Self::Generated(..) => false,
        }
    }

    /// Makes the channel that a back end takes. `number_of` gives the number of a pass's buffer from its name.
    pub fn channel(&self, number_of: impl Fn(&str) -> usize) -> Option<Channel> {
        match self {
            Self::Nothing(_) => None,
            Self::Atlas(channel) | Self::Generated(channel, _) => Some(channel.clone()),
            Self::Image(loaded, sampling) => Some(sampling.of(Source::Texture(loaded.texture.clone()))),
            // Shadertoy reads it so whatever the settings say. A blend would let one key press its neighbour.
            Self::Keyboard => Some(Sampling::NEAREST_CLAMPED.of(Source::Keyboard)),
            Self::Pass(named, sampling) => Some(sampling.of(Source::Buffer(number_of(&named.name)))),
        }
    }
}

/// Describes the samplers of a pass, given their feeds.
pub fn describe(pass: &Compiled, feeds: &[Feed]) -> Vec<Sampler> {
    let host = pass.source.host;
    let mut warned = 0;
    let mut samplers = Vec::new();
    for (sampler, feed) in pass.code.samplers.iter().zip(feeds) {
        let role = match feed {
            Feed::Nothing(_) if Shape::of_sampler(sampler.kind).is_none() => Role::Unsupported,
            Feed::Nothing(_) | Feed::Image(..) => Role::Image,
            Feed::Generated(_, generated) => generated.role(),
            Feed::Atlas(_) => Role::Atlas,
            Feed::Keyboard => Role::Keyboard,
            Feed::Pass(..) => Role::Buffer,
        };
        let vacancy = match feed {
            Feed::Nothing(_) => Some(host.sampling),
            Feed::Generated(_, generated) if generated.is_stand_in() => Some(host.sampling),
            Feed::Image(Loaded { stand_in: Some(_), layout: None, .. }, sampling) => Some(*sampling),
            _ => None,
        };
        let loaded = if let Feed::Image(loaded, _) = feed { Some(loaded) } else { None };
        let warning =
            if sampler.is_read && warned < MAX_LOCATED { warning(sampler, feed, pass.files()) } else { None };
        warned += usize::from(warning.is_some());
        let name = sampler.name.clone();
        samplers.push(Sampler {
            name,
            type_name: sampler.kind,
            is_read: sampler.is_read,
            role,
            vacancy,
            layout: loaded.and_then(|loaded| loaded.layout),
            playing: loaded.and_then(|loaded| loaded.playing.clone()),
            warning,
        });
    }
    samplers
}

/// Makes the warning for a sampler that is read, if it lacks its own image.
fn warning(sampler: &compiler::Sampler, feed: &Feed, files: &[File]) -> Option<Diagnostic> {
    let compiler::Sampler { name, kind, place, .. } = sampler;
    // A sampler that its host declares may be first used in the host's own text, which would tell the author nothing.
    let place = if super::source::is_host_text(&files[place.file]) { &Place::START } else { place };
    let warn = |message: String, hint: Option<&str>| {
        locate(compiler::Diagnostic::warning(Code::Input, place.clone(), message).hints(hint), files)
    };
    match feed {
        Feed::Nothing(_) if Shape::of_sampler(kind).is_none() => {
            Some(warn(format!("`{name}` is a {kind}, which cannot be bound, so it reads (0, 0, 0, 1)"), None))
        }
        Feed::Nothing(Some(reason)) => Some(warn(format!("{reason}, so `{name}` reads (0, 0, 0, 1)"), None)),
        Feed::Nothing(None) => {
            let hint =
                Some("`-i FILE` gives it a picture").filter(|_| Shape::of_sampler(kind) == Some(Shape::Flat));
            Some(
                warn(format!("no texture is bound to `{name}`, so it reads (0, 0, 0, 1)"), hint)
                    .about_unbound_sampler(),
            )
        }
        Feed::Image(Loaded { stand_in: Some(stand_in), .. }, _) => {
            Some(warn(stand_in.reason.clone(), stand_in.hint))
        }
        Feed::Generated(_, generated) => Some(warn(generated.warning(name)?, None)),
        _ => None,
    }
}
