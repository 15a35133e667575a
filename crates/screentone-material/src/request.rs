//! Evaluation of a request that arrives as JSON. The order of the checks decides the code.

use serde_json::Value;

use crate::evaluate::{check_names, check_uv};
use crate::json::{self, Path, describe};
use crate::{EvaluationError, Material, Sample};

/// Answers `{"material": IR, "uniforms": {name: number}, "uv": [u, v]}`.
pub fn evaluate(request: &Value) -> Result<Sample, EvaluationError> {
    let path = Path::Root("request");
    json::object(request, &path, &["material", "uniforms"], &["uv"]).map_err(EvaluationError::Input)?;
    let (ir, overrides) = (&request["material"], &request["uniforms"]);
    check_profile(ir)?;
    let uv = read_uv(&request["uv"])?;
    check_names(overrides.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str)))?;
    json::guard_size(request, &path)?;
    Material::from_ir(ir)?.evaluator_from_json(overrides)?.sample(uv)
}

fn check_profile(ir: &Value) -> Result<(), EvaluationError> {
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
    } else if format != Material::IR_FORMAT {
        refuse("format", format, Material::IR_FORMAT.into())
    } else if profile != Material::IR_PROFILE {
        refuse("profile", profile, Material::IR_PROFILE.into())
    } else {
        Ok(())
    }
}

fn read_uv(uv: &Value) -> Result<[f64; 2], EvaluationError> {
    if let Some([u, v]) = uv.as_array().map(Vec::as_slice)
        && let (Some(u), Some(v)) = (u.as_f64(), v.as_f64())
    {
        return check_uv([u, v]).map(|()| [u, v]);
    }
    Err(EvaluationError::Uv("`uv` must be an array of two numbers".to_owned()))
}
