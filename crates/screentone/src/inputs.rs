//! Which picture of a shader is wanted.

use std::ops::Range;

use screentone_cpu::Frame;
use screentone_load::text::suggestion;
use screentone_load::{Cadence, Curve, Moment, MousePath, Timeline};
use screentone_material::EvaluationError;

use crate::process::{on_pool, spare_pool};
use crate::{Control, Diagnostic, Error, ErrorKind, MousePoint, Setting, Shader, Theme};

/// The size, the time and the values of one picture. [`Shader::inputs`] makes them.
///
/// They are also a timeline. A value, a texture or a key can [change](Self::change) at a time, and a shader with
/// feedback then sees each earlier step as it was. A change that is refused leaves them as they were.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(crate) shader: Shader,
    pub(crate) timeline: Timeline,
    /// The width and height on paper, if the size was given in that way.
    pub(crate) inches: Option<[f64; 2]>,
    time: f64,
    /// In an animation this is the seconds since its first frame, which `time` leaves out.
    pub(crate) elapsed: f64,
    /// Whether the timeline's rate holds in an animation too, whatever that one's own is.
    is_rate_fixed: bool,
}

/// A material's colour at one point, worked out in binary64.
#[derive(Clone, Debug)]
pub struct Sample(screentone_material::Sample);

impl Sample {
    /// Red, green and blue in linear light, from 0 to 1.
    pub fn linear_rgb(&self) -> [f64; 3] {
        self.0.rgb()
    }

    /// The colour with the material, the values and the point that gave it, as JSON.
    pub fn to_json(&self) -> String {
        self.0.to_json().to_string()
    }
}

/// The size.
impl Inputs {
    /// The most pixels on a side of a picture.
    pub const MAX_SIDE: u32 = Frame::MAX_SIDE;

    pub(crate) fn new(shader: &Shader) -> Self {
        let timeline = Timeline::new(shader.project());
        #[cfg_attr(not(feature = "glsl"), expect(unused_mut, reason = "a material has no clip"))]
        let mut inputs = Self {
            shader: shader.clone(),
            timeline,
            inches: None,
            time: 0.0,
            elapsed: 0.0,
            is_rate_fixed: false,
        };
        #[cfg(feature = "glsl")]
        inputs.follow_lead();
        inputs
    }

    /// The shader that they are for.
    pub fn shader(&self) -> &Shader {
        &self.shader
    }

    /// The width and height that the shader sees.
    pub fn size(&self) -> (u32, u32) {
        self.timeline.size.into()
    }

    /// Sets the size in pixels. Each side is from 1 to [`Self::MAX_SIDE`]. [`Self::resize`] takes a size on paper.
    pub fn set_size(&mut self, width: u32, height: u32) -> Result<&mut Self, Error> {
        validate_size([width, height])?;
        validate_size(Timeline::scaled([width, height], self.timeline.scale))?;
        self.timeline.size = [width, height];
        self.inches = None;
        Ok(self)
    }

    /// The width and height that are drawn: the size times the scale, rounded.
    pub fn pixel_size(&self) -> (u32, u32) {
        self.timeline.pixel_size().into()
    }

    /// The name of each pass that is drawn, with its width and height, in the order that they run.
    #[doc(hidden)]
    pub fn pass_sizes(&self) -> Vec<(&str, (u32, u32))> {
        let buffers = self.moment().buffer_sizes().into_iter().map(<(u32, u32)>::from);
        let names = self.shader.project().passes.iter().map(|pass| pass.name.as_str());
        names.zip(buffers.chain([self.pixel_size()])).collect()
    }

    /// Draws the same composition this many times larger. The shader still sees the size, and its derivatives
    /// are between the pixels drawn, so an edge made with `fwidth` stays sharp.
    pub fn set_scale(&mut self, scale: f64) -> Result<&mut Self, Error> {
        if scale.is_nan() || scale <= 0.0 {
            return Err(Error::new(ErrorKind::Input, format!("the scale must be above 0, not {scale}")));
        }
        validate_size(Timeline::scaled(self.timeline.size, scale))?;
        self.timeline.scale = scale;
        Ok(self)
    }

    pub(crate) fn aspect(&self) -> f64 {
        let [width, height] = self.timeline.size.map(f64::from);
        width / height
    }
}

