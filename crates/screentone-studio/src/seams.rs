//! Whether the picture that the page shows tiles and loops.

use screentone::{Cancel, Checker, Language, Verdict};
use serde::Serialize;

use crate::folder::Folder;
use crate::picture::Picture;
use crate::refusal::Result;

#[derive(Serialize)]
pub struct Seams {
    tile: Badge,
    /// `None` if the shader has no period.
    r#loop: Option<Badge>,
    /// For a material with a seam, the steps of each slider that tile.
    steps: Vec<(String, Vec<f64>)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Badge {
    is_proved: bool,
    seams: Vec<String>,
}

fn badge(verdict: Verdict) -> Badge {
    Badge { is_proved: verdict.is_proved(), seams: verdict.seams().iter().map(ToString::to_string).collect() }
}

pub fn find(folder: &Folder, picture: &Picture, cancel: &Cancel) -> Result<Seams> {
    let (inputs, checker) = (picture.inputs(folder)?, Checker::new().cancel(cancel));
    let tile = checker.tile(&inputs)?;
    let can_snap = !tile.is_seamless() && inputs.shader().language() == Language::Material;
    Ok(Seams {
        tile: badge(tile),
        r#loop: inputs.shader().period().map(|_| checker.looping(&inputs)).transpose()?.map(badge),
        steps: if can_snap { checker.tiling_steps(&inputs)? } else { Vec::new() },
    })
}
