//! The options that decide what a shader is: its host, macros, includes and pictures.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, ValueEnum, ValueHint};
use screentone::{Error, ErrorKind, Filter, Host, Loader, Media, Observer, Shader, Wrap};

use super::first_given;
use super::parse::{assignment, folder, number};
use crate::output::is_standard_stream;
use crate::report;

#[derive(Args, Default)]
#[command(next_help_heading = "GLSL", group = ArgGroup::new("pictures").multiple(true))]
pub struct Loading {
    /// Give a picture, a clip, a sound, a folder or - for standard input to the shader's next free input; the first sets the default size, rate and length; repeatable
    #[arg(short = 'i', long = "input", value_name = "FILE", value_hint = ValueHint::FilePath, group = "pictures")]
    inputs: Vec<PathBuf>,
    /// Bind a picture, a clip, a sound or frames such as in/%04d.png to the sampler of this name, such as iChannel0; repeatable
    #[arg(long = "texture", value_name = "NAME=FILE", value_parser = assignment, group = "pictures")]
    textures: Vec<(String, String)>,
    /// How one texture, or each, is read between texels: nearest, linear or mipmap [default: the host's, or mipmap]
    #[arg(long = "filter", value_name = "[NAME=]MODE", value_parser = mode::<FilterName>, requires = "pictures")]
    filters: Vec<(Option<String>, FilterName)>,
    /// What lies outside one texture, or each: clamp, repeat or mirror [default: the host's, or repeat]
    #[arg(long = "wrap", value_name = "[NAME=]MODE", value_parser = mode::<WrapName>, requires = "pictures")]
    wraps: Vec<(Option<String>, WrapName)>,
    /// The program or site that the shader is written for [default: recognised from the source]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = host())]
    host: Option<Host>,
    /// Draw this map of a material: color, height, normal, roughness, metallic, occlusion, emission or orm, or for render all; or this `out` variable of GLSL, by its name or location
    #[arg(long, value_name = "NAME", help_heading = "Maps")]
    map: Option<String>,
    /// Multiply every slope of the normal map, by from 0 to 100 [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = number, help_heading = "Maps")]
    normal_strength: Option<f64>,
    /// Make green point down in the normal map, as DirectX and Unreal have it
    #[arg(long, help_heading = "Maps")]
    directx: bool,
    /// Also search this folder for includes and fonts; repeatable
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_folders: Vec<PathBuf>,
    /// Also search this folder for the images of channels, such as Shadertoy's; repeatable
    #[arg(long = "media", value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder)]
    media_folders: Vec<PathBuf>,
    /// Take this shader from a list of Shadertoy exports: its id, its position from 1, or its title [default: 1]
    #[arg(long, value_name = "SHADER")]
    pub pick: Option<String>,
    /// Define a macro, as 1 if no value is given; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The program that reads and writes video and compressed sound [default: ffmpeg]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    pub ffmpeg: Option<PathBuf>,
    /// The rate at which numbered frames play, if the command has one.
    #[arg(skip)]
    frame_rate: OnceLock<Option<f64>>,
    /// It is set if pictures will be bound after the shader is loaded.
    #[arg(skip)]
    expects_more: OnceLock<()>,
    /// It is set if the command draws each map in turn, when they are all asked for.
    #[arg(skip)]
    takes_all_maps: OnceLock<()>,
    /// What standard input holds, which can be read only once and may serve several shaders.
    #[arg(skip)]
    piped: OnceLock<Media>,
    /// What is told of each file that is looked for, if those are being watched.
    #[arg(skip)]
    observer: Mutex<Option<Observer>>,
}

/// Defines a macro as `-D` gives it.
pub fn with_macro(loader: Loader, define: &str) -> Loader {
    let (name, value) = define.split_once('=').unwrap_or((define, "1"));
    loader.define(name.trim(), value)
}

pub fn host() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::all().map(Host::name)).try_map(|name| name.parse::<Host>())
}

