//! Bringing each pass to the moment before it is drawn, when its pixels can be traced.

use std::ops::ControlFlow;

use screentone_cpu::trace::{Pixel, Tracer};
use screentone_cpu::{self as cpu, Buffers, Format, Frame};
use screentone_ir::{Location, Pass};
use screentone_load::{Moment, Project};

use super::hazard::{Found, Hazard};
use super::probe::Place;
use crate::render::{Player, cpu_error, validate};
use crate::{Error, ErrorKind, Inputs};

/// A NaN is followed back through this many buffers.
const MAX_HOPS: usize = 8;

pub struct Replay<'a> {
    pub inputs: &'a Inputs,
    pub max_steps: u32,
    pub alpha: bool,
    pub stop: &'a cpu::Cancel,
}

/// A pass, with all that it reads in one frame.
pub struct Stage<'a> {
    pub replay: &'a Replay<'a>,
    pub moment: &'a Moment<'a>,
    /// Its position in the order that the passes run.
    pub index: usize,
    pub frame: Frame<'a>,
}

impl Stage<'_> {
    pub fn pass(&self) -> &Pass {
        self.moment.pipeline.passes().nth(self.index).expect("the pass exists")
    }

    pub fn name(&self) -> &str {
        &self.moment.project.passes[self.index].name
    }

    pub fn is_buffer(&self) -> bool {
        self.index < self.moment.pipeline.buffers.len()
    }

    pub fn tracer(&self) -> Tracer<'_> {
        let format = if self.is_buffer() { Format::Buffer } else { Format::Float };
        let nan_channels = if self.is_buffer() || self.replay.alpha { 4 } else { 3 };
        let project = self.moment.project;
        let is_authored =
            |location| project.material().is_some() || project.whereabouts(self.index, location).is_some();
        Tracer::new(self.pass(), cpu::Options { format, nan_channels, ..self.replay.options() }, &is_authored)
    }

    /// What has no location is placed at the start of the pass.
    pub fn place(&self, location: Option<Location>) -> Place {
        match location.and_then(|location| self.moment.project.whereabouts(self.index, location)) {
            Some(found) => Place { file: found.file.into(), line: found.line },
            None => Place { file: self.name().into(), line: 1 },
        }
    }

    pub fn explain(&self, error: &cpu::Error) -> Error {
        self.moment.project.place_error(self.index, cpu_error(error))
    }

    pub fn first_nan(&self, pixel: Pixel) -> Result<Option<Found>, Error> {
        let hazards = self
            .tracer()
            .hazards(&self.frame, pixel, self.replay.stop)
            .map_err(|error| self.explain(&error))?;
        Ok(hazards.iter().find(|hazard| hazard.made_nan).map(|hazard| Found::new(self, hazard)))
    }
}

