//! Tries a shader on the CPU before a browser gives it to the GPU, where nothing can stop it.

use screentone::{Cancel, Inputs, LoopTrial, Map, Shader, Target, TrialResult};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::compile::{Report, Settings, Source, Text};
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::picture::Intake;

/// A report, and what the page needs to play the shader if it compiled and passed the trial.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Run {
    #[serde(flatten)]
    report: Report,
    playable: Option<Playable>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Playable {
    #[cfg_attr(test, ts(type = "Bundle"))]
    bundle: Box<RawValue>,
    /// If it is a material with more than a colour, these are the passes that draw its maps, by name.
    #[cfg_attr(test, ts(type = "Array<[string, Bundle[\"image\"]]>"))]
    maps: Vec<(&'static str, Value)>,
    budget: u32,
    /// The most that the page may raise the budget to.
    max_budget: u32,
    ms_per_pixel: f64,
    /// The includes and passes as they were compiled, for the page to send back with an export.
    sources: Vec<Source>,
    intake: Intake,
    /// The name of each text directive, and the text that the source gives it.
    texts: Vec<(String, String)>,
    /// What is wrong with the texts that the user has set, a sentence each.
    text_warnings: Vec<String>,
}

pub fn run(folder: &Folder, text: &Text, settings: &Settings, cancel: &Cancel) -> Result<Run> {
    let (mut report, shader) = text.check(folder)?;
    let Some(shader) = shader else { return Ok(Run { report, playable: None }) };
    let (inputs, text_warnings) = with_texts(&shader, settings);
    let playable = match measure(inputs.shader(), settings, cancel) {
        Ok(TrialResult { budget, ms_per_pixel }) => {
            let bundle = RawValue::from_string(inputs.shader().export(Target::Bundle)?);
            Some(Playable {
                bundle: bundle.map_err(|error| Error::new(error.to_string()))?,
                maps: map_passes(inputs.shader())?,
                budget,
                max_budget: LoopTrial::BUDGETS[LoopTrial::BUDGETS.len() - 1],
                ms_per_pixel,
                sources: text.other_sources(folder, &shader)?,
                intake: Intake::of(&shader, text.has_test_cards()),
                texts: shader.texts().map(|(name, text)| (name.to_owned(), text.to_owned())).collect(),
                text_warnings,
            })
        }
        Err(error) => {
            let (width, height) = LoopTrial::SIZE;
            let blamed = error.diagnostics().first();
            let cause = blamed.map_or(error.to_string(), |diagnostic| diagnostic.message().to_owned());
            let message = format!("in a trial of {width}×{height} pixels on the CPU, {cause}");
            let hint = "a loop may never end; if it is only long, `screentone render` can draw it";
            report.refuse("BUDGET", message, vec![hint.to_owned()]);
            if let Some(diagnostic) = blamed {
                text.place_first_error(folder, diagnostic, &mut report)?;
            }
            None
        }
    };
    Ok(Run { report, playable })
}

/// The packed map is among them, since the page lights a material with it in one pass and not three.
fn map_passes(shader: &Shader) -> Result<Vec<(&'static str, Value)>> {
    let mut passes = Vec::new();
    if shader.maps().count() < 2 {
        return Ok(passes);
    }
    for map in Map::all() {
        // The material does not have this one.
        let Ok(alone) = shader.with_map(map) else { continue };
        let bundle = serde_json::to_value(alone.inputs().bundle()?);
        let mut bundle = bundle.map_err(|error| Error::new(error.to_string()))?;
        passes.push((map.name(), bundle["image"].take()));
    }
    Ok(passes)
}

/// Bakes the texts that the shader still has a directive for. One that cannot be baked is left as the source has it.
fn with_texts(shader: &Shader, settings: &Settings) -> (Inputs, Vec<String>) {
    let mut inputs = shader.inputs();
    let mut warnings = Vec::new();
    for (name, text) in &settings.texts {
        if inputs.text(name).is_some()
            && let Err(error) = inputs.set(name, text.as_str())
        {
            warnings.push(error.to_string());
        }
    }
    let of_source: Vec<String> = shader.warnings().iter().map(ToString::to_string).collect();
    let new = inputs.shader().warnings().iter().filter(|warning| !of_source.contains(&warning.to_string()));
    warnings.extend(new.map(|warning| warning.message().to_owned()));
    (inputs, warnings)
}

fn measure(shader: &Shader, settings: &Settings, cancel: &Cancel) -> Result<TrialResult, screentone::Error> {
    let mut inputs = shader.inputs();
    let time =
        if shader.has_buffers() { LoopTrial::BUFFERED_FRAME / inputs.frame_rate() } else { settings.time };
    inputs.set_time(time)?;
    for (name, numbers) in &settings.values {
        // The page decides what becomes of a value that the new source does not take.
        let _ = inputs.set(name, &numbers[..]);
    }
    LoopTrial::new(shader, cancel).run(&inputs)
}
