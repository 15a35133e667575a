//! The options that decide what a shader is: its macros, includes and textures.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, ValueHint};
use screentone::{Error, Filter, Loader, Shader, Texture, Wrap};

use super::parse::{assignment, folder};
use crate::output::is_standard_stream;
use crate::report;

#[derive(Args, Default)]
#[command(next_help_heading = "GLSL")]
pub struct Loading {
    /// Bind a PNG, JPEG or WebP image to a sampler, such as iChannel0; repeatable
    #[arg(long = "texture", value_name = "NAME=FILE", value_parser = assignment)]
    textures: Vec<(String, String)>,
    /// How one texture, or each, is read between texels: nearest, linear or mipmap [default: mipmap]
    #[arg(long = "filter", value_name = "[NAME=]MODE", value_parser = mode::<FilterName>, requires = "textures")]
    filters: Vec<(Option<String>, FilterName)>,
    /// What lies outside one texture, or each: clamp, repeat or mirror [default: repeat]
    #[arg(long = "wrap", value_name = "[NAME=]MODE", value_parser = mode::<WrapName>, requires = "textures")]
    wraps: Vec<(Option<String>, WrapName)>,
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
    let (name, mode) =
        text.split_once('=').map_or((None, text), |(name, mode)| (Some(name.trim().to_owned()), mode));
    T::from_str(mode.trim(), true).map(|mode| (name, mode)).map_err(|_| {
        let names = T::value_variants()
            .iter()
            .filter_map(|mode| Some(mode.to_possible_value()?.get_name().to_owned()));
        format!("the modes are {}", names.collect::<Vec<_>>().join(", "))
    })
}

/// The last mode that names this sampler, or else the last that names none.
fn mode_for<T: Copy>(sampler: &str, modes: &[(Option<String>, T)]) -> Option<T> {
    let last = |wanted| modes.iter().rfind(|(name, _)| name.as_deref() == wanted);
    last(Some(sampler)).or(last(None)).map(|&(_, mode)| mode)
}

impl Loading {
    pub fn texture_files(&self) -> impl Iterator<Item = &Path> {
        self.textures.iter().map(|(_, file)| Path::new(file))
    }

    /// A sampler that is given a mode, but no texture for it to apply to.
    fn idle_mode(&self) -> Option<&str> {
        let named = self.filters.iter().map(|(name, _)| name).chain(self.wraps.iter().map(|(name, _)| name));
        named
            .filter_map(Option::as_deref)
            .find(|name| self.textures.iter().all(|(sampler, _)| sampler != name))
    }

    /// Loads a shader, and shows its warnings.
    pub fn load_and_warn(&self, path: &Path) -> Result<Shader, Error> {
        if let Some(name) = self.idle_mode() {
            report::warning(&format!(
                "--filter and --wrap change nothing for `{name}`, which no --texture binds"
            ));
        }
        let shader = self.load(path)?;
        report::diagnostics(shader.warnings());
        Ok(shader)
    }

    pub fn load(&self, path: &Path) -> Result<Shader, Error> {
        self.bind(self.compile(path)?, |_| true)
    }

    /// With no textures yet.
    pub fn compile(&self, path: &Path) -> Result<Shader, Error> {
        let loader = self.include_folders.iter().fold(Loader::new(), Loader::include_folder);
        let loader = self.media_folders.iter().fold(loader, Loader::media_folder);
        let loader = self.pick.as_deref().into_iter().fold(loader, Loader::pick);
        let loader = self.textures.iter().fold(loader, |loader, (sampler, _)| loader.bound_later(sampler));
        let defines = self.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        let loader = defines.fold(loader, |loader, (name, value)| loader.define(name.trim(), value));
        if is_standard_stream(path) {
            loader.read("-", std::io::stdin().lock())
        } else {
            loader.file_or_preset(path)
        }
    }

    /// Binds the textures of the samplers that `applies` takes.
    pub fn bind(&self, shader: Shader, applies: impl Fn(&str) -> bool) -> Result<Shader, Error> {
        self.textures
            .iter()
            .filter(|(sampler, _)| applies(sampler))
            .try_fold(shader, |shader, (sampler, file)| {
                shader.with_texture(sampler, &self.texture(sampler, file)?)
            })
    }

    fn texture(&self, sampler: &str, file: &str) -> Result<Texture, Error> {
        let filter = match mode_for(sampler, &self.filters) {
            Some(FilterName::Nearest) => Filter::Nearest,
            Some(FilterName::Linear) => Filter::Linear,
            Some(FilterName::Mipmap) | None => Filter::Mipmap,
        };
        let wrap = match mode_for(sampler, &self.wraps) {
            Some(WrapName::Clamp) => Wrap::Clamp,
            Some(WrapName::Mirror) => Wrap::Mirror,
            Some(WrapName::Repeat) | None => Wrap::Repeat,
        };
        Ok(Texture::open(file)?.with_filter(filter).with_wrap(wrap))
    }
}
