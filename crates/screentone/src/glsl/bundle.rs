//! What GLSL adds to a bundle: its clock, its themes, and where its provided uniforms come from.

use screentone_emit::bundle::{self, Bundle, ChannelKind, Clock, Source};
use screentone_glsl::Provided;
use screentone_ir::Shape;

use super::provided::SAMPLE_RATE;
use super::{Glsl, Part};
use crate::{Inputs, Theme};

impl Glsl {
    pub(crate) fn complete(&self, bundle: &mut Bundle, inputs: &Inputs) {
        for (pass, part) in bundle.passes().zip(&self.parts) {
            for (uniform, declared) in pass.uniforms.iter_mut().zip(&part.uniforms) {
                uniform.source = declared
                    .provided
                    .as_ref()
                    .map_or(Source::Control, |provided| part.source(provided, inputs));
            }
            for (channel, sampler) in pass.channels.iter_mut().zip(&part.samplers) {
                if Shape::of_sampler(sampler.kind).is_none() {
                    channel.kind = ChannelKind::Unsupported;
                } else if part.baked_channel(&sampler.name).is_some() {
                    channel.kind = ChannelKind::Atlas;
                }
            }
        }
        let colours = |theme: Theme| bundle::Theme { accent: theme.accent(), background: theme.background() };
        bundle.clock = Some(Clock::Time { period: self.period });
        bundle.themes = Theme::all().map(|theme| (theme.name(), colours(theme))).collect();
        // Buffers need every frame up to the time, however often it has wrapped.
        bundle.start.time = if bundle.buffers.is_empty() { inputs.glsl_time() } else { inputs.clock() };
        bundle.start.rate = inputs.frame_rate();
        for (pass, part) in bundle.buffers.iter_mut().zip(&self.parts) {
            pass.name = part.title().to_owned();
        }
        bundle.start.theme = Some(inputs.choices.theme().name());
    }
}

impl Part {
    /// Its name with no folders, which a published bundle must not give away.
    fn title(&self) -> &str {
        let separators: &[char] = if self.code.is_some() { &['#'] } else { &['/', '\\'] };
        self.name().rsplit(separators).next().unwrap_or_default()
    }

    /// One that was set moves on from that value if it follows the clock or the pointer, and otherwise keeps it.
    fn source(&self, provided: &Provided, inputs: &Inputs) -> Source {
        let fixed = |value| Source::Fixed { value };
        let set = inputs.choices.value_of(provided);
        let time = inputs.glsl_time();
        let rate = inputs.frame_rate();
        match provided {
            Provided::Time => Source::Time,
            Provided::Frame => {
                Source::Frame { rate, offset: set.map_or(0.0, |frame| frame[0] - (time * rate).round()) }
            }
            Provided::Mouse => Source::Mouse { start: set.unwrap_or_default().to_vec() },
            Provided::Date => {
                let origin = set.map(|date| {
                    let part = |at| date.get(at).copied().unwrap_or(0.0);
                    [part(0), part(1), part(2), part(3) - time]
                });
                Source::Date { origin }
            }
            _ if let Some(numbers) = set => fixed(numbers.to_vec()),
            Provided::Resolution => Source::Resolution,
            Provided::FrameRate => fixed(vec![rate]),
            Provided::TimeDelta => fixed(vec![1.0 / rate]),
            Provided::SampleRate => fixed(vec![SAMPLE_RATE]),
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
