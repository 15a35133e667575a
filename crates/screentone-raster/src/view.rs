//! A world as its camera sees it, on a grid of samples.

use glam::{DAffine3, DMat3, DVec2, DVec3};
use screentone_cpu::{Cancel, Error};
use screentone_scene::{Camera, World};

use crate::area::Area;
use crate::triangle::{Face, GUARD_BAND, Triangle};

/// Each mesh is taken to be farther than the one before by this share of its distance, and each face of a mesh by a part
/// of that. So where surfaces coincide the first is drawn whole, and rounding does not speckle them together. All 32
/// meshes together move by a millionth.
const MESH_BIAS: f64 = 1.0 / (1 << 25) as f64;
/// No geometry has a UV beyond this, and a material's ranges are proved no further.
const MAX_UV: f64 = 1000.0;

/// The grid that a picture is sampled on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Its columns and rows of samples.
    pub size: [u32; 2],
    /// The picture's width over its height.
    pub aspect: f64,
}

pub struct View {
    pub grid: Grid,
    /// Those that face the camera, in a shuffled order. Whatever order a scene lists its layers in, a sample under n of
    /// them then meets a nearer one only about ln(n) times, and most are found hidden before they are drawn.
    pub triangles: Vec<Triangle>,
    /// The vertices of each mesh, as (column × distance, row × distance, distance).
    vertices: Vec<Vec<DVec3>>,
}

impl View {
    pub fn new(world: &World, grid: Grid, cancel: &Cancel) -> Result<Self, Error> {
        let projection = projection(&world.camera, grid);
        let picture = Area { low: [0; 2], high: grid.size.map(|side| side as i32 - 1) };
        let mut clipper = Clipper::new(world.camera.near);
        let mut view = Self { grid, triangles: Vec::new(), vertices: Vec::new() };
        for (mesh, number) in world.meshes.iter().zip(0..) {
            if cancel.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let shape = &world.shapes[mesh.shape];
            // With one product for both steps, meshes that meet in the world could part by a rounding error.
            let project = |&position| projection.transform_point3(mesh.transform.transform_point3(position));
            let vertices: Vec<DVec3> = shape.positions.iter().map(project).collect();
            for (corners, index) in shape.triangles.iter().zip(0..) {
                let corners = corners.map(|corner| vertices[corner]);
                let face = Face { mesh: number, index };
                let rank = f64::from(number) + 0.5 * f64::from(index) / shape.triangles.len() as f64;
                let plane = plane(corners);
                let Some((&hub, rim)) = clipper.clip(corners).split_first() else { continue };
                for &[second, third] in rim.array_windows() {
                    let piece = Triangle::new(face, [hub, second, third], plane, 1.0 - rank * MESH_BIAS);
                    if let Some(piece) = piece.filter(|piece| piece.may_touch(picture)) {
                        view.triangles.try_reserve(1).map_err(|_| Error::NoMemory)?;
                        view.triangles.push(piece);
                    }
                }
            }
            view.vertices.push(vertices);
        }
        let mut random = fastrand::Rng::with_seed(0);
        // `Rng::shuffle` draws numbers as wide as a pointer, and so would give another order on some CPUs.
        for last in 1..view.triangles.len() {
            view.triangles.swap(last, random.u32(..=last as u32) as usize);
        }
        Ok(view)
    }

    /// How a face's UVs lie on the grid.
    pub fn mapping(&self, world: &World, face: Face) -> Mapping {
        let shape = &world.shapes[world.meshes[face.mesh as usize].shape];
        let corners = shape.triangles[face.index as usize];
        let [a, b, c] = corners.map(|corner| self.vertices[face.mesh as usize][corner]);
        let uvs = corners.map(|corner| shape.uvs[corner]);
        let weights = [(c - a).cross(a), a.cross(b - a)];
        let change = |axis| weights[0] * (uvs[1] - uvs[0])[axis] + weights[1] * (uvs[2] - uvs[0])[axis];
        Mapping {
            first: uvs[0],
            changes: [change(0), change(1)],
            total: (b - a).cross(c - a),
            limits: [uvs[0].min(uvs[1]).min(uvs[2]), uvs[0].max(uvs[1]).max(uvs[2])],
        }
    }
}

