//! Writes a WGSL module: `vs_main` covers the target with three vertices, and `fs_main` draws the picture.
//!
//! The host gives these in group 0. At binding 0 is a uniform buffer of [`buffer_bytes`]:
//!
//! | Byte | Holds |
//! |---|---|
//! | 0 | `size`: the picture's width and height, as `f32` |
//! | 8 | `corner`: the pixels from the picture's top left to the target's, as `f32`, for drawing in tiles |
//! | 16 | `budget`: the most loop iterations a pixel, as `i32`; one that runs out is drawn in [`EXHAUSTED`] stripes |
//! | 32 | `words`: the bits of the program's uniforms, in order and with no padding; see [`offsets`] |
//!
//! Each of [`Module::samplers`] has a texture and a sampler at its [`bindings`]. The texture's first row is at
//! v = 0. Derivatives pair the same rows as the CPU's do if the height less `corner.y` is even.

pub mod kernel;
mod operation;

use screentone_ir::{Channel, Encoding, Input, Level, Lookup, Pass, SamplerId, Shape, Table, Type, Valid};

pub use crate::text::EXHAUSTED;
use crate::text::operation::Operation;
use crate::text::{self, Dialect, Functions, Names, as_operand, list, offset_list};

/// The most braces around a statement that every WGSL compiler takes.
pub const MAX_NESTING: usize = 127;
const WORDS_START: u32 = 32;

/// WGSL works out a constant expression as it compiles, and refuses one that overflows or is not finite. A call of
/// one of these is no constant expression.
const OPAQUE: &str = "fn opaque_f32(x: f32) -> f32 { return x; }
fn opaque_i32(x: i32) -> i32 { return x; }
fn opaque_u32(x: u32) -> u32 { return x; }
";

const VERTEX: &str = "@vertex fn vs_main(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4. - 1., 0., 1.);
}
";
/// Holds the colour `c` within 0 to 1, and makes NaN 0.
const SATURATE: &str = "c = select(vec4f(0), min(c, vec4f(1)), c > vec4f(0));";

/// A pass as WGSL.
pub struct Module {
    /// The source.
    pub text: String,
    /// The samplers that are bound and read. An unbound one is written as a constant.
    pub samplers: Vec<SamplerId>,
    /// The most braces around any statement; see [`MAX_NESTING`].
    pub nesting: usize,
}

/// The bindings of a sampler's texture and of its WGSL sampler.
pub fn bindings(SamplerId(id): SamplerId) -> [u32; 2] {
    [2 * id + 1, 2 * id + 2]
}

/// The size of the uniform buffer.
pub fn buffer_bytes(program: &Valid) -> u32 {
    WORDS_START + 16 * text::vectors(program)
}

/// The byte of the uniform buffer at which each of the program's uniforms starts.
pub fn offsets(program: &Valid) -> impl Iterator<Item = u32> {
    text::first_words(program).into_iter().take(program.uniforms.len()).map(|word| WORDS_START + 4 * word)
}

/// The pass as WGSL. It depends on which samplers are bound, but not on their images.
pub fn write(Pass { program, channels }: &Pass) -> Module {
    // Tables are written as bits, since no literal is infinite or NaN.
    let table = |(index, table): (usize, &Table)| {
        let items: Vec<String> = table.words.iter().map(|bits| format!("{bits}u")).collect();
        format!("const t{index} = array<u32, {}>({});\n", items.len(), items.join(", "))
    };
    let tables: String = program.tables.iter().enumerate().map(table).collect();
    let dialect = Wgsl::<false> { channels };
    let host = "size: vec2f, corner: vec2f, budget: i32";
    module(program, &dialect, host, &tables, |samplers| entries(program, samplers))
}

