//! A compiled shader.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use screentone_load::Project;
use screentone_material::{Limits, Material, Profile};

#[cfg(feature = "glsl")]
use crate::media::Programme;
use crate::scene::Scene;
use crate::{Control, Diagnostic, Error, ErrorKind, Inputs, Language, Loader, Reference};

/// A source that compiled, or a [scene](Self::scene). Clones are cheap, and it can be shared between threads.
#[derive(Clone)]
pub struct Shader(pub(crate) Arc<Loaded>);

/// A project, with those of its parts that the public interface lends out in types of its own.
pub(crate) struct Loaded {
    project: Project,
    warnings: Vec<Diagnostic>,
    controls: Vec<Control>,
    /// Those of the main source come first.
    #[cfg(feature = "text")]
    pub atlases: Vec<crate::Atlas>,
    /// The includes, passes and fonts that were read.
    source_files: Vec<PathBuf>,
    image_files: Vec<PathBuf>,
    references: Arc<[Reference]>,
    #[cfg_attr(not(feature = "glsl"), expect(dead_code, reason = "it is empty"))]
    programme: Programme,
    /// What is drawn in place of the project's pass, if it is a scene.
    pub scene: Option<Arc<Scene>>,
}

/// Only GLSL plays anything.
#[cfg(not(feature = "glsl"))]
type Programme = ();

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

    /// The shader of a project that was loaded from this disk.
    pub(crate) fn loaded(project: Project, disk: crate::disk::Disk) -> Self {
        #[cfg(feature = "glsl")]
        let programme = Programme::of_source(&project, &disk.played);
        #[cfg(not(feature = "glsl"))]
        let programme = ();
        Self::new(
            project,
            Vec::from_iter(disk.sources_read),
            Vec::from_iter(disk.media_read),
            disk.references.into(),
            programme,
            None,
        )
    }

    /// The shader of a scene, which was made from these files besides its own.
    pub(crate) fn of_scene(project: Project, scene: Scene, files: Vec<PathBuf>) -> Self {
        #[cfg(feature = "glsl")]
        let programme = Programme::default();
        #[cfg(not(feature = "glsl"))]
        let programme = ();
        Self::new(project, files, Vec::new(), Arc::default(), programme, Some(Arc::new(scene)))
    }

    /// The same source with other inputs.
    pub(crate) fn rebound(&self, project: Project, programme: Programme) -> Self {
        Self::new(
            project,
            self.0.source_files.clone(),
            self.0.image_files.clone(),
            self.0.references.clone(),
            programme,
            self.0.scene.clone(),
        )
    }

    #[cfg(feature = "glsl")]
    pub(crate) fn programme(&self) -> &Programme {
        &self.0.programme
    }

    fn new(
        project: Project,
        source_files: Vec<PathBuf>,
        image_files: Vec<PathBuf>,
        references: Arc<[Reference]>,
        programme: Programme,
        scene: Option<Arc<Scene>>,
    ) -> Self {
        Self(Arc::new(Loaded {
            warnings: project.warnings(),
            controls: project.controls.iter().cloned().map(Control).collect(),
            #[cfg(feature = "text")]
            atlases: project
                .passes
                .iter()
                .rev()
                .flat_map(|pass| &pass.atlases)
                .cloned()
                .map(crate::Atlas)
                .collect(),
            project,
            source_files,
            image_files,
            references,
            programme,
            scene,
        }))
    }

    pub(crate) fn project(&self) -> &Project {
        &self.0.project
    }

    /// The material, or an error that says what only a material can be.
    pub(crate) fn material(&self, used: &str) -> Result<&Material, Error> {
        self.refuse_scene(used)?;
        if let Some(map) = self.map().filter(|&map| map != crate::Map::Color) {
            let message = format!("only a whole material can be {used}, and not its {map} map alone");
            return Err(Error::new(ErrorKind::Input, message));
        }
        self.project().material().ok_or_else(|| {
            Error::new(
                ErrorKind::Input,
                format!("`{}` is GLSL, and only a material can be {used}", self.name()),
            )
        })
    }

    /// The name that it was compiled under: for a file, its path.
    pub fn name(&self) -> &str {
        &self.project().name
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.project().source
    }

    /// Its language.
    pub fn language(&self) -> Language {
        self.project().language()
    }

    /// For GLSL, the program or the site that it is written for.
    #[cfg(feature = "glsl")]
    pub fn host(&self) -> Option<crate::Host> {
        self.project().host?.parse().ok()
    }

    /// Whether any of its passes compiled only as desktop GLSL, which a phone and WebGL do not have.
    #[cfg(feature = "glsl")]
    pub fn needs_desktop_glsl(&self) -> bool {
        self.project().units().iter().any(|unit| unit.anatomy.needs_desktop)
    }

    /// What may be wrong with it, though it compiled. [`Inputs::warnings`] leaves out what your values have mended.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The values that it lets you set, in the order declared. What GLSL is provided with is left out.
    pub fn controls(&self) -> &[Control] {
        &self.0.controls
    }

    /// The name of each of its text directives, and the text that the source gives it. [`Inputs::set`] gives another.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        #[cfg(feature = "text")]
        let texts =
            self.0.atlases.iter().map(|atlas| (atlas.0.name.as_str(), atlas.0.directive.default_text()));
        #[cfg(not(feature = "text"))]
        let texts = std::iter::empty();
        let mut seen = HashSet::new();
        texts.filter(move |&(name, _): &(&str, &str)| seen.insert(name))
    }

    /// Whether it has passes that draw to buffers. Its time then moves in whole frames, and a picture may take
    /// every frame before it to draw.
    pub fn has_buffers(&self) -> bool {
        !self.project().pipeline.buffers.is_empty()
    }

    /// For a material, how much of its budgets it uses.
    pub fn cost(&self) -> Option<Cost> {
        let material = self.project().material()?;
        Some(Cost {
            nodes: material.nodes(),
            depth: material.depth(),
            charge: material.charge(),
            profile: material.profile(),
        })
    }

    /// A shader that draws one of this one's variables in place of its colour, as that is after a line.
    ///
    /// `name` may choose a part, as `hit.normal` and `p.xz` do. `file` names an include or a pass, and with none the line
    /// is of the source that draws the picture. A number is drawn as grey, and a vector as red, green and blue. If the
    /// line runs more than once the last time counts, and a pixel that never runs it is transparent black.
    ///
    /// ```
    /// # #[cfg(feature = "glsl")] {
    /// use screentone::{Renderer, Shader};
    ///
    /// let source = "void mainImage(out vec4 colour, vec2 pixel) {\n float fog = .2;\n colour = vec4(1. - fog);\n}";
    /// let shown = Shader::compile("fog.glsl", source)?.showing("fog", None, 2)?;
    /// let picture = Renderer::new(&shown)?.render(shown.inputs().set_size(1, 1)?)?;
    /// assert_eq!(picture.rgba(), [51, 51, 51, 255]);
    /// # }
    /// # Ok::<(), screentone::Error>(())
    /// ```
    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material has one pass"))]
    pub fn showing(&self, name: &str, file: Option<&str>, line: usize) -> Result<Self, Error> {
        self.refuse_scene("looked inside")?;
        let show = || self.project().showing(name, file, line);
        let (project, copied) = stacker::grow(screentone_ir::Valid::STACK_BYTES, show)?;
        #[cfg(feature = "glsl")]
        let programme = match copied {
            Some(pass) => self.programme().with_copied_pass(pass, self.project().pipeline.buffers.len()),
            None => self.programme().clone(),
        };
        #[cfg(not(feature = "glsl"))]
        let programme = ();
        Ok(self.rebound(project, programme))
    }

    /// The same shader with its inks in place of its colour, if it has any.
    pub(crate) fn drawing_inks(&self) -> Self {
        let mut project = self.project().clone();
        if let Some(inks) = self.project().inks() {
            project.pipeline.image.program = inks.clone();
        }
        self.with_project(project)
    }

    /// Its default values, at time 0 and at the default size: 1024×1024 for a material, 1280×720 for GLSL, or that
    /// of the first [input](Self::with_inputs).
    pub fn inputs(&self) -> Inputs {
        Inputs::new(self)
    }

    /// The seconds after which its picture repeats: its `@loop`, or the time that a material's `phase` takes
    /// to cross its range. A scene repeats when all its materials do.
    pub fn period(&self) -> Option<f64> {
        self.project().period()
    }
}

