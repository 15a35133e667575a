//! Clips and pictures in a row, with a transition between each two.

use std::sync::OnceLock;

use screentone_load::Joins;

use super::{Media, driven};
use crate::{Animation, Error, ErrorKind, Inputs, Loader, Shader};

/// The seconds that a transition takes, and that a picture is shown alone, unless others are chosen.
const OVERLAP: f64 = 1.0;
const HOLD: f64 = 3.0;
/// A time this close before a cut counts as the cut's own, so that rounding never puts one a frame late.
const SLACK: f64 = 1e-7;
/// A transition fits even if it is this much too long, since users and files round their seconds.
const ROUNDING: f64 = 1e-3;

/// The transition that is drawn between the joins. Many a real one does not quite start as its first picture.
const RESTING: &str = "vec4 transition(vec2 uv) { return getFromColor(uv); }";

#[derive(Debug)]
pub struct Reel {
    /// There are at least two.
    pub items: Vec<Media>,
    resting: OnceLock<Shader>,
}

/// When each item of a reel is shown.
#[derive(Debug)]
pub struct Schedule {
    /// The second at which each begins, and that at which it ends.
    pub spans: Vec<[f64; 2]>,
}

/// What a reel shows at one time.
pub struct Cue {
    /// For each side of the transition, the index of its item and the seconds into that.
    pub sides: [(usize, f64); 2],
    /// It is `None` between the joins, where both sides are the same.
    pub progress: Option<f64>,
}

impl Reel {
    pub fn new(items: Vec<Media>) -> Self {
        Self { items, resting: OnceLock::new() }
    }

    fn resting(&self) -> &Shader {
        // Our own text cannot crash the compiler, so it is spared the start of a worker.
        let compile =
            || Loader::new().trust_glsl().compile("resting.glsl", RESTING).expect("it is well formed");
        self.resting.get_or_init(compile)
    }
}

impl Schedule {
    /// `lengths` has that of each clip, and `None` for a picture. Clips begin on whole frames at `rate`, so that none
    /// of the first clip's rate loses a frame. Pictures are held so that all last `wanted`, unless a hold is chosen.
    fn new(
        lengths: &[Option<f64>],
        joins: Joins,
        rate: Option<f64>,
        wanted: Option<f64>,
    ) -> Result<Self, Error> {
        let last = lengths.len() - 1;
        let ends_joined = |index: usize| f64::from(u8::from(index > 0) + u8::from(index < last));
        let of_clips: f64 = lengths.iter().flatten().sum();
        let pictures = (0..=last).filter(|&index| lengths[index].is_none());
        let picture_count = pictures.clone().count() as f64;
        // The joins that a picture has with another, or with nothing, are what make the row longer.
        let added_joins = pictures.map(ends_joined).sum::<f64>() - last as f64;
        let wanted = wanted.filter(|_| joins.hold.is_none() && picture_count > 0.0);

        let of_each_clip = (0..=last).filter_map(|index| Some(lengths[index]? / ends_joined(index)));
        let of_wanted = wanted.filter(|_| added_joins > 0.0).map(|wanted| (wanted - of_clips) / added_joins);
        let room = of_each_clip.chain(of_wanted.filter(|&room| room > 0.0)).fold(f64::INFINITY, f64::min);
        let overlap = joins.overlap.unwrap_or(if room + ROUNDING < OVERLAP { room / 2.0 } else { OVERLAP });
        if overlap > room + ROUNDING {
            let message =
                format!("a transition of {overlap} s does not fit: these inputs have room for {room:.3} s");
            return Err(Error::new(ErrorKind::Input, message));
        }
        let whole = |seconds: f64| rate.map_or(seconds, |rate| (seconds * rate).round() / rate);
        let overlap = whole(overlap).min(room);
        let fitted =
            wanted.map(|wanted| ((wanted - of_clips - added_joins * overlap) / picture_count).max(0.0));
        let hold = joins.hold.or(fitted).unwrap_or(HOLD);

        let mut spans: Vec<[f64; 2]> = Vec::new();
        for (index, length) in lengths.iter().enumerate() {
            let start = spans.last().map_or(0.0, |&[_, end]| whole(end - overlap));
            spans.push([start, start + length.unwrap_or(hold + ends_joined(index) * overlap)]);
        }
        Ok(Self { spans })
    }

    pub fn length(&self) -> f64 {
        self.spans[self.spans.len() - 1][1]
    }

    pub fn cue(&self, seconds: f64) -> Cue {
        let latest = self.spans.partition_point(|&[start, _]| start <= seconds + SLACK).saturating_sub(1);
        let side = |index: usize| (index, (seconds - self.spans[index][0]).max(0.0));
        match latest.checked_sub(1).map(|before| (before, self.spans[before][1])) {
            Some((before, end)) if seconds + SLACK < end => {
                let progress = side(latest).1 / (end - self.spans[latest][0]);
                Cue { sides: [side(before), side(latest)], progress: Some(progress) }
            }
            _ => Cue { sides: [side(latest); 2], progress: None },
        }
    }
}

/// Clips, sounds and transitions.
impl Inputs {
    /// Sets the seconds by which a transition's clips overlap. The default is 1, or less if they are short.
    pub fn set_transition(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        self.set_joins(Joins { overlap: Some(seconds), ..self.timeline.joins })
    }

    /// Sets the seconds for which a transition shows each picture alone. The default is 3, or what fills the film.
    pub fn set_hold(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        self.set_joins(Joins { hold: Some(seconds), ..self.timeline.joins })
    }

