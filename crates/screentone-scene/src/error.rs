//! The errors for an invalid scene or invalid bindings.

use screentone_material::MaterialError;

pub(crate) type Result<T> = std::result::Result<T, ValidationError>;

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

/// A rule of the format that the data breaks. The message names the place in the JSON.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ValidationError {
    pub(crate) code: Code,
    pub(crate) message: String,
}

impl ValidationError {
    /// Returns the error's code, which is `INPUT`, `VERSION`, `BUDGET` or `REFERENCE`. In a scene it may also be
    /// `TRANSFORM`, `CAMERA`, `GEOMETRY` or `REPRESENTATION`.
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
    Bindings(#[from] ValidationError),
    /// An entry's IR or uniform values were refused.
    #[error("in `bindings.bindings[{index}]`, {source}")]
    Material {
        /// The index of the entry.
        index: usize,
        /// What was wrong with it.
        source: MaterialError,
    },
    /// The scene was refused.
    #[error("{0}")]
    Scene(#[source] ValidationError),
}

impl BindingsError {
    /// Returns the error's code, which is `INPUT`, `VERSION`, `BUDGET`, `REFERENCE`, `MATERIAL` or `SCENE`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Bindings(error) => error.code(),
            Self::Material { .. } => "MATERIAL",
            Self::Scene(_) => "SCENE",
        }
    }

    /// Returns the code of the wrapped error, which is also the [source](std::error::Error::source).
    pub fn cause(&self) -> Option<&'static str> {
        match self {
            Self::Bindings(_) => None,
            Self::Material { source, .. } => Some(source.code()),
            Self::Scene(error) => Some(error.code()),
        }
    }
}