/// The clock.
impl Inputs {
    /// The steps a second of a still, of a page and of Shadertoy.
    pub const DEFAULT_STEP_RATE: f64 = screentone_load::DEFAULT_STEP_RATE;

    /// The time in seconds.
    pub fn time(&self) -> f64 {
        self.time + self.elapsed
    }

    /// Sets the time, which is GLSL's `iTime` and the extended profile's `time`. In other materials it moves `phase`
    /// on from its set value by 0.8 a second, wrapping within its range.
    pub fn set_time(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        if !seconds.is_finite() {
            let message = format!("the time must be a finite number of seconds, not {seconds}");
            return Err(Error::new(ErrorKind::Input, message));
        }
        self.time = seconds;
        self.timeline.first_seconds = seconds;
        self.elapsed = 0.0;
        Ok(self)
    }

    /// The frames a second, which give GLSL its `iFrame` and `iTimeDelta`, and its buffers their earlier frames.
    pub fn frame_rate(&self) -> f64 {
        self.timeline.step_rate()
    }

    /// Sets the frames a second, from 0.1 to 1000. They start at 60, or at the rate of the first clip among the
    /// shader's inputs. An [`Animation`](crate::Animation) has its own.
    pub fn set_frame_rate(&mut self, fps: f64) -> Result<&mut Self, Error> {
        self.follow_rate(exact_rate(fps)?, None);
        Ok(self)
    }

    /// Sets the [rate](Self::frame_rate) that the shader sees, from 0.1 to 1000, in an animation too. A film of 30
    /// frames a second then shows every other step of 60, and agrees with a still at each moment.
    pub fn set_step_rate(&mut self, steps: f64) -> Result<&mut Self, Error> {
        self.timeline.rate = exact_rate(steps)?;
        self.timeline.cadence = None;
        self.is_rate_fixed = true;
        Ok(self)
    }

    /// Takes the rate of a film, unless [`Self::set_step_rate`] has fixed another.
    pub(crate) fn follow_rate(&mut self, fps: f64, cadence: Option<&Cadence>) {
        if !self.is_rate_fixed {
            self.timeline.rate = fps;
            self.timeline.cadence = cadence.cloned();
        }
    }

    /// Their time, or the one that a provided uniform has been set to.
    pub(crate) fn seconds(&self) -> f64 {
        self.timeline.start_time().unwrap_or(self.time) + self.elapsed
    }

    /// What the shader is given at their time. A clip or a sound has only a blank in its place.
    pub(crate) fn moment(&self) -> Moment<'_> {
        self.timeline.at(self.shader.project(), self.seconds())
    }

    /// The same with the images that clips and sounds have then, which this decodes.
    pub(crate) fn shown(&self) -> Result<Moment<'_>, Error> {
        let mut moment = self.moment();
        on_pool(spare_pool()?, || crate::render::Player::default().play(self, &mut moment, &|| false))?;
        Ok(moment)
    }

    /// The bits of each uniform of the pass that draws the picture.
    pub(crate) fn words(&self) -> Vec<u32> {
        self.moment().words(self.shader.project().pipeline.buffers.len())
    }
}

/// Values.
impl Inputs {
    /// The numbers that a control is set to at their time, before the clock moves them. Of one that has keys or a
    /// sweep, this gives the first.
    pub fn get(&self, name: &str) -> Option<&[f64]> {
        Some(self.moment().setting(self.position(name)?))
    }

    /// The numbers that the shader sees for a control at their time, wherever keys or the clock have moved it.
    pub fn current(&self, name: &str) -> Option<Vec<f64>> {
        Some(self.moment().control(self.position(name)?))
    }

    /// Whether any value is a [sweep](Setting::sweep), and so depends on where a film ends.
    pub fn has_sweeps(&self) -> bool {
        self.timeline.curves().any(|curve| curve.spans_film)
    }

    /// Whether any value moves, by keys or as a sweep.
    pub fn has_moving_values(&self) -> bool {
        self.timeline.curves().next().is_some()
    }

    /// Moves the mouse evenly from point to point. Each host sees it by its own rules: Shadertoy's `iMouse` follows it
    /// only while the button is down. A uniform that is [set](Self::set) keeps that value.
    pub fn move_mouse(&mut self, path: &[MousePoint]) -> Result<&mut Self, Error> {
        self.timeline.mouse = MousePath::new(path)?;
        Ok(self)
    }

