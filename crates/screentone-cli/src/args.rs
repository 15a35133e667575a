//! The command line, and the library values that its options stand for.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use screentone::{Backend, Date, Error, Inputs, Renderer, RendererBuilder, Setting, Shader, Theme};

use crate::diff::Diff;
use crate::export::Export;
use crate::import::Import;
use crate::loading::Loading;
use crate::publish::{Page, Question};
use crate::render::Render;

/// Turns a few lines of shader into a picture, with no GPU.
#[derive(Parser)]
#[command(name = "screentone", version, max_term_width = 110)]
#[command(after_help = "Start with:  screentone render halftone_dots -o halftone.png")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Draw a picture or an animation
    Render(Render),
    /// Compile shaders and report on them
    Check(Check),
    /// Print a material's exact colour at one point, as JSON
    Eval(Eval),
    /// Write a shader in another form
    Export(Export),
    /// Write a Shadertoy export as files to edit, one for each pass
    Import(Import),
    /// Compare two shaders, or a shader and a PNG; exit with 0 if the pictures are the same, 1 if not, 2 on trouble
    Diff(Diff),
    /// Build a page or a site with live shaders from Markdown or Org
    Page(Page),
    /// Do the same for a whole book, as an mdBook preprocessor
    Mdbook {
        #[command(subcommand)]
        question: Option<Question>,
    },
    /// Check a scene and its material bindings, and print them prepared, as JSON
    Bind {
        #[arg(value_name = "SCENE.json")]
        scene: PathBuf,
        #[arg(value_name = "BINDINGS.json")]
        bindings: PathBuf,
    },
    /// Write the texture of a text directive, and print its metrics as JSON
    Atlas(Atlas),
    /// Time whole frames, drawn to memory
    Bench(Bench),
    /// Edit, tune and play shaders in the browser
    Studio(Studio),
    /// List the built-in shaders, or print the source of one
    Presets { name: Option<String> },
    /// Print the licences and credits of what is built in
    Notices,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub const SHADER_HELP: &str = "A file, the name of a preset, or - for standard input";

#[derive(Args)]
pub struct Check {
    /// Files, names of presets, or - for standard input
    #[arg(required = true, value_name = "SHADER", value_hint = ValueHint::FilePath)]
    pub shaders: Vec<PathBuf>,
    /// Print one line of JSON for each
    #[arg(long)]
    pub json: bool,
    /// Check that the picture joins at its edges, and list a material's slider steps that do
    #[arg(long)]
    pub tile: bool,
    /// Check that the end of the period joins its start
    #[arg(long = "loop")]
    pub looping: bool,
    /// The size to check at [default: 1024x1024 for a material, 1280x720 for GLSL]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// Give up once one picture has taken this many seconds [default: 10]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub values: Values,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Eval {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    pub shader: PathBuf,
    /// The point: 0,0 is the bottom left of the picture and 1,1 the top right
    #[arg(long, value_name = "U,V", allow_hyphen_values = true, value_parser = point)]
    pub uv: (f64, f64),
    #[command(flatten)]
    pub values: Values,
}

