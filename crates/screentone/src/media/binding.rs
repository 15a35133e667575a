//! Giving pictures, clips and sounds to a shader's samplers.

use std::collections::HashMap;
use std::sync::Arc;

use screentone_ir as ir;
use screentone_load::{Project, Sampler, Sampling, SoundLayout, Transition};
use screentone_media::{Medium, Sound};

use super::{Media, Programme, Reel, Source, Stream};
use crate::{Error, Shader, Texture};

impl Programme {
    /// What a project's own source asks to play. `opened` has the clips and sounds that it names.
    pub fn of_source(project: &Project, opened: &HashMap<String, Medium>) -> Self {
        let mut programme = Self::default();
        for place in project.places(|_| true).into_iter().rev() {
            let Sampler { playing, layout, .. } = &project.passes[place.0].samplers[place.1];
            let medium = playing.as_ref().map(|playing| (&opened[&playing.name], playing.is_upright));
            let source = match (medium, *layout) {
                (Some((Medium::Clip(clip), is_upright)), _) => {
                    Source::Clip { clip: clip.clone(), is_upright }
                }
                (Some((Medium::Sound(sound), _)), Some(layout)) => Source::Sound(sound.clone(), layout),
                (None, Some(layout)) if layout.has_stand_in() => Source::StandIn(layout),
                _ => continue,
            };
            programme.named.extend(medium.map(|(medium, _)| Media::new(medium.clone())));
            programme.streams.push(Stream { place, source });
        }
        programme
    }
}

/// A shader that is being given its inputs.
struct Binder {
    project: Project,
    programme: Programme,
}

impl Binder {
    fn new(shader: &Shader) -> Self {
        Self { project: shader.project().clone(), programme: shader.programme().clone() }
    }

    /// Makes a sampler read an image, which only keeps the place of `source` if there is one.
    fn wire(&mut self, place: (usize, usize), channel: ir::Channel, source: Option<Source>) {
        self.project.rewire(place.0, place.1, channel);
        let (replaced, kept): (Vec<_>, _) =
            self.programme.streams.drain(..).partition(|stream| stream.place == place);
        self.programme.streams = kept;
        self.programme.streams.extend(source.map(|source| Stream { place, source }));
        // What no sampler plays any longer is not heard either.
        for Stream { source, .. } in replaced {
            let is_played =
                |media: &Media| self.programme.streams.iter().any(|stream| stream.source.plays(media));
            let named = std::mem::take(&mut self.programme.named).into_iter();
            self.programme.named = named.filter(|media| !source.plays(media) || is_played(media)).collect();
        }
    }

    /// Gives a picture or a clip to the samplers of a name, and returns its size.
    fn show(
        &mut self,
        name: &str,
        media: &Media,
        usual: Sampling,
        spares_listeners: bool,
    ) -> Result<[u32; 2], Error> {
        let (texture, size, source) = match (media.clip(), media.picture()?) {
            (Some(clip), _) => (
                Arc::new(clip.blank()),
                clip.size(),
                Some(Source::Clip { clip: clip.clone(), is_upright: true }),
            ),
            (_, Some(picture)) => (picture.clone(), [picture.width(), picture.height()], None),
            (None, None) => unreachable!("a sound is not shown"),
        };
        let channel = media.sampling(usual).of(ir::Source::Texture(texture));
        let is_wanted =
            |sampler: &Sampler| sampler.name == name && !(spares_listeners && sampler.layout.is_some());
        for place in self.project.places(is_wanted) {
            self.wire(place, channel.clone(), source.clone());
        }
        if let Some(Ok(sound)) = self.project.sound.as_mut().filter(|_| source.is_none() && !spares_listeners)
        {
            let sound = Arc::make_mut(sound);
            for (pass, sampler) in sound.places(is_wanted) {
                sound.rewire(pass, sampler, channel.clone());
            }
        }
        Ok(size)
    }

