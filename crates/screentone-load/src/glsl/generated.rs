//! The images that hosts make for themselves, or that stand in for theirs.

use screentone_ir::{Shape, Texels, Texture};

use crate::Role;
use crate::hosts::shadertoy::stand_in;

/// An image that needs no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Generated {
    /// The curve that changes nothing.
    Ramp,
    /// Transparent black, as a buffer is before anything draws to it.
    Clear,
    /// A stand-in for a photo.
    Clouds,
    /// A stand-in for a chequerboard.
    Chequers,
}

impl Generated {
    pub(super) fn texture(self) -> Texture {
        let image = |width: u32, height: u32, texel: fn(u32, u32) -> [u8; 4]| {
            let texels = (0..width * height).map(|at| texel(at % width, at / width)).collect();
            Texture::new(width, height, Texels::Rgba8(texels)).expect("it fits its size")
        };
        match self {
            Self::Ramp => image(256, 1, |x, _| [x as u8, 0, 0, 255]),
            Self::Clear => image(1, 1, |_, _| [0; 4]),
            Self::Clouds => stand_in::noise(Shape::Flat, false),
            Self::Chequers => {
                image(256, 256, |x, y| if (x ^ y) & 32 == 0 { [0, 0, 0, 255] } else { [255; 4] })
            }
        }
    }

    /// What a sampler that reads it is for.
    pub(super) fn role(self) -> Role {
        if self == Self::Clear { Role::Blank } else { Role::Image }
    }

    /// Whether it only keeps the place of a picture of the user's.
    pub(super) fn is_stand_in(self) -> bool {
        matches!(self, Self::Clouds | Self::Chequers)
    }

    /// What the user should know about a sampler that reads it.
    pub(super) fn warning(self, sampler: &str) -> Option<String> {
        match self {
            Self::Clouds | Self::Chequers => {
                Some(format!("no texture is bound to `{sampler}`, so it reads a stand-in"))
            }
            Self::Ramp | Self::Clear => None,
        }
    }
}
