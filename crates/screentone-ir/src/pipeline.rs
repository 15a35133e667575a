//! Passes, and what each of their samplers reads.

use std::sync::Arc;

use crate::{Filter, Texture, Valid, Wrap};

/// Everything needed to draw a shader.
///
/// In each frame the buffers are drawn in order, and then the picture. So a pass reads this frame of an earlier
/// buffer, and the last frame of itself or a later one.
///
/// A buffer has four floats a texel and the size that the shader sees, and its row at v = 0 is the bottom one. It
/// starts as zeros. It is two images, which are drawn to by turns; a discarded pixel keeps what it had, which is
/// from two frames before.
#[derive(Clone, Debug)]
pub struct Pipeline {
    /// The passes that draw the buffers.
    pub buffers: Vec<Pass>,
    /// The pass that draws the picture.
    pub image: Pass,
}

impl Pipeline {
    /// The width and height of [`Source::Keyboard`].
    pub const KEYBOARD_SIZE: [u32; 2] = [256, 3];

    /// In the order that they run.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.buffers.iter().chain([&self.image])
    }

    /// Whether a frame can depend on those before it.
    pub fn has_feedback(&self) -> bool {
        self.buffers.iter().enumerate().any(|(index, pass)| {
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

/// A program and the images wired to it.
#[derive(Clone, Debug)]
pub struct Pass {
    /// What each pixel does.
    pub program: Arc<Valid>,
    /// One entry for each of the program's samplers, of the same shape. An unbound one reads (0, 0, 0, 1).
    pub channels: Vec<Option<Channel>>,
}

impl Pass {
    /// Each buffer that is wired to it, and how.
    pub fn buffers_read(&self) -> impl Iterator<Item = (usize, Filter)> {
        self.channels.iter().flatten().filter_map(|channel| match channel.source {
            Source::Buffer(index) => Some((index, channel.filter)),
            _ => None,
        })
    }
}

/// An image, and how it is sampled.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Channel {
    pub source: Source,
    pub filter: Filter,
    pub wrap: Wrap,
}

/// Where a channel's image comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// One that never changes.
    Texture(Arc<Texture>),
    /// Indexes [`Pipeline::buffers`].
    Buffer(usize),
    /// A column for each key code. Red is 1 in row 0 while the key is held, in row 1 in the frame that it is
    /// pressed, and in row 2 after an odd number of presses. Green and blue are 0, and alpha is 1. It is never
    /// read with mip levels.
    Keyboard,
}

impl Channel {
    /// Its image, if that never changes.
    pub fn texture(&self) -> Option<&Arc<Texture>> {
        if let Source::Texture(texture) = &self.source { Some(texture) } else { None }
    }
}
