//! Writes a fragment shader for WebGL2.
//!
//! It keeps the program's functions, because a browser takes over twice as long to compile inlined text.
//! Every name is made here from a number, so nothing of the user's text reaches the output. The host gives:
//!
//! | Name | Holds |
//! |---|---|
//! | block `Words` | the bits of the program's uniforms, in order and with no padding |
//! | `vec4 view` | the picture's bottom left corner in the viewport, and its size |
//! | `int budget` | the most loop iterations a pixel; one that runs out is drawn in [`EXHAUSTED`] stripes |
//! | `sampler2D sN` | the image of sampler N; a black texel if it is unbound |
//! | `int nN` | how many mip levels it has; 0 if it is unbound |

mod body;
mod operation;

use std::collections::BTreeSet;

use screentone_ir::{Encoding, Stmt, Type, Valid, VariableId, walk};

use body::Body;
use operation::Helper;

/// The bytes of the stripes. The player looks for them.
pub const EXHAUSTED: [u8; 3] = [254, 1, 253];

/// What the functions' text refers to.
#[derive(Default)]
struct Needs {
    helpers: BTreeSet<Helper>,
    samplers: BTreeSet<u32>,
}

/// The program as GLSL ES 3.00.
pub fn write(program: &Valid) -> String {
    let mut owned = vec![Vec::new(); program.functions.len() + 1];
    for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
        owned[variable.owner.map_or(program.functions.len(), |owner| owner.index())].push(id);
    }
    let mut first_words = vec![0];
    for uniform in &program.uniforms {
        first_words.push(first_words[first_words.len() - 1] + uniform.len);
    }
    let (mut needs, mut functions) = (Needs::default(), String::new());
    stacker::grow(Valid::STACK_BYTES, || {
        for (index, locals) in owned[..program.functions.len()].iter().enumerate() {
            functions += &Body::new(program, index, &first_words, &mut needs).write(locals);
        }
    });

    let vectors = first_words[program.uniforms.len()].div_ceil(4).max(1);
    let mut text = format!(
        "#version 300 es\nprecision highp float;\nprecision highp int;\n\
         layout(std140) uniform Words {{ uvec4 words[{vectors}]; }};\n\
         uniform vec4 view;\nuniform int budget;\nout vec4 pixel;\nint steps;\n"
    );
    text.extend(
        needs
            .samplers
            .iter()
            .map(|index| format!("uniform highp sampler2D s{index};\nuniform int n{index};\n")),
    );
    for (index, table) in program.tables.iter().enumerate() {
        let items: Vec<String> = table.words.iter().map(|&bits| literal(table.ty, bits)).collect();
        let ty = format!("{}[{}]", type_name(table.ty), items.len());
        text += &format!("const {ty} t{index} = {ty}({});\n", items.join(", "));
    }
    let (declarations, zeroing): (String, String) =
        owned[program.functions.len()].iter().map(|&id| variable(program, id)).unzip();
    text += &declarations;
    text.extend(needs.helpers.iter().map(|helper| helper.definition()));
    text + &functions + &main(program, &zeroing)
}

/// Whether the program has a loop.
pub fn loops(program: &Valid) -> bool {
    let mut found = false;
    stacker::grow(Valid::STACK_BYTES, || {
        for function in &program.functions {
            walk(&function.body, &mut |stmt| found |= matches!(stmt, Stmt::Loop(_)));
        }
    });
    found
}

fn main(program: &Valid, zeroing: &str) -> String {
    let encode = match program.encoding {
        Encoding::Display => "",
        Encoding::Linear => "c.rgb = pow(c.rgb, vec3(1. / 2.2));\n",
    };
    let [red, green, blue] = EXHAUSTED;
    format!(
        "void main() {{\nsteps = budget;\n{zeroing}vec4 c;\nf{}(c.r, c.g, c.b, c.a);\n\
         c = mix(vec4(0), min(c, 1.), greaterThan(c, vec4(0)));\n{encode}\
         float stripe = float((int(gl_FragCoord.x + gl_FragCoord.y) >> 3) & 1);\n\
         pixel = steps < 0 ? vec4(stripe * vec3({red}, {green}, {blue}) / 255., 1) : c;\n}}\n",
        program.entry().0
    )
}

/// A variable's declaration, and any statement that it needs to be zero.
fn variable(program: &Valid, id: VariableId) -> (String, String) {
    let (variable, name) = (&program.variables[id.index()], format!("m{}", id.0));
    let (ty, zero, len) = (type_name(variable.ty), literal(variable.ty, 0), variable.len);
    if len == 1 {
        (format!("{ty} {name} = {zero};\n"), String::new())
    } else {
        (format!("{ty} {name}[{len}];\n"), format!("for (int i = 0; i < {len}; i++) {name}[i] = {zero};\n"))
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

/// A constant that can stand as any operand.
fn literal(ty: Type, bits: u32) -> String {
    let float = f32::from_bits(bits);
    let text = match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::U32 => format!("{bits}u"),
        Type::I32 if bits as i32 == i32::MIN => format!("int({bits}u)"),
        Type::I32 => (bits as i32).to_string(),
        Type::F32 if float.is_finite() => format!("{float:?}"),
        Type::F32 => format!("uintBitsToFloat({bits}u)"),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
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
