//! Reads JSON values while tracking their paths, so that every error can name its place.

use std::fmt::Display;
use std::ops::RangeInclusive;

use screentone_material::json::{self, Opaque, Path, describe};
use serde_json::{Map, Value};

use crate::error::{Code, Result, ValidationError};

const MAX_ID_LENGTH: usize = 64;

/// A JSON value and its path. A member that is absent reads as null.
#[derive(Clone, Copy)]
pub struct Field<'v, 'p> {
    pub value: &'v Value,
    pub path: Path<'p>,
}

impl<'v, 'p> Field<'v, 'p> {
    pub fn root(name: &'p str, value: &'v Value) -> Self {
        Self { value, path: Path::Root(name) }
    }

    pub fn get<'a>(&'a self, key: &'a str) -> Field<'v, 'a> {
        Field { value: &self.value[key], path: self.path.key(key) }
    }

    pub fn at(&self, index: usize) -> Field<'v, '_> {
        Field { value: &self.value[index], path: self.path.item(index) }
    }

    /// Makes an error whose message is the path followed by `predicate`.
    pub fn error(&self, code: Code, predicate: impl Display) -> ValidationError {
        ValidationError { code, message: format!("`{}` {predicate}", self.path) }
    }

    pub fn must_be(&self, code: Code, needed: impl Display) -> ValidationError {
        self.error(code, format_args!("must be {needed}, but is {}", describe(self.value)))
    }

    fn too_large(&self) -> ValidationError {
        ValidationError { code: Code::Budget, message: json::too_large(self.value, &self.path) }
    }

    /// Requires an object with exactly these keys.
    pub fn keys(&self, keys: &[&str]) -> Result<()> {
        self.object()?;
        match json::object(self.value, &self.path, keys, &[]) {
            Ok(_) => Ok(()),
            Err(message) => Err(ValidationError { code: Code::Input, message }),
        }
    }

    /// Requires members that have one allowed value.
    pub fn constants(&self, constants: &[(&str, &str)]) -> Result<()> {
        match constants.iter().find(|(key, needed)| self.value[key] != *needed) {
            Some((key, needed)) => Err(self.get(key).must_be(Code::Version, format_args!("\"{needed}\""))),
            None => Ok(()),
        }
    }

    /// Requires this `format`, at `version` 0.
    pub fn format(&self, format: &str) -> Result<()> {
        self.constants(&[("format", format)])?;
        let version = self.get("version");
        if version.value.as_f64() == Some(0.0) { Ok(()) } else { Err(version.must_be(Code::Version, 0)) }
    }

    pub fn object(&self) -> Result<&'v Map<String, Value>> {
        json::members(self.value).ok_or_else(|| match Opaque::from_json(self.value) {
            Some(Opaque::Object(_)) => self.too_large(),
            _ => self.must_be(Code::Input, "an object"),
        })
    }

    pub fn items(&self) -> Result<impl ExactSizeIterator<Item = Field<'v, '_>>> {
        let items = self.value.as_array().ok_or_else(|| match Opaque::from_json(self.value) {
            Some(Opaque::Array(_)) => self.too_large(),
            _ => self.must_be(Code::Input, "an array"),
        })?;
        Ok((0..items.len()).map(|index| self.at(index)))
    }

    pub fn text(&self) -> Result<&'v str> {
        self.value.as_str().ok_or_else(|| self.must_be(Code::Input, "a string"))
    }

    pub fn id(&self) -> Result<&'v str> {
        let is_id = |text: &&str| {
            text.len() <= MAX_ID_LENGTH
                && text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.:-".contains(&byte))
        };
        let needed = "an id (a letter or `_`, then up to 63 letters, digits or `_ . : -`)";
        self.value.as_str().filter(is_id).ok_or_else(|| self.must_be(Code::Input, needed))
    }

    /// Requires an id that is none of `earlier`.
    pub fn unique<'a>(&self, mut earlier: impl Iterator<Item = &'a str>) -> Result<()> {
        let id = self.id()?;
        if earlier.any(|other| other == id) {
            return Err(self.error(Code::Reference, format_args!("repeats \"{id}\"")));
        }
        Ok(())
    }

    /// Returns the position of this id among `known`. The error calls those the scene's things of this `kind`.
    pub fn find<'a>(&self, kind: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<usize> {
        let id = self.id()?;
        known.clone().position(|other| other == id).ok_or_else(|| {
            let advice = match screentone_ir::nearest_name(id, known) {
                Some(nearest) => format!("; did you mean \"{nearest}\"?"),
                None => String::new(),
            };
            self.error(Code::Reference, format_args!("is \"{id}\", but the scene has no such {kind}{advice}"))
        })
    }

    /// Reads a number. It can be NaN or infinite only if it came from JavaScript as a stand-in.
    pub fn number(&self) -> Result<f64> {
        match Opaque::from_json(self.value) {
            Some(Opaque::Number(number)) => Ok(number),
            _ => self.value.as_f64().ok_or_else(|| self.must_be(Code::Input, "a number")),
        }
    }

    /// Reads a number, and refuses it with `code` if it is outside `range`.
    pub fn within(&self, code: Code, range: &RangeInclusive<f64>) -> Result<f64> {
        let number = self.number()?;
        if range.contains(&number) {
            return Ok(number);
        }
        if !number.is_finite() {
            return Err(self.must_be(code, "a finite number"));
        }
        Err(self.must_be(code, format_args!("within [{}, {}]", range.start(), range.end())))
    }

    /// Reads an array of exactly `N` numbers, each as [`Self::within`] does.
    pub fn vector<const N: usize>(&self, code: Code, range: &RangeInclusive<f64>) -> Result<[f64; N]> {
        if self.value.as_array().is_none_or(|items| items.len() != N) {
            return Err(self.must_be(Code::Input, format_args!("an array of {N} numbers")));
        }
        let mut numbers = [0.0; N];
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = self.at(index).within(code, range)?;
        }
        Ok(numbers)
    }

    /// Requires that `count`, which is how many of `what` this value has, is at most `limit`.
    pub fn at_most(&self, count: usize, limit: usize, what: &str) -> Result<()> {
        if count <= limit {
            return Ok(());
        }
        Err(self.error(Code::Budget, format_args!("has {count} {what}, and the limit is {limit}")))
    }
}
