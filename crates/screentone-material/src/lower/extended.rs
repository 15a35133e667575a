//! Lowers an extended material to a GLSL function, with one statement for each node.
//!
//! Its nodes are shared, so writing it as a single expression could take exponential space.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::operation::{HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_WIDTH};
use crate::tree::{Op, Type};
use crate::{Material, number};

pub fn lower_glsl(material: &Material) -> Value {
    let mut slots = Vec::new();
    let mut declarations = Vec::new();
    let mut layout = Vec::new();
    for (index, uniform) in material.uniforms().iter().enumerate() {
        let name = format!("mat_u_{index}");
        let is_color = uniform.color.is_some();
        let ty = if is_color { "vec3" } else { "float" };
        let members: &[&str] = if is_color { &[".x", ".y", ".z"] } else { &[""] };
        slots.extend(members.iter().map(|member| format!("{name}{member}")));
        declarations.push(format!("uniform {ty} {name};"));
        layout.push(uniform.to_ir([("glslName", name.into())]));
    }
    declarations.extend(["uniform float mat_aspect;".into(), "uniform float mat_time;".into()]);

    let tree = &material.0.tree;
    let mut body = String::new();
    for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.op.ty() == Type::Float) {
        let args: Vec<String> = node.args.iter().map(|arg| format!("n{}", arg.0)).collect();
        let value = match (node.op, &args[..]) {
            (Op::Float(value), _) => number::glsl(value),
            (Op::Uniform(slot), _) => slots[slot].clone(),
            (Op::Input(input), _) => ["uv.x", "uv.y", "mat_aspect", "mat_time"][input].into(),
            (Op::Minus, [x]) => format!("-{x}"),
            (Op::Add | Op::Sub | Op::Mul | Op::Div, _) => args.join(node.op.spelling()),
            (Op::Atan2, [y, x]) => format!("{y}==0.0?({x}<0.0?{PI}:0.0):atan({y},{x})"),
            (Op::Select, [x, edge, below, otherwise]) => format!("{x}<{edge}?{below}:{otherwise}"),
            (Op::SoftStep, [x]) => format!("clamp(0.5+{x}/max(fwidth({x}),{LEAST_WIDTH:e}),0.0,1.0)"),
            (op, _) => format!("{}({})", op.spelling(), args.join(",")),
        };
        let [low, high] = [node.interval.low, node.interval.high].map(number::glsl);
        let needs_clamp = node.op.is_inexact() || matches!(node.op, Op::Uniform(_) | Op::Input(_));
        let value = if needs_clamp { format!("clamp({value},{low},{high})") } else { value };
        body += &format!("float n{index}={value};\n");
    }
    // The root has a fourth argument only if the material gives an alpha. Otherwise the 1 stands in for it.
    let channels = tree.root().args.iter().map(|arg| format!("n{}", arg.0)).chain(["1.0".into()]).take(4);
    let [across, up, first, second] = HASH_FACTORS;
    let functions = format!(
        "float material_hash(float x,float y){{\nhighp uint h=uint(x)*{across}u+uint(y)*{up}u+{HASH_OFFSET}u;\n\
         h=(h^h>>15)*{first}u;\nh=(h^h>>15)*{second}u;\nreturn float(h>>8)/{HASH_RANGE:?};\n}}\n\
         vec4 material_color(vec2 uv){{\n{body}return vec4({});\n}}",
        channels.collect::<Vec<_>>().join(",")
    );
    json!({
        "expression": "material_color(v_engine_uv).rgb",
        "alphaExpression": "material_color(v_engine_uv).a",
        "uniformDeclarations": declarations.join("\n"),
        "uniformLayout": layout,
        "inputDeclarations": "in vec2 v_engine_uv;",
        "functionDeclarations": functions,
    })
}
