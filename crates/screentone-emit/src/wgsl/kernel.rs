//! Writes the WGSL that the GPU back end runs. It draws one tile, and stores the pixels itself.
//!
//! A pass that needs no derivative is a compute shader, `cs_main`, since a data-centre card may run fragment
//! shaders on only a few of its cores. Any other has `vs_main` and `fs_main`, whose own target means nothing.
//!
//! Group 0 has [`Host::words`] at binding 0, and the samplers at their [`bindings`](super::bindings). Group 1 has
//! [`OUT`], [`TABLES`] and, for [`Target::Buffer`], [`IMAGE`].

use screentone_ir::{Channel, Expr, Level, Lookup, Op, Pass, Precision, SamplerId, Stmt, Table, Valid, walk};

use super::{Module, SATURATE, VERTEX, Wgsl, for_display, module};

/// The binding of a storage buffer: a [`Report`] of zeros, then room for the tile's pixels, top row first.
pub const OUT: u32 = 0;
/// The binding of a storage buffer that holds [`tables`].
pub const TABLES: u32 = 1;
/// The binding of the whole buffer, a storage texture in its [`storage_format`] whose first row is the bottom one.
pub const IMAGE: u32 = 2;
/// The pixels along each side of a workgroup.
pub const WORKGROUP_SIDE: u32 = 8;

/// One pixel in a square of this side reports its steps, since every report contends for one word.
const SURVEY_SIDE: u32 = 8;
/// The most steps that one pixel reports, so that the sum cannot wrap.
const MAX_REPORTED_STEPS: u32 = 1 << 18;

const HOST_FIELDS: &str = "size: vec2f, scale: vec2f, offset: vec2f, corner: vec2i, extent: vec2u, lead: i32, \
                           budget: i32, form: u32, nan_channels: u32, two: u32";

/// Where a pass's pixels go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// After the report, in a [`Format`]. A discarded pixel is transparent black.
    Picture,
    /// To [`IMAGE`]. A discarded pixel is left as it is.
    Buffer(Precision),
}

/// What is stored for each pixel of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Four bytes, encoded for display, with alpha 255. NaN is stored as 0.
    Rgba8,
    /// The same with the shader's alpha.
    Rgba8WithAlpha,
    /// Four floats, as the program returned them.
    Float,
}

impl Format {
    /// The bytes in one pixel.
    pub fn bytes(self) -> usize {
        if self == Self::Float { 16 } else { 4 }
    }
}

/// A pass as WGSL.
pub struct Kernel {
    /// Its text and its samplers.
    pub module: Module,
    /// Whether it is a compute shader.
    pub is_compute: bool,
}

/// The inputs of one tile.
#[derive(Clone, Copy, Debug)]
pub struct Host<'a> {
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The width and height that the shader sees.
    pub apparent: [u32; 2],
    /// Where each pixel is sampled, from 0 to 1 across and up.
    pub offset: [f64; 2],
    /// The tile's first column, which is even, and its first row from the top.
    pub corner: [u32; 2],
    /// The tile's width and height.
    pub extent: [u32; 2],
    /// The most loop iterations a pixel.
    pub budget: u32,
    /// What is stored for each pixel. It is ignored for a buffer.
    pub format: Format,
    /// How many channels, from red on, are watched for [`Report::nans`].
    pub nan_channels: usize,
    /// The bits of each component of each of the program's uniforms.
    pub uniforms: &'a [u32],
}

impl Host<'_> {
    /// Quads start at even rows from the bottom, so the first may begin one row above the tile.
    fn lead(&self) -> u32 {
        (self.size[1] - self.corner[1]) % 2
    }

    /// The columns and rows of invocations that cover the tile with whole quads.
    pub fn cells(&self) -> [u32; 2] {
        [self.extent[0], self.extent[1] + self.lead()].map(|side| side.next_multiple_of(2))
    }

    /// The contents of the uniform buffer.
    pub fn words(&self) -> Vec<u32> {
        let float = |value: f64| (value as f32).to_bits();
        let pairs = [
            self.apparent.map(|side| float(side.into())),
            [0, 1].map(|axis| float(f64::from(self.apparent[axis]) / f64::from(self.size[axis]))),
            self.offset.map(float),
            [self.corner[0], self.size[1] - 1 - self.corner[1]],
            self.extent,
            [self.lead(), self.budget.min(i32::MAX as u32)],
            [self.format as u32, self.nan_channels as u32],
            [2, 0],
        ];
        let mut words = [pairs.as_flattened(), self.uniforms].concat();
        words.resize(words.len().max(pairs.as_flattened().len() + 1).next_multiple_of(4), 0);
        words
    }
}

