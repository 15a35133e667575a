//! The Export menu's work: one file, or a ZIP archive of several, in a temporary file with no name.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use screentone::{Animation, Cancel, Format, Gltf, Inputs, Mesh, Output, Progress, Renderer, TargetKind};
use screentone_pages::{ExportNames, ExportTarget, Exported};
use serde::{Deserialize, Serialize};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::picture::Picture;

/// What the Export menu asks for.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Order {
    /// Any name that is new. The page asks for the progress and for the file by it.
    pub job: String,
    #[serde(flatten)]
    picture: Picture,
    /// What the files are named after.
    stem: String,
    /// A format's ending, `frames`, or a target of `export --to`.
    form: String,
    options: Options,
}

/// The options of `screentone render`, by the same names.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
struct Options {
    scale: Option<f64>,
    samples: Option<u32>,
    alpha: Option<bool>,
    depth: Option<u32>,
    dither: Option<bool>,
    dpi: Option<f64>,
    compression: Option<Compression>,
    quality: Option<u8>,
    /// The length of a film in seconds. A film that has none, and is no loop, lasts as long as its clip or its song.
    duration: Option<f64>,
    r#loop: Option<bool>,
    mute: Option<bool>,
    /// The frame rate of a film. Without one, it follows its clip.
    fps: Option<f64>,
    #[serde(rename = "step-rate")]
    step_rate: Option<f64>,
    /// This one is `screentone export`'s, for glTF.
    mesh: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum Compression {
    None,
    Fast,
    Balanced,
    Best,
}

/// A target of `export --to`, as the menu offers it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct MenuItem {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    group: MenuGroup,
    takes_glsl: bool,
    /// What follows the shader's name in the `-o` of a command that is copied.
    suffix: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
enum MenuGroup {
    Code,
    Model,
    Web,
}

/// The targets that the menu offers. Those that only other programs read are left to the command line.
pub fn menu() -> Vec<MenuItem> {
    let mut items = Vec::new();
    for target in ExportTarget::all() {
        let info = target.info();
        let group = match info.kind {
            TargetKind::Engine => MenuGroup::Code,
            TargetKind::Model => MenuGroup::Model,
            TargetKind::Web => MenuGroup::Web,
            TargetKind::Data => continue,
        };
        // A bundle is several files, so its command gives it a folder of its own.
        let suffix = if target.is_bundle() { "-web/".to_owned() } else { format!(".{}", info.ending) };
        items.push(MenuItem {
            name: info.name,
            title: info.title,
            description: info.description,
            group,
            takes_glsl: info.takes_glsl,
            suffix,
        });
    }
    items
}

/// An export that waits for the browser to fetch it.
pub struct Made {
    pub file: File,
    pub name: String,
    pub notices: Vec<String>,
}

fn cannot_write(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot write a temporary file: {error}"))
}

/// The entries of an archive are not compressed, since pictures are so already and code is small.
fn stored() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored)
}