    fn set_joins(&mut self, joins: Joins) -> Result<&mut Self, Error> {
        let mut chosen = [joins.overlap, joins.hold].into_iter().flatten();
        if let Some(seconds) =
            chosen.find(|seconds| !(0.0..=f64::from(Animation::MAX_FRAMES)).contains(seconds))
        {
            return Err(Error::new(
                ErrorKind::Input,
                format!("a transition or a hold cannot last {seconds} s"),
            ));
        }
        self.shader.schedule(joins)?;
        self.timeline.joins = joins;
        Ok(self)
    }

    /// When each of a transition's inputs is shown. There is no such plan if the user sets `progress`, or if it only
    /// runs from one picture to another over the film.
    pub(crate) fn schedule(&self) -> Result<Option<Schedule>, Error> {
        match driven(self.shader.project().transition(), &self.timeline) {
            Some(_) => self.shader.schedule(self.timeline.joins),
            None => Ok(None),
        }
    }

    /// The seconds that their clips and sounds last, if they have any.
    ///
    /// That is the length of a transition's inputs once they are joined, or else of the first clip, or else of the
    /// first sound. What was given with no name counts before what was bound to a sampler.
    pub fn length(&self) -> Option<f64> {
        let programme = self.shader.programme();
        let own = || programme.lead().map(|clip| clip.length()).or_else(|| programme.pacemaker()?.length());
        let joined = || self.schedule().ok()?.map(|schedule| schedule.length());
        let of_pair = self.timeline.joins.overlap.filter(|_| self.shader.is_transition());
        joined().or_else(own).or(of_pair)
    }

    /// The rate of the first clip that was given with no name, and its cadence unless it is joined to others.
    pub(crate) fn follow_lead(&mut self) {
        let programme = self.shader.programme();
        if let Some(clip) = programme.lead() {
            self.timeline.rate = clip.fps();
            self.timeline.cadence = clip.cadence().filter(|_| programme.reel.is_none()).cloned();
        }
    }

    /// The clip whose frames a film follows. One that is bound by name leads only a film that has no other length.
    pub(crate) fn leading_clip(&self, has_length: bool) -> Option<&screentone_media::Clip> {
        let programme = self.shader.programme();
        let named = || programme.pacemaker()?.clip().filter(|_| !has_length && programme.reel.is_none());
        programme.lead().or_else(named).map(|clip| &**clip)
    }

    /// Whether a frame depends on where its film ends, as with a sweep or a transition that moves by itself.
    pub fn depend_on_length(&self) -> bool {
        self.has_sweeps() || driven(self.shader.project().transition(), &self.timeline).is_some()
    }

    /// Whether a clip sets the rate of their steps, in place of [`Self::DEFAULT_STEP_RATE`].
    pub fn has_clip_rate(&self) -> bool {
        self.shader.programme().lead().is_some()
    }

    /// Between a reel's joins, the inputs of a shader that only fits the one clip to the frame.
    pub(crate) fn resting(&self) -> Result<Option<Self>, Error> {
        let project = self.shader.project();
        let Some(reel) = self.shader.programme().reel.as_ref().filter(|_| !project.pipeline.has_feedback())
        else {
            return Ok(None);
        };
        let seconds = self.moment().seconds();
        if self.schedule()?.is_none_or(|schedule| schedule.cue(seconds).progress.is_some()) {
            return Ok(None);
        }
        let mut resting = reel.resting().sharing_reel(&self.shader).inputs();
        let (width, height) = self.size();
        resting.set_size(width, height)?.set_scale(self.timeline.scale)?.set_time(self.seconds())?;
        resting.timeline.joins = self.timeline.joins;
        let is_fit =
            |control: &screentone_ir::Control| control.options.first().is_some_and(|first| first == "cover");
        if let Some(fit) =
            project.controls.iter().position(is_fit).filter(|_| project.host == Some("transition"))
        {
            resting.set("fit", &self.moment().control(fit)[..])?;
        }
        Ok(Some(resting))
    }
}

impl Shader {
    pub(super) fn schedule(&self, joins: Joins) -> Result<Option<Schedule>, Error> {
        let programme = self.programme();
        let lengths: Vec<Option<f64>> = match &programme.reel {
            Some(reel) => reel.items.iter().map(Media::length).collect(),
            None if joins.hold.is_some() => vec![None; 2],
            None => return Ok(None),
        };
        let rate = programme.reel.as_ref().and(programme.lead()).map(|clip| clip.fps());
        let of_song = programme.song().map(|song| song.length()).filter(|_| rate.is_none());
        Schedule::new(&lengths, joins, rate, joins.length.or(of_song)).map(Some)
    }

    /// This transition, with the reel of another and sampled as that one is.
    fn sharing_reel(&self, other: &Self) -> Self {
        let mut project = self.project().clone();
        let mut programme = other.programme().clone();
        programme.streams.retain(|stream| matches!(stream.source, super::Source::Reel(0)));
        programme.streams.truncate(1);
        for stream in &mut programme.streams {
            let (pass, sampler) = stream.place;
            let channel =
                other.project().pipeline.passes().nth(pass).and_then(|pass| pass.channels[sampler].clone());
            stream.place = project.places(|sampler| sampler.name == "from")[0];
            project.rewire(stream.place.0, stream.place.1, channel.expect("a stream's sampler is bound"));
        }
        self.rebound(project, programme)
    }
}