/// What happened in a tile. A pixel is given by its index in the tile, and is the first of its kind.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    /// A pixel that ran out of its budget.
    pub exhausted: Option<u32>,
    /// A pixel whose loops the driver ended early, as lavapipe does after 65,535 iterations.
    pub cut_short: Option<u32>,
    /// A pixel that is NaN in a watched channel, and how many are.
    pub nans: Option<(u32, u32)>,
    /// About how many loop iterations all the pixels ran, or fewer.
    pub steps: u64,
}

impl Report {
    /// The bytes that it takes.
    pub const BYTES: usize = 32;

    /// Reads one from its bytes.
    pub fn read(bytes: &[u8; Self::BYTES]) -> Self {
        let word = |at: usize| u32::from_ne_bytes(bytes.as_chunks().0[at]);
        // The greatest complement is that of the first pixel, and zero is left for none.
        let pixel = |at| (word(at) != 0).then(|| !word(at));
        let nans = pixel(2).map(|first| (first, word(3)));
        let steps = u64::from(word(4));
        Self { exhausted: pixel(0), cut_short: pixel(1), nans, steps: steps * u64::from(SURVEY_SIDE.pow(2)) }
    }
}

/// The contents of [`TABLES`]. As constants, each lookup would copy its whole table.
pub fn tables(program: &Valid) -> Vec<u32> {
    program.tables.iter().flat_map(|table| &table.words).copied().chain([0]).collect()
}

/// WGSL's name for the texel format of a buffer.
pub fn storage_format(precision: Precision) -> &'static str {
    match precision {
        Precision::Float => "rgba32float",
        Precision::Byte => "rgba8unorm",
    }
}

/// Whether [`write()`] gives the same text for one program with either list of channels.
pub fn is_same_for(a: &[Option<Channel>], b: &[Option<Channel>]) -> bool {
    let detail = |channel: &Option<Channel>| channel.as_ref().map(|channel| channel.filter.needs_detail());
    a.iter().map(detail).eq(b.iter().map(detail))
}

/// The pass as WGSL. It depends on the channels' filters, but not on their images.
pub fn write(Pass { program, channels }: &Pass, target: Target) -> Kernel {
    let mut has_loops = false;
    let mut is_compute = true;
    let mut note = |stmt: &Stmt| match stmt {
        Stmt::Loop(_) => has_loops = true,
        Stmt::Let(_, Expr::Op(Op::DerivativeX | Op::DerivativeY, _)) => is_compute = false,
        Stmt::Sample { sampler, lookup, .. } if needs_detail(channels, *sampler) => {
            is_compute &= !matches!(**lookup, Lookup::Filtered { level: Level::Implicit { .. }, .. });
        }
        _ => {}
    };
    crate::with_stack(|| program.functions.iter().for_each(|function| walk(&function.body, &mut note)));

    let entries = |_: &[SamplerId]| shade(program, target, has_loops) + &entries(is_compute);
    let declarations = declarations(program, target, is_compute);
    let module = module(program, &Wgsl::<true> { channels }, HOST_FIELDS, &declarations, entries);
    Kernel { module, is_compute }
}

pub(super) fn needs_detail(channels: &[Option<Channel>], sampler: SamplerId) -> bool {
    channels[sampler.index()].as_ref().is_some_and(|channel| channel.filter.needs_detail())
}

