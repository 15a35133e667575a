//! What can go wrong.

use screentone_emit::wgsl::MAX_NESTING;

/// Why a pipeline was not compiled or drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No driver offered a GPU.
    #[error("no GPU was found through Vulkan, Metal or Direct3D 12")]
    NoAdapter,
    /// The GPU was reset or removed. Its [`Device`](crate::Device) can draw no more.
    #[error("the GPU was lost: {0}")]
    Lost(String),
    /// wgpu or the driver refused something, in these words.
    #[error("the GPU refused the work: {0}")]
    Refused(String),
    /// An allocation failed.
    #[error("the GPU has not enough memory")]
    NoMemory,
    /// The GPU lacks a feature that only some pipelines need.
    #[error("this GPU cannot filter floats, which float buffers and textures of more than 8 bits need")]
    NoFloatFilter,
    /// A texture or a buffer is larger than the GPU takes.
    #[error("an image is {side} texels a side, and this GPU takes at most {limit}")]
    ImageTooLarge {
        /// Its longest side.
        side: u32,
        /// The GPU's limit for its shape.
        limit: u32,
    },
    /// The WGSL has this many braces around a statement.
    #[error("the shader's branches and loops nest {0} deep, and a GPU takes at most {MAX_NESTING}")]
    TooDeep(usize),
    /// A pixel went past its budget.
    #[error("the pixel in column {x}, row {y} from the top, ran more than {limit} loop iterations")]
    Steps {
        /// Its column.
        x: u32,
        /// Its row, from the top.
        y: u32,
        /// The budget.
        limit: u32,
    },
    /// The driver has a smaller budget of its own, and the picture would have been wrong.
    #[error(
        "the pixel in column {x}, row {y} from the top, ran more loop iterations than the GPU's driver allows"
    )]
    CutShort {
        /// Its column.
        x: u32,
        /// Its row, from the top.
        y: u32,
    },
    /// The render was cancelled.
    #[error("the render was cancelled")]
    Cancelled,
}

impl From<wgpu::Error> for Error {
    fn from(error: wgpu::Error) -> Self {
        match error {
            wgpu::Error::OutOfMemory { .. } => Self::NoMemory,
            _ => Self::Refused(error.to_string().trim_end().to_owned()),
        }
    }
}
