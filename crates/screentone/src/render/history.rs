//! Bringing a shader's buffers to a step, by replaying its timeline.

use std::sync::atomic::AtomicU64;

use screentone_cpu::Cancel;
use screentone_ir::Texture;
use screentone_load::{Moment, Past};

use super::engine::Engine;
use crate::{Animation, Error, ErrorKind};

/// The most bytes in all of a shader's buffers.
const MAX_BYTES: u64 = 4 << 30;

/// An engine, and the step that its buffers hold.
pub struct History {
    pub engine: Box<dyn Engine>,
    /// It is `None` before the first step, and after one that failed.
    reached: Option<Reached>,
}

struct Reached {
    step: u32,
    sizes: Vec<[u32; 2]>,
    past: Past,
}

/// Refuses buffers that are too large, or a step that is too late, before anything is allocated.
pub fn validate(moment: &Moment) -> Result<(), Error> {
    let pipeline = &moment.pipeline;
    if pipeline.buffers.is_empty() {
        return Ok(());
    }
    let sizes = moment.buffer_sizes();
    let mut thirds: u128 = 0;
    for (buffer, [width, height]) in sizes.iter().copied().enumerate() {
        // A buffer is two images of 16 bytes a texel, and mip levels add a third to each.
        let image = 16 * u128::from(width) * u128::from(height);
        thirds += 2 * image * if pipeline.has_mipmaps(buffer) { 4 } else { 3 };
    }
    let bytes = thirds / 3;
    if bytes > MAX_BYTES.into() || sizes.as_flattened().iter().any(|&side| side > Texture::MAX_SIDE) {
        let [width, height] = moment.timeline.size;
        let message = format!(
            "at {width}x{height} the buffers take {} MiB; the limits are {} MiB together, and {} texels a side",
            bytes.div_ceil(1 << 20),
            MAX_BYTES >> 20,
            Texture::MAX_SIDE
        );
        return Err(Error::new(ErrorKind::Budget, message));
    }
    let rate = moment.timeline.step_rate();
    if rate <= 0.0 {
        return Err(Error::uniform(format!("buffers need a frame rate above 0, not {rate}")));
    }
    let replays = pipeline.has_feedback() && moment.timeline.live_step.is_none();
    if replays && moment.step() >= Animation::MAX_FRAMES.into() {
        let limit = Animation::MAX_FRAMES;
        let message =
            format!("each frame needs the one before, and this time lies past the limit of {limit} frames");
        return Err(Error::new(ErrorKind::Budget, message));
    }
    Ok(())
}

impl History {
    pub fn new(engine: Box<dyn Engine>) -> Self {
        Self { engine, reached: None }
    }

    /// The step that the buffers hold, if it lies on the way to this moment in the moment's own timeline.
    fn resumable(&self, moment: &Moment) -> Option<u32> {
        let reached = self.reached.as_ref()?;
        // Past the last number, steps can no longer be told apart by it.
        let is_on_the_way = f64::from(reached.step) <= moment.step() && reached.step < u32::MAX;
        if is_on_the_way && reached.past == moment.at_step(reached.step).past() {
            Some(reached.step)
        } else {
            None
        }
    }

    /// How many rows of buffers are drawn for this many pictures, in order, from `first` to `last`.
    pub fn rows(&self, first: &Moment, last: &Moment, pictures: u64, may_resume: bool) -> u64 {
        let held = if may_resume { self.resumable(first) } else { None };
        let start = held.map_or(0, |step| u64::from(step) + 1);
        let steps = (last.step() as u64).saturating_add(1).saturating_sub(start);
        let replays = first.pipeline.has_feedback() && first.timeline.live_step.is_none();
        let steps = if replays { steps } else { steps.min(pictures) };
        steps.saturating_mul(first.buffer_sizes().iter().map(|&[_, height]| u64::from(height)).sum())
    }

