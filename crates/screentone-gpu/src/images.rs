//! What the passes read: textures, the keyboard and the buffers.

use std::collections::HashMap;
use std::sync::Arc;

use screentone_ir::{Blend, Channel, Pipeline, Precision, Shape, Source, Texels, Texture, Wrap};
use wgpu::{TextureFormat, TextureUsages};

use crate::{Device, Error};

/// A large texture is widened and sent in pieces of about this many texels.
const UPLOAD_TEXELS: usize = 1 << 20;

pub struct Images {
    textures: Textures,
    keyboard: wgpu::Texture,
    /// For each buffer, the image that is read and the one that is drawn to next.
    buffers: Vec<[wgpu::Texture; 2]>,
}

/// A pipeline's textures, by their addresses and by whether they are read with mip levels. The pipeline must be kept
/// for as long as these are, so that no other texture can come to have one of those addresses.
#[derive(Default)]
struct Textures(HashMap<(usize, bool), wgpu::Texture>);

fn key(texture: &Arc<Texture>, channel: &Channel) -> (usize, bool) {
    (Arc::as_ptr(texture).addr(), channel.filter.levels.is_some())
}

impl Textures {
    /// Uploads those of the pipeline's textures that are not among `before`.
    fn new(device: &Device, pipeline: &Pipeline, before: &Self) -> Result<Self, Error> {
        let mut textures = HashMap::new();
        for channel in pipeline.passes().flat_map(|pass| pass.channels.iter().flatten()) {
            let Some(texture) = channel.texture() else { continue };
            let key = key(texture, channel);
            let uploaded = match textures.get(&key).or(before.0.get(&key)).cloned() {
                Some(uploaded) => uploaded,
                None => upload(device, texture, channel.filter.levels.is_some())?,
            };
            textures.insert(key, uploaded);
        }
        Ok(Self(textures))
    }
}

impl Images {
    /// The pipeline must be kept for as long as they are.
    pub fn new(device: &Device, pipeline: &Pipeline) -> Result<Self, Error> {
        let textures = Textures::new(device, pipeline, &Textures::default())?;
        let keyboard =
            Description::flat(Pipeline::KEYBOARD_SIZE, TextureFormat::Rgba8Unorm, TextureUsages::COPY_DST);
        Ok(Self { textures, keyboard: keyboard.create(device)?, buffers: Vec::new() })
    }

    /// The same buffers and keyboard, with the textures of another pipeline.
    pub fn with_textures_of(&self, device: &Device, pipeline: &Pipeline) -> Result<Self, Error> {
        let textures = Textures::new(device, pipeline, &self.textures)?;
        Ok(Self { textures, keyboard: self.keyboard.clone(), buffers: self.buffers.clone() })
    }

    /// Makes every buffer zeros, each of its own size.
    pub fn reset(&mut self, device: &Device, pipeline: &Pipeline, sizes: &[[u32; 2]]) -> Result<(), Error> {
        self.buffers.clear();
        for (index, (buffer, &size)) in pipeline.buffers.iter().zip(sizes).enumerate() {
            let plain =
                Description::flat(size, buffer_format(buffer.precision), TextureUsages::STORAGE_BINDING);
            let image = Description { has_mipmaps: pipeline.has_mipmaps(index), ..plain };
            self.buffers.push([image.create(device)?, image.create(device)?]);
        }
        Ok(())
    }

    pub fn press(&self, device: &Device, keys: &[bool]) {
        let bytes: Vec<u8> = keys.iter().flat_map(|&is_set| [255 * u8::from(is_set), 0, 0, 255]).collect();
        write_rows(device, self.keyboard.as_image_copy(), Pipeline::KEYBOARD_SIZE, &bytes);
    }

    /// The image that a buffer draws to next.
    pub fn spare(&self, buffer: usize) -> &wgpu::Texture {
        &self.buffers[buffer][1]
    }

    /// Makes a buffer's spare image the one that is read.
    pub fn swap(&mut self, buffer: usize) {
        self.buffers[buffer].swap(0, 1);
    }

    pub fn view(&self, channel: &Channel) -> wgpu::TextureView {
        let (texture, shape) = match &channel.source {
            Source::Texture(texture) => (&self.textures.0[&key(texture, channel)], texture.shape()),
            Source::Buffer(buffer) => (&self.buffers[*buffer][0], Shape::Flat),
            Source::Keyboard => (&self.keyboard, Shape::Flat),
        };
        texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(shape)),
            // A buffer has mip levels if any channel wants them, and the others must not see them.
            mip_level_count: if channel.filter.levels.is_some() { None } else { Some(1) },
            ..Default::default()
        })
    }
}

pub fn buffer_format(precision: Precision) -> TextureFormat {
    match precision {
        Precision::Float => TextureFormat::Rgba32Float,
        Precision::Byte => TextureFormat::Rgba8Unorm,
    }
}

