//! What is to be drawn of a valid scene and its bindings.

use std::collections::HashSet;

use glam::{DAffine3, DVec2, DVec3};
use screentone_material::Evaluator;
use serde_json::Value;

use crate::field::Field;
use crate::geometry::Geometry;
use crate::scene::Scene;
use crate::{BindingsError, Camera, bindings};

/// The meshes of a scene that are shown, each placed and painted.
#[derive(Debug)]
pub struct World {
    /// What is seen where there is no mesh, in linear light.
    pub background: [f64; 3],
    /// What sees it.
    pub camera: Camera,
    /// There is one for each of the scene's geometries.
    pub shapes: Vec<Shape>,
    /// They are in the order of the scene's nodes.
    pub meshes: Vec<Mesh>,
    /// The bindings that those meshes use.
    pub bound: Vec<Bound>,
}

/// The triangles of a geometry.
#[derive(Debug)]
pub struct Shape {
    /// Where each vertex is, before it is placed.
    pub positions: Vec<DVec3>,
    /// There is one for each vertex.
    pub uvs: Vec<DVec2>,
    /// The vertices of each triangle, counter-clockwise from the front. One that repeats another is left out, since the
    /// first would hide it.
    pub triangles: Vec<[usize; 3]>,
}

/// A shape in its place.
#[derive(Clone, Copy, Debug)]
pub struct Mesh {
    /// Indexes [`World::shapes`].
    pub shape: usize,
    /// From the shape's space to the world's.
    pub transform: DAffine3,
    /// What colours it.
    pub paint: Paint,
}

/// What colours a mesh.
#[derive(Clone, Copy, Debug)]
pub enum Paint {
    /// One colour does, in linear light.
    Unlit([f64; 3]),
    /// The material at this index of [`World::bound`] does.
    Bound(usize),
}

/// A material that takes the place of an unlit colour.
#[derive(Debug)]
pub struct Bound {
    /// The id that the scene knows it by.
    pub id: String,
    /// The material, and a value for each of its uniforms.
    pub evaluator: Evaluator,
    /// Whether it is to be read at the fractions of the UVs.
    pub repeats: bool,
}

impl World {
    /// Checks a scene and any bindings, with the errors that [`prepare`](crate::prepare) gives.
    pub fn read(scene: &Value, bindings: Option<&Value>) -> Result<Self, BindingsError> {
        let (scene, mut entries) = match bindings {
            Some(bindings) => bindings::check(scene, bindings)?,
            None => (Scene::read(&Field::root("scene", scene)).map_err(BindingsError::Scene)?, Vec::new()),
        };
        let shown = scene.draws.iter().map(|&index| &scene.nodes[index]);
        let materials = shown.clone().filter_map(|node| node.material);
        entries.retain(|(id, _)| materials.clone().any(|material| scene.material_ids[material] == *id));
        let paint = |material: usize| {
            let entry = entries.iter().position(|(id, _)| *id == scene.material_ids[material]);
            entry.map_or(Paint::Unlit(scene.colours[material]), Paint::Bound)
        };
        let meshes = shown.filter_map(|node| {
            Some(Mesh { shape: node.geometry?, transform: node.world, paint: paint(node.material?) })
        });
        Ok(Self {
            background: scene.background,
            camera: scene.camera,
            meshes: meshes.collect(),
            bound: entries
                .into_iter()
                .map(|(id, evaluator)| Bound {
                    id: id.to_owned(),
                    repeats: scene.repeats(id, evaluator.material()),
                    evaluator,
                })
                .collect(),
            shapes: scene.geometries.into_iter().map(Shape::new).collect(),
        })
    }
}

impl Shape {
    fn new(Geometry { vertices, uvs, mut triangles }: Geometry) -> Self {
        let mut seen = HashSet::new();
        triangles.retain(|&[a, b, c]| seen.insert([a, b, c].min([b, c, a]).min([c, a, b])));
        Self { positions: vertices.iter().map(|vertex| vertex.position).collect(), uvs, triangles }
    }
}
