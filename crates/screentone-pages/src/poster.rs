//! The first picture, drawn on the CPU. Drawing it also shows that the shader's loops end, before a GPU gets them.

use std::time::Duration;

use screentone::{Compression, Error, Format, Inputs, Language, Output, Renderer};

const MAX_SIDE: u32 = 4096;
const TIMEOUT: Duration = Duration::from_secs(10);
/// The loop iterations a pixel that a browser may be allowed. A shader gets the least that leaves it room, so
/// that a loop which some value makes endless is still brief.
const BUDGETS: [u32; 3] = [4096, 65_536, 262_144];
/// A trial may use one part in this many of a budget. The rest is for the pictures that were not tried.
const ROOM: u32 = 8;
const TRIAL_SIZE: (u32, u32) = (32, 18);
const TRIAL_TIMEOUT: Duration = Duration::from_secs(1);
const TRIAL_LATER_SECONDS: f64 = 10.3;
/// With buffers a picture may take every frame before it, so trials are of these frames: the first, and the later.
const TRIAL_FRAMES: [f64; 2] = [2.0, 30.0];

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
        let refuse = |code, reason: &str| {
            Error::of_publishing(code, format!("cannot draw the poster of {width}x{height} pixels: {reason}"))
        };
        if width.max(height) > MAX_SIDE {
            let advice = "the live picture takes the size that the page gives it";
            return Err(refuse("BUDGET", &format!("the limit is {MAX_SIDE} a side; {advice}")));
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
            let advice = match (error.code(), BUDGETS.into_iter().find(|&larger| larger > budget)) {
                ("BUDGET", Some(larger)) => {
                    budget = larger;
                    continue;
                }
                ("BUDGET", None) => "; a browser is allowed no more",
                ("TIMEOUT", _) if inputs.shader().has_buffers() && inputs.time() > 0.0 => {
                    "; the frames before it are drawn too, so choose an earlier time or a smaller size"
                }
                ("TIMEOUT", _) => "; choose a smaller size",
                _ => "",
            };
            return Err(refuse(error.code(), &format!("{error}{advice}")));
        }
    }
}

/// The least budget that has room for every trial. One that no budget holds may be endless, and is left out.
fn budget_by_trials(inputs: &Inputs) -> Result<u32, Error> {
    let [mut chosen, middle, largest] = BUDGETS;
    let mut pending =
        if inputs.shader().language() == Language::Material { Vec::new() } else { trials(inputs)? };
    for budget in BUDGETS {
        let count = pending.len();
        if count == 0 {
            break;
        }
        let steps = if budget == largest { budget } else { budget / ROOM };
        let mut renderer =
            Renderer::builder(inputs.shader()).max_steps(steps).timeout(TRIAL_TIMEOUT).build()?;
        pending.retain(|trial| renderer.render(trial).is_err());
        if pending.len() < count {
            chosen = budget;
        }
    }
    // Trials see only the first frames, and one pixel that runs out can spoil a buffer for good.
    Ok(if inputs.shader().has_buffers() { chosen.max(middle) } else { chosen })
}

/// Small pictures: as given, later, with every slider at its least, and with every slider at its greatest.
fn trials(inputs: &Inputs) -> Result<Vec<Inputs>, Error> {
    let mut small = inputs.clone();
    small.set_size(TRIAL_SIZE.0, TRIAL_SIZE.1)?;
    let [now, then] = if inputs.shader().has_buffers() {
        TRIAL_FRAMES.map(|frame| frame / inputs.frame_rate())
    } else {
        [inputs.time(), inputs.time() + TRIAL_LATER_SECONDS]
    };
    small.set_time(now)?;
    let [mut later, mut least, mut greatest] = [(); 3].map(|()| small.clone());
    later.set_time(then)?;
    for control in inputs.shader().controls() {
        if let Some(range) = control.range() {
            let all = |number: &f64| vec![*number; control.default().len()];
            least.set(control.name(), &all(range.start())[..])?;
            greatest.set(control.name(), &all(range.end())[..])?;
        }
    }
    Ok(vec![small, later, least, greatest])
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
            ("i < (p.x > 35. ? 5000. : 1.)", 65_536),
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
