//! The programs and sites whose shaders run unchanged.

use std::fmt;
use std::str::FromStr;

use screentone_load::hosts;

use crate::Error;

/// A program or a site that GLSL is written for. It decides which uniforms, samplers and passes a shader is given.
///
/// It is recognised from the source, unless [`Loader::host`](crate::Loader::host) names one. It parses from its
/// [name](Self::name), and displays as its makers write it.
///
/// ```
/// use screentone::{Host, Shader};
///
/// let shader = Shader::compile("tweet.glsl", "o.rg = FC.xy / r;")?;
/// assert_eq!(shader.host(), Some("twigl".parse::<Host>()?));
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Host(&'static hosts::Host);

impl Host {
    /// Every host, by name.
    pub fn all() -> impl Iterator<Item = Self> {
        let mut all: Vec<Self> = hosts::RECOGNISED.iter().copied().map(Self).collect();
        all.sort_by_key(|host| host.name());
        all.into_iter()
    }

    /// The word that `--host` takes, such as `sandbox`.
    pub fn name(self) -> &'static str {
        self.0.name
    }
}

impl FromStr for Host {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        hosts::named(name).map(Self)
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Host {}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.title)
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Host({})", self.name())
    }
}
