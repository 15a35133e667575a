//! A compiled shader.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use screentone_ir::{Pass, Pipeline};
use screentone_material::{Limits, Material, Profile};

use crate::{Control, Diagnostic, Error, ErrorKind, Inputs, Language, Loader};

/// A source that compiled. Clones are cheap, and it can be shared between threads.
#[derive(Clone)]
pub struct Shader(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub name: String,
    pub source: Arc<str>,
    pub warnings: Vec<Diagnostic>,
    pub controls: Vec<Control>,
    pub pipeline: Pipeline,
    pub body: Body,
}

pub(crate) enum Body {
    Material(Box<Material>),
    #[cfg(feature = "glsl")]
    Glsl(Arc<crate::glsl::Glsl>),
}

/// How much of its budgets a material uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    nodes: u32,
    depth: u32,
    charge: u32,
    profile: Profile,
}

impl Cost {
    /// The nodes of the final expression, repeats counted.
    pub fn nodes(self) -> u32 {
        self.nodes
    }

    /// The longest chain of nodes in it.
    pub fn depth(self) -> u32 {
        self.depth
    }

    /// The nodes made or copied in the whole source, unused definitions included.
    pub fn charge(self) -> u32 {
        self.charge
    }

    /// The most of each that this material may use.
    pub fn limits(self) -> Self {
        let Limits { charge, depth, .. } = self.profile.limits();
        Self { nodes: charge, depth, charge, ..self }
    }
}

impl Shader {
    /// Compiles a source; see [`Loader::compile`].
    pub fn compile(name: &str, source: &str) -> Result<Self, Error> {
        Loader::new().compile(name, source)
    }

    /// Reads a file and compiles it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().open(path)
    }

    /// Compiles one of the [`presets`](crate::presets).
    pub fn preset(name: &str) -> Result<Self, Error> {
        Loader::new().preset(name)
    }

    pub(crate) fn of_material(name: &str, material: Material) -> Self {
        let source = Arc::from(material.source());
        Self(Arc::new(Compiled {
            name: name.to_owned(),
            warnings: material
                .warnings()
                .iter()
                .map(|warning| Diagnostic::new(name, &source, warning.clone()))
                .collect(),
            controls: material.controls().into_iter().map(Control).collect(),
            pipeline: Pass { program: Arc::new(material.program()), channels: Vec::new() }.into(),
            source,
            body: Body::Material(Box::new(material)),
        }))
    }

    /// The material, or an error that says what only a material can be.
    pub(crate) fn material(&self, used: &str) -> Result<&Material, Error> {
        let material = match &self.0.body {
            Body::Material(material) => Some(&**material),
            #[cfg(feature = "glsl")]
            Body::Glsl(_) => None,
        };
        material.ok_or_else(|| {
            Error::new(
                ErrorKind::Input,
                format!("`{}` is GLSL, and only a material can be {used}", self.name()),
            )
        })
    }

    /// The name that it was compiled under: for a file, its path.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// Its language.
    pub fn language(&self) -> Language {
        if matches!(self.0.body, Body::Material(_)) { Language::Material } else { Language::Glsl }
    }

    /// What may be wrong with it, though it compiled.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The values that it lets you set, in the order declared. What GLSL is provided with is left out.
    pub fn controls(&self) -> &[Control] {
        &self.0.controls
    }

    /// Whether it has passes that draw to buffers. Its time then moves in whole frames, and a picture may take
    /// every frame before it to draw.
    pub fn has_buffers(&self) -> bool {
        !self.0.pipeline.buffers.is_empty()
    }

    /// For a material, how much of its budgets it uses.
    pub fn cost(&self) -> Option<Cost> {
        let material = self.material("measured").ok()?;
        Some(Cost {
            nodes: material.nodes(),
            depth: material.depth(),
            charge: material.charge(),
            profile: material.profile(),
        })
    }

    /// Its default values, at time 0 and at the default size: 1024×1024 for a material, 1280×720 for GLSL.
    pub fn inputs(&self) -> Inputs {
        Inputs::new(
            self,
            if self.language() == Language::Material { Material::DEFAULT_SIZE } else { [1280, 720] },
        )
    }

    /// The seconds after which its picture repeats: its `@loop`, or the time that a material's `phase` takes
    /// to cross its range.
    pub fn period(&self) -> Option<f64> {
        #[cfg(feature = "glsl")]
        if let Some(glsl) = self.glsl() {
            return glsl.period;
        }
        let material = self.material("played").ok()?;
        material.period().or_else(|| {
            let (name, rate) = material.clock()?;
            let range = self.controls().iter().find(|control| control.name() == name)?.range()?;
            Some((range.end() - range.start()) / rate).filter(|&seconds| seconds > 0.0)
        })
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("name", &self.name()).finish_non_exhaustive()
    }
}
