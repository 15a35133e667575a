//! Writes a fragment shader for WebGL2. The host gives:
//!
//! | Name | Holds |
//! |---|---|
//! | block `Words` | the bits of the program's uniforms, in order and with no padding |
//! | `vec4 view` | the picture's bottom left corner in the viewport, and its size |
//! | `int budget` | the most loop iterations a pixel; one that runs out is drawn in [`EXHAUSTED`] stripes, in a buffer too |
//! | `sN` | the image of sampler N, of its shape; a black texel if it is unbound |
//! | `int nN` | how many mip levels it has; 0 if it is unbound |
//! | macro `FILTER_IN_CODE` | defined if the GPU cannot filter floats; `filtering.rs` says what else the host then does |

mod filtering;
mod operation;

use screentone_ir::{
    Channel, Encoding, Filter, Input, Level, Lookup, SamplerId, Shape, Stmt, Type, Valid, walk,
};

pub use self::filtering::halving;
pub use crate::text::EXHAUSTED;
use crate::text::operation::Operation;
use crate::text::{self, Dialect, Functions, Names, as_operand, list, offset_list};

/// The program as GLSL ES 3.00. A buffer's colour is stored as it is, and a picture's is clamped and encoded.
/// `channels` has what each sampler reads.
pub fn write(program: &Valid, channels: &[Option<Channel>], is_buffer: bool) -> String {
    let Translation { samplers, definitions, statements } = translate(program, channels);
    let vectors = text::vectors(program);
    let mut text = format!(
        "#version 300 es\nprecision highp float;\nprecision highp int;\n\
         layout(std140) uniform Words {{ uvec4 words[{vectors}]; }};\n\
         uniform vec4 view;\nuniform int budget;\nout vec4 pixel;\nint steps;\n"
    );
    text.extend(samplers.iter().map(|&index| {
        let ty = program.samplers[index as usize].shape.sampler_type();
        format!("uniform highp {ty} s{index};\nuniform int n{index};\n")
    }));
    text + &definitions + &main(program, &statements, is_buffer)
}

/// A program's code, which uses the names in this module's table and an `int steps`, and declares none of them.
pub struct Translation {
    /// The numbers of the samplers that it reads.
    pub samplers: Vec<u32>,
    /// Its tables, its variables and its functions.
    pub definitions: String,
    /// What runs it for a pixel. They declare `vec4 c`, and leave the colour there.
    pub statements: String,
}

/// Translates a program. `channels` has what each sampler reads.
pub fn translate(program: &Valid, channels: &[Option<Channel>]) -> Translation {
    // The entry is called with four `out` arguments.
    if !program.other_outputs.is_empty() {
        return translate(&program.with_output(0), channels);
    }
    let filters = channels.iter().map(|channel| filtering::filter_of(channel.as_ref()));
    let glsl = Glsl { buffer_filters: filters.collect() };
    let Functions { globals, zeroing, text: functions, needs } = text::functions(program, &glsl);
    let filtered = needs.samplers.iter().filter_map(|index| Some((index, glsl.buffer_filter(index)?)));
    let mut text = filtering::definitions(filtered);
    for (index, table) in program.tables.iter().enumerate() {
        let items: Vec<String> = table.words.iter().map(|&bits| literal(table.ty, bits)).collect();
        let ty = format!("{}[{}]", type_name(table.ty), items.len());
        text += &format!("const {ty} t{index} = {ty}({});\n", items.join(", "));
    }
    text += &globals;
    text.extend(needs.helpers.iter().map(operation::definition));
    Translation {
        samplers: needs.samplers.iter().collect(),
        definitions: text + &functions,
        statements: format!("{zeroing}vec4 c;\np{}(c.r, c.g, c.b, c.a);\n", program.entry().0),
    }
}

/// Whether the program has a loop.
pub fn loops(program: &Valid) -> bool {
    let mut found = false;
    crate::with_stack(|| {
        for function in &program.functions {
            walk(&function.body, &mut |stmt| found |= matches!(stmt, Stmt::Loop(_)));
        }
    });
    found
}

fn main(program: &Valid, statements: &str, is_buffer: bool) -> String {
    let encode = match program.encoding {
        Encoding::Display | Encoding::Data => "",
        Encoding::Linear => "c.rgb = pow(c.rgb, vec3(1. / 2.2));\n",
    };
    let clamp = if is_buffer { "" } else { "c = mix(vec4(0), min(c, 1.), greaterThan(c, vec4(0)));\n" };
    let [red, green, blue] = EXHAUSTED;
    format!(
        "void main() {{\nsteps = budget;\n{statements}\
         {clamp}{encode}\
         float stripe = float((int(gl_FragCoord.x + gl_FragCoord.y) >> 3) & 1);\n\
         pixel = steps < 0 ? vec4(stripe * vec3({red}, {green}, {blue}) / 255., 1) : c;\n}}\n"
    )
}

struct Glsl {
    /// For each sampler that blends the texels of a buffer, its filter.
    buffer_filters: Vec<Option<Filter>>,
}

impl Glsl {
    fn buffer_filter(&self, sampler: u32) -> Option<Filter> {
        *self.buffer_filters.get(sampler as usize)?
    }
}

