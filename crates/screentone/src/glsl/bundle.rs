//! What GLSL adds to a bundle: its clock, its themes, and where its provided uniforms come from.

use screentone_emit::bundle::{self, Bundle, ChannelKind, Clock, Source};
use screentone_glsl::{Provided, Sampler};

use super::Glsl;
use super::provided::{SAMPLE_RATE, STILL_FRAME_RATE};
use crate::Theme;

impl Glsl {
    pub(crate) fn complete(&self, mut bundle: Bundle) -> Bundle {
        for (uniform, declared) in bundle.image.uniforms.iter_mut().zip(&self.uniforms) {
            uniform.source =
                declared.provided.as_ref().map_or(Source::Control, |provided| self.source(provided));
        }
        for (channel, sampler) in bundle.image.channels.iter_mut().zip(&self.samplers) {
            if sampler.kind != Sampler::IMAGE {
                channel.kind = ChannelKind::Unsupported;
            } else if self.baked_channel(&sampler.name).is_some() {
                channel.kind = ChannelKind::Atlas;
            }
        }
        let colours = |theme: Theme| bundle::Theme { accent: theme.accent(), background: theme.background() };
        Bundle {
            clock: Some(Clock::Time { period: self.period }),
            themes: Theme::all().map(|theme| (theme.name(), colours(theme))).collect(),
            ..bundle
        }
    }

    fn source(&self, provided: &Provided) -> Source {
        let fixed = |value| Source::Fixed { value };
        match provided {
            Provided::Resolution => Source::Resolution,
            Provided::Time => Source::Time,
            Provided::Frame => Source::Frame { rate: STILL_FRAME_RATE },
            Provided::FrameRate => fixed(vec![STILL_FRAME_RATE]),
            Provided::TimeDelta => fixed(vec![1.0 / STILL_FRAME_RATE]),
            Provided::SampleRate => fixed(vec![SAMPLE_RATE]),
            Provided::Mouse => Source::Mouse,
            Provided::Date => Source::Date,
            Provided::ChannelResolution => Source::ChannelResolution,
            Provided::ChannelTime => fixed(Vec::new()),
            Provided::Accent => Source::Accent,
            Provided::Background => Source::Background,
            Provided::SizeOf(channel) => Source::Size { channel: channel.clone() },
            Provided::AspectOf(channel) => Source::Aspect { channel: channel.clone() },
            Provided::GridOf(_) | Provided::CountOf(_) => fixed(self.atlas_fact(provided)),
        }
    }
}
