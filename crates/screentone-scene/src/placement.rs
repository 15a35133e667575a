//! Validates nodes and their vertices after they are transformed to world space.

use glam::{DAffine3, DMat3};

use crate::error::{Code, Result};
use crate::field::Field;
use crate::geometry::{Geometry, Vertex};
use crate::nodes::Node;
use crate::precision::{EXTENT, Precision};

const AXIS_LENGTHS: std::ops::RangeInclusive<f64> = 1e-6..=1e6;
/// The least volume of the box that a transform's axes span, relative to a rectangular box with the same sides.
const MIN_VOLUME: f64 = 1e-8;
const MAX_NORMAL_ENTRY: f64 = 1e6;

/// Checks every node, hidden or not.
pub fn check(list: &Field, nodes: &[Node], geometries: &[Geometry]) -> Result<()> {
    for precision in Precision::BOTH {
        for (index, node) in nodes.iter().enumerate() {
            if let Some(defect) = transform_defect(node.world, precision) {
                let predicate = format_args!("has a world transform {defect}");
                return Err(precision.error(&list.at(index), Code::Transform, predicate));
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            if let Some(shape) = node.geometry
                && let Some(defect) = mesh_defect(&geometries[shape], node.world, precision)
            {
                return Err(precision.error(
                    &list.at(index),
                    Code::Geometry,
                    format_args!("places {defect}"),
                ));
            }
        }
    }
    Ok(())
}

fn normal_matrix(linear: DMat3) -> DMat3 {
    linear.inverse().transpose()
}

fn transform_defect(world: DAffine3, precision: Precision) -> Option<&'static str> {
    let linear = precision.matrix(world.matrix3);
    let lengths = [0, 1, 2].map(|axis| linear.col(axis).length());
    let underflows = |numbers: &[f64]| numbers.iter().any(|&number| precision.underflows(number));
    if !precision.vector(world.translation).to_array().iter().all(|part| EXTENT.contains(part)) {
        Some("whose translation is beyond ±1000")
    } else if !lengths.iter().all(|length| AXIS_LENGTHS.contains(length)) {
        Some("that scales an axis by less than 1e-6 or more than 1e6")
    } else if linear.determinant() / lengths.iter().product::<f64>() < MIN_VOLUME {
        Some("that is sheared almost flat")
    } else if normal_matrix(linear).to_cols_array().iter().any(|entry| entry.abs() > MAX_NORMAL_ENTRY) {
        Some("whose normal matrix has an entry beyond ±1e6")
    } else if underflows(&world.to_cols_array()) || underflows(&normal_matrix(world.matrix3).to_cols_array())
    {
        Some("with an entry that becomes zero")
    } else {
        None
    }
}

fn mesh_defect(geometry: &Geometry, world: DAffine3, precision: Precision) -> Option<String> {
    let linear = precision.matrix(world.matrix3);
    let translation = precision.vector(world.translation);
    let for_normals = precision.matrix(normal_matrix(world.matrix3));
    let place = |vertex: &Vertex| Vertex {
        position: linear * precision.vector(vertex.position) + translation,
        normal: (for_normals * precision.vector(vertex.normal)).normalize_or_zero(),
    };
    let placed: Vec<Vertex> = geometry.vertices.iter().map(place).collect();
    for (index, vertex) in placed.iter().enumerate() {
        let position = vertex.position.to_array();
        if !position.iter().all(|&part| EXTENT.contains(&precision.number(part))) {
            return Some(format!(
                "vertex {index} at {:?}, beyond ±1000",
                precision.vector(vertex.position).to_array()
            ));
        }
        if position.iter().any(|&part| precision.underflows(part)) {
            return Some(format!("vertex {index} where a coordinate becomes zero"));
        }
    }
    geometry.defect(&placed, precision)
}
