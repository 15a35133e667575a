//! How two shaders' texts and controls differ.

use std::path::Path;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use screentone::{Control, Shader};
use similar::{ChangeTag, TextDiff};

use crate::controls::describe;
use crate::report::printable;

/// Past this, the changes that are shown are still right, but may not be the fewest.
const PATIENCE: Duration = Duration::from_secs(5);
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const CHANGED: Style = AnsiColor::Yellow.on_default();
const PLACE: Style = AnsiColor::Cyan.on_default();
const HEADING: Style = Style::new().bold();

/// A unified diff, and then a list of the controls that differ. Each part that has anything ends in a blank line.
pub fn changes(old: &Shader, new: &Shader, names: [&Path; 2]) -> String {
    let is_coloured = AutoStream::choice(&std::io::stdout()) != ColorChoice::Never;
    let paint = |(style, text): &(Style, String)| {
        let style = if is_coloured { *style } else { Style::new() };
        format!("{style}{}{style:#}\n", printable(text))
    };
    let parts = [unified(old, new, names), controls(old, new)];
    parts
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.iter().map(paint).collect::<String>() + "\n")
        .collect()
}

/// The unified diff alone, with no colour.
pub fn patch(old: &Shader, new: &Shader, names: [&Path; 2]) -> String {
    unified(old, new, names).into_iter().map(|(_, line)| line + "\n").collect()
}

/// The text to compare. That is a shader's source, or if it has passes or is an export, each of its texts under a
/// heading.
fn text_of(shader: &Shader) -> String {
    let plain = |text: &str| text.trim_start_matches('\u{feff}').to_owned();
    if shader.passes().all(|pass| pass == shader.name()) {
        return plain(shader.source());
    }
    let section = |(name, text): (&str, &str)| {
        let title = if name == shader.name() {
            "Image"
        } else {
            name.rsplit(['#', '/', '\\']).next().unwrap_or(name)
        };
        format!("// {title}\n{}\n", plain(text).trim_end())
    };
    shader.sources().map(section).collect()
}

/// The lines of a unified diff. Line ends and a byte-order mark are left out, since how a file was saved is no change.
fn unified(old: &Shader, new: &Shader, names: [&Path; 2]) -> Vec<(Style, String)> {
    let texts = [old, new].map(text_of);
    let [old, new] =
        texts.each_ref().map(|text| text.lines().flat_map(|line| line.split('\r')).collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.unified_diff().iter_hunks() {
        if lines.is_empty() {
            lines.push((HEADING, format!("--- {}", names[0].display())));
            lines.push((HEADING, format!("+++ {}", names[1].display())));
        }
        lines.push((PLACE, hunk.header().to_string()));
        lines.extend(hunk.iter_changes().map(|change| {
            let style = match change.tag() {
                ChangeTag::Equal => Style::new(),
                ChangeTag::Delete => REMOVED,
                ChangeTag::Insert => ADDED,
            };
            (style, format!("{}{}", change.tag(), change.value()))
        }));
    }
    lines
}

fn controls(old: &Shader, new: &Shader) -> Vec<(Style, String)> {
    let line = |word: &str, control: &Control, shader: &Shader| {
        format!("  {word:7}  {}  {}", control.name(), describe(control, shader.language()))
    };
    let mut lines = Vec::new();
    for control in old.controls() {
        if new.controls().iter().all(|other| other.name() != control.name()) {
            lines.push((REMOVED, line("removed", control, old)));
        }
    }
    for control in new.controls() {
        match old.controls().iter().find(|before| before.name() == control.name()) {
            None => lines.push((ADDED, line("added", control, new))),
            Some(before) if before != control => {
                let was = describe(before, old.language());
                lines.push((CHANGED, format!("{}; was {was}", line("changed", control, new))));
            }
            Some(_) => {}
        }
    }
    if !lines.is_empty() {
        lines.insert(0, (HEADING, "Controls:".to_owned()));
    }
    lines
}
