//! The options of `render`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use screentone::{Animation, Compression, Error, ErrorKind, Format, Inputs, Output};

use crate::options::parse::{duration, rate};
use crate::options::{Drawing, Loading, SHADER_HELP, Values};

/// Shadertoy plays a Sound pass for this long.
const SOUND_PASS_SECONDS: f64 = 180.0;

#[derive(Args)]
pub struct Render {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    pub shader: PathBuf,
    /// The file to write, numbered files such as out/%04d.png, or - for standard output [default: NAME.png]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The kind of file, if its ending does not say
    #[arg(long, ignore_case = true, value_parser = format())]
    pub format: Option<Format>,
    /// Draw a scene with these materials bound to its meshes, in place of their unlit colours
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    pub bindings: Option<PathBuf>,
    /// Write one output for each row of a CSV or JSON Lines file, or of - for standard input; a column sets the uniform, text or texture that it names, and -o takes columns as in 'cards/{id}.png'
    #[arg(long, value_name = "ROWS", value_hint = ValueHint::FilePath, group = "pictures")]
    pub each: Option<PathBuf>,
    /// Draw a variable in place of the colour, as it is after a line, such as normal@42 or d@lib.glsl:7
    #[arg(long, value_name = "NAME@LINE", value_parser = shown)]
    pub show: Option<Shown>,
    /// Draw again whenever the shader or any file that it needs changes, until Ctrl-C
    #[arg(long, conflicts_with = "skip_existing")]
    pub watch: bool,
    #[command(flatten)]
    pub values: Values,
    #[command(flatten)]
    pub drawing: Drawing,
    #[command(flatten)]
    pub film: Film,
    #[command(flatten)]
    pub storing: Storing,
    #[command(flatten)]
    pub loading: Loading,
}

/// A variable at a line.
#[derive(Clone)]
pub struct Shown {
    pub name: String,
    pub file: Option<String>,
    pub line: usize,
}

fn shown(text: &str) -> Result<Shown, &'static str> {
    const FORM: &str = "write a name and a line from 1, such as normal@42, or d@lib.glsl:7 for another file";
    let (name, place) = text.split_once('@').filter(|(name, _)| !name.trim().is_empty()).ok_or(FORM)?;
    let (file, line) =
        place.rsplit_once(':').map_or((None, place), |(file, line)| (Some(file.to_owned()), line));
    let line = line.trim().parse().ok().filter(|&line| line > 0).ok_or(FORM)?;
    Ok(Shown { name: name.trim().to_owned(), file, line })
}

#[derive(Args)]
#[command(next_help_heading = "Animation")]
pub struct Film {
    /// Draw this many seconds, from --time on [default: to the end of the input clip or sound]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    duration: Option<Duration>,
    /// Draw exactly one period: GLSL's @loop, or the range of a material's `phase`
    #[arg(long = "loop", conflicts_with = "duration")]
    looping: bool,
    /// Frames a second, such as 25 or 30000/1001 [default: the input clip's, or 30, which show every other step of 60]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = rate)]
    pub fps: Option<f64>,
    /// Draw only these frames; they count from 0, and B is left out
    #[arg(long, value_name = "A..B", value_parser = frames)]
    frames: Option<Range<u32>>,
    /// Leave the files that exist, to resume a run; frames of another size are refused
    #[arg(long)]
    pub skip_existing: bool,
}

