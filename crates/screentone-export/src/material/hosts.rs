//! Writes what each target puts around a material: the uniforms with their ranges, a clock, and an entry point that
//! allows for the target's direction of y and its colour space.

use screentone_ir::Slider;

use super::{Parts, Uniform};
use crate::text::{comments, float, number};
use crate::{Engine, isf, three};

pub fn wrap(engine: Engine, mut parts: Parts, seconds: f64) -> String {
    if !parts.header.is_empty() {
        parts.header += if engine == Engine::Three { "\n" } else { "//\n" };
    }
    match engine {
        Engine::Glsl => glsl(parts),
        Engine::Shadertoy => shadertoy(parts),
        Engine::Isf => isf(parts),
        Engine::Godot => godot(parts),
        Engine::Hlsl => hlsl(parts, seconds),
        Engine::Wgsl => wgsl(parts, seconds),
        Engine::Three => three(parts, seconds),
    }
}

impl Uniform {
    fn slider(&self) -> Slider {
        self.control.slider.expect("a material's uniform has a range")
    }

    /// Formats the uniform's least value, greatest value, step and current value.
    fn numbers(&self, write: fn(f64) -> String) -> [String; 4] {
        let Slider { min, max, step } = self.slider();
        [min, max, step, self.value].map(write)
    }

    fn range(&self) -> String {
        let [min, max, step, _] = self.numbers(number);
        format!("{min} to {max}, in steps of {step}")
    }
}

impl Parts {
    /// Declares the uniforms with their comments, followed by a blank line if there are any.
    fn declare(&mut self, indent: &str, declaration: impl Fn(&str, &Uniform) -> String) -> String {
        let mut text = String::new();
        for uniform in &mut self.uniforms {
            let code = declaration(&uniform.control.name, uniform);
            // A directive gets a line of its own, because a comment beside it would be read as part of it.
            let (before, last) = code.rsplit_once('\n').unzip();
            uniform.comments.above.extend(before.map(str::to_owned));
            uniform.comments.code = last.unwrap_or(&code).to_owned();
            text += &uniform.comments.lines(indent);
        }
        if text.is_empty() { text } else { format!("{}\n", text.trim_start_matches('\n')) }
    }

    /// Returns a call of the material's function.
    fn colour(&self, point: &str, clock: &str) -> String {
        format!("{}({point}{})", self.function, self.if_animated(format!(", {clock}")))
    }

    fn if_animated(&self, text: impl Into<String>) -> String {
        if self.is_animated { text.into() } else { String::new() }
    }

    /// Returns GLSL for the colour in display values.
    fn displayed(&self, point: &str, clock: &str) -> String {
        self.shown(point, clock, |colour| {
            format!("vec4(pow(clamp({colour}, 0.0, 1.0), vec3(1.0 / 2.2)), 1.0)")
        })
    }

    /// Returns code in any language for the colour in display values. `opaque` converts a colour that has no alpha.
    fn shown(&self, point: &str, clock: &str, opaque: fn(String) -> String) -> String {
        let colour = self.colour(point, clock);
        match &self.displayed {
            Some(displayed) => format!("{displayed}({colour})"),
            None => opaque(colour),
        }
    }
}

fn glsl(mut parts: Parts) -> String {
    let uniforms = parts.declare("", |name, uniform| match uniform.numbers(number) {
        [min, max, ..] if min == max => format!("const float {name} = {};", float(uniform.value)),
        [min, max, step, value] => {
            format!("// @slider {name} {min} {max} {value} {step}\nuniform float {name};")
        }
    });
    let [output, uv] = ["fragColor", "uv"].map(|name| parts.names.fresh(name));
    let clock = parts.if_animated("uniform float u_time; // seconds\n");
    let colour = parts.displayed(&format!("{uv}.x, {uv}.y"), "u_time");
    let Parts { header, code, .. } = parts;
    format!(
        "#version 300 es
{header}// Exported by Screentone. A uniform has no default in GLSL, so your program must set each one:
// its line above gives its name, least value, greatest value, default and step.

precision highp float;
precision highp int;

uniform vec2 u_resolution; // pixels
{clock}out vec4 {output};

{uniforms}{code}
void main() {{
  vec2 {uv} = gl_FragCoord.xy / u_resolution;
  {output} = {colour};
}}
"
    )
}

