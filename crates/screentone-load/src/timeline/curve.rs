//! A value that moves from key to key.

use std::str::FromStr;
use std::sync::Arc;

use screentone_ir::{Control, Type};

use crate::text::suggestion;
use crate::{Error, ErrorKind};

/// How a key is reached from the one before. It is parsed from `hold`, or from an easing function of CSS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ease(Shape);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Shape {
    #[default]
    Linear,
    /// These are the x and y of the two control points.
    Bezier([f64; 4]),
    /// It has `count` flat parts, and may jump as it starts and as it ends.
    Steps { count: f64, at_start: bool, at_end: bool },
}

const NAMED: [(&str, Shape); 8] = [
    ("linear", Shape::Linear),
    ("hold", Shape::Steps { count: 1.0, at_start: false, at_end: true }),
    ("ease", Shape::Bezier([0.25, 0.1, 0.25, 1.0])),
    ("ease-in", Shape::Bezier([0.42, 0.0, 1.0, 1.0])),
    ("ease-out", Shape::Bezier([0.0, 0.0, 0.58, 1.0])),
    ("ease-in-out", Shape::Bezier([0.42, 0.0, 0.58, 1.0])),
    ("step-start", Shape::Steps { count: 1.0, at_start: true, at_end: false }),
    ("step-end", Shape::Steps { count: 1.0, at_start: false, at_end: true }),
];

/// A time this close before a key counts as the key's own, so that rounding never puts a jump a frame late.
const KEY_SLACK: f64 = 1e-9;

impl FromStr for Ease {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let written = text.trim().to_ascii_lowercase();
        if let Some(&(_, shape)) = NAMED.iter().find(|(name, _)| *name == written) {
            return Ok(Self(shape));
        }
        let call = written.strip_suffix(')').and_then(|call| call.split_once('('));
        let (function, arguments) = call.unwrap_or_default();
        let arguments: Vec<&str> = arguments.split(',').map(str::trim).collect();
        let shape = match function.trim() {
            "cubic-bezier" => bezier(&arguments)
                .ok_or_else(|| "it takes four numbers, with the first and the third from 0 to 1".to_owned()),
            "steps" => steps(&arguments).ok_or_else(|| {
                "it takes a count, and perhaps jump-start, jump-end, jump-both or jump-none".to_owned()
            }),
            _ => {
                let names = NAMED.iter().map(|(name, _)| *name);
                Err(suggestion(&written, names.chain(["cubic-bezier(…)", "steps(…)"])))
            }
        };
        shape.map(Self).map_err(|hint| Error::new(ErrorKind::Input, format!("`{text}` is no easing; {hint}")))
    }
}

fn bezier(arguments: &[&str]) -> Option<Shape> {
    let number = |text: &&str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let points: [f64; 4] = arguments.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    [points[0], points[2]].iter().all(|x| (0.0..=1.0).contains(x)).then_some(Shape::Bezier(points))
}

fn steps(arguments: &[&str]) -> Option<Shape> {
    let (at_start, at_end) = match arguments[1..] {
        [] | ["end" | "jump-end"] => (false, true),
        ["start" | "jump-start"] => (true, false),
        ["jump-both"] => (true, true),
        ["jump-none"] => (false, false),
        _ => return None,
    };
    let least = if at_start || at_end { 1 } else { 2 };
    let count: u32 = arguments[0].parse().ok().filter(|&count| count >= least)?;
    Some(Shape::Steps { count: count.into(), at_start, at_end })
}

impl Ease {
    /// How far the value has come once a share of the time has passed. That share is less than 1.
    fn apply(self, share: f64) -> f64 {
        match self.0 {
            Shape::Linear => share,
            Shape::Bezier([x1, y1, x2, y2]) => {
                let along = |first: f64, second: f64, t: f64| {
                    3.0 * (1.0 - t) * t * ((1.0 - t) * first + t * second) + t * t * t
                };
                // The curve's x never falls, so each halving finds one more bit of its parameter.
                let mut parameter = 0.0;
                for halving in 1..=52 {
                    let further = parameter + 1.0 / (1_u64 << halving) as f64;
                    if along(x1, x2, further) <= share {
                        parameter = further;
                    }
                }
                along(y1, y2, parameter)
            }
            Shape::Steps { count, at_start, at_end } => {
                let part = (share * count + KEY_SLACK).floor().min(count - 1.0);
                (part + f64::from(at_start)) / (count - 1.0 + f64::from(at_start) + f64::from(at_end))
            }
        }
    }
}

