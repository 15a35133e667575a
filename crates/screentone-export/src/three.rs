//! Writes the JavaScript module that wraps a shader for three.js.

use screentone_ir::{Channel, Control, Wrap};

use crate::text::{comments, number, quoted, template};

pub const USAGE: &str = "\n  const material = createMaterial();\n  scene.add(new THREE.Mesh(geometry, material));\n  \
                         setTime(material, seconds); // in each frame";

pub const ABOUT_IMAGES: &str = "\nIts images lie beside this file. To know when they are in, pass createMaterial a THREE.LoadingManager.";

pub const LOAD: &str = "function load(manager, file, minFilter, magFilter, wrap) {
  const texture = new THREE.TextureLoader(manager).load(new URL(encodeURIComponent(file), import.meta.url).href);
  const generateMipmaps = minFilter !== THREE.NearestFilter && minFilter !== THREE.LinearFilter;
  return Object.assign(texture, { minFilter, magFilter, generateMipmaps, wrapS: wrap, wrapT: wrap });
}

";

pub const BLACK: &str = "function black() {
  return Object.assign(new THREE.DataTexture(new Uint8Array([0, 0, 0, 255])), { needsUpdate: true });
}

";

/// Returns the helper function that a flat sampler's value needs, and the expression for that value. `bound` has the
/// name of its file.
pub fn texture(bound: Option<&(String, &Channel)>) -> (&'static str, String) {
    let Some((file, channel)) = bound else { return (BLACK, "black()".into()) };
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

pub struct Module {
    /// The comment lines that start the module.
    pub header: String,
    /// The material's class, which is `ShaderMaterial` or `RawShaderMaterial`.
    pub class: &'static str,
    pub vertex: String,
    pub fragment: String,
    /// The entries of `controls`, from [`control`].
    pub controls: Vec<String>,
    /// The name of each uniform, and the expression for its value.
    pub uniforms: Vec<(String, String)>,
    /// The material's other parameters.
    pub parameters: Vec<String>,
    /// Whether `createMaterial` takes a `LoadingManager`, as `manager`.
    pub takes_manager: bool,
    /// The functions that go before `createMaterial`.
    pub helpers: String,
    /// The statements of `setTime`, which has `uniforms` and `seconds`.
    pub clock: Vec<String>,
    /// The functions that go after `setTime`.
    pub setters: String,
}

/// Writes a uniform's entry in `controls`, if it has a range or options.
pub fn control(name: &str, control: &Control) -> Option<String> {
    let slider = control.slider?;
    let [min, max, step] = [slider.min, slider.max, slider.step].map(number);
    let options: Vec<_> = control.options.iter().map(|option| quoted(option)).collect();
    let options =
        if options.is_empty() { String::new() } else { format!(", options: [{}]", options.join(", ")) };
    Some(format!("{name}: {{ min: {min}, max: {max}, step: {step}{options} }}"))
}

impl Module {
    pub fn write(self) -> String {
        let Self { header, class, helpers, setters, .. } = self;
        let lines = |indent: &str, items: &[String], end: &str| -> String {
            items.iter().map(|item| format!("{indent}{item}{end}\n")).collect()
        };
        let uniforms: Vec<_> =
            self.uniforms.iter().map(|(name, value)| format!("{name}: {{ value: {value} }}")).collect();
        let controls = lines("  ", &self.controls, ",");
        let uniforms = lines("      ", &uniforms, ",");
        let parameters = lines("    ", &self.parameters, ",");
        let clock = lines("  ", &self.clock, ";");
        let clock = if clock.is_empty() { "  // Nothing in this shader moves.\n".to_owned() } else { clock };
        let vertex = template(&self.vertex);
        let fragment = template(&self.fragment);
        let manager = if self.takes_manager { "manager" } else { "" };
        let usage = comments(USAGE);
        format!(
            "{header}{usage}
import * as THREE from \"three\";

/** The range of each of `material.uniforms` that has one. */
export const controls = {{
{controls}}};

export const vertexShader = /* glsl */ {vertex};

export const fragmentShader = /* glsl */ {fragment};

{helpers}export function createMaterial({manager}) {{
  return new THREE.{class}({{
    vertexShader,
    fragmentShader,
{parameters}    uniforms: {{
{uniforms}    }},
  }});
}}

export function setTime({{ uniforms }}, seconds) {{
{clock}}}
{setters}"
        )
    }
}
