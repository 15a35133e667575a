//! A value for a control, as a person or a file gives it.

use std::path::Path;

use screentone_ir::{Control, Type};
use screentone_load::text;
use serde_json::Value;

use crate::{Error, ErrorKind, read};

/// The newest version of the values file, which it may state under `$version`.
const VALUES_VERSION: f64 = 1.0;

/// A value for [`Inputs::set`](crate::Inputs::set), made from a number, a boolean, several numbers or text.
///
/// Text is a number, numbers between commas, `#RRGGBB`, `true`, `false`, or the name of an option.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting(Given);

#[derive(Clone, Debug, PartialEq)]
enum Given {
    Numbers(Vec<f64>),
    Text(String),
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
        Self(Given::Text(text.trim().to_owned()))
    }
}

impl Setting {
    /// The names and values in a JSON object, such as `{"density": 9, "tint": [1, 0.5, 0]}`.
    pub fn from_json(json: &str) -> Result<Vec<(String, Self)>, Error> {
        members("values", text::parse_json("values", json)?)
    }

    /// As [`Self::from_json`], from a file.
    pub fn from_json_file(path: impl AsRef<Path>) -> Result<Vec<(String, Self)>, Error> {
        members(&path.as_ref().to_string_lossy(), read::json_file(path.as_ref())?)
    }

    /// The numbers that this gives `control`, or what is wrong with it.
    pub(crate) fn resolve(&self, control: &Control) -> Result<Vec<f64>, String> {
        let Control { name, type_name, default, .. } = control;
        let numbers = match &self.0 {
            Given::Numbers(numbers) => numbers.clone(),
            Given::Text(text) => parse(text, control)?,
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

/// Reads the names and values of a values file, which errors call `file`.
fn members(file: &str, json: Value) -> Result<Vec<(String, Setting)>, Error> {
    let Value::Object(mut members) = json else {
        return Err(Error::new(
            ErrorKind::Input,
            format!("`{file}` must hold a JSON object of names and values"),
        ));
    };
    if let Some(version) =
        members.shift_remove("$version").filter(|version| version.as_f64() != Some(VALUES_VERSION))
    {
        return Err(Error::new(
            ErrorKind::Version,
            format!("`{file}` is of version {version}; this release reads {VALUES_VERSION}"),
        ));
    }
    let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
    let setting = |(name, value): (String, Value)| {
        let setting = match &value {
            Value::String(text) => Some(text.as_str().into()),
            Value::Bool(flag) => Some((*flag).into()),
            Value::Array(items) => {
                items.iter().map(number).collect::<Option<Vec<_>>>().map(|numbers| numbers[..].into())
            }
            other => other.as_f64().map(Setting::from),
        };
        let refuse =
            || Error::uniform(format!("in `{file}`, `{name}` must be a number, numbers, text or a boolean"));
        let setting = setting.ok_or_else(refuse)?;
        Ok((name, setting))
    };
    members.into_iter().map(setting).collect()
}
