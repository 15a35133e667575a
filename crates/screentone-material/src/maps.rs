//! What a fragment gives, and the pictures that are made of it.

use std::fmt;

use crate::Material;
use crate::tree::{NodeId, Type};

/// One line of a `@fragment`. The base profile has only the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the map of the same name")]
pub enum Field {
    Color,
    Alpha,
    Height,
    /// How far a height of 1 stands above one of 0, as a share of the picture's height.
    Relief,
    Roughness,
    Metallic,
    Occlusion,
    Emission,
}

impl Field {
    /// Every field.
    pub const ALL: [Self; 8] = [
        Self::Color,
        Self::Alpha,
        Self::Height,
        Self::Relief,
        Self::Roughness,
        Self::Metallic,
        Self::Occlusion,
        Self::Emission,
    ];

    /// Returns the word before its colon.
    pub fn name(self) -> &'static str {
        ["color", "alpha", "height", "relief", "roughness", "metallic", "occlusion", "emission"]
            [self as usize]
    }

    /// Returns the type of its value.
    pub fn ty(self) -> Type {
        if matches!(self, Self::Color | Self::Emission) { Type::Color } else { Type::Float }
    }

    /// Returns its value, or that of each channel, in a fragment that leaves it out.
    pub fn usual(self) -> f64 {
        match self {
            Self::Alpha | Self::Roughness | Self::Occlusion => 1.0,
            Self::Relief => 0.1,
            Self::Color | Self::Height | Self::Metallic | Self::Emission => 0.0,
        }
    }
}

/// A picture of a material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Map {
    /// The colour, with any alpha.
    #[default]
    Color,
    /// The height, from 0 to 1.
    Height,
    /// The direction of the surface that the height describes, with each axis moved to run from 0 to 1.
    Normal,
    /// From 0 for a mirror to 1 for chalk.
    Roughness,
    /// It is 1 for bare metal, and 0 for anything else.
    Metallic,
    /// The share of the surroundings' light that reaches a point.
    Occlusion,
    /// The colour of the light that it gives off.
    Emission,
    /// Occlusion, roughness and metallic, packed in red, green and blue as glTF and Unreal take them.
    Orm,
}

impl Map {
    /// Every map.
    pub fn all() -> impl Iterator<Item = Self> {
        use Map::*;
        [Color, Height, Normal, Roughness, Metallic, Occlusion, Emission, Orm].into_iter()
    }

    /// The word that `--map` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Orm => "orm",
            _ => self.fields()[0].name(),
        }
    }

    /// Whether it holds numbers, which are stored as they are, and not colours.
    pub fn is_data(self) -> bool {
        !matches!(self, Self::Color | Self::Emission)
    }

    /// The fields that it shows. A material has the map if it gives any of them.
    pub(crate) fn fields(self) -> &'static [Field] {
        match self {
            Self::Color => &[Field::Color],
            Self::Height | Self::Normal => &[Field::Height],
            Self::Roughness => &[Field::Roughness],
            Self::Metallic => &[Field::Metallic],
            Self::Occlusion => &[Field::Occlusion],
            Self::Emission => &[Field::Emission],
            Self::Orm => &[Field::Occlusion, Field::Roughness, Field::Metallic],
        }
    }
}

impl fmt::Display for Map {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// How a normal map is made from a height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Normals {
    /// What every slope is multiplied by, from 0 to [`Self::MAX_STRENGTH`].
    pub strength: f64,
    /// Whether green points down the picture, as DirectX and Unreal have it. Otherwise it points up.
    pub is_directx: bool,
}

impl Normals {
    /// The greatest strength.
    pub const MAX_STRENGTH: f64 = 100.0;
    /// A slope is measured across a pixel, but across no less than this share of the picture. Over less, the rounding of
    /// the height would show as grain.
    pub const LEAST_SPAN: f64 = 1.0 / 4096.0;
}

impl Default for Normals {
    fn default() -> Self {
        Self { strength: 1.0, is_directx: false }
    }
}

/// The node of each field that a fragment gives.
#[derive(Clone, Debug, Default)]
pub struct Outputs(pub Vec<(Field, NodeId)>);

impl Outputs {
    pub fn get(&self, wanted: Field) -> Option<NodeId> {
        self.0.iter().find(|(field, _)| *field == wanted).map(|&(_, node)| node)
    }

    pub fn color(&self) -> NodeId {
        self.get(Field::Color).expect("every fragment has a colour")
    }
}

impl Material {
    /// Returns whether a map can be drawn of it.
    pub fn has_map(&self, map: Map) -> bool {
        map.fields().iter().any(|&field| self.0.outputs.get(field).is_some())
    }

    /// Returns whether it gives any map but its colour, and so is meant to be lit.
    pub fn is_lit(&self) -> bool {
        Map::all().any(|map| map != Map::Color && self.has_map(map))
    }
}
