//! From the triangles that are seen in a tile to the colours of its samples.

use screentone_scene::{Paint, World};

use crate::area::Area;
use crate::shading::{Colour, Quad};
use crate::triangle::Face;
use crate::view::{Mapping, View};
use crate::visibility::Visibility;

/// The samples of some pixels, which start at an even column and row and are whole quads.
pub struct Tile {
    pixels: Area,
    /// The samples along a side of a pixel.
    side: u32,
    /// There is a plane for each of a pixel's samples, in the order of [`Resolve::offsets`](screentone_cpu::Resolve).
    /// A plane has its top row first.
    pub colours: Vec<Colour>,
    /// For each bound material, the quads that it has yet to colour.
    pub quads: Vec<Vec<Quad>>,
}

impl Tile {
    pub fn new(world: &World, pixels: Area, side: u32, background: Colour) -> Self {
        let colours = vec![background; pixels.samples(side).size().iter().product()];
        Self { pixels, side, colours, quads: world.bound.iter().map(|_| Vec::new()).collect() }
    }

    /// Colours each sample at which an unlit mesh is seen, and lists the quads of the others.
    pub fn paint(&mut self, world: &World, view: &View, visibility: &Visibility) {
        let Area { low, high } = self.pixels;
        let side = self.side as i32;
        let mut latest = None;
        for plane in 0..side * side {
            for row in (low[1]..=high[1]).step_by(2) {
                for column in (low[0]..=high[0]).step_by(2) {
                    let pixels = [[column, row], [column + 1, row], [column, row + 1], [column + 1, row + 1]];
                    let samples = pixels.map(|[x, y]| [x * side + plane % side, y * side + plane / side]);
                    let places = pixels.map(|pixel| self.place(plane as usize, pixel) as u32);
                    let face_of = |owner: u32| view.triangles[owner as usize].face;
                    let faces = samples.map(|sample| visibility.owner(sample).map(face_of));
                    for (first, face) in faces.into_iter().enumerate() {
                        let Some(face) = face else { continue };
                        match world.meshes[face.mesh as usize].paint {
                            Paint::Unlit(colour) => self.colours[places[first] as usize] = opaque(colour),
                            Paint::Bound(_) if faces[..first].contains(&Some(face)) => {}
                            Paint::Bound(material) => {
                                let mapping = mapping_of(face, &mut latest, || view.mapping(world, face));
                                let is_seen = faces.map(|other| other == Some(face));
                                self.quads[material].push(Quad {
                                    uvs: std::array::from_fn(|at| mapping.at(samples[at], is_seen[at])),
                                    places: std::array::from_fn(|at| is_seen[at].then_some(places[at])),
                                });
                            }
                        }
                    }
                }
            }
        }
    }

    /// The index in [`Self::colours`] of one of a pixel's samples.
    pub fn place(&self, plane: usize, [column, row]: [i32; 2]) -> usize {
        let [width, height] = self.pixels.size();
        (plane * height + (self.pixels.high[1] - row) as usize) * width
            + (column - self.pixels.low[0]) as usize
    }
}

pub fn opaque([red, green, blue]: [f64; 3]) -> Colour {
    [red as f32, green as f32, blue as f32, 1.0]
}

/// Neighbouring quads are mostly of one face, so the `latest` mapping is kept.
fn mapping_of(face: Face, latest: &mut Option<(Face, Mapping)>, make: impl FnOnce() -> Mapping) -> &Mapping {
    latest.take_if(|(known, _)| *known != face);
    &latest.get_or_insert_with(|| (face, make())).1
}
