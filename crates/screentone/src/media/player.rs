//! Giving each step the frames and the spectra that its samplers play.

use std::sync::Arc;

use screentone_ir::{Texels, Texture};
use screentone_load::glsl::flipped;
use screentone_load::{FRAME_SLACK, Moment, SoundLayout};
use screentone_media::{Analyser, Clip, ClipReader, Stop};

use super::reel::Cue;
use super::{Media, Source, driven};
use crate::process::Uninherited;
use crate::{Error, Inputs, Shader};

/// The decoders that a renderer has running. Each is dropped, and its ffmpeg with it, once a step does not use it.
#[derive(Default)]
pub struct Player {
    decks: Uninherited<Vec<Deck>>,
}

/// What tells one deck from another. Each holds what it is the address of, so no address is used again meanwhile.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Clip { address: usize, is_upright: bool },
    Sound { address: usize, layout: SoundLayout },
    StandIn(SoundLayout),
    Item { reel: usize, index: usize, is_cut: bool },
}

/// One thing that is being played.
struct Deck {
    key: Key,
    /// It keeps the addresses in the key alive.
    _shader: Shader,
    reader: Option<ClipReader>,
    analyser: Option<Analyser>,
    /// The image that it gave last, and the numbers that decided that. The same allocation costs a back end nothing.
    made: Option<([f64; 3], Arc<Texture>)>,
    is_used: bool,
}

impl Deck {
    fn image(
        &mut self,
        recipe: [f64; 3],
        make: impl FnOnce(&mut Self) -> Result<Arc<Texture>, Error>,
    ) -> Result<Arc<Texture>, Error> {
        let image = match self.made.take() {
            Some((known, image)) if known == recipe => image,
            _ => make(self)?,
        };
        self.made = Some((recipe, image.clone()));
        Ok(image)
    }

    fn frame(&mut self, clip: &Arc<Clip>, number: f64, stop: Stop) -> Result<Arc<Texture>, Error> {
        self.reader.get_or_insert_with(|| ClipReader::new(clip)).frame(number as u32, stop)
    }
}

/// The number of the frame that a moment shows, this many seconds into a clip. It counts on past the end.
fn frame_for(moment: &Moment, clip: &Clip, seconds: f64) -> f64 {
    // A step may lie a little before the frame that it is drawn for, and must not show the one before that.
    clip.frame_at(seconds + (moment.rounding().min(0.5 / clip.fps()) - FRAME_SLACK / 2.0).max(0.0))
}

impl Player {
    fn deck(&mut self, key: Key, shader: &Shader) -> &mut Deck {
        let decks = self.decks.get_mut();
        let position = decks.iter().position(|deck| deck.key == key).unwrap_or(decks.len());
        if position == decks.len() {
            let _shader = shader.clone();
            decks.push(Deck { key, _shader, reader: None, analyser: None, made: None, is_used: true });
        }
        let deck = &mut decks[position];
        deck.is_used = true;
        deck
    }

    /// Gives a moment of these inputs the images that their clips and sounds have then, and a transition its position.
    pub fn play(&mut self, inputs: &Inputs, moment: &mut Moment, stop: Stop) -> Result<(), Error> {
        let shader = &inputs.shader;
        let seconds = moment.seconds();
        let cue = inputs.schedule()?.map(|schedule| schedule.cue(seconds));
        if let Some(transition) = driven(moment.project.transition(), moment.timeline) {
            // Between joins both sides of a reel are the same. Two pictures that are held are not.
            let resting =
                |cue: &Cue| if shader.programme().reel.is_some() { 0.0 } else { cue.sides[0].0 as f64 };
            let progress =
                cue.as_ref().map(|cue| cue.progress.unwrap_or(resting(cue))).or(moment.share_of_film());
            if let Some(progress) = progress {
                moment.drive(transition.progress, progress);
            }
        }
        self.decks.get_mut().iter_mut().for_each(|deck| deck.is_used = false);
        for stream in &shader.programme().streams {
            let (pass, sampler) = stream.place;
            if !moment.is_unchanged(pass, sampler) {
                continue;
            }
            let (image, position) = match stream.source {
                Source::Clip { ref clip, is_upright } => {
                    let number = frame_for(moment, clip, seconds);
                    let repeats = number.div_euclid(clip.frames().into());
                    let number = number.rem_euclid(clip.frames().into());
                    let deck = self.deck(Key::Clip { address: Arc::as_ptr(clip).addr(), is_upright }, shader);
                    let image = deck.image([number; 3], |deck| {
                        let frame = deck.frame(clip, number, stop)?;
                        Ok(if is_upright { frame } else { Arc::new(flipped(Texture::clone(&frame))) })
                    });
                    (image?, (seconds - repeats * clip.length()).max(0.0))
                }
                Source::Sound(ref sound, layout) => {
                    let position = seconds.rem_euclid(sound.length());
                    let deck = self.deck(Key::Sound { address: Arc::as_ptr(sound).addr(), layout }, shader);
                    let analyser = deck.analyser.get_or_insert_with(|| Analyser::new(sound, layout));
                    (analyser.image(position, stop)?, position)
                }
                Source::StandIn(layout) => {
                    let deck = self.deck(Key::StandIn(layout), shader);
                    let image = deck.image([seconds; 3], |_| Ok(Arc::new(layout.without_sound(seconds))))?;
                    (image, SoundLayout::STAND_IN_LEAD + seconds)
                }
                Source::Reel(side) => {
                    let (index, position) = cue.as_ref().map_or((side, seconds), |cue| cue.sides[side]);
                    (self.item(inputs, moment, index, position, stop)?, position)
                }
            };
            moment.play(pass, sampler, image, position);
        }
        self.decks.get_mut().retain(|deck| deck.is_used);
        Ok(())
    }

