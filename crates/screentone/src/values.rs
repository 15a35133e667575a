//! The values file, which is a JSON object of names and values.

use std::path::Path;

use screentone_load::text;
use serde_json::{Map, Value};

use crate::{Error, ErrorKind, Key, MousePoint, Setting, read};

/// The newest version of the file, which it may state under `$version`.
const VERSION: f64 = 1.0;

impl Setting {
    /// The names and values in a JSON object, such as `{"density": 9, "tint": [1, 0.5, 0]}`. A value may have `keys`,
    /// and `$mouse` is a path for the mouse. [`Inputs::set`](crate::Inputs::set) takes each.
    pub fn from_json(json: &str) -> Result<Vec<(String, Self)>, Error> {
        members("values", text::parse_json("values", json)?)
    }

    /// As [`Self::from_json`], from a file.
    pub fn from_json_file(path: impl AsRef<Path>) -> Result<Vec<(String, Self)>, Error> {
        members(&path.as_ref().to_string_lossy(), read::json_file(path.as_ref())?)
    }
}

/// Reads the names and values of a file, which errors call `file`.
fn members(file: &str, json: Value) -> Result<Vec<(String, Setting)>, Error> {
    let Value::Object(mut members) = json else {
        return Err(Error::new(
            ErrorKind::Input,
            format!("`{file}` must hold a JSON object of names and values"),
        ));
    };
    if let Some(version) =
        members.shift_remove("$version").filter(|version| version.as_f64() != Some(VERSION))
    {
        return Err(Error::new(
            ErrorKind::Version,
            format!("`{file}` is of version {version}; this release reads {VERSION}"),
        ));
    }
    let member = |(name, value): (String, Value)| {
        let setting = setting(&name, &value)
            .map_err(|reason| Error::uniform(format!("in `{file}`, `{name}` {reason}")))?;
        Ok((name, setting))
    };
    members.into_iter().map(member).collect()
}

/// Reads the value of one name, or says what is wrong with it in words that follow the name.
pub(crate) fn setting(name: &str, value: &Value) -> Result<Setting, String> {
    match value {
        _ if name == "$mouse" => mouse(value),
        Value::Object(members) if members.contains_key("keys") => keys(value),
        _ => plain(value).ok_or_else(|| "must be a number, numbers, text, a boolean or `keys`".to_owned()),
    }
}

fn plain(value: &Value) -> Option<Setting> {
    let number = |value: &Value| value.as_f64().or(value.as_bool().map(f64::from));
    match value {
        Value::String(text) => Some(text.as_str().into()),
        Value::Bool(flag) => Some((*flag).into()),
        Value::Array(items) => {
            items.iter().map(number).collect::<Option<Vec<_>>>().map(|numbers| numbers[..].into())
        }
        other => other.as_f64().map(Setting::from),
    }
}

/// The members of an object. A misspelt one is refused, since it would otherwise change nothing unnoticed.
fn object<'v>(value: &'v Value, known: &[&str]) -> Result<&'v Map<String, Value>, String> {
    let members = value.as_object().ok_or("is not an object")?;
    match members.keys().find(|name| !known.contains(&name.as_str())) {
        Some(name) => {
            Err(format!("has no use for `{name}`; {}", text::suggestion(name, known.iter().copied())))
        }
        None => Ok(members),
    }
}

fn time(members: &Map<String, Value>) -> Result<f64, String> {
    members.get("time").and_then(Value::as_f64).ok_or_else(|| "needs a `time` in seconds".to_owned())
}

fn keys(value: &Value) -> Result<Setting, String> {
    let list = object(value, &["keys"])?["keys"].as_array().ok_or("must have a list as its `keys`")?;
    let key = |value: &Value| -> Result<Key, String> {
        let members = object(value, &["time", "value", "ease"])?;
        let value = members.get("value").and_then(plain).ok_or("needs a `value`")?;
        let ease =
            members.get("ease").map_or(Some("linear"), Value::as_str).ok_or("needs text as its `ease`")?;
        let ease = ease.parse().map_err(|error| format!("cannot be reached: {error}"))?;
        Ok(Key::new(time(members)?, value).ease(ease))
    };
    let numbered =
        |(number, value)| key(value).map_err(|reason| format!("has a key, number {number}, that {reason}"));
    Ok(Setting::keys((1..).zip(list).map(numbered).collect::<Result<Vec<_>, _>>()?))
}

fn mouse(value: &Value) -> Result<Setting, String> {
    // A path that never mentions the button is a drag, since some hosts would see nothing of it otherwise.
    let mut is_down = true;
    let mut point = |value: &Value| -> Result<MousePoint, String> {
        let members = object(value, &["time", "at", "down"])?;
        let at = members.get("at").and_then(|at| serde_json::from_value(at.clone()).ok());
        is_down = members
            .get("down")
            .map_or(Some(is_down), Value::as_bool)
            .ok_or("needs true or false as `down`")?;
        Ok(MousePoint { time: time(members)?, at: at.ok_or("needs two numbers as `at`")?, down: is_down })
    };
    let numbered = |(number, value)| {
        point(value).map_err(|reason| format!("has a point, number {number}, that {reason}"))
    };
    let list = value.as_array().ok_or("must be a list of points")?;
    Ok(Setting::mouse((1..).zip(list).map(numbered).collect::<Result<_, _>>()?))
}
