//! Scenes, and the materials bound to them.

mod drawn;
mod loading;

use std::path::Path;

use screentone_load::text;
use serde_json::Value;

use crate::{Error, read};
pub(crate) use drawn::Scene;
pub(crate) use loading::Scenes;

/// Checks a scene and its material bindings, both JSON, and returns the prepared bindings as JSON.
///
/// A refused material or scene gives the code `MATERIAL` or `SCENE`, with the reason in
/// [`Error::cause_code`].
pub fn bind(scene: &str, bindings: &str) -> Result<String, Error> {
    prepare(&text::parse_json("scene", scene)?, &text::parse_json("bindings", bindings)?)
}

/// As [`bind`], from two files.
pub fn bind_files(scene: impl AsRef<Path>, bindings: impl AsRef<Path>) -> Result<String, Error> {
    prepare(&read::json_file(scene.as_ref())?, &read::json_file(bindings.as_ref())?)
}

fn prepare(scene: &Value, bindings: &Value) -> Result<String, Error> {
    Ok(screentone_scene::prepare(scene, bindings).map_err(refusal)?.into_json().to_string())
}

fn refusal(error: screentone_scene::BindingsError) -> Error {
    Error::specified(error.code(), error.cause(), &error)
}
