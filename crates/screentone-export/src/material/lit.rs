//! The lit forms, in which Godot and three.js shade a material's maps with their own lights.
//!
//! Both languages are GLSL in all that is written here.

use screentone_material::syntax::{Expr, Type};
use screentone_material::{Field, Normals};

use super::hosts::{godot_conversion, godot_grey};
use super::{Parts, Uniform, Writer};
use crate::text::{comments, float, number, template};
use crate::{Engine, three};

/// The code for three.js goes inside that library's own shader, so every name in it starts with this.
pub const THREE_PREFIX: &str = "tone_";

/// What an entry needs to read the maps.
pub struct Lit {
    /// The name of each further output of the material's function.
    outputs: Vec<(Field, String)>,
    /// The name of the function that gives the normal, if there is a height.
    normal: Option<String>,
    /// The name of Godot's grey.
    grey: String,
}

/// Declares a variable for each output.
fn variables(outputs: &[(Field, String)], indent: &str) -> String {
    let ty = |field: &Field| if field.ty() == Type::Color { "vec3" } else { "float" };
    outputs.iter().map(|(field, name)| format!("{indent}{} {name};\n", ty(field))).collect()
}

/// Calls the material's function. `clock` is empty, or a comma and the seconds.
fn call(function: &str, point: &str, clock: &str, outputs: &[(Field, String)]) -> String {
    let outputs: String = outputs.iter().map(|(_, name)| format!(", {name}")).collect();
    format!("{function}({point}.x, {point}.y{clock}{outputs})")
}

/// Returns the variable of a field, or its usual value.
fn read(outputs: &[(Field, String)], wanted: Field) -> String {
    let found = outputs.iter().find(|(field, _)| *field == wanted);
    found.map_or_else(|| float(wanted.usual()), |(_, name)| name.clone())
}