fn shadertoy(mut parts: Parts) -> String {
    let uniforms = parts.declare("", |name, uniform| {
        format!("const float {name} = {}; // {}", float(uniform.value), uniform.range())
    });
    let [output, pixel, uv] = ["fragColor", "fragCoord", "uv"].map(|name| parts.names.fresh(name));
    let colour = parts.displayed(&format!("{uv}.x, {uv}.y"), "iTime");
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone, for Shadertoy's Image tab. It has no sliders, so edit the constants.

{uniforms}{code}
void mainImage(out vec4 {output}, in vec2 {pixel}) {{
  vec2 {uv} = {pixel} / iResolution.xy;
  {output} = {colour};
}}
"
    )
}

fn isf(parts: Parts) -> String {
    let input = |Uniform { control, value, .. }: &Uniform| isf::input(&control.name, control, &[*value]);
    let json = isf::header("Generator", parts.uniforms.iter().filter_map(input).collect(), &[]);
    let colour = parts.displayed("isf_FragNormCoord.x, isf_FragNormCoord.y", "TIME");
    let Parts { header, code, .. } = parts;
    format!(
        "{json}\n{}{code}\nvoid main() {{\n  gl_FragColor = {colour};\n}}\n",
        header.replace("\n//\n", "\n\n")
    )
}

fn godot(mut parts: Parts) -> String {
    let uniforms = parts.declare("", |name, uniform| {
        let [min, max, step, value] = uniform.numbers(float);
        format!("uniform float {name} : hint_range({min}, {max}, {step}) = {value};")
    });
    let [grey, convert, shown, is_srgb, curve, toe] =
        ["mid_grey", "for_output", "shown", "is_srgb", "curve", "toe"].map(|name| parts.names.fresh(name));
    let colour = parts.displayed("UV.x, 1.0 - UV.y", "TIME");
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone, for a ShaderMaterial on a ColorRect or a Sprite2D. The last lines say what a mesh needs.

shader_type canvas_item;

{uniforms}// Leave this as it is. Godot darkens it where it draws in linear light, as with HDR 2D, and so shows which it does.
uniform vec4 {grey} : source_color = vec4(0.5, 0.5, 0.5, 1.0);

{code}
// A colour for a display, as this output takes it: unchanged, or decoded from sRGB.
vec4 {convert}(vec4 {shown}, bool {is_srgb}) {{
\tif ({is_srgb}) {{
\t\treturn {shown};
\t}}
\tvec3 {curve} = pow(({shown}.rgb + vec3(0.055)) / 1.055, vec3(2.4));
\tvec3 {toe} = {shown}.rgb / 12.92;
\treturn vec4(mix({toe}, {curve}, step(vec3(0.04045), {shown}.rgb)), {shown}.a);
}}

void fragment() {{
\t// Godot's v runs down.
\tvec4 {shown} = {colour};
\tCOLOR = {convert}({shown}, {grey}.r > 0.4);
\t// For a mesh, change the type to spatial, and put this in place of the line above:
\t// ALBEDO = {convert}({shown}, OUTPUT_IS_SRGB).rgb;
}}
"
    )
}

fn hlsl(mut parts: Parts, seconds: f64) -> String {
    let uniforms = parts.declare("", |name, uniform| {
        let [min, max, step, value] = uniform.numbers(float);
        format!("uniform float {name} < float UIMin = {min}; float UIMax = {max}; float UIStep = {step}; > = {value};")
    });
    let [time, position, uv] = ["time", "position", "uv"].map(|name| parts.names.fresh(name));
    let clock = parts.if_animated(format!("uniform float {time} = {}; // seconds\n\n", float(seconds)));
    let colour = parts.shown(&format!("{uv}.x, 1.0 - {uv}.y"), &time, |colour| {
        format!("float4(pow(saturate({colour}), 1.0 / 2.2), 1.0)")
    });
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone. Direct3D does not apply a uniform's default, so your program must set each one.

{clock}{uniforms}{code}
// Direct3D's v runs down. For an sRGB or HDR target, leave out the pow.
float4 main(float4 {position} : SV_Position, float2 {uv} : TEXCOORD0) : SV_Target {{
  return {colour};
}}
"
    )
}

