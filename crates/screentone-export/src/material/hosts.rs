//! Writes what each target puts around a material: the uniforms with their ranges, a clock, and an entry point that
//! allows for the target's direction of y and its colour space.

use screentone_ir::{Channel, Slider, Wrap};
use serde_json::json;

use super::layout::Commented;
use super::{Image, Parts, Uniform, lit};
use crate::text::{comments, float, number, sampling};
use crate::{Engine, isf, three};

pub fn wrap(engine: Engine, mut parts: Parts, seconds: f64) -> String {
    if !parts.header.is_empty() {
        parts.header += if engine == Engine::Three { "\n" } else { "//\n" };
    }
    if let Some(lit) = parts.lit.take() {
        return if engine == Engine::Godot {
            lit::godot(parts, &lit)
        } else {
            lit::three(parts, &lit, seconds)
        };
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
    pub(super) fn numbers(&self, write: fn(f64) -> String) -> [String; 4] {
        let Slider { min, max, step } = self.slider();
        [min, max, step, self.value].map(write)
    }

    fn range(&self) -> String {
        let [min, max, step, _] = self.numbers(number);
        format!("{min} to {max}, in steps of {step}")
    }
}

impl Image<'_> {
    /// Returns a comment that says what to bind to it, if it has a picture. `first_row` is the one at v = 0.
    fn about(&self, subject: &str, first_row: &str) -> String {
        let about = |(file, channel): &(String, &Channel)| {
            comments(
                &format!("{subject} reads {file}: {}, {first_row} row first.", sampling(channel))
                    .replace('\n', " "),
            )
        };
        self.bound.map(about).unwrap_or_default()
    }
}

/// Puts a declaration among its comments. Any lines before its last go above it, because a comment beside a directive
/// would be read as part of it.
fn commented(comments: &mut Commented, code: &str, indent: &str) -> String {
    let (before, last) = code.rsplit_once('\n').unzip();
    comments.above.extend(before.map(str::to_owned));
    comments.code = last.unwrap_or(code).to_owned();
    comments.lines(indent)
}

/// Ends some declarations with a blank line, if there are any.
fn paragraph(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{}\n", text.trim_start_matches('\n')) }
}

