//! Whether the picture that the page shows tiles and loops.

use screentone::{Cancel, Checker, Image, Inputs, Language, Renderer};
use serde::Serialize;

use crate::error::Result;
use crate::folder::Folder;
use crate::picture::Picture;

/// The longer side of the picture that tells whether a step is blank. It is prime, so that no pattern keeps in step
/// with its pixels and seems flat.
const GLIMPSE_SIDE: f64 = 127.0;
/// A step that leaves no more than this share of the picture's contrast tiles only because it has faded out.
const BLANK_SHARE: f64 = 0.125;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Seams {
    tile: Verdict,
    /// A shader with no period has no loop to check.
    r#loop: Option<Verdict>,
    /// For a material with a seam, the steps of each slider that tile and still show a picture.
    steps: Vec<(String, Vec<f64>)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Verdict {
    is_proved: bool,
    /// Each seam is described in a sentence.
    seams: Vec<String>,
}

fn describe(verdict: screentone::Verdict) -> Verdict {
    Verdict {
        is_proved: verdict.is_proved(),
        seams: verdict.seams().iter().map(ToString::to_string).collect(),
    }
}

pub fn find(folder: &Folder, picture: &Picture, cancel: &Cancel) -> Result<Seams> {
    let inputs = picture.inputs(folder)?;
    let checker = Checker::new().cancel(cancel);
    let tile = checker.tile(&inputs)?;
    let can_snap = !tile.is_seamless() && inputs.shader().language() == Language::Material;
    let looping =
        if inputs.shader().period().is_some() { Some(describe(checker.looping(&inputs)?)) } else { None };
    Ok(Seams {
        tile: describe(tile),
        r#loop: looping,
        steps: if can_snap { snaps(&inputs, &checker, cancel)? } else { Vec::new() },
    })
}

fn snaps(inputs: &Inputs, checker: &Checker, cancel: &Cancel) -> Result<Vec<(String, Vec<f64>)>> {
    let mut renderer = Renderer::builder(inputs.shader()).alpha(true).cancel(cancel).build()?;
    let (width, height) = inputs.size();
    let mut glimpse = inputs.clone();
    glimpse.set_scale(GLIMPSE_SIDE / f64::from(width.max(height)))?;
    let blank = BLANK_SHARE * contrast(&renderer.render(&glimpse)?);

    let mut sliders = Vec::new();
    for (name, steps) in checker.tiling_steps(inputs)? {
        let mut moved = glimpse.clone();
        let mut visible = Vec::new();
        for step in steps {
            if contrast(&renderer.render(moved.set(&name, step)?)?) > blank {
                visible.push(step);
            }
        }
        sliders.push((name, visible));
    }
    Ok(sliders)
}

/// The widest spread of any channel, in levels. A colour counts only as far as it is opaque.
fn contrast(image: &Image) -> f64 {
    let mut least = [f64::MAX; 4];
    let mut most = [0.0_f64; 4];
    for &pixel in image.rgba().as_chunks::<4>().0 {
        let [red, green, blue, alpha] = pixel.map(f64::from);
        let opacity = alpha / 255.0;
        for (channel, level) in
            [red * opacity, green * opacity, blue * opacity, alpha].into_iter().enumerate()
        {
            least[channel] = least[channel].min(level);
            most[channel] = most[channel].max(level);
        }
    }
    most.iter().zip(least).map(|(most, least)| most - least).fold(0.0, f64::max)
}
