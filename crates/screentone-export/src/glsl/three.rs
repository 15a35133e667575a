//! A GLSL source as a `RawShaderMaterial`, before which three.js declares nothing that could clash with it.

use screentone_glsl::names::OURS;
use screentone_glsl::{Provided, Sampler};
use screentone_ir::Wrap;
use serde_json::Value;

use super::renames::Renames;
use super::{Image, Source, Uniform};
use crate::text::{comments, number, quoted};
use crate::three::{Module, control};

/// What ties the picture to a mesh, by its names in the shader.
pub struct Mesh {
    pub uv: String,
    /// The pixels that the square of `uv` stands for.
    pub size: String,
    /// Whether the target holds linear light.
    pub is_linear: String,
}

const LOAD: &str = "function load(manager, file, minFilter, magFilter, wrap) {
  const texture = new THREE.TextureLoader(manager).load(new URL(encodeURIComponent(file), import.meta.url).href);
  const generateMipmaps = minFilter !== THREE.NearestFilter && minFilter !== THREE.LinearFilter;
  return Object.assign(texture, { minFilter, magFilter, generateMipmaps, wrapS: wrap, wrapT: wrap });
}

";

const BLACK: &str = "function black() {
  return Object.assign(new THREE.DataTexture(new Uint8Array([0, 0, 0, 255])), { needsUpdate: true });
}

";

/// The parts of `iDate`, from the reader's clock.
const LOCAL_DATE: [&str; 4] = [
    "now.getFullYear()",
    "now.getMonth()",
    "now.getDate()",
    "3600 * now.getHours() + 60 * now.getMinutes() + now.getSeconds() + now.getMilliseconds() / 1000",
];

/// A statement that turns the colour from sRGB to linear light where the target wants that.
pub fn decode(mesh: &Mesh, colour: &str) -> String {
    let rgb = format!("{colour}.rgb");
    format!(
        "if ({}) {rgb} = mix({rgb} / 12.92, pow((abs({rgb}) + 0.055) / 1.055, vec3(2.4)), step(0.04045, {rgb}));",
        mesh.is_linear
    )
}

