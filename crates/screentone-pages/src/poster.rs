//! The first picture, drawn on the CPU. Drawing it also shows that the shader's loops end, before a GPU gets them.

use std::time::Duration;

use screentone::{Cancel, Compression, Error, ErrorKind, Format, Inputs, LoopTrial, Output, Renderer};

const MAX_SIDE: u32 = 4096;
const TIMEOUT: Duration = Duration::from_secs(10);
const TRIAL_LATER_SECONDS: f64 = 10.3;
/// With buffers a picture may take every frame before it, so trials are of these frames: the first, and the later.
const TRIAL_FRAMES: [f64; 2] = [LoopTrial::BUFFERED_FRAME, 30.0];

pub struct Poster {
    pub png: Vec<u8>,
    /// The most loop iterations a pixel in a browser.
    pub budget: u32,
}

impl Poster {
    pub fn draw(inputs: &Inputs) -> Result<Self, Error> {
        Self::draw_within(inputs, TIMEOUT)
    }

    fn draw_within(inputs: &Inputs, timeout: Duration) -> Result<Self, Error> {
        let (width, height) = inputs.size();
        let refuse = |kind, reason: &str| {
            Error::new(kind, format!("cannot draw the poster of {width}x{height} pixels: {reason}"))
        };
        if width.max(height) > MAX_SIDE {
            let advice = "the live picture takes the size that the page gives it";
            return Err(refuse(ErrorKind::Budget, &format!("the limit is {MAX_SIDE} a side; {advice}")));
        }
        let mut budget = budget_by_trials(inputs)?;
        loop {
            let mut renderer =
                Renderer::builder(inputs.shader()).max_steps(budget).timeout(timeout).build()?;
            let mut png = Vec::new();
            let Err(error) = renderer.write(
                inputs,
                Output::from(Format::Png).compression(Compression::Balanced),
                &mut png,
            ) else {
                return Ok(Self { png, budget });
            };
            let advice = match (error.kind(), LoopTrial::BUDGETS.into_iter().find(|&larger| larger > budget))
            {
                (ErrorKind::LoopSteps, Some(larger)) => {
                    budget = larger;
                    continue;
                }
                (ErrorKind::LoopSteps, None) => "; a browser is allowed no more",
                (ErrorKind::Timeout, _) if inputs.shader().has_buffers() && inputs.time() > 0.0 => {
                    "; the frames before it are drawn too, so choose an earlier time or a smaller size"
                }
                (ErrorKind::Timeout, _) => "; choose a smaller size",
                _ => "",
            };
            return Err(refuse(error.kind(), &format!("{error}{advice}")));
        }
    }
}

/// The least budget that has room for every trial. One that no budget holds may be endless, and is left out.
fn budget_by_trials(inputs: &Inputs) -> Result<u32, Error> {
    let mut trial = LoopTrial::new(inputs.shader(), &Cancel::new());
    // The trials do not run a Sound pass, which shares the budget, so that gets more than the least.
    let for_sound = if inputs.shader().has_sound_pass() { LoopTrial::BUDGETS[1] } else { 0 };
    let least = trial.least_budget().max(for_sound);
    let needed = trials(inputs)?.into_iter().filter_map(|picture| trial.run(&picture).ok());
    Ok(needed.map(|result| result.budget).fold(least, u32::max))
}

/// The pictures to try: as given, later, with every slider at its least, and with every slider at its greatest.
fn trials(inputs: &Inputs) -> Result<Vec<Inputs>, Error> {
    let mut given = inputs.clone();
    let [now, then] = if inputs.shader().has_buffers() {
        TRIAL_FRAMES.map(|frame| frame / inputs.frame_rate())
    } else {
        [inputs.time(), inputs.time() + TRIAL_LATER_SECONDS]
    };
    given.set_time(now)?;
    let [mut later, mut least, mut greatest] = [(); 3].map(|()| given.clone());
    later.set_time(then)?;
    for control in inputs.shader().controls() {
        if let Some(range) = control.range() {
            let all = |number: &f64| vec![*number; control.default().len()];
            least.set(control.name(), &all(range.start())[..])?;
            greatest.set(control.name(), &all(range.end())[..])?;
        }
    }
    Ok(vec![given, later, least, greatest])
}

#[cfg(test)]
mod tests {
    use screentone::Loader;

    use super::*;

    fn looping(condition: &str) -> Inputs {
        let source = format!(
            "// @slider n 0 5000 10\nuniform float n;\n\
             void mainImage(out vec4 o, vec2 p) {{ for (float i = 0.; {condition}; i++) o = sin(o + p.x); }}"
        );
        let mut inputs = Loader::new().trust_glsl().compile("a.glsl", &source).unwrap().inputs();
        inputs.set_size(40, 4).unwrap();
        inputs
    }

    #[test]
    fn the_budget_has_room_for_sliders_later_times_and_the_whole_picture() {
        for (condition, budget) in [
            ("i < 100.", 4096),
            ("i < n", 65_536),
            ("i < 5000. - 500. * n", 65_536),
            ("i < iTime * 1000.", 262_144),
            ("i < (iResolution.y == 4. ? 5000. : 1.)", 65_536),
            ("i < 9. || n > 99.", 4096),
        ] {
            assert_eq!(Poster::draw(&looping(condition)).unwrap().budget, budget, "{condition}");
        }
    }

    #[test]
    fn feedback_is_tried_on_its_first_frames_and_gets_more_room() {
        let source =
            "#iChannel0 \"self\"\nvoid mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p) + .1; }";
        let mut inputs = Loader::new().trust_glsl().compile("a.glsl", source).unwrap().inputs();
        assert_eq!(Poster::draw(inputs.set_size(8, 8).unwrap()).unwrap().budget, 65_536);
        let times = Vec::from_iter(trials(inputs.set_time(9e4).unwrap()).unwrap().iter().map(Inputs::time));
        assert_eq!(times, [2.0, 30.0, 2.0, 2.0].map(|frame| frame / 60.0));
        let error = Poster::draw_within(&inputs, Duration::from_millis(1)).err().unwrap();
        assert!(error.to_string().ends_with("an earlier time or a smaller size"), "{error}");
    }

    #[test]
    fn a_poster_that_cannot_be_drawn_says_why() {
        let refusal = |inputs: &Inputs, timeout| {
            let error = Poster::draw_within(inputs, timeout).err().unwrap();
            assert!(error.to_string().starts_with("cannot draw the poster of "), "{error}");
            format!("{} {error}", error.code())
        };
        let endless = refusal(&looping("n > 0."), TIMEOUT);
        assert!(
            endless.starts_with("BUDGET") && endless.ends_with("a browser is allowed no more"),
            "{endless}"
        );
        let slow = refusal(looping("i < 400.").set_size(4096, 4096).unwrap(), Duration::from_millis(1));
        assert!(slow.starts_with("TIMEOUT") && slow.ends_with("choose a smaller size"), "{slow}");
        assert!(refusal(looping("false").set_size(4097, 1).unwrap(), TIMEOUT).contains("4096 a side"));
    }
}
