//! Nodes and their vertices in world space.

use glam::{DAffine3, DMat3};

use crate::error::{Code, Result};
use crate::field::Field;
use crate::geometry::{Geometry, Vertex};
use crate::nodes::Node;
use crate::precision::{EXTENT, Precision};

const AXIS_LENGTHS: std::ops::RangeInclusive<f64> = 1e-6..=1e6;
/// Of the box that the axes span, against a square box with the same sides.
const MIN_VOLUME: f64 = 1e-8;
const MAX_NORMAL_ENTRY: f64 = 1e6;

/// Checks every node, hidden or not.
pub fn check(list: &Field, nodes: &[Node], geometries: &[Geometry]) -> Result<()> {
    for precision in Precision::BOTH {
        for (index, node) in nodes.iter().enumerate() {
            if let Some(flaw) = transform_flaw(node.world, precision) {
                let predicate = format_args!("has a world transform {flaw}");
                return Err(precision.fault(&list.at(index), Code::Transform, predicate));
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            if let Some(flaw) =
                node.geometry.and_then(|shape| mesh_flaw(&geometries[shape], node.world, precision))
            {
                return Err(precision.fault(&list.at(index), Code::Geometry, format_args!("places {flaw}")));
            }
        }
    }
    Ok(())
}

fn normal_matrix(linear: DMat3) -> DMat3 {
    linear.inverse().transpose()
}

fn transform_flaw(world: DAffine3, precision: Precision) -> Option<&'static str> {
    let linear = precision.matrix(world.matrix3);
    let lengths = [0, 1, 2].map(|axis| linear.col(axis).length());
    let loses = |numbers: &[f64]| numbers.iter().any(|&number| precision.loses(number));
    if !precision.vector(world.translation).to_array().iter().all(|part| EXTENT.contains(part)) {
        Some("whose translation is beyond ±1000")
    } else if !lengths.iter().all(|length| AXIS_LENGTHS.contains(length)) {
        Some("that scales an axis by less than 1e-6 or more than 1e6")
    } else if linear.determinant() / lengths.iter().product::<f64>() < MIN_VOLUME {
        Some("that is sheared almost flat")
    } else if normal_matrix(linear).to_cols_array().iter().any(|entry| entry.abs() > MAX_NORMAL_ENTRY) {
        Some("whose normal matrix has an entry beyond ±1e6")
    } else if loses(&world.to_cols_array()) || loses(&normal_matrix(world.matrix3).to_cols_array()) {
        Some("with an entry that becomes zero")
    } else {
        None
    }
}

fn mesh_flaw(geometry: &Geometry, world: DAffine3, precision: Precision) -> Option<String> {
    let linear = precision.matrix(world.matrix3);
    let translation = precision.vector(world.translation);
    let for_normals = precision.matrix(normal_matrix(world.matrix3));
    let place = |vertex: &Vertex| Vertex {
        position: linear * precision.vector(vertex.position) + translation,
        normal: (for_normals * precision.vector(vertex.normal)).normalize_or_zero(),
    };
    let placed: Vec<Vertex> = geometry.vertices.iter().map(place).collect();
    let stray = placed.iter().enumerate().find_map(|(index, vertex)| {
        let position = vertex.position.to_array();
        if !position.iter().all(|&part| EXTENT.contains(&precision.number(part))) {
            return Some(format!(
                "vertex {index} at {:?}, beyond ±1000",
                precision.vector(vertex.position).to_array()
            ));
        }
        let lost = position.iter().any(|&part| precision.loses(part));
        lost.then(|| format!("vertex {index} where a coordinate becomes zero"))
    });
    stray.or_else(|| geometry.flaw(&placed, precision))
}