    /// Gives a sound to the samplers of a name. If some of them listen, the others are other passes' own affair.
    fn listen(&mut self, name: &str, sound: &Arc<Sound>, media: &Media) {
        let mut places = self.project.places(|sampler| sampler.name == name && sampler.layout.is_some());
        if places.is_empty() {
            places = self.project.places(|sampler| sampler.name == name);
        }
        for place @ (pass, sampler) in places {
            let layout = self.project.passes[pass].samplers[sampler].layout;
            let bound =
                self.project.pipeline.passes().nth(pass).and_then(|pass| pass.channels[sampler].as_ref());
            let usual = match bound.filter(|_| layout.is_some()) {
                Some(channel) => Sampling { filter: channel.filter, wrap: channel.wrap },
                None => Sampling::LINEAR_CLAMPED,
            };
            let layout = layout.unwrap_or(SoundLayout::Analyser);
            let channel = media.sampling(usual).of(ir::Source::Texture(Arc::new(layout.without_sound(0.0))));
            self.wire(place, channel, Some(Source::Sound(sound.clone(), layout)));
            let playing = screentone_load::Playing { name: sound.file().name().to_owned(), is_upright: true };
            let sampler = &mut self.project.passes[pass].samplers[sampler];
            sampler.layout = Some(layout);
            sampler.playing = Some(playing);
        }
    }

    /// Has a transition join clips and pictures in a row, and returns the size of the first.
    fn join(&mut self, transition: Transition, items: Vec<Media>) -> Result<[u32; 2], Error> {
        let size = match (items[0].clip(), items[0].picture()?) {
            (Some(clip), _) => clip.size(),
            (_, picture) => picture.map_or([1; 2], |picture| [picture.width(), picture.height()]),
        };
        for (side, name) in transition.samplers.into_iter().enumerate() {
            let blank = ir::Texture::new(1, 1, ir::Texels::Rgba8(vec![[0; 4]])).expect("it fits its size");
            let channel =
                items[side].sampling(self.project.sampling).of(ir::Source::Texture(Arc::new(blank)));
            for place in self.project.places(|sampler| sampler.name == name) {
                self.wire(place, channel.clone(), Some(Source::Reel(side)));
            }
        }
        self.programme.reel = Some(Arc::new(Reel::new(items)));
        Ok(size)
    }
}

impl Source {
    fn plays(&self, media: &Media) -> bool {
        match self {
            Self::Clip { clip, .. } => media.clip().is_some_and(|other| Arc::ptr_eq(clip, other)),
            Self::Sound(sound, _) => media.sound().is_some_and(|other| Arc::ptr_eq(sound, other)),
            Self::StandIn(_) | Self::Reel(_) => false,
        }
    }
}

/// Pictures, clips and sounds.
impl Shader {
    /// The same shader with an image bound to a sampler, in each pass where that does not read a buffer or the
    /// keyboard. Nothing is compiled again, and a renderer of either shader can draw the other.
    ///
    /// Any of `iChannel0` to `iChannel3` is accepted, even if the shader does not use it.
    pub fn with_texture(&self, sampler: &str, texture: &Texture) -> Result<Self, Error> {
        self.with_media(sampler, &texture.clone().into())
    }

    /// As [`Self::with_texture`], for a picture, a clip or a sound. A sampler that listens takes a clip's sound.
    pub fn with_media(&self, sampler: &str, media: &Media) -> Result<Self, Error> {
        self.project().validate_sampler(sampler)?;
        let mut binder = Binder::new(self);
        let only_listens =
            self.project().places(|other| other.name == sampler && other.layout.is_none()).is_empty();
        match media.sound().filter(|_| media.is_sound() || only_listens) {
            Some(sound) => binder.listen(sampler, sound, media),
            None => _ = binder.show(sampler, media, self.project().sampling, false)?,
        }
        if media.files().next().is_some() || media.length().is_some() {
            binder.programme.named.insert(0, media.clone());
        }
        Ok(self.rebound(binder.project, binder.programme))
    }

    /// The same shader with a picture for each of its first [free inputs](Self::free_inputs), such as a filter's one or
    /// a transition's two. The first picture's size becomes its default size.
    pub fn with_inputs(&self, pictures: &[Texture]) -> Result<Self, Error> {
        self.with_media_inputs(&Vec::from_iter(pictures.iter().cloned().map(Media::from)))
    }

