//! A value for a control, as a person or a file gives it.

use screentone_ir::{Control, Type};
use screentone_load::{Keyframe, text};

use crate::{Ease, Error, MousePoint};

/// A value for [`Inputs::set`](crate::Inputs::set), made from a number, a boolean, several numbers or text.
///
/// For a uniform, text is a number, numbers between commas, `#RRGGBB`, `true`, `false`, or the name of an option. Two
/// of those with `..` between them are a [sweep](Self::sweep). A text directive takes text as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting(Given);

#[derive(Clone, Debug, PartialEq)]
enum Given {
    Numbers(Vec<f64>),
    Text(String),
    Sweep(Box<[Setting; 2]>),
    Keys(Vec<Key>),
    Mouse(Vec<MousePoint>),
}

/// The value that a uniform has at one time, for [`Setting::keys`].
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    time: f64,
    value: Setting,
    ease: Ease,
}

impl Key {
    /// A key at this many seconds, which is reached evenly from the one before.
    pub fn new(seconds: f64, value: impl Into<Setting>) -> Self {
        Self { time: seconds, value: value.into(), ease: Ease::default() }
    }

    /// The same key, reached in another way.
    #[must_use]
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }
}

impl From<f64> for Setting {
    fn from(number: f64) -> Self {
        [number].into()
    }
}

impl From<f32> for Setting {
    fn from(number: f32) -> Self {
        [number].into()
    }
}

impl From<i32> for Setting {
    fn from(number: i32) -> Self {
        f64::from(number).into()
    }
}

impl From<bool> for Setting {
    fn from(flag: bool) -> Self {
        if flag { "true" } else { "false" }.into()
    }
}

impl<const N: usize> From<[f64; N]> for Setting {
    fn from(numbers: [f64; N]) -> Self {
        numbers[..].into()
    }
}

impl From<&[f64]> for Setting {
    fn from(numbers: &[f64]) -> Self {
        Self(Given::Numbers(numbers.to_vec()))
    }
}

impl<const N: usize> From<[f32; N]> for Setting {
    fn from(numbers: [f32; N]) -> Self {
        numbers[..].into()
    }
}

/// Each is taken as the decimal that it prints as. Widened instead, `0.1_f32` would lie past a range that ends at 0.1.
impl From<&[f32]> for Setting {
    fn from(numbers: &[f32]) -> Self {
        let as_printed = |number: &f32| number.to_string().parse().unwrap_or(f64::from(*number));
        Self(Given::Numbers(numbers.iter().map(as_printed).collect()))
    }
}

impl From<&str> for Setting {
    fn from(text: &str) -> Self {
        Self(Given::Text(text.to_owned()))
    }
}

impl From<String> for Setting {
    fn from(text: String) -> Self {
        Self(Given::Text(text))
    }
}

impl Setting {
    /// A value that goes evenly from one in a film's first frame to another in its last. A still has the first.
    pub fn sweep(first: impl Into<Self>, last: impl Into<Self>) -> Self {
        Self(Given::Sweep(Box::new([first.into(), last.into()])))
    }

    /// A value that moves from key to key. Before the first and after the last it stays.
    ///
    /// ```
    /// use screentone::{Key, Setting, Shader};
    ///
    /// let mut inputs = Shader::preset("halftone_dots")?.inputs();
    /// let keys = [Key::new(0.0, 4), Key::new(2.0, 8).ease("ease-in-out".parse()?)];
    /// inputs.set("density", Setting::keys(keys))?.set_time(5.0)?;
    /// assert_eq!(inputs.current("density"), Some(vec![8.0]));
    /// # Ok::<(), screentone::Error>(())
    /// ```
    pub fn keys(keys: impl IntoIterator<Item = Key>) -> Self {
        Self(Given::Keys(keys.into_iter().collect()))
    }

    /// What a values file gives for `$mouse`.
    pub(crate) fn mouse(path: Vec<MousePoint>) -> Self {
        Self(Given::Mouse(path))
    }

    pub(crate) fn mouse_path(&self) -> Option<&[MousePoint]> {
        if let Given::Mouse(path) = &self.0 { Some(path) } else { None }
    }

    /// What it gives the text directive `name`. JSON makes a number of a year that has no quotes, so that is text too.
    #[cfg(feature = "text")]
    pub(crate) fn text(&self, name: &str) -> Result<String, Error> {
        /// From here on, a float has lost some of the digits that were written.
        const INEXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        match &self.0 {
            Given::Text(text) => Ok(text.clone()),
            Given::Numbers(numbers) if numbers.len() == 1 && numbers[0].abs() < INEXACT => {
                Ok(numbers[0].to_string())
            }
            Given::Numbers(_) => Err(Error::uniform(format!("`{name}` is a text; put its value in quotes"))),
            _ => Err(Error::uniform(format!("`{name}` is a text, so it cannot have keys or a sweep"))),
        }
    }

    pub(crate) fn moves(&self) -> bool {
        matches!(&self.0, Given::Keys(_) | Given::Sweep(_))
            || matches!(&self.0, Given::Text(text) if text.contains(".."))
    }