impl Order {
    pub fn make(&self, folder: &Folder, cancel: &Cancel, progress: &Progress) -> Result<Made> {
        if self.stem.contains(['/', '\\']) {
            return Err(Error::new("an export's name cannot hold a slash"));
        }
        let inputs = self.picture.inputs(folder)?;
        let mut file = tempfile::tempfile().map_err(cannot_write)?;
        let mut out = BufWriter::new(&file);
        let format = if self.form == "frames" { Some(Format::Png) } else { Format::of_ending(&self.form) };
        let (ending, notices) = match format {
            Some(format) => self.draw(inputs, format, cancel, progress, &mut out)?,
            None => self.translate(&inputs, cancel, &mut out)?,
        };
        out.into_inner().map_err(cannot_write)?;
        file.rewind().map_err(cannot_write)?;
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
        let is_film = is_numbered || format.holds_animation();
        let animation = if is_film { Some(options.animation(&inputs)?) } else { None };
        let output = options.output(format);
        let builder = Renderer::builder(inputs.shader()).cancel(cancel).progress(progress);
        let mut renderer =
            builder.samples(options.samples.unwrap_or(1)).alpha(options.alpha == Some(true)).build()?;
        let in_one_file = if is_numbered { None } else { animation.as_ref() };
        let mut notices = renderer.notices(&inputs, in_one_file, &output)?;
        if let Some(notice) = animation.as_ref().and_then(Animation::notice) {
            notices.push(notice.to_owned());
        }
        match animation {
            Some(animation) if is_numbered => {
                let mut archive = ZipWriter::new(out);
                let frames = Vec::from_iter(animation.frames());
                renderer.write_frames(&inputs, &animation, &frames, output, |frame, fill| {
                    archive
                        .start_file(format!("{}/{frame:04}.png", self.stem), stored())
                        .map_err(cannot_write)?;
                    fill(&mut archive).map_err(Error::from)
                })?;
                archive.finish().map_err(cannot_write)?;
                return Ok(("zip", notices));
            }
            Some(animation) => renderer.write_animation(&inputs, &animation, output, out)?,
            None => renderer.write(&inputs, output, out)?,
        }
        Ok((format.ending(), notices))
    }

    fn translate(
        &self,
        inputs: &Inputs,
        cancel: &Cancel,
        mut out: impl Write + Seek,
    ) -> Result<(&'static str, Vec<String>)> {
        let stem = &self.stem;
        let Some(target) = ExportTarget::named(&self.form) else {
            return Err(Error::new(format!("there is no format or target named `{}`", self.form)));
        };
        let ending = target.info().ending;
        if target == ExportTarget::Gltf {
            let glb = Gltf::new().mesh(self.options.mesh()?).cancel(cancel).bake(inputs)?;
            out.write_all(&glb).map_err(cannot_write)?;
            return Ok((ending, Vec::new()));
        }
        let file = format!("{stem}.{ending}");
        let Exported { text, mut files, notes, snippet } =
            target.write(inputs, &ExportNames { title: stem, file: &file, stem })?;
        if let Some(snippet) = snippet {
            files.push((format!("{stem}.html"), snippet.into()));
        }
        if files.is_empty() {
            out.write_all(text.as_bytes()).map_err(cannot_write)?;
            return Ok((ending, notes));
        }
        files.push((file, text.into()));
        let mut archive = ZipWriter::new(out);
        for (name, bytes) in files {
            archive.start_file(name, stored()).map_err(cannot_write)?;
            archive.write_all(&bytes).map_err(cannot_write)?;
        }
        archive.finish().map_err(cannot_write)?;
        Ok(("zip", notes))
    }
}

impl Options {
    fn mesh(&self) -> Result<Mesh> {
        let Some(name) = &self.mesh else { return Ok(Mesh::default()) };
        Mesh::named(name).ok_or_else(|| Error::new(format!("there is no mesh named `{name}`")))
    }

    fn animation(&self, inputs: &Inputs) -> Result<Animation> {
        if self.r#loop == Some(true) {
            return Ok(Animation::looping(inputs.shader(), self.fps.unwrap_or(Animation::DEFAULT_FPS))?);
        }
        Ok(Animation::following(inputs, self.duration, self.fps)?)
    }

    fn output(&self, format: Format) -> Output {
        let mut output = Output::from(format).dither(self.dither == Some(true)).mute(self.mute == Some(true));
        if let Some(depth) = self.depth {
            output = output.depth(depth);
        }
        if let Some(dpi) = self.dpi {
            output = output.dpi(dpi);
        }
        if let Some(quality) = self.quality {
            output = output.quality(quality);
        }
        if let Some(compression) = self.compression {
            output = output.compression(match compression {
                Compression::None => screentone::Compression::None,
                Compression::Fast => screentone::Compression::Fast,
                Compression::Balanced => screentone::Compression::Balanced,
                Compression::Best => screentone::Compression::Best,
            });
        }
        output
    }
}