impl Parts<'_> {
    /// Declares the uniforms with their comments, followed by a blank line if there are any.
    pub(super) fn declare(&mut self, indent: &str, declaration: impl Fn(&str, &Uniform) -> String) -> String {
        let mut text = String::new();
        for uniform in &mut self.uniforms {
            let code = declaration(&uniform.control.name, uniform);
            text += &commented(&mut uniform.comments, &code, indent);
        }
        paragraph(&text)
    }

    /// The same for the images, each with its position among them.
    pub(super) fn declare_images(&mut self, declaration: impl Fn(usize, &Image) -> String) -> String {
        let mut text = String::new();
        for (index, image) in self.images.iter_mut().enumerate() {
            let code = declaration(index, image);
            text += &commented(&mut image.comments, &code, "");
        }
        paragraph(&text)
    }

    /// Declares the uniforms and the images of either of Godot's forms.
    pub(super) fn declare_for_godot(&mut self) -> String {
        let uniforms = self.declare("", |name, uniform| match (uniform.colour, uniform.numbers(float)) {
            (Some(colour), _) => {
                let channels = colour.map(|channel| float((channel * 1e5).round() / 1e5)).join(", ");
                format!("uniform vec4 {name} : source_color = vec4({channels}, 1.0);")
            }
            (None, [min, max, step, value]) => {
                format!("uniform float {name} : hint_range({min}, {max}, {step}) = {value};")
            }
        });
        uniforms
            + &self.declare_images(|_, image @ Image { name, bound, .. }| {
                let clamps = bound.is_some_and(|(_, channel)| channel.wrap == Wrap::Clamp);
                let wrap = if clamps { "repeat_disable" } else { "repeat_enable" };
                format!("{}uniform sampler2D {name} : hint_default_black, {wrap};", image.about(name, "top"))
            })
    }

    /// Returns the helpers that three.js needs for the images, and adds each image's name and value to `values`.
    pub(super) fn three_textures(&self, values: &mut Vec<(String, String)>) -> Vec<&'static str> {
        let mut helpers = Vec::new();
        for image in &self.images {
            let (helper, value) = three::texture(image.bound);
            values.push((self.names.bare(&image.name).to_owned(), value));
            if !helpers.contains(&helper) {
                helpers.push(helper);
            }
        }
        helpers
    }

    /// Returns a call of the material's function.
    fn colour(&self, point: &str, clock: &str) -> String {
        format!("{}({point}{})", self.function, self.if_animated(format!(", {clock}")))
    }

    pub(super) fn if_animated(&self, text: impl Into<String>) -> String {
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
    let images = parts.declare_images(|_, image| {
        format!("{}uniform sampler2D {};", image.about(&image.name, "bottom"), image.name)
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

{uniforms}{images}{code}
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
    let images = parts.declare_images(|index, image| {
        format!("{}// {} is iChannel{index}.", image.about(&format!("iChannel{index}"), "bottom"), image.name)
    });
    let [output, pixel, uv] = ["fragColor", "fragCoord", "uv"].map(|name| parts.names.fresh(name));
    let colour = parts.displayed(&format!("{uv}.x, {uv}.y"), "iTime");
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone, for Shadertoy's Image tab. It has no sliders, so edit the constants.

{uniforms}{images}{code}
void mainImage(out vec4 {output}, in vec2 {pixel}) {{
  vec2 {uv} = {pixel} / iResolution.xy;
  {output} = {colour};
}}
"
    )
}

fn isf(parts: Parts) -> String {
    let input = |Uniform { control, value, .. }: &Uniform| isf::input(&control.name, control, &[*value]);
    let free = parts.images.iter().filter(|image| image.bound.is_none());
    let free: Vec<_> = free.map(|image| json!({"NAME": image.name, "TYPE": "image"})).collect();
    let imported: Vec<_> =
        parts.images.iter().filter_map(|image| Some((image.name.clone(), image.bound?.0.clone()))).collect();
    let category = if free.is_empty() { "Generator" } else { "Filter" };
    let json = isf::header(
        category,
        free.into_iter().chain(parts.uniforms.iter().filter_map(input)).collect(),
        &imported,
    );
    let colour = parts.displayed("isf_FragNormCoord.x, isf_FragNormCoord.y", "TIME");
    let Parts { header, code, .. } = parts;
    format!(
        "{json}\n{}{code}\nvoid main() {{\n  gl_FragColor = {colour};\n}}\n",
        header.replace("\n//\n", "\n\n")
    )
}

/// Returns the uniform by which Godot shows whether it decodes colours.
pub(super) fn godot_grey(name: &str) -> String {
    format!(
        "// Leave this as it is. Godot darkens it where it draws in linear light, as with HDR 2D, and so shows which it does.
uniform vec4 {name} : source_color = vec4(0.5, 0.5, 0.5, 1.0);
"
    )
}

/// Returns the name and the text of the function that turns display values into what an output of Godot's takes.
pub(super) fn godot_conversion(parts: &mut Parts) -> (String, String) {
    let [convert, shown, is_srgb, curve, toe] =
        ["for_output", "shown", "is_srgb", "curve", "toe"].map(|name| parts.names.fresh(name));
    let text = format!(
        "// A colour for a display, as this output takes it: unchanged, or decoded from sRGB.
vec4 {convert}(vec4 {shown}, bool {is_srgb}) {{
\tif ({is_srgb}) {{
\t\treturn {shown};
\t}}
\tvec3 {curve} = pow(({shown}.rgb + vec3(0.055)) / 1.055, vec3(2.4));
\tvec3 {toe} = {shown}.rgb / 12.92;
\treturn vec4(mix({toe}, {curve}, step(vec3(0.04045), {shown}.rgb)), {shown}.a);
}}
"
    );
    (convert, text)
}

fn godot(mut parts: Parts) -> String {
    let uniforms = parts.declare_for_godot();
    let grey = parts.names.fresh("mid_grey");
    let (convert, conversion) = godot_conversion(&mut parts);
    let shown = parts.names.fresh("picture");
    let colour = parts.displayed("UV.x, 1.0 - UV.y", "TIME");
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone, for a ShaderMaterial on a ColorRect or a Sprite2D. The last lines say what a mesh needs.

shader_type canvas_item;

{uniforms}{}
{code}
{conversion}
void fragment() {{
\t// Godot's v runs down.
\tvec4 {shown} = {colour};
\tCOLOR = {convert}({shown}, {grey}.r > 0.4);
\t// For a mesh, change the type to spatial, and put this in place of the line above:
\t// ALBEDO = {convert}({shown}, OUTPUT_IS_SRGB).rgb;
}}
",
        godot_grey(&grey)
    )
}

