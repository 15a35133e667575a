//! Decides how an export reads a material's colours, its images, the picture's shape and the clock.

use screentone_ir::{Control, Filter, Slider, Type as Scalar, Wrap};
use screentone_material::syntax::Reading;
use screentone_material::{Material, PHASE_PER_SECOND};

use super::language::Language;
use super::layout::Commented;
use super::{Uniform, Writer};
use crate::Engine;
use crate::isf::Lookup;
use crate::text::{float, number};

impl Uniform {
    /// A float, which is what every kind of number becomes.
    pub(super) fn slider_of(name: String, slider: Slider, value: f64, comments: Commented) -> Self {
        let plain = Control::plain(&name, "float", Scalar::F32, 1);
        let control = Control { default: vec![value], slider: Some(slider), ..plain };
        Self { control, value, colour: None, comments }
    }
}

impl Writer<'_> {
    /// Returns the expression that reads a uniform which the export has added.
    fn reading_of(&self, name: &str) -> String {
        if self.block.is_empty() { name.to_owned() } else { format!("{}.{name}", self.block) }
    }

    /// Declares a colour uniform. A lit form has it as a colour. Any other has three sliders, since every target can show
    /// those and give them defaults.
    pub(super) fn colour(&mut self, name: &str, values: &[f64], mut comments: Commented) -> Vec<Uniform> {
        let slider = Slider { min: 0.0, max: 1.0, step: 0.01 };
        if self.is_lit {
            let spelling = self.spellings[name].clone();
            let reading = format!("{}({spelling})", self.picked_color());
            self.readings.insert(name.to_owned(), reading);
            let colour = Some([values[0], values[1], values[2]]);
            return vec![Uniform { colour, ..Uniform::slider_of(spelling, slider, 0.0, comments) }];
        }
        let channel = |(channel, &value)| {
            let name = self.names.fresh(&format!("{name}_{channel}"));
            Uniform::slider_of(name, slider, value, std::mem::take(&mut comments))
        };
        let channels: Vec<_> = "rgb".chars().zip(values).map(channel).collect();
        let readings: Vec<_> =
            channels.iter().map(|channel| self.reading_of(&channel.control.name)).collect();
        let reading = format!("{}({})", self.linear_color(), readings.join(", "));
        self.readings.insert(name.to_owned(), reading);
        channels
    }

    /// Returns the target's own name for the picture's size, if it has one.
    fn known_size(&self) -> Option<&'static str> {
        match self.engine {
            Engine::Glsl => Some("u_resolution"),
            Engine::Shadertoy => Some("iResolution"),
            Engine::Isf => Some("RENDERSIZE"),
            _ => None,
        }
    }

    /// Decides how `aspect` is read. Returns a uniform for it if the target does not know the picture's size.
    pub(super) fn aspect(&mut self, value: f64) -> Option<Uniform> {
        if let Some(size) = self.known_size() {
            self.readings.insert("aspect".into(), format!("clamp({size}.x / {size}.y, 0.0625, 16.0)"));
            return None;
        }
        let name = self.spellings["aspect"].clone();
        self.readings.insert("aspect".into(), self.reading_of(&name));
        let slider = Slider { min: 0.0625, max: 16.0, step: 0.01 };
        Some(Uniform::slider_of(name, slider, value.clamp(slider.min, slider.max), Commented::default()))
    }

    /// Decides how `dpi` or `resolution` is read, and returns the uniforms that this takes.
    pub(super) fn open_input(&mut self, input: &str) -> Vec<Uniform> {
        let [width, height] = self.start.size.map(f64::from);
        let numbers = match (input, self.known_size()) {
            ("dpi", _) => vec![("dpi", self.start.dpi)],
            (_, Some(size)) => {
                self.open_inputs.insert(input.to_owned(), format!("{size}.xy"));
                return Vec::new();
            }
            (_, None) => vec![("resolution_x", width), ("resolution_y", height)],
        };
        let slider = Slider { min: 1.0, max: 65_536.0, step: 1.0 };
        let declare = |(name, value): (&str, f64)| {
            Uniform::slider_of(
                self.names.fresh(name),
                slider,
                value.clamp(slider.min, slider.max),
                Commented::default(),
            )
        };
        let uniforms: Vec<Uniform> = numbers.into_iter().map(declare).collect();
        let readings: Vec<String> =
            uniforms.iter().map(|uniform| self.reading_of(&uniform.control.name)).collect();
        let reading = match &readings[..] {
            [one] => one.clone(),
            _ => format!("{}({})", self.language.vec2, readings.join(", ")),
        };
        self.open_inputs.insert(input.to_owned(), reading);
        uniforms
    }

    fn isf_reader(&mut self, index: usize) -> String {
        let image = self.images[index].name.clone();
        let channel = self.images[index].bound.map(|(_, channel)| channel);
        let (filter, wrap) =
            channel.map_or((Filter::LINEAR, Wrap::Repeat), |channel| (channel.filter, channel.wrap));
        self.helper(&format!("read_{image}"), |writer, name| {
            let at = writer.parameter("at");
            let lookup = Lookup { image: &image, at: &at, filter, wrap, is_imported: channel.is_some() };
            let body = lookup.body(|wanted| writer.parameter(wanted));
            writer.language.function("vec4", name, &[("vec2", &at)], &body)
        })
    }

    /// Defines the helper that reads one of the material's images.
    pub(super) fn sample(&mut self, reading: Reading, index: usize) -> String {
        let Language { float, vec2, vec3, .. } = self.language;
        let isf_reader = if self.engine == Engine::Isf { self.isf_reader(index) } else { String::new() };
        let super::Image { name, sampler, .. } = &self.images[index];
        let lookup = |point: &str| match self.engine {
            Engine::Glsl | Engine::Three => format!("texture({name}, {point})"),
            Engine::Shadertoy => format!("texture(iChannel{index}, {point})"),
            Engine::Godot => format!("texture({name}, vec2({point}.x, 1.0 - {point}.y))"),
            Engine::Hlsl => format!("{name}.Sample({sampler}, float2({point}.x, 1.0 - {point}.y))"),
            Engine::Wgsl => format!("textureSample({name}, {sampler}, {point})"),
            Engine::Isf => format!("{isf_reader}({point})"),
        };
        let (suffix, result) = match reading {
            Reading::Color => ("color", vec3),
            Reading::Data => ("data", vec3),
            Reading::Alpha => ("alpha", float),
        };
        let wanted = format!("{}_{suffix}", self.names.bare(name));
        // The parameter's name is not known until the helper is defined.
        let template = lookup("$");
        self.expression_function((&wanted, ""), result, [(vec2, "point")], |_, [point]| {
            let texel = template.replace('$', point);
            let stored = format!("clamp({texel}.rgb, {vec3}(0.0, 0.0, 0.0), {vec3}(1.0, 1.0, 1.0))");
            match reading {
                Reading::Color => format!("pow({stored}, {vec3}(2.2, 2.2, 2.2))"),
                Reading::Data => stored,
                Reading::Alpha => format!("clamp({texel}.a, 0.0, 1.0)"),
            }
        })
    }

    /// If the material is animated, returns the name of the parameter for the seconds, and the statements that compute
    /// `time` or `phase` from it.
    pub(super) fn clock(&mut self, material: &Material) -> Option<(String, String)> {
        if let Some(period) = material.period().map(float) {
            let time = self.spellings.get("time")?;
            let seconds = self.names.fresh("seconds");
            let language = &self.language;
            let local = language.local(language.float, time);
            let fract = language.builtin("fract");
            let statement =
                format!("{}{local} = {period} * {fract}({seconds} / {period});\n", language.indent);
            return Some((seconds, statement));
        }
        let (name, _) = material.clock()?;
        let phase =
            material.uniforms().iter().find(|uniform| uniform.name == name && uniform.min < uniform.max)?;
        let seconds = self.names.fresh("seconds");
        let now = self.names.fresh("phase_now");
        let start = self.read("phase");
        let Language { float: ty, indent, .. } = self.language;
        let [min, span, rate] = [phase.min, phase.max - phase.min, PHASE_PER_SECOND].map(float);
        let (less, plus) = match phase.min {
            0.0 => (String::new(), String::new()),
            ..0.0 => (format!(" + {}", float(-phase.min)), format!("{min} + ")),
            _ => (format!(" - {min}"), format!("{min} + ")),
        };
        // The phase wraps with `fract`, because in HLSL and WGSL `mod` keeps the sign of a negative time.
        let fract = self.language.builtin("fract");
        let moved = format!("{plus}{span} * {fract}(({start}{less} + {rate} * {seconds}) / {span})");
        let value = self.language.select(&format!("{seconds} == 0.0"), &start, &moved);
        let above = format!(
            "// Time moves the phase by {} a second, round and round its range.",
            number(PHASE_PER_SECOND)
        );
        let statement = format!("{indent}{above}\n{indent}{} = {value};\n", self.language.local(ty, &now));
        self.readings.insert("phase".into(), now);
        Some((seconds, statement))
    }
}
