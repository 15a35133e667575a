//! Finding the shaders in a JSON file, and choosing one of several.

use serde_json::Value;

use super::export::{Export, fact};
use crate::{Error, ErrorKind};

/// How many of a list's shaders a message names.
const MAX_NAMED: usize = 5;

/// Whether the JSON is an export, a list of them, or the site's export of a whole account.
pub fn is_export(json: &Value) -> bool {
    shaders(json).is_some()
}

fn shaders(json: &Value) -> Option<Vec<&Value>> {
    fn unwrapped(json: &Value) -> Option<&Value> {
        Some(json.get("Shader").unwrap_or(json)).filter(|shader| shader.get("renderpass").is_some())
    }
    match json.get("shaders").unwrap_or(json) {
        Value::Array(list) => list.iter().map(unwrapped).collect(),
        single => Some(vec![unwrapped(single)?]),
    }
}

/// Reads every shader in the JSON, or the one whose id, position or title is `pick`. Errors call the file `name`.
pub fn read_exports(name: &str, json: &Value, pick: Option<&str>) -> Result<Vec<Export>, Error> {
    picked(name, json, pick)?.into_iter().map(|shader| Export::read(name, shader)).collect()
}

/// Reads the shader that is picked. If none is, it reads the first, with a note if there are others.
pub fn read_one(name: &str, json: &Value, pick: Option<&str>) -> Result<Export, Error> {
    let all = picked(name, json, pick)?;
    let mut export = Export::read(name, all[0])?;
    if all.len() > 1 {
        let count = all.len();
        let note = format!("the list has {count} shaders, and none is picked, so the first is taken");
        export.notes.push(format!("{note}; {}", listed(&all)));
    }
    Ok(export)
}

/// Returns the shader that is picked, or else all of them. The list is never empty.
fn picked<'j>(name: &str, json: &'j Value, pick: Option<&str>) -> Result<Vec<&'j Value>, Error> {
    let refuse = |reason: &str| Error::new(ErrorKind::Input, format!("`{name}` {reason}"));
    let all = shaders(json).ok_or_else(|| refuse("is JSON, but not a Shadertoy export"))?;
    if all.is_empty() {
        return Err(refuse("is an empty list"));
    }
    let Some(pick) = pick else { return Ok(all) };
    let by_fact = |key| all.iter().find(|shader| fact(shader, key) == pick);
    let by_position = || all.get(pick.parse::<usize>().ok()?.checked_sub(1)?);
    match by_fact("id").or_else(by_position).or_else(|| by_fact("name")) {
        Some(&shader) => Ok(vec![shader]),
        None => Err(refuse(&format!("has no shader `{pick}`; {}", listed(&all)))),
    }
}

fn listed(shaders: &[&Value]) -> String {
    let entry = |(shader, position): (&&Value, usize)| {
        format!("{position} is {} \"{}\"", fact(shader, "id"), fact(shader, "name"))
    };
    let entries: Vec<String> = shaders.iter().zip(1..).take(MAX_NAMED).map(entry).collect();
    entries.join(", ") + if shaders.len() > MAX_NAMED { ", and so on" } else { "" }
}
