//! Drawing to files.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use screentone_encode::{
    self as encode, Bands, Canvas, Census, Channels, Ffmpeg, Palette, Soundtrack, Timing,
};

use super::job::Job;
use super::{Renderer, history};
use crate::{Animation, Error, ErrorKind, Format, Inputs, Map, Output};

const JPEG_QUALITY: u8 = 90;
const VIDEO_QUALITY: u8 = 80;
/// A GIF's palette is chosen from about this many pixels at most, spread over every frame.
const SURVEYED_PIXELS: u64 = 64 << 20;
const SURVEY_ROWS: u32 = 16;

/// Files.
impl Renderer {
    /// Checks, without drawing, that `output` can hold the picture or the animation. It gives a sentence on
    /// each option that will be ignored, and on any padding.
    pub fn notices(
        &self,
        inputs: &Inputs,
        animation: Option<&Animation>,
        output: &Output,
    ) -> Result<Vec<String>, Error> {
        let inputs = inputs.for_output(output)?;
        history::validate(&inputs.moment())?;
        self.wants_inks(output)?;
        output.validate(&inputs, self.settings.alpha, animation)
    }

    /// Draws a picture and writes it as a file, a few megabytes at a time. On failure `out` may hold part
    /// of one.
    pub fn write(
        &mut self,
        inputs: &Inputs,
        output: impl Into<Output>,
        out: impl Write,
    ) -> Result<(), Error> {
        self.write_file(inputs, None, &output.into(), out)
    }

    /// Writes an animation that begins at `inputs` as one file, with its sound if the format holds that. Memory does
    /// not grow with its length.
    pub fn write_animation(
        &mut self,
        inputs: &Inputs,
        animation: &Animation,
        output: impl Into<Output>,
        out: impl Write,
    ) -> Result<(), Error> {
        self.write_file(inputs, Some(animation), &output.into(), out)
    }

    /// Draws a picture to a file, in the format that its ending names. The file is written [whole or not at
    /// all](crate::Destination).
    pub fn save(&mut self, inputs: &Inputs, path: impl AsRef<Path>) -> Result<(), Error> {
        let format = Format::of_path(&path)?;
        crate::write_file(path, |out| self.write(inputs, format, out))
    }

    /// As [`Self::save`], for an animation. A `.png` file becomes an APNG.
    pub fn save_animation(
        &mut self,
        inputs: &Inputs,
        animation: &Animation,
        path: impl AsRef<Path>,
    ) -> Result<(), Error> {
        let format = match Format::of_path(&path)? {
            Format::Png => Format::Apng,
            other => other,
        };
        crate::write_file(path, |out| self.write_animation(inputs, animation, format, out))
    }

