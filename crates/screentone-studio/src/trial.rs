//! Tries a shader on the CPU before a browser gives it to the GPU, where nothing can stop it.

use screentone::{Cancel, Error, LoopTrial, Shader, Target, TrialResult};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::compile::{Report, Settings, Source, Text};
use crate::folder::Folder;
use crate::refusal::{Refusal, Result};

#[derive(Serialize)]
pub struct Run {
    #[serde(flatten)]
    report: Report,
    playable: Option<Playable>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Playable {
    bundle: Box<RawValue>,
    budget: u32,
    /// The most that the page may raise the budget to.
    max_budget: u32,
    ms_per_pixel: f64,
    sources: Vec<Source>,
}

pub fn run(folder: &Folder, text: &Text, settings: &Settings, cancel: &Cancel) -> Result<Run> {
    let (mut report, shader) = text.check(folder)?;
    let Some(shader) = shader else { return Ok(Run { report, playable: None }) };
    let playable = match measure(&shader, settings, cancel) {
        Ok(TrialResult { budget, ms_per_pixel }) => {
            let bundle = RawValue::from_string(shader.export(Target::Bundle)?);
            Some(Playable {
                bundle: bundle.map_err(|error| Refusal::new(error.to_string()))?,
                budget,
                max_budget: LoopTrial::BUDGETS[LoopTrial::BUDGETS.len() - 1],
                ms_per_pixel,
                sources: text.other_sources(folder, &shader)?,
            })
        }
        Err(error) => {
            let (width, height) = LoopTrial::SIZE;
            let message = format!("in a trial of {width}×{height} pixels on the CPU, {error}");
            let hint = "a loop may never end; if it is only long, `screentone render` can draw it";
            report.refuse("BUDGET", message, vec![hint.to_owned()]);
            None
        }
    };
    Ok(Run { report, playable })
}

fn measure(shader: &Shader, settings: &Settings, cancel: &Cancel) -> std::result::Result<TrialResult, Error> {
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
