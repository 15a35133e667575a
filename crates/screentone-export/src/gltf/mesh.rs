//! The meshes that carry a material.

use std::f64::consts::{PI, TAU};
use std::fmt;

/// The sphere has this many quads from pole to pole, and twice as many around.
const SPHERE_ROWS: u16 = 32;

/// What a material is put on. Each is one metre high, with its centre at the origin and its front towards +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mesh {
    /// An upright rectangle of the picture's shape, which shows it once.
    #[default]
    Plane,
    /// A sphere with the picture's top at its north pole. A square picture goes around it twice.
    Sphere,
    /// A cube with the picture's whole height on each face.
    Cube,
}

impl Mesh {
    /// Every mesh.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Plane, Self::Sphere, Self::Cube].into_iter()
    }

    /// The word that `--mesh` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Sphere => "sphere",
            Self::Cube => "cube",
        }
    }

    /// The mesh of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|mesh| mesh.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

type Vector = [f64; 3];

/// The vertices of a mesh, attribute by attribute, and its triangles.
#[derive(Default)]
pub(super) struct Geometry {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Each points to the picture's right. Its `w` is 1, so the normal crossed with it points up the picture.
    pub tangents: Vec<[f32; 4]>,
    /// As in all of glTF, (0, 0) is the picture's top left.
    pub uvs: Vec<[f32; 2]>,
    /// Each is anticlockwise when it is seen from outside.
    pub triangles: Vec<[u16; 3]>,
}

impl Geometry {
    /// `aspect` is the picture's width over its height.
    pub fn new(mesh: Mesh, aspect: f64) -> Self {
        let mut geometry = Self::default();
        match mesh {
            Mesh::Plane => geometry.add_face([0.0, 0.0, 1.0], [1.0, 0.0, 0.0], 0.0, aspect, aspect),
            Mesh::Sphere => geometry.add_sphere(aspect),
            Mesh::Cube => {
                let faces = [
                    ([0.0, 0.0, 1.0], [1.0, 0.0, 0.0]),
                    ([1.0, 0.0, 0.0], [0.0, 0.0, -1.0]),
                    ([0.0, 0.0, -1.0], [-1.0, 0.0, 0.0]),
                    ([-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]),
                    ([0.0, 1.0, 0.0], [1.0, 0.0, 0.0]),
                    ([0.0, -1.0, 0.0], [1.0, 0.0, 0.0]),
                ];
                for (normal, right) in faces {
                    geometry.add_face(normal, right, 0.5, 1.0, aspect);
                }
            }
        }
        geometry
    }

    fn add_vertex(&mut self, position: Vector, normal: Vector, [x, y, z]: Vector, uv: [f64; 2]) {
        self.positions.push(position.map(|part| part as f32));
        self.normals.push(normal.map(|part| part as f32));
        self.tangents.push([x as f32, y as f32, z as f32, 1.0]);
        self.uvs.push(uv.map(|part| part as f32));
    }

    /// Adds a rectangle of height 1, at a distance from the origin. The picture is centred on it, and keeps its shape.
    fn add_face(&mut self, normal: Vector, right: Vector, distance: f64, width: f64, aspect: f64) {
        let up = cross(normal, right);
        let first = self.positions.len() as u16;
        for [x, y] in [[-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5], [0.5, 0.5]] {
            let position =
                [0, 1, 2].map(|axis| distance * normal[axis] + x * width * right[axis] + y * up[axis]);
            self.add_vertex(position, normal, right, [0.5 + x * width / aspect, 0.5 - y]);
        }
        self.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }

    fn add_sphere(&mut self, aspect: f64) {
        let columns = 2 * SPHERE_ROWS;
        // A whole number of copies leaves no seam at the back.
        let copies = (2.0 / aspect).round().max(1.0);
        for row in 0..=SPHERE_ROWS {
            let v = f64::from(row) / f64::from(SPHERE_ROWS);
            // The sine of π is not quite 0, and the vertices of a pole must meet.
            let radius = libm::sin(PI * v.min(1.0 - v));
            let y = libm::cos(PI * v);
            for column in 0..=columns {
                let turn = f64::from(column) / f64::from(columns) - 0.5;
                let (sine, cosine) =
                    if column % columns == 0 { (0.0, -1.0) } else { libm::sincos(TAU * turn) };
                let normal = [radius * sine, y, radius * cosine];
                let uv = [0.5 + copies * turn, v];
                self.add_vertex(normal.map(|part| 0.5 * part), normal, [cosine, 0.0, -sine], uv);
            }
        }
        for row in 0..SPHERE_ROWS {
            for column in 0..columns {
                let top = row * (columns + 1) + column;
                let bottom = top + columns + 1;
                // At a pole, one triangle of the quad would have no area.
                if row + 1 < SPHERE_ROWS {
                    self.triangles.push([top, bottom, bottom + 1]);
                }
                if row > 0 {
                    self.triangles.push([top, bottom + 1, top + 1]);
                }
            }
        }
    }

    /// The least and the greatest position on each axis.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        [f32::min, f32::max].map(|pick| {
            [0, 1, 2].map(|axis| self.positions.iter().map(|position| position[axis]).fold(f32::NAN, pick))
        })
    }
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dot(a: Vector, b: Vector) -> f64 {
        (0..3).map(|axis| a[axis] * b[axis]).sum()
    }

    #[test]
    fn every_triangle_faces_out_and_its_tangents_follow_the_picture() {
        for (mesh, aspect) in Mesh::all().flat_map(|mesh| [0.25, 1.0, 1.5, 9.0].map(|aspect| (mesh, aspect)))
        {
            let Geometry { positions, normals, tangents, uvs, triangles } = Geometry::new(mesh, aspect);
            for corners in triangles {
                let [first, second, third] = corners.map(usize::from);
                let edge =
                    |to: usize| [0, 1, 2].map(|axis| f64::from(positions[to][axis] - positions[first][axis]));
                let step = |to: usize| [0, 1].map(|axis| f64::from(uvs[to][axis] - uvs[first][axis]));
                let [a, b] = [second, third].map(edge);
                let [[au, av], [bu, bv]] = [second, third].map(step);
                let area = au * bv - av * bu;
                let along_u = [0, 1, 2].map(|axis| (a[axis] * bv - b[axis] * av) / area);
                let along_v = [0, 1, 2].map(|axis| (b[axis] * au - a[axis] * bu) / area);
                let normal = normals[first].map(f64::from);
                let tangent = [0, 1, 2].map(|axis| f64::from(tangents[first][axis]));
                assert!(dot(cross(a, b), normal) > 0.0, "{mesh} {corners:?}");
                assert!(dot(along_u, tangent) >= 0.0, "{mesh} {corners:?}");
                assert!(dot(along_v, cross(normal, tangent)) < 0.0, "{mesh} {corners:?}");
            }
        }
    }
}
