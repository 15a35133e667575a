//! Tries a shader on the CPU before a browser gives it to the GPU, where nothing can stop it.

use std::time::{Duration, Instant};

use screentone::{Cancel, Error, Language, Renderer, Shader, Target};
use serde::Serialize;
use serde_json::value::RawValue;

use crate::compile::{Report, Settings, Source, Text};
use crate::folder::Folder;
use crate::refusal::{Refusal, Result};

const SIZE: (u32, u32) = (64, 36);
const TIMEOUT: Duration = Duration::from_secs(3);
/// Pairs of loop iterations that a pixel may take in the trial, and the budget that it then gets. The room
/// is for other times and values, and is small so that a loop which a slider makes endless is still brief.
const BUDGETS: [(u32, u32); 3] = [(512, 4096), (8192, 65_536), (131_072, 262_144)];
/// With buffers a picture may take every frame before it, so the trial is of this one, whatever the time.
const BUFFERED_FRAME: f64 = 2.0;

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
    ms_per_pixel: f64,
    sources: Vec<Source>,
}

pub fn run(folder: &Folder, text: &Text, settings: &Settings, cancel: &Cancel) -> Result<Run> {
    let (mut report, shader) = text.check(folder)?;
    let Some(shader) = shader else { return Ok(Run { report, playable: None }) };
    let playable = match measure(&shader, settings, cancel) {
        Ok((budget, ms_per_pixel)) => {
            let bundle = RawValue::from_string(shader.export(Target::Bundle)?);
            Some(Playable {
                bundle: bundle.map_err(|error| Refusal::new(error.to_string()))?,
                budget,
                ms_per_pixel,
                sources: text.other_sources(folder, &shader)?,
            })
        }
        Err(error) => {
            let message = format!("in a trial of {}×{} pixels on the CPU, {error}", SIZE.0, SIZE.1);
            let hint = "a loop may never end; if it is only long, `screentone render` can draw it";
            report.refuse("BUDGET", message, vec![hint.to_owned()]);
            None
        }
    };
    Ok(Run { report, playable })
}

/// The shader's budget of loop iterations, and its milliseconds a pixel.
fn measure(shader: &Shader, settings: &Settings, cancel: &Cancel) -> std::result::Result<(u32, f64), Error> {
    if shader.language() == Language::Material {
        return Ok((0, 0.0));
    }
    let mut inputs = shader.inputs();
    let time = if shader.has_buffers() { BUFFERED_FRAME / inputs.frame_rate() } else { settings.time };
    inputs.set_size(SIZE.0, SIZE.1)?.set_time(time)?;
    for (name, numbers) in &settings.values {
        // The page decides what becomes of a value that the new source does not take.
        let _ = inputs.set(name, &numbers[..]);
    }
    let attempt = |(steps, budget): (u32, u32)| {
        let builder = Renderer::builder(shader).threads(1).max_steps(steps).timeout(TIMEOUT).cancel(cancel);
        let mut renderer = builder.build()?;
        let start = Instant::now();
        renderer.render(&inputs)?;
        Ok((budget, start.elapsed().as_secs_f64() * 1e3 / f64::from(SIZE.0 * SIZE.1)))
    };
    let [smaller @ .., largest] = BUDGETS;
    let is_settled = |outcome: &std::result::Result<_, Error>| {
        !outcome.as_ref().is_err_and(|error| error.code() == "BUDGET")
    };
    // The first frames tell little of the later, and one pixel that runs out can spoil a buffer for good.
    let smaller = smaller.into_iter().skip(usize::from(shader.has_buffers()));
    smaller.map(attempt).find(is_settled).unwrap_or_else(|| attempt(largest))
}
