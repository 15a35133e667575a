//! The shaders that are built in.

use crate::{Error, ErrorKind};

/// A built-in shader. [`Shader::preset`](crate::Shader::preset) compiles one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    file: &'static str,
    source: &'static str,
}

/// Each file may be followed by parts that it shares with others. They are appended, so that its text stands alone.
macro_rules! presets {
    ($($file:literal $(+ $part:literal)*),* $(,)?) => {
        &[$(Preset {
            file: $file,
            source: concat!(
                include_str!(concat!("../presets/", $file)),
                $(include_str!(concat!("../presets/parts/", $part)),)*
            ),
        }),*]
    };
}

const MATERIALS: &[Preset] =
    presets!["halftone_dots.tone", "contour_bands.tone", "neon_plasma.tone", "caustics.tone", "woven.tone"];
const EXTENDED: &[Preset] = presets![
    "dot_screen.tone",
    "line_screen.tone",
    "cross_hatch.tone",
    "topography.tone",
    "truchet.tone",
    "marble.tone",
    "cells.tone",
    "terrazzo.tone",
    "ripples.tone",
    "lava.tone",
];
const TEXTURES: &[Preset] = presets!["bricks.tone", "cobbles.tone", "planks.tone", "cloth.tone"];
const GLSL: &[Preset] = if cfg!(feature = "glsl") { presets!["raymarch.glsl"] } else { &[] };
const FOR_MEDIA: &[Preset] = if cfg!(feature = "glsl") {
    presets![
        "crt.glsl",
        "vhs.glsl",
        "halftone.glsl",
        "dither.glsl",
        "bloom.glsl",
        "cube.glsl",
        "burn.glsl",
        "dot_wipe.glsl",
        "whip.glsl",
        "bars.glsl",
        "scope.glsl",
    ]
} else {
    &[]
};
const FOR_PRINT: &[Preset] = if cfg!(feature = "glsl") {
    presets![
        "tone_sheet.glsl" + "ink.glsl" + "screen.glsl",
        "photo_screen.glsl" + "ink.glsl" + "photo.glsl" + "screen.glsl",
        "cmyk_screen.glsl" + "photo.glsl" + "screen.glsl",
    ]
} else {
    &[]
};
const FOR_MEDIA_WITH_TEXT: &[Preset] = if cfg!(feature = "text") { presets!["letters.glsl"] } else { &[] };
const TEXT: &[Preset] = if cfg!(feature = "text") {
    presets![
        "hello_world.glsl",
        "tileset.glsl",
        "shuffle.glsl",
        "drift.glsl",
        "rings.glsl",
        "rain.glsl",
        "card.glsl"
    ]
} else {
    &[]
};

/// Every built-in shader that the enabled features can compile.
pub fn presets() -> impl Iterator<Item = Preset> {
    [MATERIALS, EXTENDED, TEXTURES, TEXT, GLSL, FOR_MEDIA_WITH_TEXT, FOR_MEDIA, FOR_PRINT]
        .into_iter()
        .flatten()
        .copied()
}

impl Preset {
    /// The preset of this name. The error suggests the nearest.
    pub fn named(name: &str) -> Result<Self, Error> {
        presets().find(|preset| preset.name() == name).ok_or_else(|| {
            let hint = screentone_load::text::suggestion(name, presets().map(Self::name));
            Error::new(ErrorKind::Input, format!("there is no preset `{name}`; {hint}"))
        })
    }

    /// Its name, such as `halftone_dots`.
    pub fn name(self) -> &'static str {
        self.file.split_once('.').map_or(self.file, |(name, _)| name)
    }

    /// Its name with the ending of its language.
    pub fn file_name(self) -> &'static str {
        self.file
    }

    /// What it draws, in one line.
    pub fn description(self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches(['/', ' '])
    }

    /// Its text.
    pub fn source(self) -> &'static str {
        self.source
    }
}
