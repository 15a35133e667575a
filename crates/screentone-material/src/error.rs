//! The errors for bad data: an IR, uniform values or a request. Errors in a source are diagnostics instead.

use screentone_ir::Diagnostic;

/// Why an IR or a set of uniform values was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MaterialError {
    /// The data has too many values, too many levels or too long a string.
    #[error("{0}")]
    Budget(String),
    /// An object has too many keys, or an array too many items.
    #[error("{0}")]
    Input(String),
    /// The IR is not what its source compiles to.
    #[error("{0}")]
    Ir(String),
    /// The IR's source does not compile.
    #[error("the IR's `source` does not compile at offset {}: {}", .0.span.start, .0.message)]
    Source(Box<Diagnostic>),
    /// A value is not a number within the range of a declared uniform.
    #[error("{0}")]
    Uniform(String),
}

impl MaterialError {
    /// Returns the error's code, which is `BUDGET`, `INPUT`, `IR` or `UNIFORM`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Budget(_) => "BUDGET",
            Self::Input(_) => "INPUT",
            Self::Ir(_) | Self::Source(_) => "IR",
            Self::Uniform(_) => "UNIFORM",
        }
    }

    /// Returns the code of the [diagnostic](Self::diagnostic), if there is one.
    pub fn cause(&self) -> Option<&'static str> {
        self.diagnostic().map(|diagnostic| diagnostic.code.as_str())
    }

    /// Returns why the IR's source does not compile, if that is what went wrong.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        match self {
            Self::Source(diagnostic) => Some(diagnostic),
            _ => None,
        }
    }
}

/// Why a sample was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EvaluationError {
    /// The request has the wrong shape.
    #[error("{0}")]
    Input(String),
    /// The material is of another format, version or profile.
    #[error("{0}")]
    Profile(String),
    /// The coordinates are not two numbers within ±1000.
    #[error("{0}")]
    Uv(String),
    /// A uniform is named `__proto__`.
    #[error("a uniform cannot be named `__proto__`, which JavaScript hosts reserve")]
    ReservedName,
    /// The material or the uniform values were refused.
    #[error("{0}")]
    Material(#[from] MaterialError),
}

impl EvaluationError {
    /// Returns the error's code, which is `INPUT`, `PROFILE`, `UV`, `BUDGET`, `MATERIAL` or `UNIFORM`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Input(_) => "INPUT",
            Self::Profile(_) => "PROFILE",
            Self::Uv(_) => "UV",
            Self::Material(MaterialError::Budget(_)) => "BUDGET",
            Self::ReservedName | Self::Material(MaterialError::Uniform(_)) => "UNIFORM",
            Self::Material(_) => "MATERIAL",
        }
    }

    /// Returns the code of the wrapped [`MaterialError`], if there is one.
    pub fn cause(&self) -> Option<&'static str> {
        match self {
            Self::Material(cause) => Some(cause.code()),
            _ => None,
        }
    }
}
