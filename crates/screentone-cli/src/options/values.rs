//! The options that choose a picture of a shader: its values, its time and its keys.

use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use screentone::{Date, Error, Inputs, Setting, Shader, Theme};

use super::first_given;
use super::parse::{assignment, number, rate};
use crate::report;

#[derive(Args)]
#[command(next_help_heading = "Values")]
pub struct Values {
    /// Set a uniform to a number, a,b,c, #RRGGBB, true, false or an option's name, or to A..B over a film; or give a text directive its text; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Set uniforms, their keys, texts and a path for the mouse from a JSON object; --set wins
    #[arg(long = "values", value_name = "FILE.json")]
    pub file: Option<PathBuf>,
    /// The time in seconds; it is GLSL's iTime, and advances a material's `phase`
    #[arg(long, value_name = "S", default_value_t = 0.0, allow_hyphen_values = true, value_parser = number)]
    time: f64,
    /// The steps a second that GLSL sees, in iFrame, iTimeDelta and feedback [default: --fps, or the input clip's, or 60]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = rate)]
    pub step_rate: Option<f64>,
    /// How many pixels make an inch on paper; files record it, and shaders read it [default: 300]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = number)]
    dpi: Option<f64>,
    /// Where GLSL's iDate starts: a local time such as 2026-01-31T10:09:00, or now [default: 1 January 2000]
    #[arg(long, value_name = "DATE", value_parser = date)]
    date: Option<Date>,
    /// The colours of GLSL's iAccent and iBackground
    #[arg(long, value_name = "NAME", default_value = "amber", ignore_case = true, value_parser = theme())]
    theme: Theme,
    /// The seconds by which a transition's clips overlap [default: 1]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = number)]
    pub transition: Option<f64>,
    /// The seconds for which a transition shows each picture alone [default: 3, or what fills the film]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = number)]
    pub hold: Option<f64>,
    /// Hold a key of GLSL's keyboard, by its letter, name or code: always, or from second A until B; repeatable
    #[arg(long = "key", value_name = "KEY[=A..B]", value_parser = press)]
    presses: Vec<(u8, Range<f64>)>,
}

impl Values {
    /// The first of its options that was given, other than the time.
    pub fn first_besides_time(&self) -> Option<&'static str> {
        first_given([
            ("--set", !self.set.is_empty()),
            ("--values", self.file.is_some()),
            ("--step-rate", self.step_rate.is_some()),
            ("--date", self.date.is_some()),
            ("--theme", self.theme != Theme::default()),
            ("--transition", self.transition.is_some()),
            ("--hold", self.hold.is_some()),
            ("--key", !self.presses.is_empty()),
        ])
    }

    /// As [`Self::inputs`], and shows the warnings that still hold.
    pub fn inputs_and_warn(&self, shader: &Shader) -> Result<Inputs, Error> {
        self.inputs(shader).inspect(|inputs| report::diagnostics(&inputs.warnings()))
    }

    pub fn inputs(&self, shader: &Shader) -> Result<Inputs, Error> {
        self.inputs_where(shader, |_| true)
    }

    /// As [`Self::inputs`], but it sets only the values whose names `applies` takes.
    pub fn inputs_where(&self, shader: &Shader, applies: impl Fn(&str) -> bool) -> Result<Inputs, Error> {
        let mut settings = match &self.file {
            Some(file) => Setting::from_json_file(file)?,
            None => Vec::new(),
        };
        // A value that is replaced need not be valid.
        settings.retain(|(name, _)| self.set.iter().all(|(replaced, _)| replaced != name));
        settings.extend(self.set.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
        let mut inputs = shader.inputs();
        for (name, setting) in settings.into_iter().filter(|(name, _)| applies(name)) {
            inputs.set(&name, setting)?;
        }
        for (code, seconds) in &self.presses {
            inputs.press_key(*code, seconds.clone())?;
        }
        if let Some(rate) = self.step_rate {
            inputs.set_step_rate(rate)?;
        }
        if let Some(dpi) = self.dpi {
            inputs.set_dpi(dpi)?;
        }
        if let Some(seconds) = self.hold {
            inputs.set_hold(seconds)?;
        }
        if let Some(seconds) = self.transition {
            inputs.set_transition(seconds)?;
        }
        if let Some(date) = self.date {
            inputs.set_date(date);
        }
        inputs.set_time(self.time)?.set_theme(self.theme);
        Ok(inputs)
    }
}

fn press(text: &str) -> Result<(u8, Range<f64>), String> {
    let (key, seconds) = text.split_once('=').unwrap_or((text, "0.."));
    let code = key_code(key.trim())?;
    let (start, end) =
        seconds.split_once("..").ok_or("write the seconds as 0.5..2, or as 0.5.. to keep it held")?;
    let start = number(start)?;
    let end = if end.trim().is_empty() { f64::INFINITY } else { number(end)? };
    Ok((code, start..end))
}

/// The code that a browser gives a key, which is its column in the keyboard's texture.
fn key_code(key: &str) -> Result<u8, String> {
    const NAMED: [(&str, u8); 8] = [
        ("enter", 13),
        ("shift", 16),
        ("escape", 27),
        ("space", 32),
        ("left", 37),
        ("up", 38),
        ("right", 39),
        ("down", 40),
    ];
    if let [character] = key.as_bytes()
        && character.is_ascii_alphanumeric()
    {
        return Ok(character.to_ascii_uppercase());
    }
    if let Some(&(_, code)) = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)) {
        return Ok(code);
    }
    let names = NAMED.map(|(name, _)| name).join(", ");
    key.parse().map_err(|_| format!("a key is a letter, a digit, a code from 10 to 255, or one of {names}"))
}

fn theme() -> impl TypedValueParser<Value = Theme> {
    let named = |name: String| {
        Theme::all().find(|theme| theme.name().eq_ignore_ascii_case(&name)).unwrap_or_default()
    };
    PossibleValuesParser::new(Theme::all().map(Theme::name)).map(named)
}

fn date(text: &str) -> Result<Date, Error> {
    if text.trim().eq_ignore_ascii_case("now") { Ok(Date::now()) } else { text.parse() }
}
