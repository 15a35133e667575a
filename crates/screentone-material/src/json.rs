//! Helpers for every reader of material JSON: a guard on its size, and the wording of paths and values in errors.

use std::fmt;

use screentone_ir::nearest_name;
use serde_json::{Map, Value};

pub use crate::opaque::Opaque;
use crate::{Material, MaterialError};

/// The name that a JavaScript object cannot hold as a plain key.
pub const RESERVED_NAME: &str = "__proto__";

/// The most values that [`guard_size`] allows.
pub const MAX_VALUES: usize = 8192;
/// The most levels of nesting that [`guard_size`] allows. An argument lies two levels below its call, the deepest
/// tree ends in a colour's channels, and its IR may be wrapped in one more object.
pub const MAX_LEVELS: u32 = 2 * Material::MAX_DEPTH + 2;
/// The longest string that [`guard_size`] allows, in UTF-16 units.
pub const MAX_STRING_UNITS: usize = 65_536;
const MAX_KEYS: usize = 16;
const MAX_ITEMS: usize = 256;

/// A place in a document, written as `material.uniforms[0].name`. It costs nothing until it is shown.
#[derive(Clone, Copy, Debug)]
pub enum Path<'a> {
    /// A document, by its name.
    Root(&'a str),
    /// A member of an object.
    Key(&'a Path<'a>, &'a str),
    /// An item of an array.
    Item(&'a Path<'a>, usize),
}

impl<'a> Path<'a> {
    /// Returns the path of a member of this object.
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    /// Returns the path of an item of this array.
    pub fn item(&'a self, index: usize) -> Self {
        Self::Item(self, index)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => formatter.write_str(name),
            Self::Key(parent, key) => write!(formatter, "{parent}.{}", excerpt(key)),
            Self::Item(parent, index) => write!(formatter, "{parent}[{index}]"),
        }
    }
}

/// Returns the start of a user's text for a message, on one line and with control characters escaped.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 64;
    let mut shown: String = text.chars().take(LONGEST).collect::<String>().escape_debug().collect();
    if text.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    shown
}

/// Describes a value in a few words, however large it is.
pub fn describe(value: &Value) -> String {
    match value {
        _ if let Some(opaque) = Opaque::from_json(value) => opaque.to_string(),
        Value::String(text) => format!("\"{}\"", excerpt(text)),
        Value::Array(items) => format!("an array of {}", items.len()),
        Value::Object(_) => "an object".to_owned(),
        _ => value.to_string(),
    }
}

/// Returns the members of an object, unless it is a [stand-in](Opaque).
pub fn members(value: &Value) -> Option<&Map<String, Value>> {
    value.as_object().filter(|_| Opaque::from_json(value).is_none())
}

/// Checks that `value` is an object with every key in `required`, and with no others except those in `optional`.
pub fn object<'a>(
    value: &'a Value,
    path: &Path,
    required: &[&str],
    optional: &[&str],
) -> Result<&'a Map<String, Value>, String> {
    let object = members(value).ok_or_else(|| match Opaque::from_json(value) {
        Some(Opaque::Object(_)) => too_large(value, path),
        _ => format!("`{path}` must be an object, but is {}", describe(value)),
    })?;
    let known = || required.iter().chain(optional).copied();
    if let Some(foreign) = object.keys().find(|key| !known().any(|name| name == *key)) {
        let advice = match nearest_name(foreign, known().filter(|name| !object.contains_key(*name))) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!("its keys are {}", known().collect::<Vec<_>>().join(", ")),
        };
        return Err(format!("`{path}` has the unknown key `{}`; {advice}", excerpt(foreign)));
    }
    match required.iter().find(|key| !object.contains_key(**key)) {
        Some(missing) => Err(format!("`{path}` lacks the key `{missing}`")),
        None => Ok(object),
    }
}

/// Returns the error message for the [stand-in](Opaque) of an array or an object.
pub fn too_large(value: &Value, path: &Path) -> String {
    format!("the data grows too large at `{path}`, which is {}", describe(value))
}

/// Refuses data that is larger than any IR with its uniform values. It stops at the first excess, so its
/// time and its stack are bounded whatever it is given.
pub fn guard_size(value: &Value, path: &Path) -> Result<(), MaterialError> {
    guard(value, path, 0, &mut 0)
}

fn guard(value: &Value, path: &Path, level: u32, seen: &mut usize) -> Result<(), MaterialError> {
    *seen += 1;
    if *seen > MAX_VALUES {
        return Err(MaterialError::Budget(format!(
            "the data passes its limit of {MAX_VALUES} values at `{path}`"
        )));
    }
    if level > MAX_LEVELS {
        return Err(MaterialError::Budget(format!("`{path}` lies more than {MAX_LEVELS} levels deep")));
    }
    let too_many = |count: usize, what: &str, limit: usize| {
        Err(MaterialError::Input(format!("`{path}` has {count} {what}, and the limit is {limit}")))
    };
    match value {
        _ if let Some(opaque) = Opaque::from_json(value) => match opaque {
            Opaque::Array(items) if items > MAX_ITEMS => too_many(items, "items", MAX_ITEMS),
            Opaque::Object(keys) if keys > MAX_KEYS => too_many(keys, "keys", MAX_KEYS),
            Opaque::Array(_) | Opaque::Object(_) => Err(MaterialError::Budget(too_large(value, path))),
            Opaque::Cycle => Err(MaterialError::Budget(format!("`{path}` is {opaque}"))),
            Opaque::Number(_) | Opaque::Other(_) => Ok(()),
        },
        Value::String(text) if text.encode_utf16().nth(MAX_STRING_UNITS).is_some() => {
            Err(MaterialError::Budget(format!("`{path}` is longer than {MAX_STRING_UNITS} UTF-16 units")))
        }
        Value::Array(items) if items.len() > MAX_ITEMS => too_many(items.len(), "items", MAX_ITEMS),
        Value::Object(members) if members.len() > MAX_KEYS => too_many(members.len(), "keys", MAX_KEYS),
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                guard(item, &path.item(at), level + 1, seen)?;
            }
            Ok(())
        }
        Value::Object(members) => {
            for (key, member) in members {
                guard(member, &path.key(key), level + 1, seen)?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// Converts a finite number to JSON as JavaScript would write it: `1`, not `1.0`. Negative zero keeps its sign.
pub(crate) fn number(value: f64) -> Value {
    let whole = value as i64;
    if (whole as f64).to_bits() == value.to_bits() { whole.into() } else { value.into() }
}
