//! What a host does around a shader, beyond declaring uniforms.

use screentone_ir::Filter;

use crate::File;

/// How a host runs a shader. The default is how Shadertoy does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conventions {
    /// The text that is compiled after the source, such as a `main` that calls it.
    pub epilogue: Option<File>,
    /// The texts of a vertex shader, in order, with the author's last. It runs at the picture's four corners, where
    /// each `vec2` input is the corner from 0 to 1, and its globals feed the varyings of their names.
    pub vertex: Vec<File>,
    /// Whether it has no vertex shader, and the author should have written one for any varying that is not listed.
    pub wants_vertex: bool,
    /// What the varyings of these names hold. Any other `vec2` is the [place](Varying::Place).
    pub varyings: Vec<(&'static str, Varying)>,
    /// How the samplers of these names are read.
    pub readings: Vec<(String, Reading)>,
    /// How the others are read, unless a line such as `#iChannel0` wires them to a pass.
    pub usual_reading: Reading,
    /// Whether the target is cleared first, so that a discarded pixel is transparent black in a buffer too.
    pub is_cleared: bool,
    /// The name or the location of the output to draw. By default it is the first that is written.
    pub output: Option<String>,
}

/// What a host's own vertex shader gives to a varying.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Varying {
    /// It is the place in the picture, from (0, 0) at the bottom left to (1, 1).
    Place,
    /// It is the same, but from the top left.
    PlaceFromTop,
    /// It is (0, 0) in the middle, and the picture is 1 high.
    Centred,
    /// It runs from -1 to 1 both ways.
    Clip,
    /// It is the same at every pixel.
    Constant([f32; 4]),
}

/// How a sampler's lookups differ from plain ones. They are written into the program, so no back end need know.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// Whether v = 0 is the image's top row.
    pub is_top_down: bool,
    /// Whether its colours are decoded from sRGB.
    pub is_srgb: bool,
    /// Whether its alpha is always 1.
    pub is_opaque: bool,
    /// If it reads a buffer, this is its filter. A cube then finds its faces side by side in that flat image.
    pub buffer: Option<Filter>,
}

impl Reading {
    /// The texels along each face of a cube that a pass draws.
    pub const FACE_SIDE: u32 = 1024;
    /// The columns and rows of faces in its buffer. They are in OpenGL's order, from the bottom left.
    pub const FACE_GRID: [u32; 2] = [3, 2];
}

impl Conventions {
    pub(crate) fn varying(&self, name: &str) -> Option<Varying> {
        self.varyings.iter().find(|(known, _)| *known == name).map(|&(_, varying)| varying)
    }
}