#[derive(Clone, Copy, ValueEnum)]
enum FilterName {
    Nearest,
    Linear,
    Mipmap,
}

#[derive(Clone, Copy, ValueEnum)]
enum WrapName {
    Clamp,
    Repeat,
    Mirror,
}

fn mode<T: ValueEnum>(text: &str) -> Result<(Option<String>, T), String> {
    let (name, mode) = match text.split_once('=') {
        Some((name, mode)) => (Some(name.trim().to_owned()), mode),
        None => (None, text),
    };
    let Ok(mode) = T::from_str(mode.trim(), true) else {
        let modes: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        let names: Vec<_> = modes.iter().map(|mode| mode.get_name()).collect();
        return Err(format!("the modes are {}", names.join(", ")));
    };
    Ok((name, mode))
}

/// The last mode that names this sampler, or else the last that names none.
fn mode_for<T: Copy>(sampler: &str, modes: &[(Option<String>, T)]) -> Option<T> {
    let last = |wanted| modes.iter().rfind(|(name, _)| name.as_deref() == wanted);
    last(Some(sampler)).or(last(None)).map(|&(_, mode)| mode)
}

impl Loading {
    /// Sets the rate of numbered frames, before anything is loaded.
    pub fn play_frames_at(&self, fps: Option<f64>) {
        self.frame_rate.get_or_init(|| fps);
    }

    /// Says that `--filter` and `--wrap` may be for pictures that come later.
    pub fn expect_more_pictures(&self) {
        self.expects_more.get_or_init(|| ());
    }

    /// Says that the command deals with `--map all`, and returns whether that is given.
    pub fn leave_all_maps_to_caller(&self) -> bool {
        self.takes_all_maps.get_or_init(|| ());
        self.names_all_maps()
    }

    pub fn names_all_maps(&self) -> bool {
        self.map.as_deref() == Some("all")
    }

    pub fn styles_normals(&self) -> bool {
        self.normal_strength.is_some() || self.directx
    }

    /// Tells `observer`, in place of any other, of each file that a source names from now on.
    pub fn observe_with(&self, observer: Observer) {
        *self.observer.lock().unwrap_or_else(PoisonError::into_inner) = Some(observer);
    }

