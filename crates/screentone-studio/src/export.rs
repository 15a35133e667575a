//! The Export menu's work: one file, or a ZIP archive of several, in a temporary file with no name.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use screentone::{Animation, Cancel, Compression, Format, Inputs, Output, Progress, Renderer, Target};
use serde::Deserialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::folder::Folder;
use crate::picture::{Picture, choose};
use crate::refusal::{Refusal, Result};

const TARGETS: [(&str, (Target, &str)); 6] = [
    ("glsl", (Target::Glsl, "export.frag")),
    ("wgsl", (Target::Wgsl, "wgsl")),
    ("hlsl", (Target::Hlsl, "hlsl")),
    ("shadertoy", (Target::Shadertoy, "shadertoy.glsl")),
    ("godot", (Target::Godot, "gdshader")),
    ("three", (Target::Three, "js")),
];
const COMPRESSIONS: [(&str, Compression); 4] = [
    ("none", Compression::None),
    ("fast", Compression::Fast),
    ("balanced", Compression::Balanced),
    ("best", Compression::Best),
];

#[derive(Deserialize)]
pub struct Order {
    /// The page's name for it, by which it asks for the progress and the file.
    pub job: String,
    #[serde(flatten)]
    picture: Picture,
    /// What the files are named after.
    stem: String,
    /// A format's ending, `frames`, or a target of `export --to`.
    form: String,
    options: Options,
}

/// Those of `render`, by the same names.
#[derive(Deserialize)]
struct Options {
    scale: Option<f64>,
    samples: Option<u32>,
    alpha: Option<bool>,
    depth: Option<u32>,
    dither: Option<bool>,
    dpi: Option<f64>,
    compression: Option<String>,
    quality: Option<u8>,
    /// With `fps` and none of this, it is one loop.
    duration: Option<f64>,
    fps: Option<f64>,
    #[serde(rename = "step-rate")]
    step_rate: Option<f64>,
}

pub struct Made {
    pub file: File,
    pub name: String,
    pub notices: Vec<String>,
}

fn failed(error: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("cannot write a temporary file: {error}"))
}

/// Pictures are compressed already, and code is small.
fn stored() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored)
}

impl Order {
    pub fn make(&self, folder: &Folder, cancel: &Cancel, progress: &Progress) -> Result<Made> {
        if self.stem.contains(['/', '\\']) {
            return Err(Refusal::new("an export's name cannot hold a slash"));
        }
        let inputs = self.picture.inputs(folder)?;
        let mut file = tempfile::tempfile().map_err(failed)?;
        let mut out = BufWriter::new(&file);
        let (ending, notices) =
            match Format::of_ending(&self.form).or((self.form == "frames").then_some(Format::Png)) {
                Some(format) => self.draw(inputs, format, cancel, progress, &mut out)?,
                None => self.translate(&inputs, &mut out)?,
            };
        out.into_inner().map_err(failed)?;
        file.rewind().map_err(failed)?;
        Ok(Made { file, name: format!("{}.{ending}", self.stem), notices })
    }

    fn draw(
        &self,
        mut inputs: Inputs,
        format: Format,
        cancel: &Cancel,
        progress: &Progress,
        out: impl Write + Seek,
    ) -> Result<(&'static str, Vec<String>)> {
        let options = &self.options;
        let is_numbered = self.form == "frames";
        inputs.set_scale(options.scale.unwrap_or(1.0))?;
        if let Some(rate) = options.step_rate {
            inputs.set_step_rate(rate)?;
        }
        let animation = options.fps.map(|fps| match options.duration {
            Some(seconds) => Animation::lasting(seconds, fps),
            None => Animation::looping(inputs.shader(), fps),
        });
        let animation = animation.transpose()?;
        let output = options.output(format)?;
        let builder = Renderer::builder(inputs.shader()).cancel(cancel).progress(progress);
        let mut renderer =
            builder.samples(options.samples.unwrap_or(1)).alpha(options.alpha == Some(true)).build()?;
        let mut notices = renderer.notices(&inputs, animation.as_ref().filter(|_| !is_numbered), &output)?;
        notices.extend(animation.as_ref().and_then(Animation::notice).map(str::to_owned));
        match animation {
            Some(animation) if is_numbered => {
                let mut archive = ZipWriter::new(out);
                let frames = Vec::from_iter(animation.frames());
                renderer.write_frames(&inputs, &animation, &frames, output, |frame, fill| {
                    archive.start_file(format!("{}/{frame:04}.png", self.stem), stored()).map_err(failed)?;
                    fill(&mut archive).map_err(Refusal::from)
                })?;
                archive.finish().map_err(failed)?;
                return Ok(("zip", notices));
            }
            Some(animation) => renderer.write_animation(&inputs, &animation, output, out)?,
            None => renderer.write(&inputs, output, out)?,
        }
        Ok((format.ending(), notices))
    }

    fn translate(&self, inputs: &Inputs, mut out: impl Write + Seek) -> Result<(&'static str, Vec<String>)> {
        let stem = &self.stem;
        let (ending, text, mut files, notices) = match self.form.as_str() {
            "html" => ("html", screentone_pages::page(inputs, stem)?, Vec::new(), Vec::new()),
            "bundle" => {
                let mut site = screentone_pages::site(inputs, &format!("{stem}.json"))?;
                site.files.push((format!("{stem}.html"), site.snippet.into()));
                ("json", site.bundle, site.files, Vec::new())
            }
            form => {
                let (target, ending) = choose(form, TARGETS)?;
                let export = inputs.export(target, stem)?;
                let files = export.files().map(|(name, bytes)| (name.to_owned(), bytes.to_owned())).collect();
                (ending, export.text().to_owned(), files, export.notes().to_vec())
            }
        };
        if files.is_empty() {
            return out.write_all(text.as_bytes()).map(|()| (ending, notices)).map_err(failed);
        }
        files.push((format!("{stem}.{ending}"), text.into()));
        let mut archive = ZipWriter::new(out);
        for (name, bytes) in files {
            archive.start_file(name, stored()).map_err(failed)?;
            archive.write_all(&bytes).map_err(failed)?;
        }
        archive.finish().map(|_| ("zip", notices)).map_err(failed)
    }
}

impl Options {
    fn output(&self, format: Format) -> Result<Output> {
        let compression = self.compression.as_deref().map(|name| choose(name, COMPRESSIONS)).transpose()?;
        let output = Output::from(format).dither(self.dither == Some(true));
        let output = self.depth.into_iter().fold(output, Output::depth);
        let output = self.dpi.into_iter().fold(output, Output::dpi);
        let output = self.quality.into_iter().fold(output, Output::quality);
        Ok(compression.into_iter().fold(output, Output::compression))
    }
}
