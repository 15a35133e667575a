//! The one writer of bundles, which hold all that the web player needs to draw a shader.

mod format;

use screentone_emit::{glsl, uniforms_read};
use screentone_ir::{self as ir, Blend, Shape, Texture, Wrap};

use crate::{Binding, Clock, Error, Formula, Moment, Role, Signal};
pub use format::{Bundle, Image, Part, Picture, VERSION};

/// Writes a project as a bundle that starts at this moment. `encode` makes a file of each texture, since this crate
/// has no encoders.
pub fn write(moment: &Moment, encode: &dyn Fn(&Texture) -> Result<Image, Error>) -> Result<Bundle, Error> {
    let project = moment.project;
    let pipeline = &*moment.pipeline;
    let mut textures = Vec::new();
    let mut buffers: Vec<format::Pass> = Vec::new();
    for (index, pass) in pipeline.passes().enumerate() {
        buffers.push(write_pass(moment, index, pass, &mut textures));
    }
    let image = buffers.pop().expect("the last pass draws the picture");
    let sound = project.sound.iter().flatten().next().map(|sound| {
        let pass = &sound.pipeline.image;
        let written = write_pass(&moment.timeline.at(sound, 0.0), 0, pass, &mut textures);
        format::Pass { fragment: glsl::write(&pass.program, &pass.channels, true), ..written }
    });

    let mut provided = project.settable.iter().filter_map(crate::Uniform::provided);
    let has_themes =
        provided.any(|uniform| uniform.value.iter().any(|formula| formula.reads(Signal::Accent)));
    let themes = if has_themes {
        crate::Theme::all().map(|theme| (theme.name(), theme.into())).collect()
    } else {
        Default::default()
    };
    let has_levels = (0..buffers.len()).any(|buffer| pipeline.has_mipmaps(buffer));
    let control = |control: &ir::Control| {
        let mut sides = project.passes.iter().flat_map(|pass| &pass.size);
        format::Control::new(control, sides.any(|side| reads_control(side, &control.name)))
    };
    Ok(Bundle {
        version: VERSION,
        language: project.language(),
        controls: project.controls.iter().map(control).collect(),
        clock: project.clock.map(|clock| match clock {
            Clock::Control { index, rate } => {
                format::Clock::Control { name: project.controls[index].name.clone(), rate }
            }
            Clock::Time { period } => format::Clock::Time { period },
        }),
        themes,
        buffers,
        feedback: pipeline.has_feedback(),
        fixed: moment.fixed_texels(),
        image,
        halving: if has_levels { Some(halving_pass()) } else { None },
        sound,
        images: textures.into_iter().map(encode).collect::<Result<_, _>>()?,
        start: start(moment, has_themes),
        budget: None,
        poster: None,
    })
}

fn reads_control(formula: &Formula, wanted: &str) -> bool {
    match formula {
        Formula::Control(name) => name == wanted,
        Formula::Apply { operands, .. } => operands.iter().any(|operand| reads_control(operand, wanted)),
        Formula::Number(_) | Formula::Read { .. } | Formula::Image { .. } => false,
    }
}

fn start(moment: &Moment, has_themes: bool) -> format::Start {
    let time = match moment.project.clock {
        // Buffers need every step up to the time, however often that has wrapped.
        Some(Clock::Time { .. }) if !moment.pipeline.buffers.is_empty() => moment.seconds(),
        Some(Clock::Time { .. }) => moment.time(),
        Some(Clock::Control { .. }) | None => 0.0,
    };
    let mouse = Signal::Mouse.parts::<4>();
    let has_mouse = moment.overridden(&mouse[0]).is_some() || moment.project.mouse != [0.0; 2];
    let mouse = mouse.iter().filter_map(|part| moment.known(0, part));
    format::Start {
        size: moment.timeline.size,
        rate: moment.timeline.step_rate(),
        time,
        theme: if has_themes { Some(moment.timeline.theme.name()) } else { None },
        mouse: if has_mouse { Some(mouse.collect()) } else { None },
        values: (0..moment.project.controls.len()).map(|control| moment.control(control)).collect(),
    }
}