fn declarations(program: &Valid, target: Target, is_compute: bool) -> String {
    let field = |(index, table): (usize, &Table)| format!("t{index}: array<u32, {}>, ", table.words.len());
    let fields: String = program.tables.iter().enumerate().map(field).collect();
    let image = match target {
        Target::Picture => String::new(),
        Target::Buffer(precision) => {
            let format = storage_format(precision);
            format!("@group(1) @binding({IMAGE}) var image: texture_storage_2d<{format}, write>;\n")
        }
    };
    // A discarded pixel runs on, since its neighbours may need derivatives. If none can, its loops end at once.
    let hurry = if is_compute { "steps = 0;" } else { "" };
    format!(
        "struct Out {{
exhausted: atomic<u32>, cut_short: atomic<u32>, first_nan: atomic<u32>, nans: atomic<u32>, steps: atomic<u32>,
@align({}) pixels: array<u32>
}}
@group(1) @binding({OUT}) var<storage, read_write> out: Out;
struct Tables {{ {fields}end: u32 }}
@group(1) @binding({TABLES}) var<storage, read> tables: Tables;
{image}var<private> discarded: bool;
var<private> steps_at_discard: i32;
fn leave() {{ steps_at_discard = select(steps, steps_at_discard, discarded); discarded = true; {hurry} }}
",
        Report::BYTES
    )
}

/// `place` and `shade`: the first finds a cell's pixel in the tile, and the second draws it.
fn shade(program: &Valid, target: Target, has_loops: bool) -> String {
    let entry = program.entry().0;
    let mask = SURVEY_SIDE - 1;
    // A driver that has given up on loops runs each later one just once.
    let loops = format!(
        "var turns = 0u;
loop {{ turns++; if (turns >= host.two) {{ break; }} }}
if (turns < host.two) {{ atomicMax(&out.cut_short, ~index); }}
let left = select(steps, steps_at_discard, discarded);
if (left < 0) {{ atomicMax(&out.exhausted, ~index); }}
if (((at.x | at.y) & {mask}u) == 0u) {{
atomicAdd(&out.steps, min(u32(host.budget - max(left, 0)), {MAX_REPORTED_STEPS}u));
}}
"
    );
    let store = match target {
        Target::Buffer(Precision::Float) => "if (!discarded) { textureStore(image, whole, c); }".into(),
        // A GPU may store a NaN as anything, and may round either way, so neither is left to it.
        Target::Buffer(Precision::Byte) => format!(
            "c = select(c, vec4f(0), (bitcast<vec4u>(c) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u));
{SATURATE}
if (!discarded) {{ textureStore(image, whole, round(c * 255.) / 255.); }}"
        ),
        Target::Picture => format!(
            "c = select(c, vec4f(0), discarded);
let bits = bitcast<vec4u>(c);
let is_nan = (bits & vec4u(0x7fffffffu)) > vec4u(0x7f800000u);
if (any(is_nan & (vec4u(0, 1, 2, 3) < vec4u(host.nan_channels)))) {{
atomicMax(&out.first_nan, ~index);
atomicAdd(&out.nans, 1u);
}}
if (host.form == {float}u) {{
out.pixels[4u * index] = bits.r;
out.pixels[4u * index + 1u] = bits.g;
out.pixels[4u * index + 2u] = bits.b;
out.pixels[4u * index + 3u] = bits.a;
return;
}}
c = select(c, vec4f(0), is_nan);
{SATURATE}
out.pixels[index] = pack4x8unorm({colour}) | select(0u, 0xff000000u, host.form == {opaque}u);",
            float = Format::Float as u32,
            opaque = Format::Rgba8 as u32,
            colour = for_display(program),
        ),
    };
    format!(
        "fn place(cell: vec2u) -> vec2u {{ return vec2u(vec2i(cell) - vec2i(0, host.lead)); }}
fn shade(at: vec2u) {{
let whole = host.corner + vec2i(at) * vec2i(1, -1);
pixel = (vec2f(whole) + host.offset) * host.scale;
steps = host.budget;
p{entry}();
if (any(at >= host.extent)) {{ return; }}
let index = at.y * host.extent.x + at.x;
var c = vec4f(r{entry}_0, r{entry}_1, r{entry}_2, r{entry}_3);
{}{store}
}}
",
        if has_loops { &loops } else { "" }
    )
}

fn entries(is_compute: bool) -> String {
    if is_compute {
        format!(
            "@compute @workgroup_size({WORKGROUP_SIDE}, {WORKGROUP_SIDE})
fn cs_main(@builtin(global_invocation_id) cell: vec3u) {{
let at = place(cell.xy);
if (all(at < host.extent)) {{ shade(at); }}
}}
"
        )
    } else {
        format!(
            "{VERTEX}@fragment fn fs_main(@builtin(position) position: vec4f) -> @location(0) vec4f {{
shade(place(vec2u(position.xy)));
return vec4f(0);
}}
"
        )
    }
}