    /// The image of one item of a reel, this many seconds into it. A clip stays on its last frame.
    fn item(
        &mut self,
        inputs: &Inputs,
        moment: &Moment,
        index: usize,
        seconds: f64,
        stop: Stop,
    ) -> Result<Arc<Texture>, Error> {
        let reel = inputs.shader.programme().reel.as_ref().expect("a side belongs to a reel");
        let media: &Media = &reel.items[index];
        let last = |clip: &Clip| f64::from(clip.frames() - 1);
        let number = media.clip().map_or(0.0, |clip| frame_for(moment, clip, seconds).clamp(0.0, last(clip)));
        let (width, height) = inputs.pixel_size();
        let is_isf = moment.project.host == Some("isf");
        let deck =
            self.deck(Key::Item { reel: Arc::as_ptr(reel).addr(), index, is_cut: false }, &inputs.shader);
        let image = deck.image([number, width.into(), height.into()], |deck| {
            let image = match media.clip() {
                Some(clip) => deck.frame(clip, number, stop)?,
                None => media.picture()?.expect("an item that is no clip is a picture"),
            };
            Ok(shrunk(image, [width, height]))
        })?;
        if !is_isf {
            return Ok(image);
        }
        let deck =
            self.deck(Key::Item { reel: Arc::as_ptr(reel).addr(), index, is_cut: true }, &inputs.shader);
        deck.image([number, width.into(), height.into()], |_| Ok(covering(image, [width, height])))
    }
}

/// Halves an image while it is at least twice the frame, since transitions sample with no mip levels.
fn shrunk(mut image: Arc<Texture>, [width, height]: [u32; 2]) -> Arc<Texture> {
    while image.width() >= 2 * width && image.height() >= 2 * height {
        image = Arc::new(image.halved().expect("it has more than one texel"));
    }
    image
}

/// Cuts an image to the frame's shape, about its middle, since ISF would stretch it.
fn covering(image: Arc<Texture>, frame: [u32; 2]) -> Arc<Texture> {
    let size = [image.width(), image.height()];
    let kept = [0, 1].map(|axis| {
        let fitting = f64::from(size[1 - axis]) * f64::from(frame[axis]) / f64::from(frame[1 - axis]);
        (fitting.round() as u32).clamp(1, size[axis])
    });
    if kept == size {
        return image;
    }
    fn middle<T: Copy>(texels: &[T], size: [u32; 2], kept: [u32; 2]) -> Vec<T> {
        let [left, bottom] = [0, 1].map(|axis| (size[axis] - kept[axis]) as usize / 2);
        let rows = texels.chunks_exact(size[0] as usize).skip(bottom).take(kept[1] as usize);
        rows.map(|row| &row[left..][..kept[0] as usize]).collect::<Vec<_>>().concat()
    }
    let texels = match image.texels() {
        Texels::Alpha8(texels) => Texels::Alpha8(middle(texels, size, kept)),
        Texels::Rgba8(texels) => Texels::Rgba8(middle(texels, size, kept)),
        Texels::Rgba16(texels) => Texels::Rgba16(middle(texels, size, kept)),
        Texels::Rgba32(texels) => Texels::Rgba32(middle(texels, size, kept)),
    };
    Arc::new(Texture::new(kept[0], kept[1], texels).expect("it fits its size"))
}