/// The numbers that a curve has at one time.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyframe {
    /// When it has them.
    pub time: f64,
    /// One for each component.
    pub numbers: Vec<f64>,
    /// How they are reached.
    pub ease: Ease,
}

/// The keys of one uniform. Before the first and after the last its value stays. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Curve {
    keys: Arc<[Keyframe]>,
    /// Whether a key's time is a share of the film, from its first frame to its last, rather than seconds.
    pub spans_film: bool,
}

impl Curve {
    /// Takes keys in any order. Of several at one time the first is reached, and the last then holds.
    ///
    /// # Panics
    /// If there are none.
    pub fn new(mut keys: Vec<Keyframe>, spans_film: bool) -> Self {
        assert!(!keys.is_empty(), "a curve has a key");
        keys.sort_by(|one, other| one.time.total_cmp(&other.time));
        Self { keys: keys.into(), spans_film }
    }

    /// The numbers of its first key.
    pub fn first(&self) -> &[f64] {
        &self.keys[0].numbers
    }

    /// Its numbers at a time. An easing may overshoot, so they are kept to what the control takes.
    pub(super) fn at(&self, time: f64, control: &Control) -> Vec<f64> {
        let passed = self.keys.partition_point(|key| key.time <= time + KEY_SLACK);
        let before = &self.keys[passed.saturating_sub(1)];
        let Some(after) = self.keys.get(passed).filter(|_| passed > 0) else { return before.numbers.clone() };
        let share = after.ease.apply(((time - before.time) / (after.time - before.time)).max(0.0));
        let between = |(from, to): (&f64, &f64)| allowed(from + (to - from) * share, control);
        before.numbers.iter().zip(&after.numbers).map(between).collect()
    }
}

/// Two are equal only if one is a clone of the other, so comparing reads no keys.
impl PartialEq for Curve {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.keys, &other.keys)
    }
}

/// The nearest number that a component of a control can be set to.
fn allowed(number: f64, control: &Control) -> f64 {
    let distance = |option: &f64| (option - number).abs();
    let options = control.option_values.iter().copied();
    if let Some(option) = options.min_by(|one, other| distance(one).total_cmp(&distance(other))) {
        return option;
    }
    let number = control.slider.map_or(number, |slider| number.clamp(slider.min, slider.max));
    match control.scalar {
        Type::F32 => number,
        Type::I32 | Type::U32 => number.round(),
        Type::Bool => f64::from(number >= 0.5),
    }
}

#[cfg(test)]
mod tests {
    use super::Ease;

    #[test]
    fn easings_have_the_values_that_css_gives_them() {
        for (name, share, expected) in [
            ("linear", 0.3, 0.3),
            ("hold", 0.999, 0.0),
            ("ease", 0.5, 0.8024),
            ("ease-in", 0.5, 0.3154),
            ("Ease-Out", 0.5, 0.6846),
            ("ease-in-out", 0.25, 0.1292),
            ("cubic-bezier(0, 0, 1, 1)", 0.7, 0.7),
            ("step-start", 0.0, 1.0),
            ("steps(4)", 0.75, 0.75),
            ("steps(4, jump-start)", 0.3, 0.5),
            ("steps(3, jump-none)", 0.5, 0.5),
            ("steps(3, jump-both)", 0.0, 0.25),
        ] {
            let value = name.parse::<Ease>().unwrap().apply(share);
            assert!((value - expected).abs() < 1e-4, "{name} gives {value}");
        }
    }

    #[test]
    fn a_mistaken_easing_says_what_is_wrong() {
        for (name, words) in [
            ("ease-inout", "did you mean `ease-in-out`"),
            ("cubic-bezier(2, 0, 1, 1)", "from 0 to 1"),
            ("cubic-bezier(0, nan, 1, 1)", "four numbers"),
            ("steps(1, jump-none)", "a count"),
            ("steps()", "a count"),
        ] {
            let error = name.parse::<Ease>().unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
