//! Seeing inside the picture that the page shows: one pixel, a variable, the cost, and what a GPU may do otherwise.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone::{Cancel, Format, Inputs, Inspector, Renderer};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::compile::Diagnostic;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::picture::Picture;

/// With feedback every frame so far is drawn again, which can take as long as the user has played.
const TIMEOUT: Duration = Duration::from_secs(30);

/// A point of a pass. It is no pixel, since the preview changes its size by itself.
#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Spot {
    /// The name of the pass. With none, it is the last that the author wrote.
    pass: Option<String>,
    /// From 0 to 1, and from the bottom left.
    uv: [f64; 2],
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ProbeRequest {
    picture: Picture,
    spot: Spot,
}

/// What a pixel did.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Probed {
    #[cfg_attr(test, ts(type = "Trace"))]
    trace: Box<RawValue>,
    /// The width and height of the pixel's pass.
    size: (u32, u32),
    /// The names of the passes that are drawn, in the order that they run.
    passes: Vec<String>,
    /// Each file that the trace may name and the editor can open, and its id.
    tabs: Vec<(String, String)>,
}

/// A variable to draw, as it is after a line of a file that a trace has named.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ShowRequest {
    picture: Picture,
    name: String,
    file: String,
    line: usize,
}

/// Where the work of a frame goes.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    lines: Vec<LineCost>,
    /// The work of a pixel on average, as a number of additions.
    mean: f64,
    /// That of the dearest pixel.
    peak: f64,
    /// A PNG, in Base64.
    heat_map: String,
}

/// The work of a line, as shares of the frame's.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct LineCost {
    tab: String,
    line: usize,
    share: f64,
    /// The same, with the functions that it calls.
    total: f64,
}

/// The name and the size of a pass. One that an edit has removed gives way to the last, as if none were named.
fn pass_of<'a>(inputs: &'a Inputs, name: Option<&str>) -> (&'a str, (u32, u32)) {
    let passes = inputs.pass_sizes();
    let named = |name: &str| passes.iter().find(|(other, _)| *other == name).copied();
    let picture = passes[passes.len() - 1];
    // The picture's pass may only show a buffer of the same name.
    name.and_then(named).or(named(picture.0)).unwrap_or(picture)
}

pub fn probe(folder: &Folder, request: &ProbeRequest, cancel: &Cancel) -> Result<Probed> {
    let ProbeRequest { picture, spot: Spot { pass, uv: [u, v] } } = request;
    let inputs = picture.inputs(folder)?;
    let (pass, (width, height)) = pass_of(&inputs, pass.as_deref());
    let along = |share: f64, side: u32| ((share * f64::from(side)) as u32).min(side - 1);
    let inspector = Inspector::new().pass(pass).timeout(TIMEOUT).cancel(cancel);
    let probe = inspector.probe(&inputs, along(*u, width), height - 1 - along(*v, height))?;
    let mut passes: Vec<String> = inputs.pass_sizes().iter().map(|&(name, _)| name.to_owned()).collect();
    passes.dedup();
    Ok(Probed {
        trace: RawValue::from_string(probe.to_json()).map_err(|error| Error::new(error.to_string()))?,
        size: (width, height),
        passes,
        tabs: picture.text().tabs_by_name(folder, inputs.shader())?,
    })
}

/// Gives a PNG, which is transparent where the line does not run.
pub fn show(folder: &Folder, request: &ShowRequest, cancel: &Cancel) -> Result<Vec<u8>> {
    let ShowRequest { picture, name, file, line } = request;
    let inputs = picture.inputs_for(&picture.shader(folder)?.showing(name, Some(file), *line)?)?;
    let mut renderer =
        Renderer::builder(inputs.shader()).alpha(true).timeout(TIMEOUT).cancel(cancel).build()?;
    let mut png = Vec::new();
    renderer.write(&inputs, Format::Png, &mut png)?;
    Ok(png)
}

pub fn cost(folder: &Folder, picture: &Picture, cancel: &Cancel) -> Result<Cost> {
    let inputs = picture.inputs(folder)?;
    let profile = Inspector::new().timeout(TIMEOUT).cancel(cancel).profile(&inputs)?;
    let tabs = picture.text().tabs_by_name(folder, inputs.shader())?;
    let lines = profile.lines().iter().filter_map(|line| {
        let (_, tab) = tabs.iter().find(|(name, _)| **name == *line.place.file)?;
        Some(LineCost { tab: tab.clone(), line: line.place.line, share: line.share, total: line.total })
    });
    let mut png = Vec::new();
    profile.heat_map()?.write_png(&mut png)?;
    Ok(Cost {
        lines: lines.collect(),
        mean: profile.mean(),
        peak: profile.peak(),
        heat_map: BASE64_STANDARD.encode(png),
    })
}

/// The warnings that `screentone check` finds by running a shader.
pub fn hazards(folder: &Folder, picture: &Picture, cancel: &Cancel) -> Result<Vec<Diagnostic>> {
    let inputs = picture.inputs(folder)?;
    let hazards = match Inspector::new().timeout(Inspector::USUAL_TIMEOUT).cancel(cancel).hazards(&inputs) {
        Err(error) if !cancel.is_cancelled() => {
            return Ok(vec![
                picture.text().describe_warning(folder, &Inspector::unsearched(&inputs, &error))?,
            ]);
        }
        found => found?,
    };
    let described = hazards.iter().map(|hazard| {
        let (pass, (width, height)) = pass_of(&inputs, Some(hazard.pass()));
        let centre = |at: u32, side: u32| (f64::from(at) + 0.5) / f64::from(side);
        let spot =
            |(x, y)| Spot { pass: Some(pass.to_owned()), uv: [centre(x, width), 1.0 - centre(y, height)] };
        picture.text().describe_hazard(folder, hazard, hazard.diagnostic().pixel().map(spot))
    });
    described.collect()
}
