//! The options that several commands share, and the library values that they stand for.

mod drawing;
mod inspecting;
mod loading;
pub mod parse;
mod values;

pub use drawing::Drawing;
pub use inspecting::Inspecting;
pub use loading::{Loading, with_macro};
pub use values::Values;

pub const SHADER_HELP: &str = "A file, the name of a preset, or - for standard input";
