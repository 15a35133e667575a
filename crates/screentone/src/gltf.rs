//! Baking a shader's maps for a glTF file.

use std::io::{self, Write};
use std::path::Path;

use screentone_export::gltf::{self, AlphaMode, Baked};

use crate::{Cancel, Error, ErrorKind, Format, Inputs, Language, Map, Mesh, Renderer};

/// Makes a `.glb` file: a material's maps, baked, on a mesh. GLSL's picture becomes the colour.
///
/// ```
/// use screentone::{Gltf, Mesh, Shader};
///
/// let source = "@shader #slab { @profile extended; @fragment { color: #888; roughness: .4; } }";
/// let slab = Shader::compile("slab.tone", source)?;
/// let glb = Gltf::new().mesh(Mesh::Sphere).bake(slab.inputs().set_size(256, 256)?)?;
/// assert!(glb.starts_with(b"glTF"));
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Gltf {
    mesh: Mesh,
    cancel: Cancel,
}

impl Gltf {
    /// The most pixels on a side of a map. Engines and graphics cards take no more.
    pub const MAX_SIDE: u32 = 16_384;

    /// One that puts the material on a plane.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what the material is put on.
    pub fn mesh(self, mesh: Mesh) -> Self {
        Self { mesh, ..self }
    }

    /// Lets `cancel` stop the baking.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Draws each map at the size, the time and the values of `inputs`, and returns the bytes of the file. Green points
    /// up in the normal map, as glTF requires, whatever [`Loader::directx`](crate::Loader::directx) was told.
    pub fn bake(&self, inputs: &Inputs) -> Result<Vec<u8>, Error> {
        let (width, height) = inputs.pixel_size();
        if width.max(height) > Self::MAX_SIDE {
            let message = format!(
                "engines take a texture of at most {} pixels a side, not {width}x{height}",
                Self::MAX_SIDE
            );
            return Err(Error::new(ErrorKind::Budget, message));
        }
        let shader = inputs.shader();
        let is_material = shader.language() == Language::Material;
        // Only the last part of a path is told to whoever gets the file.
        let stem = Path::new(shader.name()).file_stem().unwrap_or_default().to_string_lossy();
        let name = if is_material { shader.material("exported to glTF")?.id() } else { &*stem };
        // Much GLSL leaves its alpha to chance, so it is opaque, as it is in a render.
        let alpha_mode = if is_material { self.alpha_mode(inputs)? } else { AlphaMode::Opaque };
        let maps = Vec::from_iter(shader.maps());
        let mut textures = Vec::new();
        for map in gltf::textures_for(&maps) {
            let mut inputs = inputs.clone();
            if is_material {
                inputs.shader = shader.with_green_up().with_map(map)?;
            }
            let mut png = Vec::new();
            let has_alpha = map == Map::Color && alpha_mode != AlphaMode::Opaque;
            self.renderer(&inputs, has_alpha)?.write(&inputs, Format::Png, &mut png)?;
            textures.push((map, png));
        }
        let baked = Baked { name, aspect: inputs.aspect(), alpha_mode, maps: &maps, textures };
        gltf::write(baked, self.mesh).ok_or_else(|| {
            let message =
                format!("a .glb file holds at most 4 GiB, and the maps take more at {width}x{height}");
            Error::new(ErrorKind::Budget, message)
        })
    }

    fn renderer(&self, inputs: &Inputs, has_alpha: bool) -> Result<Renderer, Error> {
        Renderer::builder(inputs.shader()).alpha(has_alpha).cancel(&self.cancel).build()
    }

    /// The cheapest mode that shows the colour as it is. An engine must sort what it blends, and often gets that wrong.
    fn alpha_mode(&self, inputs: &Inputs) -> Result<AlphaMode, Error> {
        let mut survey = AlphaSurvey { bytes: 0, mode: AlphaMode::Opaque };
        self.renderer(inputs, true)?.write(inputs, Format::Rgba, &mut survey)?;
        Ok(survey.mode)
    }
}

/// Takes raw RGBA, and keeps only the mode that its alpha needs.
struct AlphaSurvey {
    /// How many it has taken, since a write may end within a pixel.
    bytes: usize,
    mode: AlphaMode,
}

impl Write for AlphaSurvey {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for &alpha in bytes.iter().skip(3 - self.bytes % 4).step_by(4) {
            match alpha {
                0 if self.mode == AlphaMode::Opaque => self.mode = AlphaMode::Mask,
                0 | u8::MAX => {}
                _ => self.mode = AlphaMode::Blend,
            }
        }
        self.bytes += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