fn hlsl(mut parts: Parts, seconds: f64) -> String {
    let uniforms = parts.declare("", |name, uniform| {
        let [min, max, step, value] = uniform.numbers(float);
        format!("uniform float {name} < float UIMin = {min}; float UIMax = {max}; float UIStep = {step}; > = {value};")
    });
    let images = parts.declare_images(|_, image @ Image { name, sampler, .. }| {
        format!("{}Texture2D {name};\nSamplerState {sampler};", image.about(name, "top"))
    });
    let [time, position, uv] = ["time", "position", "uv"].map(|name| parts.names.fresh(name));
    let clock = parts.if_animated(format!("uniform float {time} = {}; // seconds\n\n", float(seconds)));
    let colour = parts.shown(&format!("{uv}.x, 1.0 - {uv}.y"), &time, |colour| {
        format!("float4(pow(saturate({colour}), 1.0 / 2.2), 1.0)")
    });
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone. Direct3D does not apply a uniform's default, so your program must set each one.

{clock}{uniforms}{images}{code}
// Direct3D's v runs down. For an sRGB or HDR target, leave out the pow.
float4 main(float4 {position} : SV_Position, float2 {uv} : TEXCOORD0) : SV_Target {{
  return {colour};
}}
"
    )
}

fn wgsl(mut parts: Parts, seconds: f64) -> String {
    let members = parts.declare("  ", |name, uniform| format!("{name}: f32, // {}", uniform.range()));
    let images = parts.declare_images(|index, Image { name, sampler, bound, .. }| {
        let [texture, sampler_binding] = [1, 2].map(|first| first + 2 * index);
        let about = bound.map(|(file, channel)| {
            let about = format!(
                "Binding {texture} is {file}, bottom row first, and {sampler_binding} its sampler: {}.",
                sampling(channel)
            );
            comments(&about.replace('\n', " "))
        });
        format!(
            "{}@group(0) @binding({texture}) var {name}: texture_2d<f32>;\n\
             @group(0) @binding({sampler_binding}) var {sampler}: sampler;",
            about.unwrap_or_default()
        )
    });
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

{uniforms}{images}{code}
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
    let declarations = parts.declare("", |name, _| format!("uniform float {name};"))
        + &parts.declare_images(|_, image| format!("uniform sampler2D {};", image.name));
    let mut textures = Vec::new();
    let helpers = parts.three_textures(&mut textures);
    let takes_manager = helpers.contains(&three::LOAD);
    let time = parts.names.fresh("time");
    let clock = parts.if_animated(format!("uniform float {time}; // seconds\n"));
    let colour = parts.displayed("vUv.x, vUv.y", &time);
    let Parts { header, code, uniforms, is_animated, has_alpha, .. } = parts;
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
    values.append(&mut textures);
    let mut parameters = vec!["toneMapped: false".into()];
    if has_alpha {
        parameters.push("transparent: true".into());
    }
    let module = three::Module {
        header: comments(&format!(
            "Exported by Screentone. The picture follows the mesh's uv.{}",
            if takes_manager { three::ABOUT_IMAGES } else { "" }
        )),
        class: "ShaderMaterial",
        vertex: VERTEX.into(),
        fragment,
        controls: uniforms
            .iter()
            .filter_map(|Uniform { control, .. }| three::control(&control.name, control))
            .collect(),
        uniforms: values,
        parameters,
        takes_manager,
        helpers: helpers.concat(),
        clock: set_time,
        setters: String::new(),
    };
    module.write()
}