/// A face's UVs, in perspective: each changes from the first corner's by a ratio of two linear functions of the sample.
pub struct Mapping {
    first: DVec2,
    changes: [DVec3; 2],
    total: DVec3,
    limits: [DVec2; 2],
}

impl Mapping {
    /// The UV at a sample. One that is not covered only helps with derivatives, so the face's plane carries on to it.
    ///
    /// A covered sample can lie a hair outside the face. It is held to the face's own UVs, or else a material that wraps
    /// there would leave specks along the edge.
    pub fn at(&self, [column, row]: [i32; 2], is_covered: bool) -> [f32; 2] {
        let sample = DVec3::new(column.into(), row.into(), 1.0);
        let change =
            DVec2::new(self.changes[0].dot(sample), self.changes[1].dot(sample)) / self.total.dot(sample);
        let uv = if change.is_nan() { self.first } else { self.first + change };
        let [low, high] =
            if is_covered { self.limits } else { [DVec2::splat(-MAX_UV), DVec2::splat(MAX_UV)] };
        // CPUs differ in which of two zeros is the greater, and adding zero makes both positive.
        uv.clamp(low, high).to_array().map(|part| part as f32 + 0.0)
    }
}

/// From the world to (column × distance, row × distance, distance), where samples are at whole columns and rows.
fn projection(camera: &Camera, grid: Grid) -> DAffine3 {
    let forward = (camera.target - camera.eye).normalize();
    let right = forward.cross(camera.up).normalize();
    let up = right.cross(forward);
    let half_height = libm::tan(camera.fov_y_degrees.to_radians() / 2.0);
    let row_of = |direction: DVec3, half_side: f64, samples: u32| {
        let half = f64::from(samples) / 2.0;
        direction * (half / half_side) + forward * (half - 0.5)
    };
    let across = row_of(right, half_height * grid.aspect, grid.size[0]);
    let upward = row_of(up, half_height, grid.size[1]);
    let matrix = DMat3::from_cols(across, upward, forward).transpose();
    DAffine3::from_mat3_translation(matrix, -(matrix * camera.eye))
}

/// What multiplies (column, row, 1) to give one over the distance of a face. It is not finite for one that is edge on.
pub fn plane([a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    normal / normal.dot(a)
}

/// Cuts triangles to the near plane and the guard band, by Sutherland and Hodgman's method. The far plane needs no
/// cutting, since the depth test starts there.
struct Clipper {
    /// A point is inside where its product with the vector is at least the number.
    planes: [(DVec3, f64); 5],
    polygon: Vec<DVec3>,
    spare: Vec<DVec3>,
}

impl Clipper {
    fn new(near: f64) -> Self {
        let side = |x, y| (DVec3::new(x, y, GUARD_BAND), 0.0);
        let planes = [(DVec3::Z, near), side(1.0, 0.0), side(-1.0, 0.0), side(0.0, 1.0), side(0.0, -1.0)];
        Self { planes, polygon: Vec::new(), spare: Vec::new() }
    }

    /// The corners of the polygon that is left.
    fn clip(&mut self, corners: [DVec3; 3]) -> &[DVec3] {
        self.polygon.clear();
        self.polygon.extend(corners);
        for (normal, least) in self.planes {
            let height = |point: DVec3| normal.dot(point) - least;
            if self.polygon.iter().all(|&point| height(point) >= 0.0) {
                continue;
            }
            // Two faces that share an edge must cut it at the very same point, so both start from its inner end.
            let cut = |inner: DVec3, outer: DVec3| {
                inner + (outer - inner) * (height(inner) / (height(inner) - height(outer)))
            };
            self.spare.clear();
            for (&from, &to) in self.polygon.iter().zip(self.polygon.iter().cycle().skip(1)) {
                match (height(from) >= 0.0, height(to) >= 0.0) {
                    (true, true) => self.spare.push(from),
                    (true, false) => self.spare.extend([from, cut(from, to)]),
                    (false, true) => self.spare.push(cut(to, from)),
                    (false, false) => {}
                }
            }
            std::mem::swap(&mut self.polygon, &mut self.spare);
        }
        &self.polygon
    }
}
