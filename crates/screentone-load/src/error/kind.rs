//! The kinds of error, and the codes that they are printed as.

/// What kind of thing went wrong. Match on this rather than on an error's text, which may change in any release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A source does not follow the grammar.
    Syntax,
    /// A name or a value in a source is of the wrong kind.
    Type,
    /// A value in a source can leave its allowed range.
    Range,
    /// A stated limit is passed, other than that on loops.
    Budget,
    /// A pixel ran more loop iterations than it is allowed. Its code is `BUDGET` too.
    LoopSteps,
    /// A file, a name or an option cannot be used.
    Input,
    /// A value is for no uniform, or is out of its range.
    Uniform,
    /// A point lies outside what a material can be evaluated at.
    Uv,
    /// A material's IR has been edited.
    Ir,
    /// An IR is of another kind than a material's.
    Profile,
    /// A material is refused, inside a request or a scene's bindings.
    Material,
    /// A scene is refused.
    Scene,
    /// Bindings name something that their scene lacks.
    Reference,
    /// A stored file is of a version that this release cannot read.
    Version,
    /// This machine, or this build, cannot run the back end.
    Backend,
    /// Writing failed.
    Output,
    /// A render was cancelled.
    Cancelled,
    /// A render ran out of time.
    Timeout,
}

impl ErrorKind {
    /// The word that the command line and its JSON give for it.
    pub fn code(self) -> &'static str {
        match self {
            Self::Syntax => "SYNTAX",
            Self::Type => "TYPE",
            Self::Range => "RANGE",
            Self::Budget | Self::LoopSteps => "BUDGET",
            Self::Input => "INPUT",
            Self::Uniform => "UNIFORM",
            Self::Uv => "UV",
            Self::Ir => "IR",
            Self::Profile => "PROFILE",
            Self::Material => "MATERIAL",
            Self::Scene => "SCENE",
            Self::Reference => "REFERENCE",
            Self::Version => "VERSION",
            Self::Backend => "BACKEND",
            Self::Output => "OUTPUT",
            Self::Cancelled => "CANCELLED",
            Self::Timeout => "TIMEOUT",
        }
    }

    /// The code of a diagnostic that shows such an error about a file, at the place that names the file.
    #[cfg(feature = "glsl")]
    pub(crate) fn diagnostic_code(self) -> screentone_ir::Code {
        if self == Self::Budget { screentone_ir::Code::Budget } else { screentone_ir::Code::Input }
    }

    /// The kind for a code of a compiler or of a scene, whose specifications name their errors in that way.
    pub(crate) fn from_code(code: &str) -> Self {
        use ErrorKind::*;
        let specified =
            [Syntax, Type, Range, Budget, Uniform, Uv, Ir, Profile, Material, Scene, Reference, Version];
        specified.into_iter().find(|kind| kind.code() == code).unwrap_or(Input)
    }
}