impl Replay<'_> {
    pub fn project(&self) -> &Project {
        self.inputs.shader().project()
    }

    fn options(&self) -> cpu::Options {
        cpu::Options { max_steps: self.max_steps, ..cpu::Options::default() }
    }

    /// That is the picture's pass, unless this only shows the buffer of the main source.
    pub fn last_authored_pass(&self) -> usize {
        let passes = &self.project().passes;
        let picture = passes.len() - 1;
        passes.iter().position(|pass| pass.name == passes[picture].name).unwrap_or(picture)
    }

    fn size(&self, moment: &Moment, pass: usize) -> [u32; 2] {
        if pass < moment.pipeline.buffers.len() { moment.size(pass) } else { self.inputs.pixel_size().into() }
    }

    pub fn validate_pixel(&self, pass: usize, [x, y]: Pixel) -> Result<(), Error> {
        let [width, height] = self.size(&self.inputs.moment(), pass);
        if x < width && y < height {
            return Ok(());
        }
        let [right, bottom] = [width, height].map(|side| side - 1);
        let message = format!(
            "the pixel {x},{y} is outside the picture of {width}x{height}, which has the columns 0 to {right} and the rows 0 to {bottom}"
        );
        Err(Error::new(ErrorKind::Input, message))
    }

    pub fn at_pass<T>(
        &self,
        pass: usize,
        mut visit: impl FnMut(&Stage) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut outcome = None;
        self.each_pass(Some(pass), |stage| visit(stage).map(|visited| outcome = Some(visited)))?;
        Ok(outcome.expect("the pass exists"))
    }

    /// Visits one pass, or with none each, in the frame of the inputs.
    pub fn each_pass(
        &self,
        only: Option<usize>,
        mut visit: impl FnMut(&Stage) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.walk(|moment, pass, is_last_frame, buffers| {
            if is_last_frame && only.is_none_or(|only| only == pass) {
                self.staged(moment, pass, buffers, &mut visit)?;
            }
            if is_last_frame && only == Some(pass) {
                return Ok(ControlFlow::Break(()));
            }
            self.draw(moment, pass, buffers).map(ControlFlow::Continue)
        })
    }

    /// If a NaN was only read from a buffer, this finds the frame in which that first held one, and what made the one that
    /// is nearest to where it was read.
    pub fn follow(&self, mut found: Found) -> Result<Hazard, Error> {
        for _ in 0..MAX_HOPS {
            let Some((buffer, near)) = found.read_from else { break };
            let mut earlier = None;
            self.walk(|moment, pass, _, buffers| {
                self.draw(moment, pass, buffers)?;
                let surface = &buffers.surfaces()[1 + buffer];
                let Some(pixel) = (pass == buffer).then(|| surface.nearest_nan(near)).flatten() else {
                    return Ok(ControlFlow::Continue(()));
                };
                buffers.take_back(buffer);
                earlier = self.staged(moment, pass, buffers, |stage| stage.first_nan(pixel))?;
                Ok(ControlFlow::Break(()))
            })?;
            let Some(earlier) = earlier else { break };
            found = earlier;
        }
        Ok(found.hazard)
    }

    /// Gives `turn` each pass of each frame that leads up to that of the inputs, and says whether the frame is that one.
    fn walk(
        &self,
        mut turn: impl FnMut(&Moment, usize, bool, &mut Buffers) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut last = self.inputs.moment();
        validate(&last)?;
        let mut buffers = Buffers::new(&last.pipeline, self.options()).map_err(|error| cpu_error(&error))?;
        buffers.reset(&last.buffer_sizes()).map_err(|error| cpu_error(&error))?;
        let mut player = Player::default();
        let mut frame = |moment: &mut Moment, is_last: bool| -> Result<ControlFlow<()>, Error> {
            player.play(self.inputs, moment, &|| self.stop.is_cancelled())?;
            buffers.bind(&moment.pipeline).map_err(|error| cpu_error(&error))?;
            buffers.press(&moment.keys());
            for pass in 0..moment.pipeline.buffers.len() + usize::from(is_last) {
                if turn(moment, pass, is_last, &mut buffers)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        let replays = last.pipeline.has_feedback() && last.timeline.live_step.is_none();
        for step in 0..if replays { last.step() as u32 } else { 0 } {
            if frame(&mut last.at_step(step), false)?.is_break() {
                return Ok(());
            }
        }
        frame(&mut last, true).map(drop)
    }

    /// Draws a pass, if it is that of a buffer.
    fn draw(&self, moment: &Moment, pass: usize, buffers: &mut Buffers) -> Result<(), Error> {
        if pass == moment.pipeline.buffers.len() {
            return Ok(());
        }
        let drawn = buffers.draw(pass, &moment.words(pass), None, self.stop);
        drawn.map_err(|error| moment.project.place_error(pass, cpu_error(&error)))
    }

    fn staged<T>(
        &self,
        moment: &Moment,
        index: usize,
        buffers: &Buffers,
        visit: impl FnOnce(&Stage) -> T,
    ) -> T {
        let [width, height] = self.size(moment, index);
        let uniforms = moment.words(index);
        let frame = Frame {
            surfaces: buffers.surfaces(),
            apparent: moment.size(index),
            ..Frame::new(width, height, &uniforms)
        };
        visit(&Stage { replay: self, moment, index, frame })
    }
}