impl Writer<'_> {
    /// Names the fields that the material's function gives besides its result.
    pub(super) fn outputs(&mut self, fields: &[(Field, Expr)]) -> Vec<(Field, String)> {
        let further = fields
            .iter()
            .map(|&(field, _)| field)
            .filter(|field| !matches!(field, Field::Color | Field::Alpha));
        further.map(|field| (field, self.names.fresh(field.name()))).collect()
    }

    /// Writes a statement for each field, and then the result.
    pub(super) fn lit_fragment(&mut self, fields: &[(Field, Expr)], outputs: &[(Field, String)]) -> String {
        let indent = self.language.indent;
        let color = self.names.fresh("color");
        let mut alpha = float(Field::Alpha.usual());
        let mut code = String::new();
        for (index, (field, value)) in fields.iter().enumerate() {
            if index > 0 {
                let length = code.len();
                self.asides.follow(value.span.start, indent, &mut code);
                if code.len() == length {
                    code += &format!("\n{indent}");
                }
            }
            let target = match field {
                Field::Color => format!("vec3 {color}"),
                Field::Alpha => {
                    alpha = self.names.fresh("alpha");
                    format!("float {alpha}")
                }
                _ => read(outputs, *field),
            };
            code += &format!("{target} = {};", self.formula(value));
        }
        format!("{code}\n{indent}return vec4({color}, {alpha});")
    }

    /// Defines the helper that turns a colour uniform, as the engine gives it, into the material's linear light.
    pub(super) fn picked_color(&mut self) -> String {
        let about = "From a colour that is picked in the engine, whose curve is sRGB, to the material's power of 2.2.";
        if self.engine == Engine::Three {
            return self.expression_function(("picked", about), "vec3", [("vec3", "given")], |_, [given]| {
                format!("pow(clamp(sRGBTransferOETF(vec4({given}, 1.0)).rgb, 0.0, 1.0), vec3(2.2))")
            });
        }
        self.helper("picked", |writer, name| {
            let [grey, given, curve, encoded] =
                ["mid_grey", "given", "bent", "encoded"].map(|name| writer.parameter(name));
            comments(about)
                + &format!(
                    "vec3 {name}(vec4 {given}) {{
\tvec3 {curve} = 1.055 * pow(max({given}.rgb, vec3(0.0)), vec3(1.0 / 2.4)) - vec3(0.055);
\tvec3 {encoded} = mix({given}.rgb * 12.92, {curve}, step(vec3(0.0031308), {given}.rgb));
\treturn pow(clamp({grey}.r > 0.4 ? {given}.rgb : {encoded}, 0.0, 1.0), vec3(2.2));
}}"
                )
        })
    }

    /// Adds the functions that find the normal to `functions`, if there is a height.
    pub(super) fn lit(
        &mut self,
        outputs: Vec<(Field, String)>,
        function: &str,
        seconds: Option<&str>,
        functions: &mut Vec<String>,
    ) -> Lit {
        let grey = self.parameter("mid_grey");
        if outputs.iter().all(|(field, _)| *field != Field::Height) {
            return Lit { outputs, normal: None, grey };
        }
        let indent = self.language.indent;
        let stem = self.names.bare(function).to_owned();
        let [depth, normal] = ["depth", "normal"].map(|word| self.names.fresh(&format!("{stem}_{word}")));
        let [point, span, low, high, rise] =
            ["point", "span", "low", "high", "rise"].map(|name| self.parameter(name));
        let clock = seconds.map(|seconds| format!(", {seconds}")).unwrap_or_default();
        let takes_clock = seconds.map(|seconds| format!(", float {seconds}")).unwrap_or_default();
        let [height, relief] = [Field::Height, Field::Relief].map(|field| read(&outputs, field));
        let strength = Some(self.start.normal_strength).filter(|&strength| strength != 1.0);
        let strength = strength.map(|strength| format!(" * {}", float(strength))).unwrap_or_default();
        functions.push(format!(
            "// How far the surface stands out at a point, as a share of the picture's height.
float {depth}(vec2 {point}{takes_clock}) {{
{}{indent}{};
{indent}return {height} * {relief}{strength};
}}",
            variables(&outputs, indent),
            call(function, &point, &clock, &outputs),
        ));
        let aspect = self.readings.get("aspect").cloned();
        let aspect = aspect.unwrap_or_else(|| float(self.start.aspect()));
        functions.push(format!(
            "// The normal, with x along u and y along v, from the slope across a span around a point.
vec3 {normal}(vec2 {point}, vec2 {span}{takes_clock}) {{
{indent}vec2 {low} = max({point} - 0.5 * {span}, vec2(0.0));
{indent}vec2 {high} = min({point} + 0.5 * {span}, vec2(1.0));
{indent}vec2 {rise} = vec2(
{indent}{indent}{depth}(vec2({high}.x, {point}.y){clock}) - {depth}(vec2({low}.x, {point}.y){clock}),
{indent}{indent}{depth}(vec2({point}.x, {high}.y){clock}) - {depth}(vec2({point}.x, {low}.y){clock})
{indent});
{indent}return normalize(vec3(-{rise} / (({high} - {low}) * vec2({aspect}, 1.0)), 1.0));
}}"
        ));
        Lit { outputs, normal: Some(normal), grey }
    }
}

/// What an entry has once it has read the maps.
struct Surface {
    statements: String,
    /// The colour and the alpha, in display values.
    colour: String,
    /// The same for the emission, if there is any.
    emission: Option<String>,
    /// The variable that has the normal, if there is a height.
    normal: Option<String>,
}

impl Lit {
    /// Reads the maps at `uv`, whose v runs up.
    fn surface(&self, parts: &mut Parts, uv: &str, seconds: &str, indent: &str) -> Surface {
        let [place, light, bump] = ["place", "surface", "bump"].map(|name| parts.names.fresh(name));
        let clock = parts.if_animated(format!(", {seconds}"));
        let mut statements = format!(
            "{indent}vec2 {place} = fract({uv});\n{}{indent}vec4 {light} = {};\n",
            variables(&self.outputs, indent),
            call(&parts.function, &place, &clock, &self.outputs)
        );
        if let Some(normal) = &self.normal {
            let span = format!("max(fwidth({uv}), vec2({}))", float(Normals::LEAST_SPAN));
            statements += &format!("{indent}vec3 {bump} = {normal}({place}, {span}{clock});\n");
        }
        let displayed = parts.displayed.as_ref().expect("a lit form returns alpha");
        let emission = self.outputs.iter().find(|(field, _)| *field == Field::Emission);
        Surface {
            statements,
            colour: format!("{displayed}({light})"),
            emission: emission.map(|(_, name)| format!("{displayed}(vec4({name}, 1.0))")),
            normal: self.normal.as_ref().map(|_| bump),
        }
    }
}

