//! Frames that arrive one at a time from another program.

use crate::Inputs;

/// A later frame than this has been sought, and is not the next. It leaves room for a film of one frame a second.
const MAX_GAP_SECONDS: f64 = 1.5;

/// The clock of a live stream, such as a camera's or a video editor's, whose earlier frames cannot be asked for again.
///
/// A [`Renderer`](crate::Renderer) usually draws feedback by replaying every step with the inputs that it is given. In a
/// stream each picture is one step instead, and builds on the picture before, whatever inputs that had. A time that is
/// not later than the last, a jump of more than 1.5 s or another size starts the feedback again.
///
/// ```
/// # #[cfg(feature = "glsl")] {
/// use screentone::{Renderer, Shader, Stream, Texture};
///
/// let shader = Shader::compile("sum.glsl", r#"
///     #iChannel1 "self"
///     void mainImage(out vec4 sum, vec2 at) { sum = texture(iChannel0, at) + texture(iChannel1, at); }"#)?;
/// let mut renderer = Renderer::new(&shader)?;
/// let mut stream = Stream::new();
/// let mut sums = Vec::new();
/// for (seconds, level) in [(0.0, 1), (0.04, 20), (0.08, 100)] {
///     let mut inputs = shader.with_inputs(&[Texture::from_rgba(1, 1, &[level; 4])?])?.inputs();
///     stream.advance(inputs.set_time(seconds)?);
///     sums.push(renderer.render(&inputs)?.rgba()[0]);
/// }
/// assert_eq!(sums, [1, 21, 121]);
/// # }
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Stream {
    last: Option<Frame>,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    seconds: f64,
    step: u32,
    rate: f64,
    size: (u32, u32),
}

impl Stream {
    /// A stream that has had no frame.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes these inputs the next frame. Set their time and size first, and draw every frame with one renderer.
    ///
    /// The shader sees the frames counted, and the time since the last one unless a
    /// [step rate](Inputs::set_step_rate) is set.
    pub fn advance(&mut self, inputs: &mut Inputs) {
        let seconds = inputs.time();
        let size = inputs.size();
        let is_followed = |last: &Frame| {
            let gap = seconds - last.seconds;
            last.size == size && gap > 0.0 && gap <= MAX_GAP_SECONDS
        };
        let (step, rate) = match self.last.filter(is_followed) {
            Some(last) => (last.step.saturating_add(1), (seconds - last.seconds).recip()),
            None => {
                let rate = self.last.map_or(inputs.frame_rate(), |last| last.rate);
                // Feedback starts from nothing at step 0. Any other shader is nearly where playing would have brought it.
                let has_feedback = inputs.shader.project().pipeline.has_feedback();
                (if has_feedback { 0 } else { (seconds * rate).round() as u32 }, rate)
            }
        };
        inputs.follow_rate(rate, None);
        inputs.timeline.live_step = Some(step);
        self.last = Some(Frame { seconds, step, rate, size });
    }
}
