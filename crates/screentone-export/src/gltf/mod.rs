//! Baked maps on a mesh, as binary glTF 2.0.

mod mesh;

use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::buffer::{Target, View};
use gltf_json::image::MimeType;
pub use gltf_json::material::AlphaMode;
use gltf_json::material::{
    EmissiveFactor, NormalTexture, OcclusionTexture, PbrMetallicRoughness, StrengthFactor,
};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::texture::{Info, MagFilter, MinFilter, Sampler};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Asset, Buffer, Image, Index, Material, Node, Root, Scene, Texture};
use screentone_material::Map;

use mesh::Geometry;
pub use mesh::Mesh;

/// Chunks and the views of a buffer start at multiples of this.
const ALIGNMENT: usize = 4;
/// The file's header, and those of its two chunks.
const HEADER_BYTES: usize = 12 + 2 * 8;

/// A material whose maps have been drawn.
pub struct Baked<'a> {
    /// What the node, the mesh and the material are called.
    pub name: &'a str,
    /// The width of a map over its height.
    pub aspect: f64,
    /// How the colour's alpha is used.
    pub alpha_mode: AlphaMode,
    /// The maps that the material has, before any are packed.
    pub maps: &'a [Map],
    /// A PNG of each map that [`textures_for`] lists.
    pub textures: Vec<(Map, Vec<u8>)>,
}

/// The textures that hold a material with these maps. glTF has no place for a height but its normal map.
pub fn textures_for(maps: &[Map]) -> Vec<Map> {
    let mut textures = vec![Map::Color];
    textures.extend([Map::Normal, Map::Emission].into_iter().filter(|map| maps.contains(map)));
    if [Map::Occlusion, Map::Roughness, Map::Metallic].iter().any(|map| maps.contains(map)) {
        textures.push(Map::Orm);
    }
    textures
}

/// Returns the bytes of a `.glb` file, or `None` if they would pass the 4 GiB that its header can count.
pub fn write(baked: Baked, mesh: Mesh) -> Option<Vec<u8>> {
    let name = Some(baked.name.to_owned());
    let geometry = Geometry::new(mesh, baked.aspect);
    let mut file = File::default();
    file.root.asset = Asset { generator: Some("Screentone".to_owned()), ..Asset::default() };
    let material = file.add_material(baked, mesh);
    let primitive = file.add_primitive(&geometry, material);
    let mesh = file.root.push(gltf_json::Mesh {
        name: name.clone(),
        primitives: vec![primitive],
        weights: None,
        extensions: None,
        extras: Default::default(),
    });
    let node = file.root.push(Node { name: name.clone(), mesh: Some(mesh), ..Node::default() });
    let scene =
        file.root.push(Scene { name, nodes: vec![node], extensions: None, extras: Default::default() });
    file.root.scene = Some(scene);
    file.finish()
}

/// The JSON of a file, and its one buffer.
#[derive(Default)]
struct File {
    root: Root,
    buffer: Vec<u8>,
}

impl File {
    fn add_view(&mut self, bytes: &[u8], target: Option<Target>) -> Index<View> {
        let offset = self.buffer.len();
        self.buffer.extend(bytes);
        pad(&mut self.buffer, 0);
        self.root.push(View {
            name: None,
            buffer: Index::new(0),
            byte_offset: Some(offset.into()),
            byte_length: bytes.len().into(),
            byte_stride: None,
            target: target.map(Valid),
            extensions: None,
            extras: Default::default(),
        })
    }

    fn add_accessor(
        &mut self,
        view: Index<View>,
        count: usize,
        ty: Type,
        part: ComponentType,
    ) -> Index<Accessor> {
        self.root.push(Accessor {
            name: None,
            buffer_view: Some(view),
            byte_offset: None,
            count: count.into(),
            type_: Valid(ty),
            component_type: Valid(GenericComponentType(part)),
            normalized: false,
            min: None,
            max: None,
            sparse: None,
            extensions: None,
            extras: Default::default(),
        })
    }

    fn add_attribute<const N: usize>(&mut self, vectors: &[[f32; N]], ty: Type) -> Index<Accessor> {
        let bytes = Vec::from_iter(vectors.as_flattened().iter().flat_map(|part| part.to_le_bytes()));
        let view = self.add_view(&bytes, Some(Target::ArrayBuffer));
        self.add_accessor(view, vectors.len(), ty, ComponentType::F32)
    }

