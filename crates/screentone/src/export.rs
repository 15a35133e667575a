//! A shader in other forms.

#[cfg(feature = "glsl")]
mod glsl;

use std::collections::HashSet;

use screentone_export::material::Start;
use screentone_export::{Engine, Written};
use screentone_ir::{Channel, Texels};

use crate::texels::write_png;
use crate::{Error, ErrorKind, Inputs, Shader, Target};

/// A shader in another form, with what goes beside it.
#[derive(Clone, Debug)]
pub struct Export {
    text: String,
    files: Vec<(String, Vec<u8>)>,
    notes: Vec<String>,
}

impl Export {
    fn from_written(Written { text, notes }: Written) -> Self {
        Self { text, files: Vec::new(), notes }
    }

    /// Adds a PNG of each channel's texture, under the name that goes with it.
    fn add_images<'c>(&mut self, bound: impl Iterator<Item = (String, &'c Channel)>) -> Result<(), Error> {
        for (name, texture) in bound.filter_map(|(name, channel)| Some((name, channel.texture()?))) {
            match texture.texels() {
                Texels::Rgba16(_) => {
                    self.notes.push(format!("`{name}` has 8 bits a channel, where the texture had 16"))
                }
                Texels::Rgba32(_) => {
                    self.notes.push(format!("`{name}` has 8 bits a channel, where the texture had floats"))
                }
                Texels::Alpha8(_) | Texels::Rgba8(_) => {}
            }
            let mut png = Vec::new();
            write_png(texture, &mut png)?;
            self.files.push((name, png));
        }
        Ok(())
    }

    /// The main file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names and bytes of the images that the text expects in its folder.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()))
    }

    /// What the target cannot hold, and what the shader does that GLSL leaves undefined, a sentence each.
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
    /// A sentence for the user, if they have something that moves in a film and that no export can hold.
    pub fn export_notice(&self) -> Option<&'static str> {
        #[cfg(feature = "glsl")]
        if self.shader.programme().lead().is_some() || self.shader.programme().pacemaker().is_some() {
            return Some(
                "an export holds one frame of a clip, and none of a sound; `render` makes a film of them",
            );
        }
        let moves = self.has_moving_values() || self.timeline.mouse.is_some();
        moves.then_some(
            "an export starts with the values of its time, and holds no keys, sweep or path for the mouse",
        )
    }

    /// The shader in another form, starting at these values where the form has a place for them. The names of
    /// the files beside it start with `stem`.
    pub fn export(&self, target: Target, stem: &str) -> Result<Export, Error> {
        let material = || self.shader.material("exported in this form");
        let text = match target {
            Target::Ir => format!("{:#}\n", material()?.to_ir()),
            Target::Lowered => format!("{:#}\n", material()?.lower_glsl()),
            Target::LoweredWgsl => {
                let Some(lowered) = material()?.lower_wgsl() else {
                    let message = "`lowered-wgsl` has a fixed layout, with no room for the extended profile; export to `wgsl`";
                    return Err(Error::new(ErrorKind::Input, message));
                };
                format!("{lowered:#}\n")
            }
            Target::Bundle => self.bundle()?.to_json(),
            Target::Glsl => return self.engine_code(Engine::Glsl, stem),
            Target::Wgsl => return self.engine_code(Engine::Wgsl, stem),
            Target::Hlsl => return self.engine_code(Engine::Hlsl, stem),
            Target::Shadertoy => return self.engine_code(Engine::Shadertoy, stem),
            Target::Godot => return self.engine_code(Engine::Godot, stem),
            Target::Three => return self.engine_code(Engine::Three, stem),
            Target::Isf => return self.engine_code(Engine::Isf, stem),
        };
        let notes = if target == Target::Bundle { None } else { self.values_left_out()? };
        Ok(Export { text, files: Vec::new(), notes: Vec::from_iter(notes) })
    }

    /// A material as data has no place for values, so the user must be told where those that they set belong.
    fn values_left_out(&self) -> Result<Option<String>, Error> {
        let moment = self.shown()?;
        let controls = self.shader.controls().iter().enumerate();
        let changed = controls.filter(|(index, control)| moment.setting(*index) != control.default());
        let names = Vec::from_iter(changed.map(|(_, control)| format!("`{}`", control.name())));
        Ok((!names.is_empty()).then(|| {
            let names = names.join(", ");
            format!("this form holds only the source's defaults; set {names} where it is used, as in a binding's `uniforms`")
        }))
    }

    fn engine_code(&self, engine: Engine, stem: &str) -> Result<Export, Error> {
        #[cfg(feature = "glsl")]
        if let Some(unit) = self.shader.project().units().last() {
            let mut export = glsl::export(self, unit, engine, stem)?;
            // A shader that cannot be run here, such as one that never ends, can still be exported.
            use crate::Inspector;
            let note = |hazard| format!("the engine may draw this differently: {hazard}");
            match Inspector::new().timeout(Inspector::USUAL_TIMEOUT).hazards(self) {
                Ok(hazards) => export.notes.extend(hazards.iter().map(note)),
                Err(error) => export.notes.push(Inspector::unsearched(self, &error).message().to_owned()),
            }
            return Ok(export);
        }
        let material = self.shader.material("exported in this form")?;
        let moment = self.shown()?;
        let value = |index| moment.moved(index).unwrap_or_else(|| moment.setting(index).to_vec());
        let values = Vec::from_iter((0..self.shader.controls().len()).map(value));
        let mut taken = HashSet::new();
        let bound = material.images().iter().zip(&moment.pipeline.image.channels);
        let pictures = Vec::from_iter(bound.map(|(image, channel)| {
            channel.as_ref().map(|channel| (file_name(stem, &image.name, &mut taken), channel))
        }));
        let start = Start {
            values: &values,
            pictures: &pictures,
            seconds: self.time(),
            size: self.timeline.size,
            dpi: self.timeline.seen_dpi(),
            normal_strength: self.shader.project().normals.strength,
        };
        let mut export = Export::from_written(screentone_export::material::write(material, engine, &start));
        export.add_images(pictures.iter().flatten().cloned())?;
        Ok(export)
    }
}

/// Names the file of a sampler's image. Some file systems ignore case, so two samplers may not share a name in any
/// case.
fn file_name(stem: &str, sampler: &str, taken: &mut HashSet<String>) -> String {
    let mut name = sampler.replace(['[', '.'], "-").replace(']', "");
    while !taken.insert(name.to_lowercase()) {
        name.push('-');
    }
    format!("{stem}-{name}.png")
}
