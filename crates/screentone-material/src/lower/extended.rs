//! Lowers an extended material to a GLSL function, with one statement for each node.
//!
//! Its nodes are shared, so writing it as a single expression could take exponential space.

use std::f64::consts::PI;

use serde_json::{Value, json};

use crate::operation::{HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_WIDTH};
use crate::tree::{NodeId, Op, Type, input};
use crate::{Field, Material, number};

pub fn lower_glsl(material: &Material) -> Value {
    let mut slots = Vec::new();
    let mut declarations = Vec::new();
    let mut layout = Vec::new();
    for (index, uniform) in material.uniforms().iter().enumerate() {
        let name = format!("mat_u_{index}");
        let is_color = uniform.is_color();
        let ty = if is_color { "vec3" } else { "float" };
        let members: &[&str] = if is_color { &[".x", ".y", ".z"] } else { &[""] };
        slots.extend(members.iter().map(|member| format!("{name}{member}")));
        declarations.push(format!("uniform {ty} {name};"));
        layout.push(uniform.to_ir([("glslName", name.into())]));
    }
    declarations.extend(["uniform float mat_aspect;".into(), "uniform float mat_time;".into()]);
    let reads = |index| material.0.tree.nodes.iter().any(|node| node.op == Op::Input(index));
    if reads(input::DPI) {
        declarations.push("uniform float mat_dpi;".into());
    }
    if reads(input::WIDTH) || reads(input::HEIGHT) {
        declarations.push("uniform vec2 mat_resolution;".into());
    }
    let mut images = Vec::new();
    for (index, image) in material.images().iter().enumerate() {
        declarations.push(format!("uniform sampler2D mat_image_{index};"));
        images.push(json!({"name": image.name, "glslName": format!("mat_image_{index}")}));
    }

    let outputs = &material.0.outputs;
    let alpha = outputs.get(Field::Alpha);
    let [across, up, first, second] = HASH_FACTORS;
    let mut functions = format!(
        "float material_hash(float x,float y){{\nhighp uint h=uint(x)*{across}u+uint(y)*{up}u+{HASH_OFFSET}u;\n\
         h=(h^h>>15)*{first}u;\nh=(h^h>>15)*{second}u;\nreturn float(h>>8)/{HASH_RANGE:?};\n}}\n\
         vec4 material_color(vec2 uv){{\n{}return vec4({},{});\n}}",
        statements(material, &slots, alpha.into_iter().chain([outputs.color()])),
        components(material, outputs.color()),
        alpha.map_or("1.0".into(), |alpha| components(material, alpha)),
    );
    let mut maps = serde_json::Map::new();
    for &(field, node) in outputs.0.iter().filter(|(field, _)| !matches!(field, Field::Color | Field::Alpha))
    {
        let name = field.name();
        let ty = if field.ty() == Type::Color { "vec3" } else { "float" };
        let body = statements(material, &slots, [node]);
        let value = components(material, node);
        functions += &format!("\n{ty} material_{name}(vec2 uv){{\n{body}return {ty}({value});\n}}");
        maps.insert(name.into(), format!("material_{name}(v_engine_uv)").into());
    }
    let mut lowered = json!({
        "expression": "material_color(v_engine_uv).rgb",
        "alphaExpression": "material_color(v_engine_uv).a",
        "uniformDeclarations": declarations.join("\n"),
        "uniformLayout": layout,
        "inputDeclarations": "in vec2 v_engine_uv;",
        "functionDeclarations": functions,
    });
    if !maps.is_empty() {
        lowered["mapExpressions"] = maps.into();
    }
    if !images.is_empty() {
        lowered["imageLayout"] = images.into();
    }
    lowered
}

/// Lists the floats of a node, between commas.
fn components(material: &Material, id: NodeId) -> String {
    let node = &material.0.tree[id];
    let floats = if node.op.gathers() { &node.args[..] } else { &[id] };
    floats.iter().map(|float| format!("n{}", float.0)).collect::<Vec<_>>().join(",")
}

/// Writes each float that `roots` are made from. `slots` has the text of each uniform's numbers.
fn statements(material: &Material, slots: &[String], roots: impl IntoIterator<Item = NodeId>) -> String {
    const INPUTS: [&str; 7] =
        ["uv.x", "uv.y", "mat_aspect", "mat_time", "mat_dpi", "mat_resolution.x", "mat_resolution.y"];
    let tree = &material.0.tree;
    let is_needed = tree.needed_by(roots);
    let mut body = String::new();
    for (index, node) in tree.nodes.iter().enumerate() {
        if !is_needed[index] || node.op.ty() != Type::Float {
            continue;
        }
        let args: Vec<String> = node.args.iter().map(|arg| format!("n{}", arg.0)).collect();
        let value = match (node.op, &args[..]) {
            (Op::Float(value), _) => number::glsl(value),
            (Op::Uniform(slot), _) => slots[slot].clone(),
            (Op::Input(input), _) => INPUTS[input].into(),
            (Op::Sample { image, channel }, [x, y]) => {
                format!("texture(mat_image_{image},vec2({x},{y}))[{channel}]")
            }
            (Op::Minus, [x]) => format!("-{x}"),
            (Op::Add | Op::Sub | Op::Mul | Op::Div, _) => args.join(node.op.spelling()),
            (Op::Atan2, [y, x]) => format!("{y}==0.0?({x}<0.0?{PI}:0.0):atan({y},{x})"),
            (Op::Select, [x, edge, below, otherwise]) => format!("{x}<{edge}?{below}:{otherwise}"),
            (Op::SoftStep, [x]) => format!("clamp(0.5+{x}/max(fwidth({x}),{LEAST_WIDTH:e}),0.0,1.0)"),
            (op, _) => format!("{}({})", op.spelling(), args.join(",")),
        };
        let [low, high] = [node.interval.low, node.interval.high].map(number::glsl);
        let needs_clamp =
            node.op.is_inexact() || matches!(node.op, Op::Uniform(_) | Op::Input(_) | Op::Sample { .. });
        let value = if needs_clamp { format!("clamp({value},{low},{high})") } else { value };
        body += &format!("float n{index}={value};\n");
    }
    body
}