    pub fn observer(&self) -> Option<Observer> {
        self.observer.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn has_inputs(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub fn texture_files(&self) -> impl Iterator<Item = &Path> {
        self.textures.iter().map(|(_, file)| Path::new(file)).chain(self.inputs.iter().map(PathBuf::as_path))
    }

    pub fn load(&self, path: &Path) -> Result<Shader, Error> {
        self.bind(self.compile(path)?, |_| true)
    }

    fn loader(&self) -> Result<Loader, Error> {
        let loader = self.ffmpeg.iter().fold(Loader::new(), Loader::ffmpeg);
        let loader = self.observer().into_iter().fold(loader, Loader::observer);
        self.frame_rate.get().copied().flatten().into_iter().try_fold(loader, Loader::frame_rate)
    }

    /// The first of its options that was given and that says how to read a shader.
    pub fn first_for_a_shader(&self) -> Option<&'static str> {
        first_given([
            ("-i", !self.inputs.is_empty()),
            ("--texture", !self.textures.is_empty()),
            ("--host", self.host.is_some()),
            ("--map", self.map.is_some()),
            ("--normal-strength", self.normal_strength.is_some()),
            ("--directx", self.directx),
            ("-I", !self.include_folders.is_empty()),
            ("--media", !self.media_folders.is_empty()),
            ("--pick", self.pick.is_some()),
            ("-D", !self.defines.is_empty()),
        ])
    }

    /// Compiles a shader, but binds none of its textures yet.
    pub fn compile(&self, path: &Path) -> Result<Shader, Error> {
        self.compile_with(path, |loader| loader)
    }

    /// As [`Self::compile`], with a loader that `adjust` has changed.
    pub fn compile_with(&self, path: &Path, adjust: impl FnOnce(Loader) -> Loader) -> Result<Shader, Error> {
        if is_standard_stream(path) && self.inputs.iter().any(|file| is_standard_stream(file)) {
            return Err(Error::new(
                ErrorKind::Input,
                "standard input can hold the shader or a picture, but not both",
            ));
        }
        let mut loader = self.host.into_iter().fold(adjust(self.loader()?), Loader::host);
        if let Some(output) =
            self.map.as_ref().filter(|_| !self.names_all_maps() || self.takes_all_maps.get().is_none())
        {
            loader = loader.map(output);
        }
        loader = self.normal_strength.into_iter().fold(loader, Loader::normal_strength).directx(self.directx);
        for folder in &self.include_folders {
            loader = loader.include_folder(folder);
        }
        for folder in &self.media_folders {
            loader = loader.media_folder(folder);
        }
        if let Some(pick) = &self.pick {
            loader = loader.pick(pick);
        }
        for (sampler, _) in &self.textures {
            loader = loader.bound_later(sampler);
        }
        loader = self.defines.iter().map(String::as_str).fold(loader, with_macro);
        if is_standard_stream(path) {
            loader.read("-", std::io::stdin().lock())
        } else {
            loader.file_or_preset(path)
        }
    }

    /// Binds the textures of the samplers that `applies` takes, and then gives the inputs to those that are left.
    pub fn bind(&self, mut shader: Shader, applies: impl Fn(&str) -> bool) -> Result<Shader, Error> {
        let loader = self.loader()?;
        for (sampler, file) in &self.textures {
            if applies(sampler) {
                shader = shader.with_media(sampler, &self.sampled(sampler, loader.media(file)?))?;
            }
        }
        let mut opened = Vec::new();
        for file in &self.inputs {
            opened.extend(self.input(&loader, file)?);
        }
        let free: Vec<&str> = shader.free_inputs().take(opened.len()).collect();
        let mut names = free.iter();
        let mut inputs = Vec::new();
        for media in opened {
            let name = if media.is_sound() && shader.awaits_sound() { None } else { names.next() };
            inputs.push(self.sampled(name.unwrap_or(&""), media));
        }
        let is_bound =
            |name: &str| free.contains(&name) || self.textures.iter().any(|(sampler, _)| sampler == name);
        let named = self.filters.iter().map(|(name, _)| name).chain(self.wraps.iter().map(|(name, _)| name));
        if let Some(name) = named.filter_map(Option::as_deref).find(|name| !is_bound(name))
            && self.expects_more.get().is_none()
        {
            report::warning(&format!(
                "--filter and --wrap change nothing for `{name}`, which no --texture binds"
            ));
        }
        shader.with_media_inputs(&inputs)
    }

    fn input(&self, loader: &Loader, file: &Path) -> Result<Vec<Media>, Error> {
        if !is_standard_stream(file) {
            return loader.media_in(file);
        }
        if let Some(media) = self.piped.get() {
            return Ok(vec![media.clone()]);
        }
        let media = loader.read_media("-", std::io::stdin().lock())?;
        Ok(vec![self.piped.get_or_init(|| media).clone()])
    }

    /// The same with whichever modes are given for this sampler.
    pub fn sampled(&self, sampler: &str, media: Media) -> Media {
        let filter = mode_for(sampler, &self.filters).map(|name| match name {
            FilterName::Nearest => Filter::Nearest,
            FilterName::Linear => Filter::Linear,
            FilterName::Mipmap => Filter::Mipmap,
        });
        let wrap = mode_for(sampler, &self.wraps).map(|name| match name {
            WrapName::Clamp => Wrap::Clamp,
            WrapName::Repeat => Wrap::Repeat,
            WrapName::Mirror => Wrap::Mirror,
        });
        let filtered = filter.into_iter().fold(media, Media::with_filter);
        wrap.into_iter().fold(filtered, Media::with_wrap)
    }
}
