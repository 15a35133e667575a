//! Passes, and what each of their samplers reads.

use std::sync::Arc;

use crate::{Filter, Texture, Valid, Wrap};

/// Everything needed to draw a shader.
///
/// In each frame the buffers are drawn in order, and then the picture. So a pass reads this frame of an earlier
/// buffer, and the last frame of itself or a later one.
///
/// A back end is told each buffer's size when it resets them, since that may follow the size of the picture.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The images that are drawn for other passes to read.
    pub buffers: Vec<Buffer>,
    /// The pass that draws the picture.
    pub image: Pass,
}

impl Pipeline {
    /// The width and height of [`Source::Keyboard`].
    pub const KEYBOARD_SIZE: [u32; 2] = [256, 3];

    /// Every pass, in the order that they run.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.buffers.iter().map(|buffer| &buffer.pass).chain([&self.image])
    }

    /// Every pass, in the order that they run, to be wired anew.
    pub fn passes_mut(&mut self) -> impl Iterator<Item = &mut Pass> {
        self.buffers.iter_mut().map(|buffer| &mut buffer.pass).chain([&mut self.image])
    }

    /// Whether a frame can depend on those before it.
    pub fn has_feedback(&self) -> bool {
        self.buffers.iter().enumerate().any(|(index, Buffer { pass, .. })| {
            pass.program.discards() || pass.buffers_read().any(|(buffer, _)| buffer >= index)
        })
    }

    /// Whether any pass reads the mip levels of a buffer.
    pub fn has_mipmaps(&self, buffer: usize) -> bool {
        let mut reads = self.passes().flat_map(Pass::buffers_read);
        reads.any(|(read, filter)| read == buffer && filter.levels.is_some())
    }
}

impl From<Pass> for Pipeline {
    fn from(image: Pass) -> Self {
        Self { buffers: Vec::new(), image }
    }
}

/// An image that a pass draws in each frame, for other passes to read.
///
/// It has four channels a texel, and its row at v = 0 is the bottom one. It starts as zeros. It is two images, which
/// are drawn to by turns; a discarded pixel keeps what it had, which is from two frames before.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// What draws it. The size that this pass sees is the buffer's.
    pub pass: Pass,
    /// What it keeps of each channel.
    pub precision: Precision,
}

/// What a buffer keeps of each channel that its pass returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// All 32 bits.
    #[default]
    Float,
    /// The nearest of 256 steps from 0 to 1, as an RGBA8 target does. NaN becomes 0. Mip levels are rounded too.
    Byte,
}

impl From<Pass> for Buffer {
    fn from(pass: Pass) -> Self {
        Self { pass, precision: Precision::Float }
    }
}

/// A program and the images wired to it.
#[derive(Clone, Debug)]
pub struct Pass {
    /// What each pixel does.
    pub program: Arc<Valid>,
    /// One entry for each of the program's samplers, of the same shape. An unbound one reads (0, 0, 0, 1).
    pub channels: Vec<Option<Channel>>,
}

impl Pass {
    /// Whether `other` has the same program and reads the same buffers in the same way. Only then can a back end
    /// that has compiled this pass take the other's channels, and keep its buffers.
    pub fn can_bind(&self, other: &Self) -> bool {
        let is_same_program = Arc::ptr_eq(&self.program, &other.program) || self.program == other.program;
        let keeps_buffer = |(own, new): (&Option<Channel>, &Option<Channel>)| {
            let reads_buffer =
                [own, new].into_iter().flatten().any(|channel| matches!(channel.source, Source::Buffer(_)));
            !reads_buffer || own == new
        };
        is_same_program
            && self.channels.len() == other.channels.len()
            && self.channels.iter().zip(&other.channels).all(keeps_buffer)
    }

    /// Each buffer that is wired to it, and how.
    pub fn buffers_read(&self) -> impl Iterator<Item = (usize, Filter)> {
        self.channels.iter().flatten().filter_map(|channel| match channel.source {
            Source::Buffer(index) => Some((index, channel.filter)),
            _ => None,
        })
    }
}

/// An image, and how it is sampled.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Channel {
    pub source: Source,
    pub filter: Filter,
    pub wrap: Wrap,
}

/// Where a channel's image comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// One that no pass draws.
    Texture(Arc<Texture>),
    /// Indexes [`Pipeline::buffers`].
    Buffer(usize),
    /// A column for each key code. Red is 1 in row 0 while the key is held, in row 1 in the frame that it is
    /// pressed, and in row 2 after an odd number of presses. Green and blue are 0, and alpha is 1. It is never
    /// read with mip levels.
    Keyboard,
}

/// Two textures are the same source only if they are one allocation, so comparing reads no texel.
impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Texture(a), Self::Texture(b)) => Arc::ptr_eq(a, b),
            (Self::Buffer(a), Self::Buffer(b)) => a == b,
            (Self::Keyboard, Self::Keyboard) => true,
            _ => false,
        }
    }
}

impl Channel {
    /// Its image, if that is a texture.
    pub fn texture(&self) -> Option<&Arc<Texture>> {
        if let Source::Texture(texture) = &self.source { Some(texture) } else { None }
    }
}