    /// Makes the engine ready to draw the picture of this moment. `play` gives each step its clips and sounds, in order,
    /// and this moment last.
    pub fn reach(
        &mut self,
        moment: &mut Moment,
        play: &mut dyn FnMut(&mut Moment) -> Result<(), Error>,
        rows_drawn: &AtomicU64,
        stop: &Cancel,
    ) -> Result<(), Error> {
        validate(moment)?;
        let wanted = moment.step() as u32;
        let held = self.resumable(moment);
        if held != Some(wanted) {
            let sizes = moment.buffer_sizes();
            let has_sizes = self.reached.take().is_some_and(|reached| reached.sizes == sizes);
            if moment.timeline.live_step.is_some() {
                if !has_sizes || wanted == 0 {
                    self.engine.reset(&sizes)?;
                }
                play(moment)?;
                self.step(moment, rows_drawn, stop)?;
            } else if moment.pipeline.has_feedback() {
                if held.is_none() {
                    self.engine.reset(&sizes)?;
                }
                for step in held.map_or(0, |step| step + 1)..=wanted {
                    let mut earlier = moment.at_step(step);
                    play(&mut earlier)?;
                    self.step(&earlier, rows_drawn, stop)?;
                }
            } else {
                if !has_sizes {
                    self.engine.reset(&sizes)?;
                }
                play(moment)?;
                self.step(moment, rows_drawn, stop)?;
            }
            self.reached = Some(Reached { step: wanted, sizes, past: moment.past() });
        }
        // The picture's own pass may have another image though the buffers have not changed.
        play(moment)?;
        self.engine.bind(&moment.pipeline)
    }

    fn step(&mut self, moment: &Moment, rows_drawn: &AtomicU64, stop: &Cancel) -> Result<(), Error> {
        self.engine.bind(&moment.pipeline)?;
        self.engine.press(&moment.keys())?;
        for buffer in 0..moment.pipeline.buffers.len() {
            let drawn = self.engine.draw_buffer(buffer, &moment.words(buffer), rows_drawn, stop);
            drawn.map_err(|error| moment.project.place_error(buffer, error))?;
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "glsl"))]
mod tests {
    use screentone_glsl::File;
    use screentone_ir::Precision;
    use screentone_load::Formula;
    use screentone_load::glsl::{PassSource, load};

    use crate::disk::{Disk, Search};
    use crate::{Renderer, Shader};

    #[test]
    fn a_pass_is_drawn_with_its_own_size_precision_and_defines() {
        let file = |name: &str, text: &str| File { name: name.to_owned(), text: text.into() };
        let buffer = PassSource {
            size: [Formula::WIDTH / 2.0, 3.0.into()],
            precision: Precision::Byte,
            defines: vec![("LEVEL".into(), "7.".into())],
            ..PassSource::new(file(
                "a.glsl",
                "void main() { gl_FragColor = vec4(iResolution.xy / 255., LEVEL, .3); }",
            ))
        };
        let image = "#iChannel0 \"a.glsl\"
            #ifdef LEVEL
            #error
            #endif
            void main() {
                vec4 texel = texelFetch(iChannel0, ivec2(0), 0) * 255.;
                gl_FragColor = gl_FragCoord.x < 1. ? round(texel * 8.) / 8. : vec4(iChannelResolution[0], iResolution.x);
            }";
        let search = Search { unsaved: vec![("a.glsl".into(), String::new())], ..Search::default() };
        let passes = vec![buffer, PassSource::new(file("main.glsl", image))];
        let mut disk = Disk::new(&search, "main.glsl".as_ref(), image);
        let project = load(passes, &mut disk, &Default::default());
        let shader = Shader::loaded(project.unwrap(), disk);

        let mut renderer = Renderer::builder(&shader).alpha(true).build().unwrap();
        let pixels = renderer.render_floats(shader.inputs().set_size(9, 1).unwrap()).unwrap();
        assert_eq!(pixels[..8], [4.0, 3.0, 255.0, 77.0, 4.0, 3.0, 1.0, 9.0]);
    }
}