pub fn view_dimension(shape: Shape) -> wgpu::TextureViewDimension {
    match shape {
        Shape::Flat => wgpu::TextureViewDimension::D2,
        Shape::Cube => wgpu::TextureViewDimension::Cube,
        Shape::Volume => wgpu::TextureViewDimension::D3,
    }
}

/// A view of one mip level alone.
pub fn level(texture: &wgpu::Texture, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

pub fn sampler(device: &Device, &Channel { filter, wrap, .. }: &Channel) -> wgpu::Sampler {
    let address = match wrap {
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let within_level = |blend| match blend {
        Blend::Nearest => wgpu::FilterMode::Nearest,
        Blend::Linear => wgpu::FilterMode::Linear,
    };
    device.wgpu.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        address_mode_w: address,
        mag_filter: within_level(filter.magnify),
        min_filter: within_level(filter.minify),
        mipmap_filter: match filter.levels {
            Some(Blend::Linear) => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        ..Default::default()
    })
}

/// A texture that is yet to be made.
#[derive(Clone, Copy)]
pub struct Description {
    shape: Shape,
    size: [u32; 3],
    has_mipmaps: bool,
    format: TextureFormat,
    /// What it is used for, besides being sampled.
    usage: TextureUsages,
}

impl Description {
    pub fn flat([width, height]: [u32; 2], format: TextureFormat, usage: TextureUsages) -> Self {
        Self { shape: Shape::Flat, size: [width, height, 1], has_mipmaps: false, format, usage }
    }

    /// Makes the texture, which starts as zeros.
    pub fn create(self, device: &Device) -> Result<wgpu::Texture, Error> {
        let limits = device.wgpu.limits();
        let [width, height, layers] = self.size;
        let (dimension, limit) = match self.shape {
            Shape::Volume => (wgpu::TextureDimension::D3, limits.max_texture_dimension_3d),
            _ => (wgpu::TextureDimension::D2, limits.max_texture_dimension_2d),
        };
        let side = width.max(height).max(layers);
        if side > limit {
            return Err(Error::ImageTooLarge { side, limit });
        }
        let filters_floats = device.wgpu.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        if self.format == TextureFormat::Rgba32Float && !filters_floats {
            return Err(Error::NoFloatFilter);
        }
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: layers };
        Ok(device.wgpu.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: if self.has_mipmaps { size.max_mips(dimension) } else { 1 },
            sample_count: 1,
            dimension,
            format: self.format,
            usage: self.usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        }))
    }
}

/// Uploads a texture. Its mip levels are made on the CPU, so that both back ends sample the same ones.
fn upload(device: &Device, texture: &Texture, has_mipmaps: bool) -> Result<wgpu::Texture, Error> {
    let is_deep = matches!(texture.texels(), Texels::Rgba16(_) | Texels::Rgba32(_));
    let format = if is_deep { TextureFormat::Rgba32Float } else { TextureFormat::Rgba8Unorm };
    let shape = texture.shape();
    let size = texture.size();
    let usage = TextureUsages::COPY_DST;
    let uploaded = Description { shape, size, has_mipmaps, format, usage }.create(device)?;
    upload_level(device, &uploaded, 0, texture);
    if has_mipmaps {
        for (mip_level, level) in (1..).zip(texture.smaller_levels()) {
            upload_level(device, &uploaded, mip_level, &level);
        }
    }
    device.submit(None)?;
    Ok(uploaded)
}

fn upload_level(device: &Device, texture: &wgpu::Texture, mip_level: u32, level: &Texture) {
    let [width, height, layers] = level.size();
    let piece_rows = UPLOAD_TEXELS / width as usize;
    for (z, y) in (0..layers).flat_map(|z| (0..height).step_by(piece_rows).map(move |y| (z, y))) {
        let start = ((z * height + y) * width) as usize;
        let rows = (height - y).min(piece_rows as u32);
        let piece = start..start + (rows * width) as usize;
        let widened = |&value: &u16| (f32::from(value) / f32::from(u16::MAX)).to_ne_bytes();
        let bytes: Vec<u8> = match level.texels() {
            Texels::Alpha8(alphas) => {
                alphas[piece].iter().flat_map(|&alpha| [255, 255, 255, alpha]).collect()
            }
            Texels::Rgba8(texels) => texels[piece].as_flattened().to_vec(),
            Texels::Rgba16(texels) => texels[piece].as_flattened().iter().flat_map(widened).collect(),
            Texels::Rgba32(texels) => bytemuck::cast_slice(&texels[piece]).to_vec(),
        };
        let origin = wgpu::Origin3d { x: 0, y, z };
        write_rows(
            device,
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
            [width, rows],
            &bytes,
        );
    }
}

fn write_rows(device: &Device, to: wgpu::TexelCopyTextureInfo, [width, height]: [u32; 2], bytes: &[u8]) {
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(bytes.len() as u32 / height),
        ..Default::default()
    };
    device.queue.write_texture(to, bytes, layout, wgpu::Extent3d { width, height, depth_or_array_layers: 1 });
}