    fn add_primitive(&mut self, geometry: &Geometry, material: Index<Material>) -> Primitive {
        let positions = self.add_attribute(&geometry.positions, Type::Vec3);
        let accessor = &mut self.root.accessors[positions.value()];
        [accessor.min, accessor.max] = geometry.bounds().map(|corner| Some(corner.to_vec().into()));
        let attributes = [
            (Valid(Semantic::Positions), positions),
            (Valid(Semantic::Normals), self.add_attribute(&geometry.normals, Type::Vec3)),
            (Valid(Semantic::Tangents), self.add_attribute(&geometry.tangents, Type::Vec4)),
            (Valid(Semantic::TexCoords(0)), self.add_attribute(&geometry.uvs, Type::Vec2)),
        ];
        let indices = geometry.triangles.as_flattened();
        let bytes = Vec::from_iter(indices.iter().flat_map(|index| index.to_le_bytes()));
        let view = self.add_view(&bytes, Some(Target::ElementArrayBuffer));
        Primitive {
            attributes: attributes.into(),
            indices: Some(self.add_accessor(view, indices.len(), Type::Scalar, ComponentType::U16)),
            material: Some(material),
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: Default::default(),
        }
    }

    fn add_texture(&mut self, name: String, png: &[u8], sampler: Index<Sampler>) -> Index<Texture> {
        let view = self.add_view(png, None);
        let source = self.root.push(Image {
            name: Some(name.clone()),
            buffer_view: Some(view),
            mime_type: Some(MimeType("image/png".to_owned())),
            uri: None,
            extensions: None,
            extras: Default::default(),
        });
        let sampler = Some(sampler);
        self.root.push(Texture {
            name: Some(name),
            sampler,
            source,
            extensions: None,
            extras: Default::default(),
        })
    }

    fn add_material(&mut self, baked: Baked, mesh: Mesh) -> Index<Material> {
        let Baked { name, alpha_mode, maps, textures, .. } = baked;
        // A sampler repeats unless it is told otherwise.
        let sampler = self.root.push(Sampler {
            mag_filter: Some(Valid(MagFilter::Linear)),
            min_filter: Some(Valid(MinFilter::LinearMipmapLinear)),
            ..Sampler::default()
        });
        let add =
            |(map, png): (Map, Vec<u8>)| (map, self.add_texture(format!("{name}-{map}"), &png, sampler));
        let textures = Vec::from_iter(textures.into_iter().map(add));
        let texture = |wanted| textures.iter().find(|(map, _)| *map == wanted).map(|&(_, index)| index);
        let info = |index| Info { index, tex_coord: 0, extensions: None, extras: Default::default() };
        let has = |map| maps.contains(&map);
        let pbr_metallic_roughness = PbrMetallicRoughness {
            base_color_texture: texture(Map::Color).map(info),
            metallic_roughness_texture: texture(Map::Orm)
                .filter(|_| has(Map::Roughness) || has(Map::Metallic))
                .map(info),
            // glTF takes a surface to be metal, and a material does not.
            metallic_factor: StrengthFactor(has(Map::Metallic).into()),
            ..PbrMetallicRoughness::default()
        };
        let normal = |index| NormalTexture {
            index,
            scale: 1.0,
            tex_coord: 0,
            extensions: None,
            extras: Default::default(),
        };
        let occlusion = |index| OcclusionTexture {
            index,
            strength: StrengthFactor(1.0),
            tex_coord: 0,
            extensions: None,
            extras: Default::default(),
        };
        self.root.push(Material {
            name: Some(name.to_owned()),
            pbr_metallic_roughness,
            normal_texture: texture(Map::Normal).map(normal),
            occlusion_texture: texture(Map::Orm).filter(|_| has(Map::Occlusion)).map(occlusion),
            emissive_texture: texture(Map::Emission).map(info),
            emissive_factor: EmissiveFactor([has(Map::Emission).into(); 3]),
            alpha_mode: Valid(alpha_mode),
            double_sided: mesh == Mesh::Plane || alpha_mode != AlphaMode::Opaque,
            ..Material::default()
        })
    }

    /// Puts the JSON and the buffer in their chunks.
    fn finish(mut self) -> Option<Vec<u8>> {
        let byte_length = self.buffer.len().into();
        self.root.push(Buffer {
            name: None,
            byte_length,
            uri: None,
            extensions: None,
            extras: Default::default(),
        });
        let mut json = self.root.to_vec().expect("every key is a string");
        pad(&mut json, b' ');
        let word = |number: usize| u32::try_from(number).ok().map(u32::to_le_bytes);
        let length = HEADER_BYTES + json.len() + self.buffer.len();
        let header = [*b"glTF", word(2)?, word(length)?, word(json.len())?, *b"JSON"];
        let buffer_header = [word(self.buffer.len())?, *b"BIN\0"];
        Some([header.as_flattened(), &json, buffer_header.as_flattened(), &self.buffer].concat())
    }
}

fn pad(bytes: &mut Vec<u8>, filler: u8) {
    bytes.resize(bytes.len().next_multiple_of(ALIGNMENT), filler);
}
