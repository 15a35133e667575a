//! What a kernel knows of a channel's image when it is compiled, and what it is told in each frame.

use screentone_ir::{Filter, Pass, SamplerId, Shape, Source, Texels, Wrap};

use crate::plane::{Levels, Packing, Plane};

/// Where an image's texels come from, and their type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Alpha8,
    Rgba8,
    Rgba16,
    Rgba32,
    /// Indexes [`Frame::surfaces`](crate::Frame::surfaces).
    Surface(u32),
}

/// All of a channel that its kernel depends on. The size and the texels are arguments, so any texture that gives an
/// equal `Image` can be drawn by the same kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub sampler: SamplerId,
    /// The first of the frame's inputs that hold its [`Header`].
    pub header: u32,
    pub store: Store,
    pub shape: Shape,
    pub filter: Filter,
    pub wrap: Wrap,
}

impl Image {
    /// One for each of a pass's samplers that is bound.
    pub fn for_pass(pass: &Pass) -> Vec<Option<Self>> {
        // The headers follow the picture's size and the uniforms.
        let first_header = 2 + pass.program.uniforms.iter().map(|uniform| uniform.len).sum::<u32>();
        let images = (0..).zip(&pass.channels).map(|(sampler, channel)| {
            let channel = channel.as_ref()?;
            let store = match &channel.source {
                Source::Keyboard => Store::Surface(0),
                Source::Buffer(index) => Store::Surface(1 + *index as u32),
                Source::Texture(texture) if texture.reader().is_some() => Store::Rgba8,
                Source::Texture(texture) => match texture.texels() {
                    Texels::Alpha8(_) => Store::Alpha8,
                    Texels::Rgba8(_) => Store::Rgba8,
                    Texels::Rgba16(_) => Store::Rgba16,
                    Texels::Rgba32(_) => Store::Rgba32,
                },
            };
            let shape = channel.texture().map_or(Shape::Flat, |texture| texture.shape());
            Some(Self {
                sampler: SamplerId(sampler),
                header: first_header + sampler * Header::WORDS,
                store,
                shape,
                filter: channel.filter,
                wrap: if shape == Shape::Cube { Wrap::Clamp } else { channel.wrap },
            })
        });
        images.collect()
    }

    /// Whether its texels are floats, which may be infinite or NaN.
    pub fn holds_floats(self) -> bool {
        matches!(self.store, Store::Rgba32 | Store::Surface(_))
    }

    /// Whether its linear samples are read as [footprints](Packing::Pairs).
    pub fn has_footprints(self) -> bool {
        matches!(self.store, Store::Alpha8 | Store::Rgba8)
    }

    /// The packing from which single texels are read.
    pub fn packing(self) -> Packing {
        match self.store {
            Store::Alpha8 => Packing::Pairs(3),
            Store::Rgba8 => Packing::Bytes,
            Store::Rgba16 => Packing::Shorts,
            Store::Rgba32 | Store::Surface(_) => Packing::Floats,
        }
    }

    /// Whether a plane has a border around each layer, which holds what lies beyond the edge. One without
    /// is the image's own memory.
    pub fn has_border(self, levels: Levels, packing: Packing) -> bool {
        let is_copy = levels == Levels::Smaller || matches!(packing, Packing::Pairs(_) | Packing::Stacks);
        !matches!(self.store, Store::Surface(_)) && (is_copy || self.shape == Shape::Cube)
    }

    pub fn plane(self, levels: Levels, packing: Packing) -> Plane {
        match self.store {
            Store::Surface(surface) => Plane::Surface(surface),
            _ => Plane::Texture { sampler: self.sampler, levels, packing },
        }
    }
}

/// What a kernel is told of an image in each frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    /// The width, the height and the depth of the first level.
    size: [u32; 3],
    levels: u32,
    /// The first texel of each level, in the plane that holds it.
    starts: [u32; Self::MAX_LEVELS as usize],
}

impl Header {
    /// This is one more than the largest image has.
    pub const MAX_LEVELS: u32 = 16;
    /// The word that has the width. The height and the depth follow it.
    pub const SIZE: u32 = 0;
    /// The word that has the number of levels.
    pub const LEVELS: u32 = 3;
    /// The word that has the first texel of level 0. Those of the others follow it.
    pub const STARTS: u32 = 4;
    const WORDS: u32 = Self::STARTS + Self::MAX_LEVELS;

    /// For levels that lie one after another, and take up these numbers of texels.
    pub fn new(size: [u32; 3], level_texels: impl IntoIterator<Item = u32>) -> Self {
        let mut header = Self { size, ..Self::default() };
        let mut start = 0;
        for texels in level_texels {
            header.starts[header.levels as usize] = start;
            header.levels += 1;
            start += texels;
        }
        header
    }

    /// The words that it adds to the frame's inputs.
    pub fn words(self) -> impl Iterator<Item = u32> {
        self.size.into_iter().chain([self.levels]).chain(self.starts)
    }

    /// What each of its [words](Self::words) is, for people to read.
    pub fn word_names() -> impl Iterator<Item = String> {
        let starts = (0..Self::MAX_LEVELS).map(|level| format!("starts[{level}]"));
        ["width", "height", "depth", "levels"].map(String::from).into_iter().chain(starts)
    }
}
