//! Reads and validates triangle meshes.

use glam::{DVec2, DVec3};

use crate::error::{Code, Result};
use crate::field::Field;
use crate::precision::{EXTENT, Precision};
use crate::scene::SPACE;

const KEYS: [&str; 10] = [
    "format",
    "version",
    "id",
    "coordinateSystem",
    "positionUnit",
    "winding",
    "positions",
    "normals",
    "uvs",
    "indices",
];
/// The most vertices, and the most triangles, in one geometry.
const MAX_IN_ONE: usize = 131_072;
/// The most vertices, and the most triangles, in all the geometries of a scene.
const MAX_IN_ALL: usize = 262_144;
/// The most numbers in all the geometries of a scene: eight for a vertex, and three for a triangle.
pub const MAX_NUMBERS: usize = (8 + 3) * MAX_IN_ALL;
const NORMAL_TOLERANCE: f64 = 1e-6;

/// What is known of a geometry before its numbers are read.
pub struct Summary<'v> {
    pub id: &'v str,
    pub vertices: usize,
}

pub struct Geometry {
    pub vertices: Vec<Vertex>,
    /// There is one for each vertex.
    pub uvs: Vec<DVec2>,
    /// Each triangle, as three indices into `vertices`.
    pub triangles: Vec<[usize; 3]>,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub position: DVec3,
    pub normal: DVec3,
}

/// Checks keys, ids and sizes, so that an oversized scene is refused before any of its numbers are read.
pub fn summaries<'v>(list: &Field<'v, '_>) -> Result<Vec<Summary<'v>>> {
    let mut summaries: Vec<Summary> = Vec::new();
    let mut all_vertices = 0;
    let mut all_triangles = 0;
    for geometry in list.items()? {
        geometry.keys(&KEYS)?;
        let id = geometry.get("id").id()?;
        let length = |key| geometry.get(key).items().map(|items| items.len());
        let positions = length("positions")?;
        length("normals")?;
        length("uvs")?;
        let indices = length("indices")?;
        let vertices = positions.div_ceil(3);
        let triangles = indices.div_ceil(3);
        geometry.at_most(vertices, MAX_IN_ONE, "vertices")?;
        geometry.at_most(triangles, MAX_IN_ONE, "triangles")?;
        all_vertices += vertices;
        all_triangles += triangles;
        list.at_most(all_vertices, MAX_IN_ALL, "vertices or more")?;
        list.at_most(all_triangles, MAX_IN_ALL, "triangles or more")?;
        geometry.get("id").unique(summaries.iter().map(|summary| summary.id))?;
        summaries.push(Summary { id, vertices });
    }
    Ok(summaries)
}

impl Geometry {
    /// Reads a geometry whose keys and sizes [`summaries`] has already checked.
    pub fn read(field: &Field) -> Result<Self> {
        field.format("barocss-gpu-triangle-geometry")?;
        field.constants(&SPACE)?;
        field.constants(&[("winding", "ccw")])?;
        check_lengths(field)?;

        let numbers = |key, range| -> Result<Vec<f64>> {
            field.get(key).items()?.map(|item| item.within(Code::Geometry, range)).collect()
        };
        let positions = numbers("positions", &EXTENT)?;
        let normals = numbers("normals", &(f64::MIN..=f64::MAX))?;
        let uvs = numbers("uvs", &EXTENT)?;
        let vertex = |(position, normal)| Vertex {
            position: DVec3::from_slice(position),
            normal: DVec3::from_slice(normal),
        };
        let vertices: Vec<Vertex> = positions.chunks(3).zip(normals.chunks(3)).map(vertex).collect();
        if let Some(index) =
            vertices.iter().position(|vertex| (vertex.normal.length() - 1.0).abs() > NORMAL_TOLERANCE)
        {
            let length = vertices[index].normal.length();
            let predicate = format_args!(
                "gives vertex {index} a normal of length {length:?}, which must be within 1e-6 of 1"
            );
            return Err(field.get("normals").error(Code::Geometry, predicate));
        }
        let geometry = Self {
            triangles: triangles(&field.get("indices"), vertices.len())?,
            vertices,
            uvs: uvs.chunks(2).map(DVec2::from_slice).collect(),
        };

        for precision in Precision::BOTH {
            for (key, numbers) in [("positions", &positions), ("normals", &normals), ("uvs", &uvs)] {
                if let Some(index) = numbers.iter().position(|&number| precision.underflows(number)) {
                    return Err(precision.error(&field.get(key).at(index), Code::Geometry, "becomes zero"));
                }
            }
            if let Some(defect) = geometry.defect(&geometry.vertices, precision) {
                return Err(precision.error(field, Code::Geometry, format_args!("has {defect}")));
            }
        }
        Ok(geometry)
    }

    /// Describes the first bad triangle, with the geometry's vertices moved to `vertices`.
    pub fn defect(&self, vertices: &[Vertex], precision: Precision) -> Option<String> {
        self.triangles.iter().enumerate().find_map(|(number, &[i, j, k])| {
            let [a, b, c] = [i, j, k].map(|index| precision.vector(vertices[index].position));
            let face = precision.vector(precision.vector(b - a).cross(precision.vector(c - a)));
            let agrees = |index: usize| face.dot(precision.vector(vertices[index].normal)) > 0.0;
            let defect = if i == j || j == k || i == k {
                "that repeats a vertex"
            } else if face == DVec3::ZERO {
                "with no area"
            } else if ![i, j, k].into_iter().all(agrees) {
                "that is not counter-clockwise as its normals see it"
            } else {
                return None;
            };
            Some(format!("a triangle {defect} (number {number}, of vertices {i}, {j} and {k})"))
        })
    }
}

fn check_lengths(geometry: &Field) -> Result<()> {
    let length = |key| geometry.get(key).items().map(|items| items.len());
    let positions = length("positions")?;
    let indices = length("indices")?;
    for (key, holds, needed) in [
        ("positions", positions >= 9 && positions % 3 == 0, "3 numbers for each of at least 3 vertices"),
        ("indices", indices >= 3 && indices % 3 == 0, "3 numbers for each of at least 1 triangle"),
        ("normals", length("normals")? == positions, "3 numbers for each vertex"),
        ("uvs", length("uvs")? == positions / 3 * 2, "2 numbers for each vertex"),
    ] {
        if !holds {
            return Err(geometry.get(key).must_be(Code::Geometry, needed));
        }
    }
    Ok(())
}

fn triangles(indices: &Field, vertices: usize) -> Result<Vec<[usize; 3]>> {
    let read = |item: Field| {
        let number = item.within(Code::Geometry, &(0.0..=(vertices - 1) as f64))?;
        let index = number as usize;
        if index as f64 == number { Ok(index) } else { Err(item.must_be(Code::Geometry, "a whole number")) }
    };
    let indices = indices.items()?.map(read).collect::<Result<Vec<usize>>>()?;
    Ok(indices.as_chunks().0.to_vec())
}
