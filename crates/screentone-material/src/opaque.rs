//! Stand-ins for JavaScript values that JSON cannot carry.
//!
//! The npm package sends a stand-in for each such value instead of refusing it at once. The reader that meets it
//! then refuses it, in the order and with the code that the format gives for that place.

use std::fmt;

use serde_json::Value;

/// The value behind a stand-in. In JSON, a stand-in is an object whose one key is NUL followed by the variant's name
/// in lower case. No reader accepts one, so JSON that imitates it can change only how it is refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opaque<'a> {
    /// NaN or an infinity.
    Number(f64),
    /// An array of this many items, which would have made the data too large to copy.
    Array(usize),
    /// An object with this many keys, which would have made the data too large to copy.
    Object(usize),
    /// An array or an object inside itself.
    Cycle,
    /// Any other value, described in a few words.
    Other(&'a str),
}

impl<'a> Opaque<'a> {
    /// Reads a stand-in, or returns `None` if `value` is ordinary JSON.
    pub fn from_json(value: &'a Value) -> Option<Self> {
        let (key, detail) = value.as_object().filter(|members| members.len() == 1)?.iter().next()?;
        let count = || detail.as_u64()?.try_into().ok();
        match key.strip_prefix('\0')? {
            "number" => match detail.as_str()? {
                "NaN" => Some(Self::Number(f64::NAN)),
                "Infinity" => Some(Self::Number(f64::INFINITY)),
                "-Infinity" => Some(Self::Number(f64::NEG_INFINITY)),
                _ => None,
            },
            "array" => count().map(Self::Array),
            "object" => count().map(Self::Object),
            "cycle" => Some(Self::Cycle),
            "other" => detail.as_str().map(Self::Other),
            _ => None,
        }
    }
}

impl fmt::Display for Opaque<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(f64::INFINITY) => formatter.write_str("Infinity"),
            Self::Number(f64::NEG_INFINITY) => formatter.write_str("-Infinity"),
            Self::Number(_) => formatter.write_str("NaN"),
            Self::Array(items) => write!(formatter, "an array of {items}"),
            Self::Object(keys) => write!(formatter, "an object with {keys} keys"),
            Self::Cycle => formatter.write_str("a circular reference"),
            Self::Other(words) => formatter.write_str(&crate::json::excerpt(words)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_cannot_pass_a_stand_in_off_as_a_finite_number() {
        assert_eq!(
            Opaque::from_json(&json!({"\0number": "-Infinity"})),
            Some(Opaque::Number(f64::NEG_INFINITY))
        );
        assert_eq!(Opaque::from_json(&json!({"\0number": "0.5"})), None);
    }
}
