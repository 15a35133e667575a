//! Readers for the values of options. Each error is advice that clap puts after the option's name.

use std::path::PathBuf;
use std::time::Duration;

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write a name, then `=`, then its value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| match text {
        _ if text.contains(',') => "write a decimal point, not a decimal comma".to_owned(),
        _ if text.contains(['–', '—', '−']) => "write a plain minus sign, not a long dash".to_owned(),
        _ => format!("`{text}` is not a number"),
    })
}

pub fn rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    Some(number(frames)? / number(seconds)?)
        .filter(|&fps| fps > 0.0)
        .ok_or_else(|| "write a number above 0".into())
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let duration = Duration::try_from_secs_f64(number(text)?).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "write a number of seconds above 0".to_owned())
}

/// A side too large for the type is left for the library to refuse, as it does any that is too large.
pub fn size(text: &str) -> Result<(u32, u32), String> {
    let side = |side: &str| match side.trim().parse::<u32>() {
        Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Some(u32::MAX),
        parsed => parsed.ok(),
    };
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| "write a width and a height, such as 1920x1080".to_owned())
}

/// A misspelt one would otherwise give only noise.
pub fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or_else(|| "there is no such folder".into())
}
