//! Evaluates a request that arrives as JSON.
//!
//! The order of the checks is part of the format, because it decides which code a request with two errors gets.

use serde_json::Value;

use crate::evaluate::{check_names, check_uv};
use crate::json::{self, Path, describe};
use crate::{EvaluationError, Material, Profile, Sample};

/// Answers `{"material": IR, "uniforms": {name: number}, "uv": [u, v]}`.
pub fn evaluate(request: &Value) -> Result<Sample, EvaluationError> {
    let path = Path::Root("request");
    let is_extended = request["material"]["format"] == Profile::Extended.ir_names()[0];
    let optional: &[&str] = if is_extended { &["uv", "time", "aspect"] } else { &["uv"] };
    json::object(request, &path, &["material", "uniforms"], optional).map_err(EvaluationError::Input)?;
    let ir = &request["material"];
    let overrides = &request["uniforms"];
    check_profile(ir, if is_extended { Profile::Extended } else { Profile::Base })?;
    let uv = read_uv(&request["uv"])?;
    if let Some(members) = overrides.as_object() {
        check_names(members.keys().map(String::as_str))?;
    }
    json::guard_size(request, &path)?;
    let number = |key: &str, usual: f64| match request.get(key) {
        Some(value) => value.as_f64().filter(|number| number.is_finite()).ok_or_else(|| {
            EvaluationError::Input(format!("`{key}` must be a finite number, but is {}", describe(value)))
        }),
        None => Ok(usual),
    };
    let seconds = number("time", 0.0)?;
    let aspect = number("aspect", 1.0)?;
    Material::from_ir(ir)?.evaluator_from_json(overrides)?.at(seconds, aspect).sample(uv)
}

fn check_profile(ir: &Value, expected: Profile) -> Result<(), EvaluationError> {
    let [own_format, own_profile] = expected.ir_names();
    let [Some(format), Some(version), Some(profile)] =
        ["format", "version", "profile"].map(|key| ir.get(key))
    else {
        let message = "`material` must be an IR: an object with `format`, `version` and `profile`";
        return Err(EvaluationError::Input(message.to_owned()));
    };
    let refuse = |key: &str, given: &Value, needed: Value| {
        Err(EvaluationError::Profile(format!(
            "`material.{key}` is {}, but must be {needed}",
            describe(given)
        )))
    };
    if version.as_f64() != Some(0.0) {
        refuse("version", version, 0.into())
    } else if format != own_format {
        refuse("format", format, own_format.into())
    } else if profile != own_profile {
        refuse("profile", profile, own_profile.into())
    } else {
        Ok(())
    }
}

fn read_uv(uv: &Value) -> Result<[f64; 2], EvaluationError> {
    if let Some([u, v]) = uv.as_array().map(Vec::as_slice)
        && let (Some(u), Some(v)) = (u.as_f64(), v.as_f64())
    {
        check_uv([u, v])?;
        return Ok([u, v]);
    }
    Err(EvaluationError::Uv("`uv` must be an array of two numbers".to_owned()))
}