    /// Writes a still for each of these frames of an animation, drawing the next meanwhile. `save` is given a
    /// frame's number, and a function to call once with the place for its bytes.
    ///
    /// ```
    /// use screentone::{Animation, Error, Format, Renderer, Shader};
    ///
    /// let shader = Shader::preset("halftone_dots")?;
    /// let film = Animation::looping(&shader, 25.0)?;
    /// let mut files = Vec::new();
    /// Renderer::new(&shader)?.write_frames(&shader.inputs(), &film, &[0, 7], Format::Png, |frame, fill| {
    ///     let mut file = Vec::new();
    ///     fill(&mut file)?;
    ///     files.push((frame, file));
    ///     Ok::<(), Error>(())
    /// })?;
    /// assert_ne!(files[0].1, files[1].1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn write_frames<E: From<Error>>(
        &mut self,
        inputs: &Inputs,
        animation: &Animation,
        frames: &[u32],
        output: impl Into<Output>,
        mut save: impl FnMut(u32, &mut dyn FnMut(&mut dyn Write) -> Result<(), Error>) -> Result<(), E>,
    ) -> Result<(), E> {
        let output = output.into();
        if output.format.holds_animation() && output.format != Format::Rgba {
            let message =
                format!("numbered frames are stills, such as PNG, and {} is an animation", output.format);
            return Err(Error::new(ErrorKind::Input, message).into());
        }
        self.notices(inputs, None, &output)?;
        self.for_output(inputs, &output, |renderer, inputs| {
            renderer.run(inputs, output.pixel(), |job| {
                let canvas = job.canvas(&output);
                let first = animation.inputs(inputs, frames.first().copied().unwrap_or(0));
                let last = animation.inputs(inputs, frames.last().copied().unwrap_or(0));
                let buffer_rows = job.buffer_rows(&first, &last, frames.len() as u64, true);
                job.renderer
                    .settings
                    .progress
                    .start(buffer_rows + frames.len() as u64 * u64::from(canvas.height));
                let frames_inputs = frames.iter().map(|&frame| (frame, animation.inputs(inputs, frame)));
                job.stream(&canvas, frames_inputs, |bands| {
                    frames.iter().try_for_each(|&frame| {
                        let mut calls = 0;
                        save(frame, &mut |out| {
                            calls += 1;
                            Ok(job.encode(out, &output, &still(), None, None, bands)?)
                        })?;
                        // Otherwise each later file would hold another's frame.
                        if calls == 1 {
                            Ok(())
                        } else {
                            Err(Error::new(ErrorKind::Input, "each frame must be filled once").into())
                        }
                    })
                })
            })
        })
    }

    fn write_file(
        &mut self,
        inputs: &Inputs,
        animation: Option<&Animation>,
        output: &Output,
        out: impl Write,
    ) -> Result<(), Error> {
        self.notices(inputs, animation, output)?;
        self.for_output(inputs, output, |renderer, inputs| {
            renderer.write_checked(inputs, animation, output, out)
        })
    }

    fn write_checked(
        &mut self,
        inputs: &Inputs,
        animation: Option<&Animation>,
        output: &Output,
        out: impl Write,
    ) -> Result<(), Error> {
        let timing = animation.map_or_else(still, Animation::timing);
        let inputs_of = |frame| animation.map_or_else(|| inputs.clone(), |film| film.inputs(inputs, frame));
        self.run(inputs, output.pixel(), |job| {
            #[cfg(feature = "glsl")]
            let mut heard = animation.map_or(Ok(None), |film| job.soundtrack(film, output))?;
            #[cfg(feature = "glsl")]
            let sound = heard.as_mut().map(super::soundtrack::Heard::for_encoder);
            #[cfg(not(feature = "glsl"))]
            let sound = None;
            if output.format == Format::Wav {
                let Some(Soundtrack::Samples(samples)) = sound else {
                    let name = inputs.shader.name();
                    let message = format!("`{name}` has no Sound pass, and none of its inputs is heard");
                    return Err(Error::new(ErrorKind::Input, message));
                };
                job.renderer.settings.progress.start(samples.count());
                return Ok(encode::write_wav(out, output.bits() == 32, samples)?);
            }
            let canvas = job.canvas(output);
            // The whole film is surveyed, so that every part of it has the same palette.
            let survey = if output.format == Format::Gif {
                Some(Survey::new(&canvas, animation.map_or(0..1, Animation::whole)))
            } else {
                None
            };
            let rows = timing.frames.len() as u64 * u64::from(canvas.height);
            let buffer_rows = |frames: &Range<u32>, may_resume| {
                job.buffer_rows(
                    &inputs_of(frames.start),
                    &inputs_of(frames.end - 1),
                    frames.len() as u64,
                    may_resume,
                )
            };
            let surveyed =
                survey.as_ref().map_or(0, |survey| survey.rows() + buffer_rows(&survey.frames, true));
            let total = rows + surveyed + buffer_rows(&timing.frames, survey.is_none());
            job.renderer.settings.progress.start(total);
            let palette = survey.map(|survey| survey.palette(job, inputs_of)).transpose()?;
            let encode =
                |bands: &mut dyn Bands| job.encode(out, output, &timing, palette.as_ref(), sound, bands);
            Ok(job.stream(&canvas, timing.frames.clone().map(|frame| (frame, inputs_of(frame))), encode)?)
        })
    }
}

fn still() -> Timing {
    Timing { frames: 0..1, rate: (1, 1), frame_seconds: 1.0, starts: None }
}

