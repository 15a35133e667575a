//! Validates a whole scene, by checking each of its parts in the order that the format fixes.

use screentone_material::{Material, Profile};

use crate::error::{Code, Result};
use crate::field::Field;
use crate::geometry::{self, Geometry};
use crate::nodes::Node;
use crate::{Camera, camera, nodes, placement};

/// The coordinate system and unit that a scene and each of its geometries must declare.
pub const SPACE: [(&str, &str); 2] = [("coordinateSystem", "right-handed-y-up"), ("positionUnit", "scene")];

const KEYS: [&str; 10] = [
    "format",
    "version",
    "id",
    "coordinateSystem",
    "positionUnit",
    "background",
    "camera",
    "geometries",
    "materials",
    "nodes",
];
const LIST_LIMITS: [(&str, usize); 3] = [("geometries", 16), ("materials", 32), ("nodes", 64)];

/// A valid scene.
pub struct Scene<'v> {
    pub id: &'v str,
    pub material_ids: Vec<&'v str>,
    /// The unlit colour of each material.
    pub colours: Vec<[f64; 3]>,
    pub background: [f64; 3],
    pub camera: Camera,
    pub geometries: Vec<Geometry>,
    pub nodes: Vec<Node>,
    /// The indices of the mesh nodes that are shown.
    pub draws: Vec<usize>,
}

impl<'v> Scene<'v> {
    pub fn read(scene: &Field<'v, '_>) -> Result<Self> {
        scene.keys(&KEYS)?;
        scene.format("barocss-gpu-engine-scene")?;
        scene.constants(&SPACE)?;
        let id = scene.get("id").id()?;
        for (key, limit) in LIST_LIMITS {
            scene.at_most(scene.get(key).items()?.len(), limit, key)?;
        }
        let summaries = geometry::summaries(&scene.get("geometries"))?;
        let (material_ids, colours) = materials(&scene.get("materials"))?;
        let nodes = nodes::read(&scene.get("nodes"), &summaries, &material_ids)?;
        let background = colour(&scene.get("background"))?;
        let camera = camera::read(&scene.get("camera"))?;
        let geometries: Vec<Geometry> = scene
            .get("geometries")
            .items()?
            .map(|geometry| Geometry::read(&geometry))
            .collect::<Result<_>>()?;
        placement::check(&scene.get("nodes"), &nodes, &geometries)?;

        let draws = (0..nodes.len()).filter(|&index| nodes[index].shown && nodes[index].geometry.is_some());
        let draws = draws.collect();
        Ok(Self { id, material_ids, colours, background, camera, geometries, nodes, draws })
    }
}

/// Returns the id and the colour of each material.
fn materials<'v>(list: &Field<'v, '_>) -> Result<(Vec<&'v str>, Vec<[f64; 3]>)> {
    let mut colours = Vec::new();
    let mut ids = Vec::new();
    for material in list.items()? {
        material.keys(&["id", "type", "colorSpace", "color"])?;
        let id = material.get("id").id()?;
        material.constants(&[("type", "unlit"), ("colorSpace", "linear")])?;
        colours.push(colour(&material.get("color"))?);
        material.get("id").unique(ids.iter().copied())?;
        ids.push(id);
    }
    Ok((ids, colours))
}

fn colour(field: &Field) -> Result<[f64; 3]> {
    field.vector(Code::Input, &(0.0..=1.0))
}

impl Scene<'_> {
    /// Whether a material that is bound to this id must be repeated. An extended one is proved only from 0 to 1, and is
    /// held there. That keeps the edges of a mesh clean, unless the mesh's UVs really go further.
    pub(crate) fn repeats(&self, id: &str, material: &Material) -> bool {
        const ROUNDING: f64 = 1e-4;
        let shown = self.draws.iter().map(|&index| &self.nodes[index]);
        let painted = shown.filter(|node| node.material.is_some_and(|index| self.material_ids[index] == id));
        let mut uvs = painted.filter_map(|node| node.geometry).flat_map(|index| &self.geometries[index].uvs);
        material.profile() == Profile::Extended
            && uvs.any(|uv| uv.min_element() < -ROUNDING || uv.max_element() > 1.0 + ROUNDING)
    }
}