/// Passes, images and files.
impl Shader {
    /// The names of the samplers that a texture can be bound to.
    pub fn samplers(&self) -> impl Iterator<Item = &str> {
        self.project().free_samplers()
    }

    /// The names of the samplers that still wait for a picture, in its host's order.
    pub fn free_inputs(&self) -> impl Iterator<Item = &str> {
        self.project().vacant_inputs().map(|(name, _)| name)
    }

    /// The other sources that it was compiled from, includes and passes, by the names that diagnostics give them.
    /// The tabs of an export are not files, and are left out.
    pub fn includes(&self) -> impl Iterator<Item = &str> {
        let separate = self.project().outline.sources.iter().filter(|source| source.is_separate);
        separate.map(|source| source.name.as_str())
    }

    /// The name and the text of each GLSL source that it was compiled from. A tab of an export is named as
    /// `toy.json#Buffer A` is.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.project().outline.sources.iter().map(|source| (source.name.as_str(), &*source.text))
    }

    /// The names of those that are passes, in the order that they run. The last draws the picture.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.project().outline.passes.iter().map(String::as_str)
    }

    /// The same two lists, in the form that [`Error::outline`] has them for a source that is refused.
    #[doc(hidden)]
    pub fn outline(&self) -> &crate::Outline {
        &self.project().outline
    }

    /// Each time that its sources name a file. With [`Loader::relocate`], it can be compiled on another machine.
    #[doc(hidden)]
    pub fn references(&self) -> &[Reference] {
        &self.0.references
    }

    /// The files that lines such as `#iChannel0` have bound.
    pub fn images(&self) -> impl Iterator<Item = &Path> {
        self.0.image_files.iter().map(PathBuf::as_path)
    }

    /// Every other file that it was made from: its includes, passes, fonts, images, clips and sounds.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let named = self.0.source_files.iter().map(PathBuf::as_path).chain(self.images());
        #[cfg(feature = "glsl")]
        let named = {
            let is_new = |file: &&Path| {
                !self.images().any(|image| std::path::absolute(image).is_ok_and(|image| image == *file))
            };
            named.chain(self.programme().files().filter(is_new))
        };
        named
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader").field("name", &self.name()).finish_non_exhaustive()
    }
}