    /// Sets a control, one of the shader's [texts](Shader::texts), or a uniform that GLSL is provided with, such as
    /// `iMouse`. An unknown name or a value out of range is refused; nothing is clamped.
    ///
    /// The value holds from the start, until the first [change](Self::change).
    pub fn set(&mut self, name: &str, value: impl Into<Setting>) -> Result<&mut Self, Error> {
        self.assign(name, None, &value.into())?;
        Ok(self)
    }

    /// As [`Self::set`], but only from the step that is nearest to a time until the next change.
    ///
    /// A shader with feedback sees the old value in the steps before. So a renderer that has drawn those carries on,
    /// where after [`Self::set`] it would draw them all again.
    ///
    /// ```
    /// # #[cfg(feature = "glsl")] {
    /// use screentone::{Renderer, Shader};
    ///
    /// let shader = Shader::compile("sum.glsl", r#"
    ///     #iChannel0 "self"
    ///     uniform float flow;
    ///     void mainImage(out vec4 level, vec2 at) { level = texelFetch(iChannel0, ivec2(at), 0) + flow / 255.; }"#)?;
    /// let mut inputs = shader.inputs();
    /// inputs.set_size(1, 1)?.set_step_rate(1.0)?.set("flow", 1)?.change("flow", 3.0, 10)?;
    /// let image = Renderer::new(&shader)?.render(inputs.set_time(4.0)?)?;
    /// assert_eq!(image.rgba()[0], 1 + 1 + 1 + 10 + 10);
    /// # }
    /// # Ok::<(), screentone::Error>(())
    /// ```
    pub fn change(
        &mut self,
        name: &str,
        seconds: f64,
        value: impl Into<Setting>,
    ) -> Result<&mut Self, Error> {
        validate_time_of_change(seconds)?;
        self.assign(name, Some(seconds), &value.into())?;
        Ok(self)
    }

    fn assign(&mut self, name: &str, from: Option<f64>, value: &Setting) -> Result<(), Error> {
        self.shader.refuse_scene("given values, except by its bindings")?;
        if let Some(path) = value.mouse_path() {
            return self.move_mouse(path).map(drop);
        }
        #[cfg(feature = "text")]
        if self.text(name).is_some() {
            if from.is_some() {
                return Err(Error::uniform(format!("`{name}` is a text, so it cannot change at a time")));
            }
            self.shader = self.shader.with_text(name, &value.text(name)?)?;
            return Ok(());
        }
        let shader = self.shader.clone();
        let project = shader.project();
        if value.moves() && from.is_some() {
            return Err(Error::uniform(format!(
                "`{name}` cannot change to keys or a sweep; set those from the start"
            )));
        }
        if let Some(index) = self.position(name) {
            let control = &project.controls[index];
            let resolve = |value: &Setting| {
                let numbers = value.resolve(control).map_err(Error::uniform)?;
                // A material's colour has a range, though no slider.
                if let Some(material) = project.material() {
                    material
                        .evaluator_of([(name, numbers.clone())])
                        .map_err(|error| Error::uniform(error.to_string()))?;
                }
                Ok(numbers)
            };
            match value.keyframes(control, resolve)? {
                // An event has no values between its keys: it happens at each that is true.
                Some((keys, false)) if control.is_event => {
                    keys.into_iter()
                        .for_each(|key| self.timeline.set_control(index, Some(key.time), key.numbers));
                }
                Some((keys, spans_film)) => self.timeline.move_control(index, Curve::new(keys, spans_film)),
                None => self.timeline.set_control(index, from, resolve(value)?),
            }
            return Ok(());
        }
        let uniform = project.settable.iter().find(|uniform| uniform.declared.name == name);
        if let Some(uniform) = uniform
            && let Some(provided) = uniform.provided()
        {
            let declared = &uniform.declared;
            let resolve = |value: &Setting| value.resolve(declared).map_err(Error::uniform);
            return match value.keyframes(declared, resolve)? {
                Some((keys, spans_film)) => {
                    self.timeline.move_provided(provided, declared, Curve::new(keys, spans_film))
                }
                None => self.timeline.set_provided(provided, from, &resolve(value)?),
            };
        }
        if name == "__proto__" {
            return Err(evaluation_error(EvaluationError::ReservedName));
        }
        if project.free_samplers().any(|sampler| sampler == name) {
            let advice = format!("give it a picture with `--texture {name}=FILE` or `-i FILE`");
            return Err(Error::uniform(format!("`{name}` is a sampler; {advice}")));
        }
        let known = project.controls.iter().chain(project.settable.iter().map(|uniform| &uniform.declared));
        let hint = suggestion(
            name,
            known.map(|control| control.name.as_str()).chain(shader.texts().map(|(name, _)| name)),
        );
        Err(Error::uniform(format!("the shader has no uniform `{name}`; {hint}")))
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.shader.controls().iter().position(|control| control.name() == name)
    }

