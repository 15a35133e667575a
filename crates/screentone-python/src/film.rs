//! The frames of a film, as arrays or as files.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use screentone::{
    Animation, Compression, Destination, Error, Format, Inputs, Output, Pattern, Renderer, Shader,
};

use crate::error::input;
use crate::picture::Picture;
use crate::request::{Drawing, Length, Request};
use crate::shader::Easels;

/// A film whose frames can be drawn in any order.
#[pyclass(frozen, module = "screentone._native")]
pub struct Film {
    start: Inputs,
    animation: Animation,
    drawing: Drawing,
    /// They are the film's own, so that its decoders end with it.
    easels: Easels,
}

impl Film {
    pub fn new(start: Inputs, animation: Animation, drawing: Drawing) -> Self {
        Self { start, animation, drawing, easels: Easels::default() }
    }
}

#[pymethods]
impl Film {
    /// The number of its first frame, and of the one after its last.
    #[getter]
    fn frames(&self) -> (u32, u32) {
        let frames = self.animation.frames();
        (frames.start, frames.end)
    }

    #[getter]
    fn size(&self) -> (u32, u32) {
        self.start.pixel_size()
    }

    #[getter]
    fn fps(&self) -> f64 {
        self.animation.fps()
    }

    fn time_of(&self, frame: u32) -> f64 {
        self.start.time() + self.animation.start_of(frame)
    }

    /// Ends its decoders, and frees its buffers.
    fn close(&self, py: Python) {
        self.easels.clear(py);
    }

    fn draw<'py>(&self, py: Python<'py>, frame: u32, dtype: String) -> PyResult<Bound<'py, PyAny>> {
        let inputs = self.animation.inputs(&self.start, frame);
        let draw = move |renderer: &mut Renderer| Picture::draw(renderer, &inputs, &dtype);
        self.easels.run(py, self.start.shader(), &self.drawing, draw)?.into_array(py)
    }
}

/// What kind of file is written, and where.
#[derive(FromPyObject)]
pub struct Storing {
    /// With none, the file's bytes are returned.
    path: Option<PathBuf>,
    format: Option<String>,
    depth: Option<u32>,
    dither: bool,
    grey: bool,
    compression: Option<String>,
    quality: Option<u8>,
    mute: bool,
    ffmpeg: PathBuf,
}

/// A file that has been written.
pub struct Saved {
    /// They are empty if it went to a path.
    pub bytes: Vec<u8>,
    pub warnings: Vec<String>,
}

impl Storing {
    fn format(&self) -> Result<Format, Error> {
        match (&self.format, &self.path) {
            (Some(name), _) => Format::of_ending(name).ok_or_else(|| {
                let names: Vec<_> = Format::all().map(Format::ending).collect();
                input(format!("there is no format `{name}`; there are {}", names.join(", ")))
            }),
            (None, Some(path)) => Format::of_path(path),
            (None, None) => Ok(Format::Png),
        }
    }

    fn output(&self, format: Format) -> Result<Output, Error> {
        let mut output =
            Output::from(format).grey(self.grey).dither(self.dither).mute(self.mute).ffmpeg(&self.ffmpeg);
        if let Some(depth) = self.depth {
            output = output.depth(depth);
        }
        if let Some(quality) = self.quality {
            output = output.quality(quality);
        }
        match self.compression.as_deref() {
            None => Ok(output),
            Some("none") => Ok(output.compression(Compression::None)),
            Some("fast") => Ok(output.compression(Compression::Fast)),
            Some("balanced") => Ok(output.compression(Compression::Balanced)),
            Some("best") => Ok(output.compression(Compression::Best)),
            Some(other) => {
                Err(input(format!("`compression` is none, fast, balanced or best, and not `{other}`")))
            }
        }
    }

    /// Writes a picture, a film or numbered frames. `sources` are files that it must not replace, beside the shader's.
    pub fn save(
        &self,
        renderer: &mut Renderer,
        shader: &Shader,
        request: &Request,
        length: &Length,
        sources: &[PathBuf],
    ) -> Result<Saved, Error> {
        let format = self.format()?;
        let is_film_format = format.holds_animation() && format != Format::Rgba;
        let pattern = self.path.as_deref().and_then(|path| Pattern::parse(path, is_film_format));
        let (inputs, animation) = if length.is_asked_for() || is_film_format || pattern.is_some() {
            request.film(shader, length).map(|(inputs, animation)| (inputs, Some(animation)))?
        } else {
            (request.still(shader, length)?, None)
        };
        let in_one_file = animation.as_ref().filter(|_| pattern.is_none());
        let output =
            self.output(if format == Format::Png && in_one_file.is_some() { Format::Apng } else { format })?;
        let mut warnings = crate::shader::warnings(&inputs);
        warnings.extend(renderer.notices(&inputs, in_one_file, &output)?);
        warnings.extend(animation.as_ref().and_then(Animation::notice).map(str::to_owned));

        let read = inputs.shader().files().chain(sources.iter().map(PathBuf::as_path));
        let read: std::collections::HashSet<_> = read.filter_map(|path| path.canonicalize().ok()).collect();
        let destination = |path: &Path| {
            if path.canonicalize().is_ok_and(|real| read.contains(&real)) {
                return Err(input(format!(
                    "`{}` is an input of this render; choose another name",
                    path.display()
                )));
            }
            Destination::new(path)
        };
        let mut bytes = Vec::new();
        if let Some((pattern, animation)) = pattern.zip(animation.as_ref()) {
            let frames: Vec<u32> = animation.frames().collect();
            renderer.write_frames(&inputs, animation, &frames, output, |frame, fill| {
                destination(&pattern.path(frame))?.write(fill)
            })?;
        } else {
            let mut write = |out: &mut dyn std::io::Write| match in_one_file {
                Some(animation) => renderer.write_animation(&inputs, animation, output.clone(), out),
                None => renderer.write(&inputs, output.clone(), out),
            };
            match &self.path {
                Some(path) => destination(path)?.write(write)?,
                None => write(&mut bytes)?,
            }
        }
        Ok(Saved { bytes, warnings })
    }
}
