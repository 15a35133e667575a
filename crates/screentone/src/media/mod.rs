//! Clips and sounds as the inputs of a shader.

mod binding;
mod card;
mod player;
mod preview;
mod reel;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use screentone_load::{Sampling, SoundLayout, Transition};
use screentone_media::{Clip, Medium, Sound};

use crate::texture::Style;
use crate::{Error, Filter, Loader, Texture, Wrap};
pub(crate) use player::Player;
pub use preview::{Preview, PreviewImage};
pub(crate) use reel::Reel;

/// A picture, a clip or a sound for a shader to read, and how it is sampled. Clones are cheap.
///
/// A clip or a sound stays in its file, and is decoded while it is drawn. It begins again when it ends.
#[derive(Clone, Debug)]
pub struct Media {
    content: Content,
    style: Style,
}

#[derive(Clone, Debug)]
enum Content {
    Decoded(Texture),
    Opened(Medium),
}

impl Media {
    /// Opens a file, or numbered frames such as `in/%04d.png`; see [`Loader::media`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().media(path)
    }

    fn new(medium: Medium) -> Self {
        Self { content: Content::Opened(medium), style: Style::default() }
    }

    /// The same with another filter.
    #[must_use]
    pub fn with_filter(mut self, filter: Filter) -> Self {
        self.style.filter = Some(filter);
        self
    }

    /// The same with other surroundings.
    #[must_use]
    pub fn with_wrap(mut self, wrap: Wrap) -> Self {
        self.style.wrap = Some(wrap);
        self
    }

    /// How many seconds it lasts, if it is a clip or a sound.
    pub fn length(&self) -> Option<f64> {
        self.clip().map(|clip| clip.length()).or(self.sound().map(|sound| sound.length()))
    }

    /// The files that a folder, or a name such as `in/%04d.png`, now stands for. Any other path stands for itself.
    #[doc(hidden)]
    pub fn files_at(path: &Path) -> Vec<std::path::PathBuf> {
        if path.is_dir() {
            return screentone_media::list_folder(path).unwrap_or_default();
        }
        match screentone_media::Pattern::parse(path, false) {
            Some(pattern) if !path.exists() => {
                pattern.numbers().into_iter().flatten().map(|number| pattern.path(number)).collect()
            }
            _ => vec![path.to_owned()],
        }
    }

    /// Whether it is only a sound.
    pub fn is_sound(&self) -> bool {
        matches!(self.content, Content::Opened(Medium::Sound(_)))
    }

    fn clip(&self) -> Option<&Arc<Clip>> {
        if let Content::Opened(Medium::Clip(clip)) = &self.content { Some(clip) } else { None }
    }

    /// The sound that it is, or that it has.
    pub(crate) fn sound(&self) -> Option<&Arc<Sound>> {
        match &self.content {
            Content::Opened(Medium::Sound(sound)) => Some(sound),
            Content::Opened(Medium::Clip(clip)) => clip.sound(),
            Content::Opened(Medium::Picture(_)) | Content::Decoded(_) => None,
        }
    }

    /// Decodes it, if it is a picture.
    fn picture(&self) -> Result<Option<Arc<screentone_ir::Texture>>, Error> {
        Ok(match &self.content {
            Content::Decoded(picture) => Some(picture.texture.clone()),
            Content::Opened(Medium::Picture(file)) => Some(Arc::new(file.picture()?)),
            Content::Opened(Medium::Clip(_) | Medium::Sound(_)) => None,
        })
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        let files = match &self.content {
            Content::Decoded(_) => &[],
            Content::Opened(Medium::Picture(file)) => std::slice::from_ref(file),
            Content::Opened(Medium::Clip(clip)) => clip.files(),
            Content::Opened(Medium::Sound(sound)) => std::slice::from_ref(sound.file()),
        };
        files.iter().filter_map(|file| file.original())
    }

    fn sampling(&self, usual: Sampling) -> Sampling {
        self.style.over(usual)
    }
}

impl From<Texture> for Media {
    fn from(picture: Texture) -> Self {
        Self { style: picture.style, content: Content::Decoded(picture) }
    }
}

/// Pictures, clips and sounds.
impl Loader {
    /// Opens a picture, a clip or a sound by its content, or numbered frames such as `in/%04d.png`.
    ///
    /// GIF, APNG, WebP, numbered frames and WAV need nothing else. Other clips and sounds need ffmpeg 5.1 or later.
    pub fn media(&self, path: impl AsRef<Path>) -> Result<Media, Error> {
        let path = path.as_ref();
        screentone_media::open(&path.to_string_lossy(), path, &self.search.decoding).map(Media::new)
    }