    /// The shader's [warnings](Shader::warnings), less those about a uniform that has since been given a value.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let is_set = |name: &str| self.position(name).is_some_and(|index| self.timeline.is_given(index));
        let warnings = self.shader.warnings().iter();
        warnings.filter(|warning| !warning.unset_uniform().is_some_and(is_set)).cloned().collect()
    }

    /// Sets `iAccent` and `iBackground`, unless [`Self::set`] has.
    pub fn set_theme(&mut self, theme: Theme) -> &mut Self {
        self.timeline.theme = theme;
        self
    }

    /// Holds a key down for these seconds, and for at least one frame. Its code is JavaScript's `keyCode`, such
    /// as 32 for the space bar. A key may be pressed many times.
    pub fn press_key(&mut self, code: u8, seconds: Range<f64>) -> Result<&mut Self, Error> {
        self.timeline.press_key(code, seconds)?;
        Ok(self)
    }

    /// A material's exact colour at a point, where (0, 0) is the picture's bottom left and (1, 1) its top
    /// right. Each coordinate is within ±1000, or in the extended profile from 0 to 1.
    pub fn evaluate(&self, u: f64, v: f64) -> Result<Sample, Error> {
        let material = self.shader.material("evaluated")?;
        let moment = self.shown()?;
        let names = self.shader.controls().iter().map(Control::name);
        let values = names.enumerate().map(|(index, name)| (name, moment.control(index)));
        let evaluator = material.evaluator_of(values).map_err(|error| evaluation_error(error.into()))?;
        let evaluator = evaluator
            .on_page(self.timeline.seen_dpi(), self.timeline.size)
            .with_images(moment.pipeline.image.channels.clone());
        evaluator.at(self.time(), self.aspect()).sample([u, v]).map(Sample).map_err(evaluation_error)
    }
}

/// Textures.
#[cfg(feature = "glsl")]
impl Inputs {
    /// Binds an image to a sampler, as [`Shader::with_texture`] does. The same renderer draws it, and compiles nothing
    /// unless its depth, filter or wrap is new to that sampler.
    pub fn set_texture(&mut self, sampler: &str, texture: &crate::Texture) -> Result<&mut Self, Error> {
        self.shader = self.shader.with_texture(sampler, texture)?;
        Ok(self)
    }

    /// As [`Self::set_texture`], but only from a time on, like [`Self::change`]. Each image is kept, since feedback
    /// may need it again.
    pub fn change_texture(
        &mut self,
        sampler: &str,
        seconds: f64,
        texture: &crate::Texture,
    ) -> Result<&mut Self, Error> {
        validate_time_of_change(seconds)?;
        self.shader.project().validate_sampler(sampler)?;
        self.timeline.change_image(sampler, seconds, texture.channel(self.shader.project().sampling));
        Ok(self)
    }
}

fn evaluation_error(error: EvaluationError) -> Error {
    Error::specified(error.code(), error.cause(), &error)
}

fn exact_rate(rate: f64) -> Result<f64, Error> {
    let (frames, seconds) = crate::animation::fraction(rate)?;
    Ok(f64::from(frames) / f64::from(seconds))
}

fn validate_size([width, height]: [u32; 2]) -> Result<(), Error> {
    if width.min(height) == 0 || width.max(height) > Inputs::MAX_SIDE {
        let kind = if width.min(height) == 0 { ErrorKind::Input } else { ErrorKind::Budget };
        let message = format!("each side of a picture must be from 1 to {} pixels", Inputs::MAX_SIDE);
        return Err(Error::new(kind, message));
    }
    Ok(())
}

fn validate_time_of_change(seconds: f64) -> Result<(), Error> {
    if seconds.is_finite() && seconds >= 0.0 {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Input, format!("a change must come at 0 s or later, not at {seconds}")))
}
