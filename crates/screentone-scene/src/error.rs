//! Why a scene or its bindings were refused.

use screentone_material::MaterialError;

pub(crate) type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    Input,
    Version,
    Budget,
    Reference,
    Transform,
    Camera,
    Geometry,
    Representation,
}

/// A broken rule. The message names the place in the JSON.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub(crate) code: Code,
    pub(crate) message: String,
}

impl Fault {
    /// `INPUT`, `VERSION`, `BUDGET` or `REFERENCE`; in a scene also `TRANSFORM`, `CAMERA`, `GEOMETRY` or
    /// `REPRESENTATION`.
    pub fn code(&self) -> &'static str {
        match self.code {
            Code::Input => "INPUT",
            Code::Version => "VERSION",
            Code::Budget => "BUDGET",
            Code::Reference => "REFERENCE",
            Code::Transform => "TRANSFORM",
            Code::Camera => "CAMERA",
            Code::Geometry => "GEOMETRY",
            Code::Representation => "REPRESENTATION",
        }
    }
}

/// Why [`prepare`](crate::prepare) refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BindingsError {
    /// The bindings are malformed, too large, or do not fit the scene.
    #[error(transparent)]
    Bindings(#[from] Fault),
    /// An entry's IR or uniform values were refused.
    #[error("in `bindings.bindings[{index}]`, {source}")]
    Material {
        /// Which entry.
        index: usize,
        /// Why.
        source: MaterialError,
    },
    /// The scene was refused.
    #[error("{0}")]
    Scene(#[source] Fault),
}

impl BindingsError {
    /// `INPUT`, `VERSION`, `BUDGET`, `REFERENCE`, `MATERIAL` or `SCENE`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Bindings(fault) => fault.code(),
            Self::Material { .. } => "MATERIAL",
            Self::Scene(_) => "SCENE",
        }
    }

    /// The code of the wrapped error, which is also the [source](std::error::Error::source).
    pub fn cause(&self) -> Option<&'static str> {
        match self {
            Self::Bindings(_) => None,
            Self::Material { source, .. } => Some(source.code()),
            Self::Scene(fault) => Some(fault.code()),
        }
    }
}