impl Job<'_> {
    fn canvas(&self, output: &Output) -> Canvas<'_> {
        let (width, height) = self.inputs.pixel_size();
        let is_bilevel = output.bits() == 1;
        // Many programs keep all 16 bits of a PNG only if it has one channel.
        let is_one_number = output.format == Format::Png
            && matches!(
                self.inputs.shader.map(),
                Some(Map::Height | Map::Roughness | Map::Metallic | Map::Occlusion)
            );
        let channels = if self.renderer.settings.draws_inks {
            Channels::Cmyk
        } else if output.is_grey || is_bilevel || is_one_number {
            Channels::Grey
        } else if output.format.is_for_print() {
            // A press would print an RGB grey in all four inks.
            Channels::GreyIfNeutral
        } else {
            Channels::Rgb
        };
        Canvas {
            channel_bytes: if output.format == Format::Exr { 4 } else { output.bits().div_ceil(8) as usize },
            channels,
            is_bilevel,
            dithers_bilevel: output.dither,
            alpha: self.renderer.settings.alpha,
            dpi: self.inputs.recorded_dpi(output),
            effort: output.effort(),
            pool: self.pool,
            ..Canvas::new(width, height)
        }
    }

    fn encode(
        &self,
        out: impl Write,
        output: &Output,
        timing: &Timing,
        palette: Option<&Palette>,
        sound: Option<Soundtrack>,
        bands: &mut dyn Bands,
    ) -> io::Result<()> {
        let canvas = &self.canvas(output);
        let check = &|| self.check().map_err(io::Error::other);
        let ffmpeg = |container| Ffmpeg {
            program: &output.ffmpeg,
            container,
            quality: output.quality.unwrap_or(VIDEO_QUALITY),
            check,
        };
        match output.format {
            Format::Rgba => encode::write_raw(out, canvas, timing.frames.len() as u32, bands),
            Format::Png => encode::write_png(out, canvas, None, bands),
            Format::Apng => encode::write_png(out, canvas, Some(timing), bands),
            Format::Jpeg => encode::write_jpeg(out, canvas, output.quality.unwrap_or(JPEG_QUALITY), bands),
            Format::Webp => encode::write_webp(out, canvas, bands),
            Format::Exr => encode::write_exr(out, canvas, output.bits() == 16, bands),
            Format::Tiff => encode::write_tiff(out, canvas, bands),
            Format::Pdf => encode::write_pdf(out, canvas, self.inputs.paper(), bands),
            Format::Gif => encode::write_gif(
                out,
                canvas,
                timing,
                palette.expect("a GIF is surveyed first"),
                output.dither,
                bands,
            ),
            Format::Mp4 | Format::Webm | Format::Mov => {
                let container = output.format.container().expect("it is a video");
                encode::write_video(out, canvas, timing, &ffmpeg(container), sound, bands)
            }
            Format::Wav => unreachable!("sound has no bands"),
        }
    }
}

/// The rows that are drawn to choose a palette: all of a short film, and of a long one every so many strips,
/// starting at another in each frame.
struct Survey<'a> {
    canvas: &'a Canvas<'a>,
    frames: Range<u32>,
    strip_rows: u32,
    stride: u32,
}

impl<'a> Survey<'a> {
    fn new(canvas: &'a Canvas<'a>, frames: Range<u32>) -> Self {
        let pixels = frames.len() as u64 * u64::from(canvas.width) * u64::from(canvas.height);
        let stride = pixels.div_ceil(SURVEYED_PIXELS).min(canvas.height.div_ceil(SURVEY_ROWS).into()) as u32;
        Self {
            canvas,
            frames,
            strip_rows: if stride == 1 { canvas.band_rows() } else { SURVEY_ROWS },
            stride,
        }
    }

    fn strips(&self, frame: u32) -> impl Iterator<Item = Range<u32>> {
        let tops = (frame % self.stride * self.strip_rows..self.canvas.height)
            .step_by((self.stride * self.strip_rows) as usize);
        tops.map(|top| top..self.canvas.height.min(top + self.strip_rows))
    }

    fn rows(&self) -> u64 {
        self.frames.clone().flat_map(|frame| self.strips(frame)).map(|rows| rows.len() as u64).sum()
    }

    fn palette(&self, job: &Job, inputs_of: impl Fn(u32) -> Inputs) -> Result<Palette, Error> {
        let mut census = Census::default();
        let mut bytes = Vec::new();
        for frame in self.frames.clone() {
            let inputs = inputs_of(frame);
            for rows in self.strips(frame) {
                bytes.resize(rows.len() * self.canvas.row_bytes(), 0);
                job.draw(None, &inputs, rows, &mut bytes)?;
                census.count(&bytes);
            }
        }
        Ok(census.into_palette())
    }
}