#[derive(Args)]
pub struct Bench {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    pub shader: PathBuf,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub values: Values,
    #[command(flatten)]
    pub drawing: Drawing,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Atlas {
    #[arg(help = SHADER_HELP, value_hint = ValueHint::FilePath)]
    pub shader: PathBuf,
    /// The name in the directive
    pub name: String,
    /// The file to write [default: NAME.png]
    #[arg(short, long, value_name = "FILE.png")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub loading: Loading,
}

#[derive(Args)]
pub struct Studio {
    /// A shader, a Shadertoy export, a folder of them, or the name of a preset [default: halftone_dots, in the working folder]
    pub path: Option<PathBuf>,
    /// The port to listen on; 0 takes a free one [default: 7420, or a free one]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Also search this folder for the images of channels, such as Shadertoy's; repeatable
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath, value_parser = crate::loading::folder)]
    pub media: Vec<PathBuf>,
    /// Open this shader of a list of Shadertoy exports: its id, its position from 1, or its title [default: 1]
    #[arg(long, value_name = "SHADER", requires = "path")]
    pub pick: Option<String>,
    /// Do not open a browser
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Values")]
pub struct Values {
    /// Set a uniform to a number, a,b,c, #RRGGBB, true, false or an option's name; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Set uniforms from a JSON object; --set wins
    #[arg(long = "values", value_name = "FILE.json")]
    pub file: Option<PathBuf>,
    /// The time in seconds; it is GLSL's iTime, and advances a material's `phase`
    #[arg(long, value_name = "S", default_value_t = 0.0, allow_hyphen_values = true, value_parser = number)]
    time: f64,
    /// The steps a second that GLSL sees, in iFrame, iTimeDelta and feedback [default: --fps if given, or else 60]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = rate)]
    pub step_rate: Option<f64>,
    /// Where GLSL's iDate starts: a local time such as 2026-01-31T10:09:00, or now [default: 1 January 2000]
    #[arg(long, value_name = "DATE", value_parser = date)]
    date: Option<Date>,
    /// The colours of GLSL's iAccent and iBackground
    #[arg(long, value_name = "NAME", default_value = "amber", ignore_case = true, value_parser = theme())]
    theme: Theme,
    /// Hold a key of GLSL's keyboard, by its letter, name or code: always, or from second A until B; repeatable
    #[arg(long = "key", value_name = "KEY[=A..B]", value_parser = press)]
    presses: Vec<(u8, Range<f64>)>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Drawing")]
pub struct Drawing {
    /// The picture's size in pixels [default: 1024x1024 for a material, 1280x720 for GLSL]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<(u32, u32)>,
    /// Draw the same composition N times larger; the shader still sees --size
    #[arg(long, value_name = "N", default_value_t = 1.0, allow_negative_numbers = true, value_parser = number)]
    pub scale: f64,
    /// Average N×N samples inside each pixel, in linear light
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// Keep the shader's alpha, rather than making every pixel opaque
    #[arg(long)]
    pub alpha: bool,
    /// What draws; all but gpu give the same bytes
    #[arg(long, default_value = "auto")]
    backend: BackendName,
    /// How many threads draw [default: every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    threads: Option<u32>,
    /// Give up if one pixel runs more loop iterations than this [default: 1000000]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Give up after this many seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = duration)]
    pub timeout: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Auto,
    Avx512,
    Avx2,
    Neon,
    Portable,
    Gpu,
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Values {
    pub fn inputs(&self, shader: &Shader) -> Result<Inputs, Error> {
        self.inputs_where(shader, |_| true)
    }

    /// With only the values whose names `applies` takes.
    pub fn inputs_where(&self, shader: &Shader, applies: impl Fn(&str) -> bool) -> Result<Inputs, Error> {
        let mut settings = self.file.as_ref().map_or(Ok(Vec::new()), Setting::from_json_file)?;
        // A value that is replaced need not be valid.
        settings.retain(|(name, _)| self.set.iter().all(|(replaced, _)| replaced != name));
        settings.extend(self.set.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
        let mut inputs = shader.inputs();
        for (name, setting) in settings.into_iter().filter(|(name, _)| applies(name)) {
            inputs.set(&name, setting)?;
        }
        for (code, seconds) in &self.presses {
            inputs.press_key(*code, seconds.clone())?;
        }
        if let Some(rate) = self.step_rate {
            inputs.set_step_rate(rate)?;
        }
        if let Some(date) = self.date {
            inputs.set_date(date);
        }
        inputs.set_time(self.time)?.set_theme(self.theme);
        Ok(inputs)
    }
}

impl Drawing {
    pub fn prepare(&self, mut inputs: Inputs) -> Result<(RendererBuilder, Inputs), Error> {
        if let Some((width, height)) = self.size {
            inputs.set_size(width, height)?;
        }
        inputs.set_scale(self.scale)?;
        let mut builder = Renderer::builder(inputs.shader()).alpha(self.alpha).samples(self.samples).backend(
            match self.backend {
                BackendName::Auto => Backend::Auto,
                BackendName::Avx512 => Backend::Avx512,
                BackendName::Avx2 => Backend::Avx2,
                BackendName::Neon => Backend::Neon,
                BackendName::Portable => Backend::Portable,
                BackendName::Gpu => Backend::Gpu,
            },
        );
        if let Some(threads) = self.threads {
            builder = builder.threads(threads as usize);
        }
        if let Some(steps) = self.max_steps {
            builder = builder.max_steps(steps);
        }
        if let Some(timeout) = self.timeout {
            builder = builder.timeout(timeout);
        }
        Ok((builder, inputs))
    }
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write a name, then `=`, then its value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn press(text: &str) -> Result<(u8, Range<f64>), String> {
    const NAMED: [(&str, u8); 8] = [
        ("enter", 13),
        ("shift", 16),
        ("escape", 27),
        ("space", 32),
        ("left", 37),
        ("up", 38),
        ("right", 39),
        ("down", 40),
    ];
    let (key, seconds) = text.split_once('=').unwrap_or((text, "0.."));
    let code = match key.trim().as_bytes() {
        [character] if character.is_ascii_alphanumeric() => Some(character.to_ascii_uppercase()),
        _ => NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(key.trim())).map(|&(_, code)| code),
    };
    let names = || {
        format!(
            "a key is a letter, a digit, a code from 10 to 255, or one of {}",
            NAMED.map(|key| key.0).join(", ")
        )
    };
    let code = code.or_else(|| key.trim().parse().ok()).ok_or_else(names)?;
    let (start, end) =
        seconds.split_once("..").ok_or("write the seconds as 0.5..2, or as 0.5.. to keep it held")?;
    Ok((code, number(start)?..if end.trim().is_empty() { f64::INFINITY } else { number(end)? }))
}

fn theme() -> impl TypedValueParser<Value = Theme> {
    let named = |name: String| {
        Theme::all().find(|theme| theme.name().eq_ignore_ascii_case(&name)).unwrap_or_default()
    };
    PossibleValuesParser::new(Theme::all().map(Theme::name)).map(named)
}

pub fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| match text {
        _ if text.contains(',') => "write a decimal point, not a decimal comma".to_owned(),
        _ if text.contains(['–', '—', '−']) => "write a plain minus sign, not a long dash".to_owned(),
        _ => format!("`{text}` is not a number"),
    })
}

pub fn rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    Some(number(frames)? / number(seconds)?)
        .filter(|&fps| fps > 0.0)
        .ok_or_else(|| "write a number above 0".into())
}

fn date(text: &str) -> Result<Date, Error> {
    if text.trim().eq_ignore_ascii_case("now") { Ok(Date::now()) } else { text.parse() }
}

fn point(text: &str) -> Result<(f64, f64), String> {
    let (u, v) = text.split_once(',').ok_or("write two numbers with a comma between, such as 0.5,0.25")?;
    Ok((number(u)?, number(v)?))
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let duration = Duration::try_from_secs_f64(number(text)?).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "write a number of seconds above 0".to_owned())
}

/// A side too large for the type is left for the library to refuse, as it does any that is too large.
pub fn size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| match side.trim().parse::<u32>() {
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Some(u32::MAX),
        parsed => parsed.ok(),
    };
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| "write a width and a height, such as 1920x1080".to_owned())
}
