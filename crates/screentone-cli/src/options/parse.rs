//! Readers for the values of options. Each error is advice that clap puts after the option's name.

use std::path::PathBuf;
use std::time::Duration;

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write a name, then `=`, then its value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn number(text: &str) -> Result<f64, String> {
    if let Ok(number) = text.trim().parse() {
        Ok(number)
    } else if text.contains(',') {
        Err("write a decimal point, not a decimal comma".to_owned())
    } else if text.contains(['–', '—', '−']) {
        Err("write a plain minus sign, not a long dash".to_owned())
    } else {
        Err(format!("`{text}` is not a number"))
    }
}

pub fn rate(text: &str) -> Result<f64, String> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let fps = number(frames)? / number(seconds)?;
    if fps > 0.0 { Ok(fps) } else { Err("write a number above 0".to_owned()) }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    match Duration::try_from_secs_f64(number(text)?) {
        Ok(duration) if !duration.is_zero() => Ok(duration),
        _ => Err("write a number of seconds above 0".to_owned()),
    }
}

/// A folder of media must exist, since a misspelt one would otherwise only make every channel read stand-in noise.
pub fn folder(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    if path.is_dir() { Ok(path) } else { Err("there is no such folder".to_owned()) }
}
