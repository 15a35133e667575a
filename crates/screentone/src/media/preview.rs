//! What the studio needs to show a clip or a sound in a browser, exactly as a render would read it.

use std::path::Path;
use std::sync::Arc;

use half::f16;
use screentone_ir::{Texels, Texture};
use screentone_load::SoundLayout;
use screentone_media::{Analyser, Clip, ClipReader};

use super::Media;
use crate::{Cancel, Error, ErrorKind, Inputs, Loader, Shader};

/// Decodes the images that a sampler reads from one clip or sound.
pub struct Preview(Deck);

enum Deck {
    Clip(Arc<Clip>, Box<ClipReader>),
    Sound { length: f64, analyser: Box<Analyser> },
}

/// An image as WebGL takes it: RGBA from the bottom row, as bytes or else as 16-bit floats.
pub struct PreviewImage {
    /// The width and height.
    pub size: [u32; 2],
    /// There are four for each texel, or eight if it has floats.
    pub bytes: Vec<u8>,
}

impl Preview {
    /// For a sampler that shows a clip. A sound is laid out as Shadertoy has it.
    pub fn showing(media: &Media) -> Result<Self, Error> {
        match media.clip() {
            Some(clip) => Ok(Self(Deck::Clip(clip.clone(), Box::new(ClipReader::new(clip))))),
            None => Self::listening(media, "analyser", 0),
        }
    }

    /// For a sampler that listens, with the name and the width that a bundle gives its layout.
    pub fn listening(media: &Media, layout: &str, width: u32) -> Result<Self, Error> {
        let width = width.clamp(1, SoundLayout::MAX_ISF_WIDTH);
        let layout = match layout {
            "analyser" => SoundLayout::Analyser,
            "wave" => SoundLayout::Wave { width },
            "spectrum" => SoundLayout::Spectrum { width },
            "fft" => SoundLayout::Fft,
            "smoothed" => SoundLayout::Smoothed,
            "integrated" => SoundLayout::Integrated,
            _ => return Err(Error::new(ErrorKind::Input, format!("no sound is laid out as `{layout}`"))),
        };
        let sound = media.sound().ok_or_else(|| Error::new(ErrorKind::Input, "the file has no sound"))?;
        Ok(Self(Deck::Sound { length: sound.length(), analyser: Box::new(Analyser::new(sound, layout)) }))
    }

    /// A number that is the same for two times only if their images are.
    pub fn place(&self, seconds: f64) -> f64 {
        match &self.0 {
            Deck::Clip(clip, _) => clip.frame_at(seconds).rem_euclid(clip.frames().into()),
            Deck::Sound { length, .. } => seconds.rem_euclid(*length),
        }
    }

    /// The image at a time. A clip or a sound begins again when it ends.
    pub fn image(&mut self, seconds: f64, cancel: &Cancel) -> Result<PreviewImage, Error> {
        let place = self.place(seconds);
        let stop = || cancel.is_cancelled();
        let texture = match &mut self.0 {
            Deck::Clip(_, reader) => reader.frame(place as u32, &stop)?,
            Deck::Sound { analyser, .. } => analyser.image(place, &stop)?,
        };
        Ok(PreviewImage { size: [texture.width(), texture.height()], bytes: bytes_of(&texture) })
    }
}

fn bytes_of(texture: &Texture) -> Vec<u8> {
    let half = |float: &f32| f16::from_f32(float.clamp(f16::MIN.into(), f16::MAX.into())).to_le_bytes();
    let count = texture.width() as usize * texture.height() as usize;
    match texture.texels() {
        Texels::Rgba8(texels) => texels.as_flattened().to_vec(),
        Texels::Rgba32(texels) => texels.as_flattened().iter().flat_map(half).collect(),
        texels => (0..count).flat_map(|index| texels.rgba8(index)).collect(),
    }
}

#[doc(hidden)]
impl Loader {
    /// As [`Self::media`], for a copy of a file that errors call `name`.
    pub fn media_named(&self, name: &str, path: &Path) -> Result<Media, Error> {
        screentone_media::open(name, path, &self.search.decoding).map(Media::new)
    }
}

#[doc(hidden)]
impl Media {
    /// The width and height of a clip, and its frames a second.
    pub fn size_and_rate(&self) -> Option<([u32; 2], f64)> {
        self.clip().map(|clip| (clip.size(), clip.fps()))
    }

    /// Whether it is a sound, or a clip that has one.
    pub fn has_sound(&self) -> bool {
        self.sound().is_some()
    }
}

#[doc(hidden)]
impl Shader {
    /// The two samplers of a transition, if both are free and so can join clips.
    pub fn joining_inputs(&self) -> Option<[&'static str; 2]> {
        let samplers = self.project().transition()?.samplers;
        samplers.iter().all(|name| self.free_inputs().any(|free| free == *name)).then_some(samplers)
    }
}

#[doc(hidden)]
impl Inputs {
    /// The second at which each of a transition's joined inputs begins, and that at which it ends.
    pub fn spans(&self) -> Result<Vec<[f64; 2]>, Error> {
        Ok(self.schedule()?.map(|schedule| schedule.spans).unwrap_or_default())
    }
}