    /// If it moves, its keys as `resolve` reads them, and whether their times are shares of a film.
    pub(crate) fn keyframes(
        &self,
        control: &Control,
        resolve: impl Fn(&Self) -> Result<Vec<f64>, Error>,
    ) -> Result<Option<(Vec<Keyframe>, bool)>, Error> {
        let name = &control.name;
        let ends = |[first, last]: [Self; 2]| vec![Key::new(0.0, first), Key::new(1.0, last)];
        let (keys, spans_film) = match &self.0 {
            Given::Keys(keys) => (keys.clone(), false),
            Given::Sweep(values) => (ends(*values.clone()), true),
            // The name of an option may have dots of its own.
            Given::Text(text) if !control.options.iter().any(|option| option == text.trim()) => {
                match text.split_once("..") {
                    // In `0...5` the third dot could belong to either number.
                    Some((_, last)) if last.starts_with('.') => {
                        return Err(Error::uniform(format!(
                            "`{name}` cannot be `{text}`; write two dots, as in `0..0.5`"
                        )));
                    }
                    Some((first, last)) => (ends([first.into(), last.into()]), true),
                    None => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        if keys.is_empty() || keys.iter().any(|key| !key.time.is_finite()) {
            return Err(Error::uniform(format!(
                "`{name}` needs at least one key, and a finite time for each"
            )));
        }
        let resolved =
            |key: &Key| Ok(Keyframe { time: key.time, numbers: resolve(&key.value)?, ease: key.ease });
        Ok(Some((keys.iter().map(resolved).collect::<Result<_, Error>>()?, spans_film)))
    }

    /// The numbers that this gives `control`, or what is wrong with it.
    pub(crate) fn resolve(&self, control: &Control) -> Result<Vec<f64>, String> {
        let Control { name, type_name, default, .. } = control;
        let numbers = match &self.0 {
            Given::Numbers(numbers) => numbers.clone(),
            Given::Text(text) => parse(text.trim(), control)?,
            Given::Sweep(_) | Given::Keys(_) | Given::Mouse(_) => {
                return Err(format!("a key of `{name}` must have one value"));
            }
        };
        if numbers.len() != default.len() {
            let split = matches!(&self.0, Given::Text(text) if !text.contains('.'))
                && numbers.len() == 2 * default.len();
            let hint = if split { format!("; {}", text::DECIMAL_COMMA) } else { String::new() };
            let needed =
                if default.len() == 1 { "one number".into() } else { format!("{} numbers", default.len()) };
            return Err(format!(
                "`{name}` is of type {type_name} and takes {needed}, not {}{hint}",
                numbers.len()
            ));
        }
        let (least, greatest) = match (control.slider, control.scalar) {
            (Some(slider), _) => (slider.min, slider.max),
            (None, Type::F32) => (f32::MIN.into(), f32::MAX.into()),
            (None, Type::I32) => (i32::MIN.into(), i32::MAX.into()),
            (None, Type::U32) => (0.0, u32::MAX.into()),
            (None, Type::Bool) => (0.0, 1.0),
        };
        for &number in &numbers {
            if !(least..=greatest).contains(&number) {
                let [number, least, greatest] = [number, least, greatest].map(short);
                return Err(format!("`{name}` is {number}, but must be within [{least}, {greatest}]"));
            }
            if control.scalar != Type::F32 && number.fract() != 0.0 {
                return Err(format!("`{name}` is of type {type_name} and takes whole numbers, not {number}"));
            }
            if !control.options.is_empty() && !control.option_values.contains(&number) {
                let listed: Vec<String> = control.option_values.iter().copied().map(short).collect();
                return Err(format!("`{name}` is {number}, but must be one of {}", listed.join(", ")));
            }
        }
        Ok(numbers)
    }
}

/// The shortest text that reads back as `number`.
fn short(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

fn parse(text: &str, control: &Control) -> Result<Vec<f64>, String> {
    if let Some(index) = control.options.iter().position(|option| option == text) {
        return Ok(vec![control.option_values[index]]);
    }
    let channels = control.default.len();
    if let (Some(digits), Type::F32, 3 | 4) = (text.strip_prefix('#'), control.scalar, channels) {
        let colour = colour(digits).ok_or_else(|| format!("`{text}` is not a colour; write `#RRGGBB`"))?;
        return Ok(colour.into_iter().chain([1.0]).take(channels.max(digits.len() / 2)).collect());
    }
    let component = |part: &str| match (part.trim(), control.scalar) {
        ("true", Type::Bool) => Some(1.0),
        ("false", Type::Bool) => Some(0.0),
        (number, _) => number.parse().ok(),
    };
    text.split(',').map(component).collect::<Option<_>>().ok_or_else(|| {
        let hint = match (text.chars().find_map(text::pasted), control.scalar) {
            (Some(habit), _) => habit.to_owned(),
            _ if !control.options.is_empty() => {
                text::suggestion(text, control.options.iter().map(String::as_str))
            }
            (None, Type::Bool) => "write `true` or `false`".to_owned(),
            _ if channels == 1 => "write a number".to_owned(),
            (None, Type::F32) if matches!(channels, 3 | 4) => {
                format!("write {channels} numbers between commas, or a colour as `#RRGGBB`")
            }
            _ => format!("write {channels} numbers between commas"),
        };
        format!("`{}` cannot be `{text}`; {hint}", control.name)
    })
}

/// Reads a colour of three, six or eight hexadecimal digits.
fn colour(digits: &str) -> Option<Vec<f64>> {
    let nibbles: Vec<u32> = digits.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let bytes: Vec<u32> = match nibbles.len() {
        3 => nibbles.iter().map(|nibble| nibble * 17).collect(),
        6 | 8 => nibbles.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect(),
        _ => return None,
    };
    Some(bytes.into_iter().map(|byte| f64::from(byte) / 255.0).collect())
}