/// Writes what the player's module and the kernel share. `host` is the fields that come before the uniforms' words.
fn module<const IS_KERNEL: bool>(
    program: &Valid,
    dialect: &Wgsl<IS_KERNEL>,
    host: &str,
    declarations: &str,
    entries: impl FnOnce(&[SamplerId]) -> String,
) -> Module {
    let Functions { globals, text: functions, needs, .. } = text::functions(program, dialect);
    let mut text = format!(
        "diagnostic(off, derivative_uniformity);\n\
         struct Host {{ {host}, @align(16) words: array<vec4u, {}> }}\n\
         @group(0) @binding(0) var<uniform> host: Host;\n",
        text::vectors(program)
    );
    let samplers: Vec<_> = needs.samplers.iter().map(SamplerId).filter(|&id| dialect.is_bound(id)).collect();
    for &sampler @ SamplerId(id) in &samplers {
        let [first, second] = bindings(sampler);
        let shape = match program.samplers[sampler.index()].shape {
            Shape::Flat => "2d",
            Shape::Cube => "cube",
            Shape::Volume => "3d",
        };
        text += &format!("@group(0) @binding({first}) var image{id}: texture_{shape}<f32>;\n");
        text += &format!("@group(0) @binding({second}) var s{id}: sampler;\n");
    }
    text.extend([declarations, "var<private> pixel: vec2f;\nvar<private> steps: i32;\n", &globals, OPAQUE]);
    text.extend(needs.helpers.iter().map(operation::definition));
    text.extend([functions, entries(&samplers)]);
    Module { nesting: nesting(&text), text, samplers }
}

fn nesting(text: &str) -> usize {
    let depths = text.bytes().scan(0, |depth, byte| {
        *depth = *depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn entries(program: &Valid, samplers: &[SamplerId]) -> String {
    // An automatic layout has only the bindings that the entry can reach.
    let mentions: String =
        samplers.iter().map(|SamplerId(id)| format!("_ = image{id}; _ = s{id};\n")).collect();
    let [red, green, blue] = EXHAUSTED;
    let entry = program.entry().0;
    let colour = for_display(program);
    format!(
        "{VERTEX}@fragment fn fs_main(@builtin(position) position: vec4f) -> @location(0) vec4f {{
pixel = vec2f(position.x + host.corner.x, host.size.y - host.corner.y - position.y);
steps = host.budget;
{mentions}p{entry}();
var c = vec4f(r{entry}_0, r{entry}_1, r{entry}_2, r{entry}_3);
{SATURATE}
let stripe = f32((i32(pixel.x + pixel.y) >> 3u) & 1);
return select({colour}, vec4f(stripe * vec3f({red}, {green}, {blue}) / 255., 1), steps < 0);
}}
"
    )
}

/// The saturated colour `c`, encoded for display.
fn for_display(program: &Valid) -> &'static str {
    match program.encoding {
        Encoding::Display | Encoding::Data => "c",
        Encoding::Linear => "vec4f(pow(c.rgb, vec3f(1. / 2.2)), c.a)",
    }
}

/// `IS_KERNEL` is whether the text is for [`kernel`].
struct Wgsl<'a, const IS_KERNEL: bool> {
    channels: &'a [Option<Channel>],
}

impl<const IS_KERNEL: bool> Wgsl<'_, IS_KERNEL> {
    fn is_bound(&self, sampler: SamplerId) -> bool {
        self.channels[sampler.index()].is_some()
    }
}