    /// Opens each picture and clip in a folder, in the order of their names. Any other path is opened by itself.
    pub fn media_in(&self, path: impl AsRef<Path>) -> Result<Vec<Media>, Error> {
        if !path.as_ref().is_dir() {
            return Ok(vec![self.media(path)?]);
        }
        screentone_media::list_folder(path.as_ref())?.iter().map(|path| self.media(path)).collect()
    }

    /// As [`Self::media`], from a stream that errors call `name`. It is kept in a temporary file while it is in use.
    pub fn read_media(&self, name: &str, reader: impl Read) -> Result<Media, Error> {
        screentone_media::read(name, reader, &self.search.decoding).map(Media::new)
    }

    /// Names the ffmpeg that decodes clips and sounds. Its ffprobe is looked for beside it, and then in `PATH`.
    #[must_use]
    pub fn ffmpeg(mut self, program: impl Into<std::path::PathBuf>) -> Self {
        self.search.decoding.ffmpeg = screentone_media::Ffmpeg::new(program);
        self
    }

    /// Sets the rate at which numbered frames play, from 0.1 to 1000. The default is 30.
    pub fn frame_rate(mut self, fps: f64) -> Result<Self, Error> {
        self.search.decoding.frame_rate = crate::animation::fraction(fps)?;
        Ok(self)
    }
}

/// All that a shader plays.
#[derive(Clone, Debug, Default)]
pub(crate) struct Programme {
    streams: Vec<Stream>,
    /// What was given with no name, in order, unless it is in the reel.
    given: Vec<Media>,
    /// What was given to a sampler by its name, the latest first, and then what the source names.
    named: Vec<Media>,
    /// The clips and pictures that a transition joins.
    pub reel: Option<Arc<Reel>>,
}

/// A sampler whose image changes with time.
#[derive(Clone, Debug)]
struct Stream {
    /// These are the index of its pass, and its own index in that.
    place: (usize, usize),
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Clip {
        clip: Arc<Clip>,
        is_upright: bool,
    },
    Sound(Arc<Sound>, SoundLayout),
    /// It is the stand-in for a sound that was not given.
    StandIn(SoundLayout),
    /// It is one of the two [samplers](Transition::samplers) of a transition, and the reel says what it shows.
    Reel(usize),
}

impl Programme {
    /// The programme of a project in which a pass has been copied to just before itself, and whose picture, which was
    /// the pass `picture`, now plays nothing.
    pub fn with_copied_pass(&self, copied: usize, picture: usize) -> Self {
        let mut streams = Vec::new();
        for stream in self.streams.iter().filter(|stream| stream.place.0 != picture) {
            let (pass, sampler) = stream.place;
            let first = pass + usize::from(pass > copied);
            let last = pass + usize::from(pass >= copied);
            streams.extend((first..=last).map(|pass| Stream { place: (pass, sampler), ..stream.clone() }));
        }
        Self { streams, ..self.clone() }
    }

    /// Whether any image changes with time.
    pub fn plays(&self) -> bool {
        !self.streams.is_empty()
    }

    /// The first clip that was given with no name. It sets the rate.
    pub fn lead(&self) -> Option<&Arc<Clip>> {
        self.reel.iter().flat_map(|reel| &reel.items).chain(&self.given).find_map(Media::clip)
    }

    /// The clip or the sound that a film lasts as long as, if there is no reel.
    pub fn pacemaker(&self) -> Option<&Media> {
        [&self.given, &self.named].into_iter().find_map(|list| {
            list.iter().find(|media| media.clip().is_some()).or(list.iter().find(|media| media.is_sound()))
        })
    }

    /// The first sound that was given by itself. It is heard in place of any clip's.
    pub fn song(&self) -> Option<&Arc<Sound>> {
        self.given.iter().chain(&self.named).find(|media| media.is_sound())?.sound()
    }

    /// What is heard, unless that is the reel.
    pub fn heard(&self) -> Option<&Arc<Sound>> {
        let of_clips = || self.given.iter().chain(&self.named).find_map(Media::sound);
        self.song().or_else(|| of_clips().filter(|_| self.reel.is_none()))
    }

    /// The files that it plays.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let reel = self.reel.iter().flat_map(|reel| &reel.items);
        reel.chain(&self.given).chain(&self.named).flat_map(Media::files)
    }
}

/// The transition of a project, unless the user has taken its position into their own hands.
fn driven(transition: Option<Transition>, timeline: &screentone_load::Timeline) -> Option<Transition> {
    transition.filter(|transition| !timeline.is_given(transition.progress))
}
