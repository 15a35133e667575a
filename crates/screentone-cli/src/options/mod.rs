//! The options that several commands share, and the library values that they stand for.

mod drawing;
mod inspecting;
mod loading;
pub mod parse;
mod values;

pub use drawing::Drawing;
pub use inspecting::Inspecting;
pub use loading::{Loading, host, with_macro};
pub use values::Values;

pub const SHADER_HELP: &str = "A file, the name of a preset, or - for standard input";

/// The name of the first of these options that was given.
pub fn first_given<const N: usize>(options: [(&'static str, bool); N]) -> Option<&'static str> {
    options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
}