impl<const IS_KERNEL: bool> Dialect for Wgsl<'_, IS_KERNEL> {
    const HAS_OUT_PARAMETERS: bool = false;
    const ONCE: [&'static str; 2] = ["loop {", "break; }"];
    const SPEND_STEP: &'static str = "steps--; if (steps < 0) { break; }";
    const DISCARD: &'static str = if IS_KERNEL { "leave();" } else { "discard;" };
    const FLAG: &'static str = "var";
    const COLOUR: &'static str = "let";

    fn literal(ty: Type, bits: u32) -> String {
        let float = f32::from_bits(bits);
        as_operand(match ty {
            Type::Bool => (bits != 0).to_string(),
            Type::U32 => format!("{bits}u"),
            Type::I32 if bits as i32 == i32::MIN => format!("i32({})", i32::MIN),
            Type::I32 => format!("{}i", bits as i32),
            // The shortest decimal of the greatest float lies above it, and so is refused.
            Type::F32 if float.abs() < f32::MAX => format!("{float:?}f"),
            Type::F32 => from_word(ty, format!("opaque_u32({bits}u)")),
        })
    }

    fn at_run_time(ty: Type, literal: String) -> String {
        if ty == Type::Bool { literal } else { format!("opaque_{}({literal})", type_name(ty)) }
    }

    fn value(ty: Type, name: &str) -> String {
        format!("let {name}: {}", type_name(ty))
    }

    fn variable(ty: Type, len: u32, name: &str, is_global: bool) -> (String, String) {
        let ty = if len == 1 { type_name(ty).into() } else { format!("array<{}, {len}>", type_name(ty)) };
        (format!("var{} {name}: {ty};\n", if is_global { "<private>" } else { "" }), String::new())
    }

    fn signature(name: &str, inputs: &[(Type, String)], _: &[(Type, String)]) -> String {
        let inputs: Vec<_> = inputs.iter().map(|(ty, name)| format!("{name}: {}", type_name(*ty))).collect();
        format!("fn {name}({})", inputs.join(", "))
    }

    fn select(condition: &str, then: &str, otherwise: &str) -> String {
        format!("select({otherwise}, {then}, {condition})")
    }

    fn input(input: Input) -> &'static str {
        match input {
            Input::X => "pixel.x",
            Input::Y => "pixel.y",
            Input::Width => "host.size.x",
            Input::Height => "host.size.y",
        }
    }

    fn word(ty: Type, at: u32) -> String {
        from_word(ty, format!("host.words[{}][{}]", at / 4, at % 4))
    }

    fn table_element(ty: Type, indexed: String) -> String {
        from_word(
            ty,
            if IS_KERNEL { format!("tables.{indexed}") } else { Self::at_run_time(Type::U32, indexed) },
        )
    }

    fn operation(operation: &mut Operation) -> Option<String> {
        operation::expression(operation)
    }

    fn side(&self, sampler @ SamplerId(id): SamplerId, level: &str, axis: char) -> String {
        if !self.is_bound(sampler) {
            return Self::at_run_time(Type::I32, "1".into());
        }
        let level = format!("min(u32(max({level}, 0)), textureNumLevels(image{id}) - 1u)");
        format!("i32(max(textureDimensions(image{id}).{axis} >> {level}, 1u))")
    }

    fn lookup(
        &self,
        sampler @ SamplerId(id): SamplerId,
        shape: Shape,
        lookup: &Lookup,
        name: Names,
    ) -> String {
        let n = shape.coordinates();
        if !self.is_bound(sampler) {
            return "vec4f(vec3f(0), opaque_f32(1))".into();
        }
        let (uv, level, offset) = match lookup {
            Lookup::Filtered { uv, level, offset } => (list(uv, name), level, offset),
            Lookup::Texel { xy, level } => {
                let fetch = if shape == Shape::Volume { "fetch_volume" } else { "fetch" };
                return format!("{fetch}(image{id}, vec{n}i({}), {})", list(xy, name), name(*level));
            }
        };
        // A compute shader has no derivatives, so it names a level even where the filter ignores that.
        let ignores_level = IS_KERNEL && !kernel::needs_detail(self.channels, sampler);
        let (variant, detail) = match level {
            _ if ignores_level => ("Level", ", 0.".into()),
            Level::Implicit { bias: None } => ("", String::new()),
            Level::Implicit { bias: Some(bias) } => {
                ("Bias", format!(", clamp({}, -16., 15.99)", name(*bias)))
            }
            Level::Exact(level) => ("Level", format!(", {}", name(*level))),
            Level::Gradient { dx, dy } => {
                ("Grad", format!(", vec{n}f({}), vec{n}f({})", list(dx, name), list(dy, name)))
            }
        };
        let offset =
            offset_list(*offset, shape).map(|offset| format!(", vec{n}i({offset})")).unwrap_or_default();
        format!("textureSample{variant}(image{id}, s{id}, vec{n}f({uv}){detail}{offset})")
    }
}

fn from_word(ty: Type, word: String) -> String {
    match ty {
        Type::U32 => word,
        Type::Bool => format!("{word} != 0u"),
        Type::F32 | Type::I32 => format!("bitcast<{}>({word})", type_name(ty)),
    }
}

/// WGSL's name for a scalar type.
pub fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "f32",
        Type::I32 => "i32",
        Type::U32 => "u32",
        Type::Bool => "bool",
    }
}
