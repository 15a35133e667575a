//! What Screentone itself adds to GLSL: the theme's colours, the facts of the page and the file, and those of each baked text.

use super::{Host, Provided};
use crate::{Atlas, Formula, Signal};

/// What it gives to a shader.
pub const HOST: Host = Host { declares_uniforms: true, uniforms, derived_uniform, ..Host::BARE };

/// Ends the name of the uniform that has an atlas's columns and rows.
pub const GRID_SUFFIX: &str = "Grid";

fn uniforms() -> Vec<Provided> {
    vec![
        ours(Provided::new("iAccent", "vec3", Signal::Accent.parts::<3>())),
        ours(Provided::new("iBackground", "vec3", Signal::Background.parts::<3>())),
        ours(Provided::new("iBitDepth", "int", [Signal::Depth.part(0)])),
        ours(Provided::new("iDpi", "float", [Signal::Dpi.part(0)])),
        ours(Provided::new("iPixelScale", "vec2", Signal::Scale.parts::<2>())),
    ]
}

fn derived_uniform(name: &str, _: &dyn Fn(&str) -> bool, atlases: &[Atlas]) -> Option<Provided> {
    atlases.iter().find_map(|atlas| uniform_of(atlas, name))
}

/// An atlas named `title` comes with `titleAspect`, `titleGrid` and `titleCount`, and in a box with `titleExtent`.
pub fn uniform_of(atlas: &Atlas, name: &str) -> Option<Provided> {
    let [width, height, _] = Formula::image_size(&atlas.name);
    let provided = match name.strip_prefix(&atlas.name)? {
        "Aspect" => Provided::new(name, "float", [width / height]),
        GRID_SUFFIX => Provided::new(name, "vec2", atlas.grid.map(f64::from)),
        "Count" => Provided::new(name, "float", [f64::from(atlas.count)]),
        "Extent" => Provided::new(name, "vec2", atlas.extent?.map(f64::from)),
        _ => return None,
    };
    Some(ours(provided))
}

fn ours(provided: Provided) -> Provided {
    Provided { is_portable: false, ..provided }
}
