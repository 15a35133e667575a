//! Bakes atlases and measures their texels.

mod composing;
mod fields;
mod fonts;
mod layout;
mod limits;
mod paragraphs;
mod picture;
mod shaping;