pub fn module(source: &Source, renames: &Renames, mesh: &Mesh, fragment: &str) -> String {
    let Mesh { uv, size, is_linear } = mesh;
    let uniforms = || source.uniforms.iter().filter(|uniform| !uniform.control.name.starts_with(OURS));
    let mut values = Value::Null;
    insert(&mut values, size, format!("[{}, {}]", source.size[0], source.size[1]));
    insert(&mut values, is_linear, "false".into());
    let mut clock = Vec::new();
    let mut resize = format!("  uniforms.{size}.value = [width, height];\n");
    let mut date = Vec::new();
    for uniform in uniforms() {
        let numbers = uniform.numbers.iter().copied().map(number).collect::<Vec<_>>().join(", ");
        let name = renames.of(&uniform.control.name);
        insert(&mut values, &name, if is_list(uniform) { format!("[{numbers}]") } else { numbers });
        let set = |index: usize, value: &str| {
            let element = if is_list(uniform) { format!("[{index}]") } else { String::new() };
            (index < uniform.numbers.len()).then(|| format!("uniforms.{name}.value{element} = {value}"))
        };
        match uniform.provided.filter(|_| !uniform.is_set) {
            Some(Provided::Time) => clock.extend(set(0, "time")),
            Some(Provided::Frame) => clock.extend(set(0, "Math.round(time * 60)")),
            Some(Provided::Date) => {
                date.extend(LOCAL_DATE.iter().enumerate().filter_map(|(index, part)| set(index, part)));
            }
            Some(Provided::Resolution) => {
                resize.extend(
                    [set(0, "width"), set(1, "height")]
                        .into_iter()
                        .flatten()
                        .map(|line| format!("  {line};\n")),
                );
            }
            _ => {}
        }
    }
    if !clock.is_empty() {
        let looped = |period| format!("THREE.MathUtils.euclideanModulo(seconds, {})", number(period));
        clock.insert(0, format!("const time = {}", source.period.map_or("seconds".into(), looped)));
    }
    if !date.is_empty() {
        clock.push("const now = new Date()".into());
        clock.append(&mut date);
    }
    let mut helpers = Vec::new();
    for image in &source.images {
        let (helper, value) = texture(image);
        helpers.extend((!helpers.contains(&helper)).then_some(helper));
        insert(&mut values, &renames.of(&image.sampler.name), value);
    }

    let takes_manager = helpers.contains(&LOAD);
    let about_images = "\nIts images lie beside this file. To know when they are in, pass createMaterial a THREE.LoadingManager.";
    let module = Module {
        header: comments(&format!(
            "Exported by Screentone. The picture follows the mesh's uv, and setSize says how many pixels it has.{}",
            if takes_manager { about_images } else { "" }
        )),
        class: "RawShaderMaterial",
        vertex: format!(
            "\nuniform mat4 modelViewMatrix, projectionMatrix;\nin vec3 position;\nin vec2 uv;\nout vec2 {uv};\n\n\
             void main() {{\n  {uv} = uv;\n  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);\n}}\n"
        ),
        // Only comments still have the word, and three.js would obey it there.
        fragment: fragment.replace("#include <", "# include <").replace("#include  ", "# include  "),
        controls: uniforms().filter_map(|own| control(&renames.of(&own.control.name), own.control)).collect(),
        uniforms: values
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name.clone(), expression(value)))
            .collect(),
        parameters: vec![
            "glslVersion: THREE.GLSL3".into(),
            format!(
                "// The canvas takes the shader's colours as they are, and a render target takes linear light.\n    \
                 onBeforeRender(renderer) {{\n      this.uniforms.{is_linear}.value = renderer.getRenderTarget() !== null;\n    }}"
            ),
        ],
        takes_manager,
        helpers: helpers.concat(),
        clock,
        setters: format!("\nexport function setSize({{ uniforms }}, width, height) {{\n{resize}}}\n"),
    };
    module.write()
}

fn is_list(uniform: &Uniform) -> bool {
    uniform.numbers.len() > 1 || uniform.control.type_name.contains('[')
}

/// The helper that a sampler's value needs, and that value.
fn texture(Image { sampler, bound }: &Image) -> (&'static str, String) {
    let Some((file, channel)) = bound else {
        return if sampler.kind == Sampler::IMAGE { (BLACK, "black()".into()) } else { ("", "null".into()) };
    };
    let small = channel.filter.minify_name();
    let large = channel.filter.magnify;
    let wrap = match channel.wrap {
        Wrap::Clamp => "ClampToEdge",
        Wrap::Repeat => "Repeat",
        Wrap::Mirror => "MirroredRepeat",
    };
    (
        LOAD,
        format!(
            "load(manager, {}, THREE.{small}Filter, THREE.{large:?}Filter, THREE.{wrap}Wrapping)",
            quoted(file)
        ),
    )
}

/// Puts an expression at a path such as `lights[0].colour`.
fn insert(values: &mut Value, path: &str, expression: String) {
    let keys = path.split(['.', '[', ']']).filter(|key| !key.is_empty());
    *keys.fold(values, |node, key| &mut node[key]) = expression.into();
}

/// three.js takes a struct as an object, and an array of structs as an array of objects.
fn expression(value: &Value) -> String {
    let Value::Object(parts) = value else { return value.as_str().unwrap_or_default().to_owned() };
    let is_array = parts.contains_key("0");
    let part =
        |(key, value)| if is_array { expression(value) } else { format!("{key}: {}", expression(value)) };
    let parts = parts.iter().map(part).collect::<Vec<_>>().join(", ");
    if is_array { format!("[{parts}]") } else { format!("{{ {parts} }}") }
}