pub fn godot(mut parts: Parts, lit: &Lit) -> String {
    let uniforms = parts.declare_for_godot();
    let has_colours = parts.uniforms.iter().any(|uniform| uniform.colour.is_some());
    let grey = if has_colours { godot_grey(&lit.grey) + "\n" } else { String::new() };
    let (convert, conversion) = godot_conversion(&mut parts);
    let Surface { statements, colour, emission, normal } =
        lit.surface(&mut parts, "vec2(UV.x, 1.0 - UV.y)", "TIME", "\t");
    let light = |colour: String| format!("{convert}({colour}, OUTPUT_IS_SRGB).rgb");
    let outputs = [
        ("ALBEDO", Some(light(colour.clone()))),
        ("ALPHA", parts.has_alpha.then(|| format!("{colour}.a"))),
        ("ROUGHNESS", Some(read(&lit.outputs, Field::Roughness))),
        ("METALLIC", Some(read(&lit.outputs, Field::Metallic))),
        ("AO", Some(read(&lit.outputs, Field::Occlusion))),
        ("EMISSION", emission.map(light)),
        ("NORMAL_MAP", normal.map(|normal| format!("0.5 * {normal} + vec3(0.5)"))),
    ];
    let outputs: String =
        outputs.into_iter().filter_map(|(name, value)| Some(format!("\t{name} = {};\n", value?))).collect();
    let Parts { header, code, .. } = parts;
    format!(
        "{header}// Exported by Screentone, for a ShaderMaterial on a mesh that has UVs and tangents.

shader_type spatial;
render_mode diffuse_burley, specular_schlick_ggx;

{uniforms}{grey}{code}
{conversion}
void fragment() {{
\t// Godot's v runs down.
{statements}{outputs}}}
"
    )
}

