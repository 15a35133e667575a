//! What can go wrong.

use screentone_ir::Location;

use crate::Backend;
use crate::lower::MAX_NODES;

/// Why a pass was not compiled or drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The CPU lacks the back end's instructions.
    #[error("this CPU cannot run the {0} back end")]
    Unavailable(Backend),
    /// The system gave no executable memory.
    #[error("the system does not allow machine code to be generated: {0}")]
    NoExecutableMemory(String),
    /// The system refused the memory for a buffer.
    #[error("there is not enough memory for the buffers")]
    NoMemory,
    /// The program is too large once its builtins are expanded.
    #[error("the shader has more than {MAX_NODES} operations once its built-in functions are expanded")]
    TooLarge,
    /// A pixel went past its budget.
    #[error("the pixel in column {x}, row {y} from the top, ran more than {limit} loop iterations")]
    Steps {
        /// Its column.
        x: u32,
        /// Its row, from the top.
        y: u32,
        /// The budget.
        limit: u32,
        /// The loop that is to [`blame`](crate::blame), if the program says where that is.
        location: Option<Location>,
    },
    /// The render was cancelled.
    #[error("the render was cancelled")]
    Cancelled,
}