/// Adds the textures that the pass is the first to read to `textures`.
fn write_pass<'p>(
    moment: &Moment,
    index: usize,
    pass: &'p ir::Pass,
    textures: &mut Vec<&'p Texture>,
) -> format::Pass {
    let described = &moment.project.passes[index];
    let buffer = moment.pipeline.buffers.get(index);
    let mut uniforms = Vec::new();
    for (uniform, is_read) in described.uniforms.iter().zip(uniforms_read(&pass.program)) {
        let length = uniform.declared.default.len();
        let formulas = match &uniform.binding {
            Binding::Control(_) if is_read => None,
            Binding::Provided(provided) if is_read => {
                let formulas = moment.formulas(provided, length, &|term| for_player(moment, index, term));
                Some(formulas.iter().map(format::Formula::from).collect())
            }
            // The player tells from the formulas whether the clock or the pointer can change the picture.
            _ => Some(Vec::new()),
        };
        uniforms.push(format::Uniform {
            name: uniform.declared.name.clone(),
            scalar: uniform.declared.scalar.into(),
            length,
            formulas,
            hovers: uniform.provided().is_some_and(|provided| provided.follows_hover),
        });
    }

    let mut channels = Vec::new();
    for ((sampler, described), channel) in
        pass.program.samplers.iter().zip(&described.samplers).zip(&pass.channels)
    {
        let mut written = unbound_channel(&sampler.name, sampler.shape, described.role);
        written.sound = described.layout;
        if let Some(channel) = channel {
            written.sampling = Some(sampling(channel.filter, channel.wrap));
            match &channel.source {
                ir::Source::Buffer(buffer) => written.buffer = Some(*buffer),
                ir::Source::Texture(texture) => written.image = Some(intern(textures, texture)),
                ir::Source::Keyboard => {}
            }
        }
        channels.push(written);
    }
    format::Pass {
        name: if buffer.is_some() { described.title.clone() } else { String::new() },
        fragment: glsl::write(&pass.program, &pass.channels, buffer.is_some()),
        loops: glsl::loops(&pass.program),
        uniforms,
        channels,
        size: if described.size == crate::Pass::FULL_SIZE {
            None
        } else {
            Some(described.size.each_ref().map(Into::into))
        },
        bytes: buffer.is_some_and(|buffer| buffer.precision == ir::Precision::Byte),
    }
}

/// What takes the place of a term in the player, if anything.
///
/// The step rate, the resolution and the scale are fixed. A term that the user has set keeps that value, unless it follows the clock or the pointer,
/// in which case it moves on from there.
fn for_player(moment: &Moment, pass: usize, term: &Formula) -> Option<Formula> {
    let described = &moment.project.passes[pass];
    // The player is not given an atlas that has no sampler, so it cannot measure that.
    if let Formula::Image { sampler: name, .. } = term
        && described.atlases.iter().any(|atlas| atlas.name == *name)
        && described.samplers.iter().all(|sampler| sampler.name != *name)
    {
        return moment.known(pass, term).map(Formula::from);
    }
    let Some(set) = moment.overridden(term) else {
        return match term {
            Formula::Read { signal: Signal::Rate, .. } => Some(moment.timeline.step_rate().into()),
            Formula::Read { signal: Signal::Dpi, .. } => Some(moment.timeline.seen_dpi().into()),
            Formula::Read { signal: Signal::Depth, .. } => Some(f64::from(moment.timeline.depth).into()),
            Formula::Read { signal: Signal::Scale, .. } => Some(1.0.into()),
            _ => None,
        };
    };
    // The bundle's `start` says where the pointer is at first.
    if matches!(term, Formula::Read { signal: Signal::Mouse, .. }) {
        return None;
    }
    if *term == Signal::Date.part(3) {
        return Some(Formula::TIME + (set - moment.time()));
    }
    if !term.reads(Signal::Time) {
        return Some(set.into());
    }
    let moving = term.substitute(&|inner| if inner == term { None } else { for_player(moment, pass, inner) });
    let now = term
        .substitute(&|inner| if inner == term { None } else { moment.known(pass, inner).map(Formula::from) });
    Some(moving + (set - now.number()?))
}

/// The position of a texture in a list that holds each once.
fn intern<'t>(textures: &mut Vec<&'t Texture>, texture: &'t Texture) -> usize {
    let position = textures.iter().position(|&known| known == texture).unwrap_or(textures.len());
    if position == textures.len() {
        textures.push(texture);
    }
    position
}

fn unbound_channel(name: &str, shape: Shape, kind: Role) -> format::Channel {
    format::Channel {
        name: name.to_owned(),
        shape: shape.into(),
        kind,
        buffer: None,
        sampling: None,
        image: None,
        sound: None,
    }
}

fn halving_pass() -> format::Pass {
    let sampling = Some(sampling(ir::Filter::MIPMAP, Wrap::Clamp));
    format::Pass {
        name: String::new(),
        fragment: glsl::halving(),
        loops: false,
        uniforms: Vec::new(),
        channels: vec![format::Channel { sampling, ..unbound_channel("", Shape::Flat, Role::Buffer) }],
        size: None,
        bytes: false,
    }
}

/// WebGL's numbers for the magnifying filter, the minifying filter and the wrap.
fn sampling(filter: ir::Filter, wrap: Wrap) -> [u32; 3] {
    // The number after each of these is its linear counterpart.
    const NEAREST: u32 = 0x2600;
    const NEAREST_MIPMAP_NEAREST: u32 = 0x2700;
    const NEAREST_MIPMAP_LINEAR: u32 = 0x2702;
    let minifying = match filter.levels {
        None => NEAREST,
        Some(Blend::Nearest) => NEAREST_MIPMAP_NEAREST,
        Some(Blend::Linear) => NEAREST_MIPMAP_LINEAR,
    };
    let wrap = match wrap {
        Wrap::Clamp => 0x812f,
        Wrap::Repeat => 0x2901,
        Wrap::Mirror => 0x8370,
    };
    let linear = |blend| u32::from(blend == Blend::Linear);
    [NEAREST + linear(filter.magnify), minifying + linear(filter.minify), wrap]
}