    /// As [`Self::with_inputs`], for pictures, clips and sounds. A film then has their [length](crate::Inputs::length)
    /// and their sound.
    ///
    /// A transition joins any number of pictures and clips in a row. A sound goes to the samplers that listen, or else
    /// to a free input, and is heard even if there is none. With no sound given, those samplers hear a clip's.
    pub fn with_media_inputs(&self, inputs: &[Media]) -> Result<Self, Error> {
        let project = self.project();
        let listeners: Vec<&str> = project.vacant_listeners().collect();
        let mut vacant: Vec<_> = project.vacant_inputs().collect();
        let mut binder = Binder::new(self);
        let mut given = inputs.to_vec();
        let mut size = None;

        let shown = inputs.iter().filter(|media| !media.is_sound());
        let is_free = |transition: &Transition| {
            transition.samplers.iter().all(|name| vacant.iter().any(|(free, _)| free == name))
        };
        let count = shown.clone().count();
        if let Some(transition) = project.transition().filter(is_free)
            && (count > 2 || (count == 2 && shown.clone().any(|media| media.clip().is_some())))
        {
            size = Some(binder.join(transition, shown.clone().cloned().collect())?);
            given.retain(Media::is_sound);
            vacant.retain(|(name, _)| !transition.samplers.contains(name));
        }

        // A sound takes a free input only if that leaves one for each picture.
        let mut spare = vacant.len().saturating_sub(given.iter().filter(|media| !media.is_sound()).count());
        let mut free = vacant.iter();
        let mut unheard = listeners.iter();
        for media in &given {
            if let Some(sound) = media.sound().filter(|_| media.is_sound()) {
                let name = unheard.next().or_else(|| {
                    spare = spare.checked_sub(1)?;
                    free.next().map(|(name, _)| name)
                });
                if let Some(name) = name {
                    binder.listen(name, sound, media);
                }
            } else if let Some(&(name, sampling)) = free.next() {
                size = size.or(Some(binder.show(name, media, sampling, true)?));
            } else if let Some(clip) =
                media.clip().filter(|clip| clip.sound().is_some() && !listeners.is_empty())
            {
                size = size.or(Some(clip.size()));
            } else {
                return Err(self.too_many_pictures(&vacant, count));
            }
        }
        let song = given.iter().find(|media| media.is_sound());
        if let Some(sound) = song.into_iter().chain(&given).find_map(Media::sound) {
            // A clip's filter and wrap are meant for its picture, so its sound is given without them.
            let media = Media::new(Medium::Sound(sound.clone()));
            unheard.for_each(|name| binder.listen(name, sound, &media));
        }
        if let Some(size) = size {
            binder.project.default_size = size;
        }
        binder.programme.given.extend(given);
        Ok(self.rebound(binder.project, binder.programme))
    }

    fn too_many_pictures(&self, vacant: &[(&str, Sampling)], given: usize) -> Error {
        let names: Vec<String> = vacant.iter().map(|(name, _)| format!("`{name}`")).collect();
        let room = match names.len() {
            0 if self.awaits_sound() => "listens to a sound, and this input has none".to_owned(),
            0 => "has no free input for a picture".to_owned(),
            1 => format!("takes one picture, for {}, and not {given}", names[0]),
            most => format!("takes {most} pictures, for {}, and not {given}", names.join(", ")),
        };
        Error::uniform(format!("`{}` {room}", self.name()))
    }

    /// Whether it is a transition of gl-transitions or of ISF.
    pub fn is_transition(&self) -> bool {
        self.project().transition().is_some()
    }

    /// Whether a sampler of its listens, and has been given no sound.
    pub fn awaits_sound(&self) -> bool {
        self.project().vacant_listeners().next().is_some()
    }

    /// Whether it has a Sound pass.
    pub fn has_sound_pass(&self) -> bool {
        self.project().sound.is_some()
    }
}
