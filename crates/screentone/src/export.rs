//! A shader in other forms.

#[cfg(feature = "glsl")]
mod glsl;

use screentone_export::{Engine, Written};

use crate::{Error, ErrorKind, Inputs, Shader};

/// What [`Shader::export`] and [`Inputs::export`] write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A material's canonical tree and its source, as JSON.
    Ir,
    /// A material as one GLSL ES 3.00 expression with its declarations, as JSON.
    Lowered,
    /// A material as one WGSL expression with its declarations, as JSON.
    LoweredWgsl,
    /// Any shader for the web player, as JSON: GLSL ES 3.00 written from its compiled form, its controls,
    /// and its images at 8 bits a channel.
    Bundle,
    /// A whole fragment shader in GLSL ES 3.00.
    Glsl,
    /// A WGSL module.
    Wgsl,
    /// A material as an HLSL pixel shader.
    Hlsl,
    /// Text to paste into Shadertoy.
    Shadertoy,
    /// A material as a Godot 4 shader.
    Godot,
    /// A JavaScript module that makes a three.js material.
    Three,
}

/// A shader in another form, with what goes beside it.
#[derive(Clone, Debug)]
pub struct Export {
    text: String,
    files: Vec<(String, Vec<u8>)>,
    notes: Vec<String>,
}

impl Export {
    fn of(Written { text, notes }: Written) -> Self {
        Self { text, files: Vec::new(), notes }
    }

    /// The main file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names and bytes of the images that the text expects in its folder.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }

    /// What the target cannot hold, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl Shader {
    /// The shader in another form, with its default values. [`Inputs::export`] also gives its images.
    pub fn export(&self, target: Target) -> Result<String, Error> {
        Ok(self.inputs().export(target, "shader")?.text)
    }
}

impl Inputs {
    /// The shader in another form, starting at these values where the form has a place for them. The names of
    /// the files beside it start with `stem`.
    pub fn export(&self, target: Target, stem: &str) -> Result<Export, Error> {
        let material = || self.shader.material("exported in this form");
        let text = match target {
            Target::Ir => format!("{:#}\n", material()?.to_ir()),
            Target::Lowered => format!("{:#}\n", material()?.lower_glsl()),
            Target::LoweredWgsl => {
                let refusal = || {
                    Error::new(
                        ErrorKind::Input,
                        "`lowered-wgsl` has a fixed layout, with no room for the extended profile; export to `wgsl`",
                    )
                };
                format!("{:#}\n", material()?.lower_wgsl().ok_or_else(refusal)?)
            }
            Target::Bundle => crate::bundle::json(self)?,
            Target::Glsl => return self.engine_code(Engine::Glsl, stem),
            Target::Wgsl => return self.engine_code(Engine::Wgsl, stem),
            Target::Hlsl => return self.engine_code(Engine::Hlsl, stem),
            Target::Shadertoy => return self.engine_code(Engine::Shadertoy, stem),
            Target::Godot => return self.engine_code(Engine::Godot, stem),
            Target::Three => return self.engine_code(Engine::Three, stem),
        };
        Ok(Export { text, files: Vec::new(), notes: Vec::new() })
    }

    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material has no files"))]
    fn engine_code(&self, engine: Engine, stem: &str) -> Result<Export, Error> {
        #[cfg(feature = "glsl")]
        if let Some(glsl) = self.shader.glsl() {
            return glsl::export(self, glsl, engine, stem);
        }
        let material = self.shader.material("exported in this form")?;
        Ok(Export::of(screentone_export::material::write(
            material,
            engine,
            &self.values,
            self.time(),
            self.aspect(),
        )))
    }
}
