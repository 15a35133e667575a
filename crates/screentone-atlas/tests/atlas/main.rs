//! Bakes atlases and measures their texels.

mod fields;
mod fonts;
mod layout;
mod limits;
mod picture;
mod shaping;
