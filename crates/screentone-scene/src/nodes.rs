//! Reads and validates the hierarchy of groups and meshes.

use glam::{DAffine3, DQuat, DVec3};

use crate::error::{Code, Result};
use crate::field::Field;
use crate::geometry::Summary;
use crate::precision::EXTENT;

/// The keys of a mesh node. A group has all but the last two.
const MESH_KEYS: [&str; 9] =
    ["id", "type", "parentId", "translation", "rotationXYZW", "scale", "visible", "geometryId", "materialId"];
const MAX_MESHES: usize = 32;
const MAX_PLACED_VERTICES: usize = 524_288;
const MAX_CHAIN: usize = 16;
const ROTATION_TOLERANCE: f64 = 1e-9;

/// A node as it is written, before anything is inherited from its parents.
struct Entry<'v> {
    id: &'v str,
    is_mesh: bool,
    local: DAffine3,
    visible: bool,
}

/// A node with all that it inherits.
pub struct Node {
    /// For a mesh, the index of its geometry.
    pub geometry: Option<usize>,
    /// For a mesh, the index of its material.
    pub material: Option<usize>,
    pub world: DAffine3,
    /// Whether the node and all its ancestors are visible.
    pub shown: bool,
}

pub fn read(list: &Field, geometries: &[Summary], material_ids: &[&str]) -> Result<Vec<Node>> {
    let mut entries: Vec<Entry> = Vec::new();
    for node in list.items()? {
        let entry = read_entry(&node)?;
        node.get("id").unique(entries.iter().map(|earlier| earlier.id))?;
        entries.push(entry);
    }
    list.at_most(entries.iter().filter(|entry| entry.is_mesh).count(), MAX_MESHES, "meshes")?;

    let mut parents = Vec::new();
    let mut shapes = Vec::new();
    let mut materials = Vec::new();
    for (node, entry) in list.items()?.zip(&entries) {
        parents.push(find_parent(&node.get("parentId"), &entries)?);
        let mut shape = None;
        let mut material = None;
        if entry.is_mesh {
            let geometry_ids = geometries.iter().map(|summary| summary.id);
            shape = Some(node.get("geometryId").find("geometry", geometry_ids)?);
            material = Some(node.get("materialId").find("material", material_ids.iter().copied())?);
        }
        shapes.push(shape);
        materials.push(material);
    }
    let placed = shapes.iter().flatten().map(|&shape| geometries[shape].vertices).sum();
    list.at_most(placed, MAX_PLACED_VERTICES, "vertices in its meshes")?;

    // A chain lists a node and then its ancestors. One that is longer than the list of nodes goes round a cycle.
    let chain =
        |index| std::iter::successors(Some(index), |&child: &usize| parents[child]).take(entries.len() + 1);
    let chains: Vec<Vec<usize>> = (0..entries.len()).map(|index| chain(index).collect()).collect();
    if let Some(cycle) = chains.iter().find(|chain| chain.len() > entries.len()) {
        return Err(list.at(cycle[entries.len()]).error(Code::Reference, "is its own ancestor"));
    }

    let mut nodes = Vec::new();
    for ((chain, geometry), material) in chains.into_iter().zip(shapes).zip(materials) {
        let what = "nodes in its chain of parents, counting itself";
        list.at(chain[0]).at_most(chain.len(), MAX_CHAIN, what)?;
        let world = chain.iter().rev().fold(DAffine3::IDENTITY, |outer, &index| outer * entries[index].local);
        let shown = chain.iter().all(|&index| entries[index].visible);
        nodes.push(Node { geometry, material, world, shown });
    }
    Ok(nodes)
}

fn read_entry<'v>(node: &Field<'v, '_>) -> Result<Entry<'v>> {
    node.object()?;
    let is_mesh = match node.value["type"].as_str() {
        Some("mesh") => true,
        Some("group") => false,
        _ => return Err(node.get("type").must_be(Code::Input, "\"group\" or \"mesh\"")),
    };
    let (group_keys, mesh_only) = MESH_KEYS.split_at(MESH_KEYS.len() - 2);
    node.keys(if is_mesh { &MESH_KEYS } else { group_keys })?;
    let id = node.get("id").id()?;
    if !node.value["parentId"].is_null() {
        node.get("parentId").id()?;
    }
    if is_mesh {
        for key in mesh_only {
            node.get(key).id()?;
        }
    }
    let visible = node.value["visible"].as_bool();
    let visible = visible.ok_or_else(|| node.get("visible").must_be(Code::Input, "true or false"))?;

    let translation = DVec3::from_array(node.get("translation").vector(Code::Transform, &EXTENT)?);
    let scale = DVec3::from_array(node.get("scale").vector(Code::Transform, &(0.01..=100.0))?);
    let rotation = DQuat::from_array(node.get("rotationXYZW").vector(Code::Transform, &(-1.0..=1.0))?);
    if (rotation.length() - 1.0).abs() > ROTATION_TOLERANCE {
        let unit = glam::DVec4::from(rotation).try_normalize();
        let help = unit.map_or(String::new(), |unit| format!("; the same turn is {:?}", unit.to_array()));
        let predicate =
            format_args!("has length {:?}, which must be within 1e-9 of 1{help}", rotation.length());
        return Err(node.get("rotationXYZW").error(Code::Transform, predicate));
    }
    Ok(Entry {
        id,
        is_mesh,
        local: DAffine3::from_scale_rotation_translation(scale, rotation, translation),
        visible,
    })
}

fn find_parent(parent_id: &Field, entries: &[Entry]) -> Result<Option<usize>> {
    if parent_id.value.is_null() {
        return Ok(None);
    }
    let parent = parent_id.find("node", entries.iter().map(|entry| entry.id))?;
    if entries[parent].is_mesh {
        let predicate = format_args!("names the mesh {}, but a parent must be a group", parent_id.value);
        return Err(parent_id.error(Code::Reference, predicate));
    }
    Ok(Some(parent))
}