fn wgsl(mut parts: Parts, seconds: f64) -> String {
    let members = parts.declare("  ", |name, uniform| format!("{name}: f32, // {}", uniform.range()));
    let [time, ty, corner, index, uv] =
        ["time", "Params", "Corner", "index", "uv"].map(|name| parts.names.fresh(name));
    let members = parts.if_animated(format!("  {time}: f32, // seconds\n\n")) + &members;
    let mut values = Vec::new();
    if parts.is_animated {
        values.push(number(seconds));
    }
    values.extend(parts.uniforms.iter().map(|uniform| number(uniform.value)));
    let values = values.join(", ");
    let colour = parts.shown(&format!("{uv}.x, {uv}.y"), &format!("{}.{time}", parts.block), |colour| {
        format!("vec4f(pow(saturate({colour}), vec3f(1.0 / 2.2)), 1.0)")
    });
    let Parts { header, code, block, is_animated, .. } = parts;
    let is_idle = !members.is_empty() && !is_animated && !code.contains(&format!("{block}."));
    let mention = if is_idle {
        format!("  _ = {block}; // Keeps its binding in an automatic layout.\n")
    } else {
        String::new()
    };
    let uniforms = match members.trim_end() {
        "" => String::new(),
        members => format!(
            "struct {ty} {{\n{members}\n}}\n\n// To start with: new Float32Array([{values}])\n\
             @group(0) @binding(0) var<uniform> {block}: {ty};\n\n"
        ),
    };
    format!(
        "{header}// Exported by Screentone. Draw three vertices, with no vertex buffer, to cover the target.

{uniforms}{code}
struct {corner} {{
  @builtin(position) position: vec4f,
  @location(0) uv: vec2f,
}}

@vertex
fn vs_main(@builtin(vertex_index) {index}: u32) -> {corner} {{
  let {uv} = vec2f(f32({index} & 1u), f32({index} >> 1u)) * 2.0;
  return {corner}(vec4f({uv} * 2.0 - 1.0, 0.0, 1.0), {uv});
}}

// For an sRGB or HDR target, leave out the pow.
@fragment
fn fs_main(@location(0) {uv}: vec2f) -> @location(0) vec4f {{
{mention}  return {colour};
}}
"
    )
}

const VERTEX: &str = "
varying vec2 vUv;

void main() {
  vUv = uv;
  #include <begin_vertex>
  #include <project_vertex>
}
";

fn three(mut parts: Parts, seconds: f64) -> String {
    let declarations = parts.declare("", |name, _| format!("uniform float {name};"));
    let time = parts.names.fresh("time");
    let clock = parts.if_animated(format!("uniform float {time}; // seconds\n"));
    let colour = parts.displayed("vUv.x, vUv.y", &time);
    let Parts { header, code, uniforms, is_animated, displayed, .. } = parts;
    let fragment = format!(
        "
{header}varying vec2 vUv;
{clock}
{declarations}{code}
void main() {{
  // The material's curve is a power of 2.2, and that of three.js is sRGB.
  gl_FragColor = sRGBTransferEOTF({colour});
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
}}
"
    );
    let mut values = Vec::new();
    let mut set_time = Vec::new();
    if is_animated {
        values.push((time.clone(), number(seconds)));
        set_time.push(format!("uniforms.{time}.value = seconds"));
    }
    values.extend(uniforms.iter().map(|uniform| (uniform.control.name.clone(), number(uniform.value))));
    let mut parameters = vec!["toneMapped: false".into()];
    let has_alpha = displayed.is_some();
    if has_alpha {
        parameters.push("transparent: true".into());
    }
    let module = three::Module {
        header: comments("Exported by Screentone. The picture follows the mesh's uv."),
        class: "ShaderMaterial",
        vertex: VERTEX.into(),
        fragment,
        controls: uniforms
            .iter()
            .filter_map(|Uniform { control, .. }| three::control(&control.name, control))
            .collect(),
        uniforms: values,
        parameters,
        takes_manager: false,
        helpers: String::new(),
        clock: set_time,
        setters: String::new(),
    };
    module.write()
}