impl Dialect for Glsl {
    const HAS_OUT_PARAMETERS: bool = true;
    const ONCE: [&str; 2] = ["do {", "} while (false);"];
    const SPEND_STEP: &str = "if (--steps < 0) break;";
    const FLAG: &str = "bool";
    const COLOUR: &str = "vec4";

    fn literal(ty: Type, bits: u32) -> String {
        literal(ty, bits)
    }

    fn at_run_time(_: Type, literal: String) -> String {
        literal
    }

    fn value(ty: Type, name: &str) -> String {
        format!("{} {name}", type_name(ty))
    }

    fn variable(ty: Type, len: u32, name: &str, _: bool) -> (String, String) {
        let zero = literal(ty, 0);
        let ty = type_name(ty);
        if len == 1 {
            (format!("{ty} {name} = {zero};\n"), String::new())
        } else {
            (
                format!("{ty} {name}[{len}];\n"),
                format!("for (int i = 0; i < {len}; i++) {name}[i] = {zero};\n"),
            )
        }
    }

    fn signature(name: &str, inputs: &[(Type, String)], outputs: &[(Type, String)]) -> String {
        let inputs = inputs.iter().map(|(ty, name)| Self::value(*ty, name));
        let outputs = outputs.iter().map(|(ty, name)| format!("out {}", Self::value(*ty, name)));
        format!("void {name}({})", inputs.chain(outputs).collect::<Vec<_>>().join(", "))
    }

    fn select(condition: &str, then: &str, otherwise: &str) -> String {
        format!("{condition} ? {then} : {otherwise}")
    }

    fn input(input: Input) -> &'static str {
        match input {
            Input::X => "gl_FragCoord.x - view.x",
            Input::Y => "gl_FragCoord.y - view.y",
            Input::Width => "view.z",
            Input::Height => "view.w",
        }
    }

    fn word(ty: Type, at: u32) -> String {
        let reader = if ty == Type::F32 { "uintBitsToFloat" } else { type_name(ty) };
        format!("{reader}(words[{}][{}])", at / 4, at % 4)
    }

    fn table_element(_: Type, indexed: String) -> String {
        indexed
    }

    fn operation(operation: &mut Operation) -> Option<String> {
        operation::expression(operation)
    }

    fn side(&self, SamplerId(id): SamplerId, level: &str, axis: char) -> String {
        format!("max(textureSize(s{id}, 0).{axis} >> max(min({level}, n{id} - 1), 0), 1)")
    }

    fn lookup(&self, SamplerId(id): SamplerId, shape: Shape, lookup: &Lookup, name: Names) -> String {
        let n = shape.coordinates();
        let (coordinates, level, offset) = match lookup {
            Lookup::Filtered { uv, level, offset } => (uv, level, offset),
            Lookup::Texel { xy, level } => {
                return format!("fetch(s{id}, n{id}, ivec{n}({}), {})", list(xy, name), name(*level));
            }
        };
        let (function, detail, bias) = match level {
            Level::Implicit { bias } => ("texture", String::new(), *bias),
            Level::Exact(level) => ("textureLod", format!(", {}", name(*level)), None),
            Level::Gradient { dx, dy } => {
                ("textureGrad", format!(", vec{n}({}), vec{n}({})", list(dx, name), list(dy, name)), None)
            }
        };
        let bias = bias.map(|bias| format!(", {}", name(bias))).unwrap_or_default();
        let uv = list(coordinates, name);
        let by_gpu = match offset_list(*offset, shape) {
            None => format!("{function}(s{id}, vec{n}({uv}){detail}{bias})"),
            Some(offset) => format!("{function}Offset(s{id}, vec{n}({uv}){detail}, ivec{n}({offset}){bias})"),
        };
        match self.buffer_filter(id) {
            Some(filter) => {
                filtering::lookup(&by_gpu, SamplerId(id), filter, (coordinates, level, *offset), name)
            }
            None => by_gpu,
        }
    }
}

pub(crate) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "float",
        Type::I32 => "int",
        Type::U32 => "uint",
        Type::Bool => "bool",
    }
}

fn literal(ty: Type, bits: u32) -> String {
    let float = f32::from_bits(bits);
    as_operand(match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::U32 => format!("{bits}u"),
        Type::I32 if bits as i32 == i32::MIN => format!("int({bits}u)"),
        Type::I32 => (bits as i32).to_string(),
        Type::F32 if float.is_finite() => format!("{float:?}"),
        Type::F32 => format!("uintBitsToFloat({bits}u)"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_keep_their_bits_and_can_follow_a_minus() {
        let floats = [1.0, -0.0, 0.1, 1e-30, 3e38, f32::NEG_INFINITY];
        assert_eq!(
            floats.map(|float: f32| literal(Type::F32, float.to_bits())),
            ["1.0", "(-0.0)", "0.1", "1e-30", "3e38", "uintBitsToFloat(4286578688u)"]
        );
        assert_eq!([-7, i32::MIN].map(|int| literal(Type::I32, int as u32)), ["(-7)", "int(2147483648u)"]);
    }
}