#[derive(Args)]
#[command(next_help_heading = "File")]
pub struct Storing {
    /// Bits a channel: 8, 16 or 1 for PNG and TIFF, 8 or 1 for PDF, 32 or 16 for EXR, 16 or 32 for WAV [default: the first]
    #[arg(long, value_name = "BITS", value_parser = PossibleValuesParser::new(["1", "8", "16", "32"]).try_map(|bits| bits.parse::<u32>()))]
    pub depth: Option<u32>,
    /// Store one channel of grey, in a PNG, a TIFF or a PDF
    #[arg(long, alias = "gray")]
    pub grey: bool,
    /// Hide banding, in 8 bits, in 1 bit or in a GIF's palette, with a fine pattern
    #[arg(long)]
    dither: bool,
    /// How hard to work for a small PNG, EXR, TIFF, PDF or video [default: fast]
    #[arg(long, value_name = "EFFORT", ignore_case = true)]
    compression: Option<CompressionName>,
    /// From 1 to 100 [default: 90 for JPEG, 80 for video]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// Leave the sound out of a video
    #[arg(long)]
    mute: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum CompressionName {
    None,
    Fast,
    Balanced,
    Best,
}

impl Render {
    /// The files that the options name. The loader tells of the rest.
    pub fn named_inputs(&self) -> impl Iterator<Item = &Path> {
        let files =
            [Some(&self.shader), self.bindings.as_ref(), self.values.file.as_ref(), self.each.as_ref()];
        files.into_iter().flatten().map(PathBuf::as_path).chain(self.loading.texture_files())
    }
}

impl Film {
    pub fn is_asked_for(&self) -> bool {
        self.duration.is_some() || self.looping || self.frames.is_some()
    }

    /// `is_led` says whether `-i` gives a clip or a sound, whose end is then the film's.
    pub fn animation(&self, inputs: &Inputs, format: Format, is_led: bool) -> Result<Animation, Error> {
        let fps = self.fps.unwrap_or(Animation::DEFAULT_FPS);
        let duration = self.duration.map(|duration| duration.as_secs_f64());
        let shader = inputs.shader();
        let needs_end = inputs.depend_on_length();
        let refuse = |message: &str| Err(Error::new(ErrorKind::Input, message));
        let whole = match &self.frames {
            _ if self.looping => Animation::looping(shader, fps)?,
            _ if duration.is_some() || is_led => Animation::following(inputs, duration, self.fps)?,
            Some(frames) if !needs_end && (self.fps.is_some() || inputs.length().is_none()) => {
                Animation::of_frames(frames.end, fps)?
            }
            _ if inputs.length().is_some() => Animation::following(inputs, None, self.fps)?,
            Some(_) => {
                return refuse(
                    "--frames needs --duration or --loop here, since a value runs over the whole film",
                );
            }
            None if format == Format::Wav && shader.has_sound_pass() => {
                Animation::lasting(SOUND_PASS_SECONDS, fps)?
            }
            None => return refuse("an animation needs a length; give --loop, or --duration S"),
        };
        match &self.frames {
            Some(frames) => whole.part(frames.clone()),
            None => Ok(whole),
        }
    }
}

impl Storing {
    pub fn output(&self, format: Format, ffmpeg: Option<&PathBuf>) -> Output {
        let mut output = Output::from(format).grey(self.grey).dither(self.dither).mute(self.mute);
        if let Some(depth) = self.depth {
            output = output.depth(depth);
        }
        if let Some(name) = self.compression {
            output = output.compression(match name {
                CompressionName::None => Compression::None,
                CompressionName::Fast => Compression::Fast,
                CompressionName::Balanced => Compression::Balanced,
                CompressionName::Best => Compression::Best,
            });
        }
        if let Some(quality) = self.quality {
            output = output.quality(quality);
        }
        if let Some(program) = ffmpeg {
            output = output.ffmpeg(program);
        }
        output
    }
}

fn format() -> impl TypedValueParser<Value = Format> {
    let name = |format: Format| {
        let value = PossibleValue::new(format.ending());
        match format {
            Format::Jpeg => value.alias("jpeg"),
            Format::Tiff => value.alias("tiff"),
            _ => value,
        }
    };
    PossibleValuesParser::new(Format::all().map(name))
        .try_map(|name| Format::of_ending(&name).ok_or("it is no format"))
}

fn frames(text: &str) -> Result<Range<u32>, String> {
    let advice = "write the first frame and the one after the last, such as 0..100";
    let (start, end) = text.split_once("..").ok_or(advice)?;
    let start: u32 = start.trim().parse().map_err(|_| advice)?;
    let end: u32 = end.trim().parse().map_err(|_| advice)?;
    if end <= start {
        return Err("B is left out, so it must be greater than A".into());
    }
    Ok(start..end)
}