pub fn three(mut parts: Parts, lit: &Lit, seconds: f64) -> String {
    let declarations = parts.declare("", |name, uniform| {
        format!("uniform {} {name};", if uniform.colour.is_some() { "vec3" } else { "float" })
    }) + &parts.declare_images(|_, image| format!("uniform sampler2D {};", image.name));
    let [time, bend] = ["time", "bend"].map(|name| parts.names.fresh(name));
    let Surface { statements, colour, emission, normal } = lit.surface(&mut parts, "vUv", &time, "  ");
    let bare = |name: &str| parts.names.bare(name).to_owned();
    let value = |uniform: &Uniform| match uniform.colour {
        Some(colour) => {
            let channels = colour.map(|channel| number((channel * 1e5).round() / 1e5)).join(", ");
            format!("new THREE.Color().setRGB({channels}, THREE.SRGBColorSpace)")
        }
        None => number(uniform.value),
    };
    let mut values = Vec::from_iter(parts.is_animated.then(|| (bare(&time), number(seconds))));
    values.extend(parts.uniforms.iter().map(|uniform| (bare(&uniform.control.name), value(uniform))));
    let mut helpers = parts.three_textures(&mut values);
    if !helpers.contains(&three::BLACK) {
        helpers.push(three::BLACK);
    }
    let takes_manager = helpers.contains(&three::LOAD);
    let sliders = parts.uniforms.iter().filter(|uniform| uniform.colour.is_none());
    let controls =
        sliders.filter_map(|Uniform { control, .. }| three::control(&bare(&control.name), control));

    let [roughness, metallic, occlusion] =
        [Field::Roughness, Field::Metallic, Field::Occlusion].map(|field| read(&lit.outputs, field));
    // The material's curve is a power of 2.2, and that of three.js is sRGB.
    let steps = [
        ("map_fragment", Some(format!("\n{statements}  diffuseColor *= sRGBTransferEOTF({colour});\n"))),
        ("roughnessmap_fragment", Some(format!("roughnessFactor *= {roughness};"))),
        ("metalnessmap_fragment", Some(format!("metalnessFactor *= {metallic};"))),
        (
            "normal_fragment_maps",
            normal.as_ref().map(|bump| format!("normal = {bend}(normal, {bump}, faceDirection);")),
        ),
        (
            "emissivemap_fragment",
            emission.map(|shown| format!("totalEmissiveRadiance += sRGBTransferEOTF({shown}).rgb;")),
        ),
        // The map of occlusion is black, so its intensity decides, and three.js applies that as it would any map.
        ("lights_fragment_end", Some(format!("float aoMapIntensity = 1.0 - {occlusion};"))),
    ];
    let steps = steps
        .into_iter()
        .filter_map(|(chunk, step)| Some(format!("  {chunk}: /* glsl */ {},\n", template(&step?))));
    let clock = parts.if_animated(format!("uniform float {time}; // seconds\n\n"));
    let bending = if normal.is_some() { BENDING.replace('$', &bend) } else { String::new() };
    let fragment = template(&format!("\n{}{clock}{declarations}{}{bending}", parts.header, parts.code));
    let set_time = if parts.is_animated {
        format!("uniforms.{}.value = seconds;", bare(&time))
    } else {
        "// Nothing in this shader moves.".to_owned()
    };
    format!(
        "{}{}
import * as THREE from \"three\";

/** The range of each of `material.uniforms` that has one. The others are colours or textures. */
export const controls = {{
{}}};

/** What goes before the `main` of the standard material. Its uniforms' names start with \"{THREE_PREFIX}\". */
export const fragmentShader = /* glsl */ {fragment};

/** What follows each of these chunks of that `main`. */
const steps = {{
{}}};

{}export function createMaterial({manager}) {{
  const material = new THREE.MeshStandardMaterial({{ roughness: 1, metalness: 1, aoMap: black(), transparent: {} }});
  material.defines.USE_UV = \"\";
  material.uniforms = {{
{}  }};
  material.customProgramCacheKey = () => fragmentShader;
  material.onBeforeCompile = (shader) => {{
    for (const [name, uniform] of Object.entries(material.uniforms)) shader.uniforms[`{THREE_PREFIX}${{name}}`] = uniform;
    let text = shader.fragmentShader;
    for (const [chunk, step] of Object.entries(steps)) {{
      text = text.replace(`#include <${{chunk}}>`, (line) => `${{line}}\\n${{step}}`);
    }}
    shader.fragmentShader = text.replace(\"void main()\", (line) => `${{fragmentShader}}\\n${{line}}`);
  }};
  return material;
}}

export function setTime({{ uniforms }}, seconds) {{
  {set_time}
}}
",
        comments(&format!(
            "Exported by Screentone, as a standard material that the scene's lights fall on. It repeats over the mesh's uv.{}",
            if takes_manager { three::ABOUT_IMAGES } else { "" }
        )),
        comments(three::USAGE),
        controls.map(|control| format!("  {control},\n")).collect::<String>(),
        steps.collect::<String>(),
        helpers.concat(),
        parts.has_alpha,
        values.iter().map(|(name, value)| format!("    {name}: {{ value: {value} }},\n")).collect::<String>(),
        manager = if takes_manager { "manager" } else { "" },
    )
}

/// It finds the directions of u and v from derivatives, so a mesh needs no tangents. `$` stands for its name.
const BENDING: &str = "
// Leans the mesh's normal as the material's leans.
vec3 $(vec3 flat_normal, vec3 lean, float side) {
  vec3 across = dFdx(-vViewPosition);
  vec3 up = dFdy(-vViewPosition);
  vec2 uv_across = dFdx(vUv);
  vec2 uv_up = dFdy(vUv);
  float turn = side * sign(uv_across.x * uv_up.y - uv_across.y * uv_up.x);
  vec3 along_u = across * uv_up.y - up * uv_across.y;
  vec3 along_v = up * uv_across.x - across * uv_up.x;
  along_u -= flat_normal * dot(flat_normal, along_u);
  along_v -= flat_normal * dot(flat_normal, along_v);
  vec3 tilt = lean.x * along_u / max(length(along_u), 1e-18) + lean.y * along_v / max(length(along_v), 1e-18);
  return normalize(turn * tilt + lean.z * flat_normal);
}
";
