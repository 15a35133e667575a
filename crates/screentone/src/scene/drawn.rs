//! A scene that is ready to draw, and the clocks of its materials.

use std::sync::Arc;

use screentone_ir::{self as ir, FunctionBuilder, Program, Type};
use screentone_load::hosts::material;
use screentone_load::{Clock, Origin, Outline, Pass, Project, Sampling, Timeline};
use screentone_scene::{Bound, World};

use crate::{Error, ErrorKind};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
/// A scene's period is at most this many of its slowest material's.
const MAX_REPEATS: u32 = 64;
/// Two materials repeat together if they are within this share of a period of it. A `phase` often ends at 6.2832.
const PERIOD_TOLERANCE: f64 = 1e-4;

pub(crate) struct Scene {
    pub world: Arc<World>,
    /// Each of the world's bound materials, as if it were drawn alone with the values of its binding.
    materials: Vec<(Project, Timeline)>,
}

impl Scene {
    pub fn new(world: World) -> Result<Self, Error> {
        let materials = world.bound.iter().map(alone).collect::<Result<_, _>>()?;
        Ok(Self { world: Arc::new(world), materials })
    }

    pub fn materials(&self) -> Vec<screentone_raster::Material> {
        let material =
            |((project, timeline), bound): (&(Project, Timeline), &Bound)| screentone_raster::Material {
                program: project.pipeline.image.program.clone(),
                size: timeline.size,
                repeats: bound.repeats,
            };
        self.materials.iter().zip(&self.world.bound).map(material).collect()
    }

    /// The bits of the uniforms of each material in turn, at a time.
    pub fn words(&self, seconds: f64) -> Vec<u32> {
        self.materials.iter().flat_map(|(project, timeline)| timeline.at(project, seconds).words(0)).collect()
    }

    /// The id and the period of each material whose colour moves.
    pub fn periods(&self) -> impl Iterator<Item = (&str, f64)> {
        let moving = self.materials.iter().filter(|(project, _)| project.shows_its_clock());
        moving.filter_map(|(project, _)| Some((project.name.as_str(), project.period()?)))
    }

    /// What playing moves, if any material moves.
    fn clock(&self) -> Option<Clock> {
        let periods = Vec::from_iter(self.periods().map(|(_, period)| period));
        let longest = periods.iter().copied().reduce(f64::max)?;
        let is_whole = |turns: f64| (turns - turns.round()).abs() <= PERIOD_TOLERANCE;
        let mut lengths = (1..=MAX_REPEATS).map(|repeats| f64::from(repeats) * longest);
        let period = lengths.find(|length| periods.iter().all(|period| is_whole(length / period)));
        Some(Clock::Time { period })
    }

    /// The project that gives it a name, a size and a clock, and so lets it take the path of any other picture.
    pub fn project(&self, name: &str, source: &str) -> Project {
        let blank = FunctionBuilder::new("scene", &[], &[Type::F32; 4]).finish();
        let program = Program { functions: vec![blank], ..Program::default() };
        let program = Arc::new(program.validate().expect("a function may be empty"));
        let pass = Pass {
            name: name.to_owned(),
            title: String::new(),
            size: Pass::FULL_SIZE,
            uniforms: Vec::new(),
            samplers: Vec::new(),
            atlases: Vec::new(),
        };
        Project {
            name: name.to_owned(),
            source: source.into(),
            host: None,
            pipeline: ir::Pass { program, channels: Vec::new() }.into(),
            passes: vec![pass],
            sound: None,
            map: None,
            normals: Default::default(),
            controls: Vec::new(),
            settable: Vec::new(),
            inputs: Vec::new(),
            sampling: Sampling::MIPMAP_REPEATING,
            mouse: [0.0; 2],
            clock: self.clock(),
            default_size: DEFAULT_SIZE,
            compiler_warnings: Vec::new(),
            latest_atlases: Arc::default(),
            outline: Outline::default(),
            origin: Origin::Scene,
        }
    }
}

fn alone(Bound { id, evaluator, .. }: &Bound) -> Result<(Project, Timeline), Error> {
    let project = material::project(id, evaluator.material().clone());
    if let Some(sampler) = project.pipeline.image.program.samplers.first() {
        let message = format!(
            "the material bound to `{id}` reads the image `{}`, and a scene has no images to give it",
            sampler.name
        );
        return Err(Error::new(ErrorKind::Material, message));
    }
    let mut timeline = Timeline::new(&project);
    let mut values = evaluator.values().iter().copied();
    for (index, control) in project.controls.iter().enumerate() {
        timeline.set_control(index, None, values.by_ref().take(control.default.len()).collect());
    }
    Ok((project, timeline))
}
