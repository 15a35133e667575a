//! Exports a GLSL source as a `RawShaderMaterial`, before which three.js declares nothing that could clash with it.

use screentone_glsl::names::OURS;
use screentone_load::{Formula, Signal};
use serde_json::Value;

use super::formula::Spelling;
use super::renames::Renames;
use super::{Image, Source, Uniform};
use crate::text::{comments, number};
use crate::three::{ABOUT_IMAGES, LOAD, Module, control};

/// The names, in the shader, of the variables that tie the picture to a mesh.
pub struct Mesh {
    pub uv: String,
    /// The uniform with the size in pixels that the unit square of `uv` stands for.
    pub size: String,
    /// The uniform that says whether the target holds linear light.
    pub is_linear: String,
}

/// The parts of the date, from the reader's clock.
const LOCAL_DATE: [&str; 4] = [
    "now.getFullYear()",
    "now.getMonth()",
    "now.getDate()",
    "3600 * now.getHours() + 60 * now.getMinutes() + now.getSeconds() + now.getMilliseconds() / 1000",
];

/// Returns a statement that converts the colour from sRGB to linear light if the target wants that.
pub fn decode(mesh: &Mesh, colour: &str) -> String {
    let rgb = format!("{colour}.rgb");
    format!(
        "if ({}) {rgb} = mix({rgb} / 12.92, pow((abs({rgb}) + 0.055) / 1.055, vec3(2.4)), step(0.04045, {rgb}));",
        mesh.is_linear
    )
}

/// Writes the JavaScript module around a fragment shader, with the values of its uniforms and the functions that update
/// them.
pub fn module(source: &Source, renames: &Renames, mesh: &Mesh, fragment: &str) -> String {
    let Mesh { uv, size, is_linear } = mesh;
    let uniforms = || source.uniforms.iter().filter(|uniform| !uniform.control.name.starts_with(OURS));
    let mut values = Value::Null;
    insert(&mut values, size, format!("[{}, {}]", source.size[0], source.size[1]));
    insert(&mut values, is_linear, "false".into());
    let mut setters = Setters::default();
    for uniform in uniforms() {
        let numbers = uniform.numbers.iter().copied().map(number).collect::<Vec<_>>().join(", ");
        let name = renames.renamed(&uniform.control.name);
        insert(&mut values, &name, if is_list(uniform) { format!("[{numbers}]") } else { numbers });
        if !uniform.is_set {
            setters.add(uniform, &name, size);
        }
    }
    let resize: String = setters.on_resize.iter().map(|line| format!("  {line};\n")).collect();
    let resize = format!("  uniforms.{size}.value = [width, height];\n{resize}");
    let clock = setters.clock(source.period);
    let mut helpers = Vec::new();
    for image in &source.images {
        let (helper, value) = texture(image);
        if !helpers.contains(&helper) {
            helpers.push(helper);
        }
        insert(&mut values, &renames.renamed(&image.sampler.name), value);
    }

    let takes_manager = helpers.contains(&LOAD);
    let module = Module {
        header: comments(&format!(
            "Exported by Screentone. The picture follows the mesh's uv, and setSize says how many pixels it has.{}",
            if takes_manager { ABOUT_IMAGES } else { "" }
        )),
        class: "RawShaderMaterial",
        vertex: format!(
            "\nuniform mat4 modelViewMatrix, projectionMatrix;\nin vec3 position;\nin vec2 uv;\nout vec2 {uv};\n\n\
             void main() {{\n  {uv} = uv;\n  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);\n}}\n"
        ),
        // Only comments still have the word, and three.js would obey it there.
        fragment: fragment.replace("#include <", "# include <").replace("#include  ", "# include  "),
        controls: uniforms()
            .filter_map(|own| control(&renames.renamed(&own.control.name), own.control))
            .collect(),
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

/// The statements that keep the provided uniforms up to date.
#[derive(Default)]
struct Setters {
    on_resize: Vec<String>,
    on_time: Vec<String>,
    on_date: Vec<String>,
    reads_time: bool,
}

impl Setters {
    /// Adds a statement for each component that can change. `size` is the uniform that has the picture's size.
    fn add(&mut self, uniform: &Uniform, name: &str, size: &str) {
        for (index, formula) in uniform.formulas.iter().enumerate() {
            let follows_clock = formula.reads(Signal::Time) || formula.reads(Signal::Date);
            let term = |term: &Formula| match *term {
                Formula::Read { signal: Signal::Time, .. } => Some("time".to_owned()),
                Formula::Read { signal: Signal::Date, part } => Some(LOCAL_DATE[part].to_owned()),
                Formula::Read { signal: Signal::Size, part } if follows_clock => {
                    Some(format!("uniforms.{size}.value[{part}]"))
                }
                Formula::Read { signal: Signal::Size, part } => Some(["width", "height"][part].to_owned()),
                _ => None,
            };
            let statements = if formula.reads(Signal::Date) {
                &mut self.on_date
            } else if follows_clock {
                &mut self.on_time
            } else if formula.reads(Signal::Size) {
                &mut self.on_resize
            } else {
                continue;
            };
            let element = if is_list(uniform) { format!("[{index}]") } else { String::new() };
            let value = Spelling { library: "Math.", number, term: &term }.write(formula);
            if let Some(value) = value {
                statements.push(format!("uniforms.{name}.value{element} = {value}"));
            }
            self.reads_time |= formula.reads(Signal::Time);
        }
    }

    /// The statements of `setTime`.
    fn clock(mut self, period: Option<f64>) -> Vec<String> {
        let mut statements = Vec::new();
        if self.reads_time {
            let looped = |period| format!("THREE.MathUtils.euclideanModulo(seconds, {})", number(period));
            statements.push(format!("const time = {}", period.map_or("seconds".into(), looped)));
        }
        statements.append(&mut self.on_time);
        if !self.on_date.is_empty() {
            statements.push("const now = new Date()".into());
        }
        statements.append(&mut self.on_date);
        statements
    }
}

fn is_list(uniform: &Uniform) -> bool {
    uniform.numbers.len() > 1 || uniform.control.type_name.contains('[')
}

/// Returns the helper function that a sampler's value needs, and the expression for that value.
fn texture(Image { sampler, bound }: &Image) -> (&'static str, String) {
    match bound {
        None if !sampler.is_flat() => ("", "null".into()),
        _ => crate::three::texture(bound.as_ref()),
    }
}

/// Puts an expression at a path such as `lights[0].colour`.
fn insert(values: &mut Value, path: &str, expression: String) {
    let mut node = values;
    for key in path.split(['.', '[', ']']).filter(|key| !key.is_empty()) {
        node = &mut node[key];
    }
    *node = expression.into();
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
