//! Web pages that play shaders.
//!
//! This crate is internal to Screentone and may change in any release; use the command line.

#![forbid(unsafe_code)]

mod document;
mod export;
mod html;
mod poster;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use screentone::{Error, ErrorKind, Inputs};
use serde_json::Value;

pub use document::{Report, Request, SiteFile, Website, book, website};
pub use export::{ExportNames, ExportTarget, Exported};
use html::Content;
use poster::Poster;

/// The name of the file that defines `<screentone-view>`.
const SCRIPT_NAME: &str = "screentone-view.js";
/// The name of the file that gives the element its inputs and its sound.
const MEDIA_SCRIPT_NAME: &str = "screentone-media.js";

/// Whether a file of this name, beside a bundle, is one of the player's scripts, which every bundle there shares.
pub fn is_script(name: &str) -> bool {
    [SCRIPT_NAME, MEDIA_SCRIPT_NAME].iter().any(|script| name.eq_ignore_ascii_case(script))
}

/// One self-contained page. `inputs` give its starting values, and the size of its poster.
fn page(inputs: &Inputs, title: &str) -> Result<String, Error> {
    let view = inline_view(inputs, title)?;
    Ok(html::page(title, inputs.size(), &view.html, &inline_scripts(view.takes_media)?))
}

#[derive(Default)]
struct InlineView {
    html: String,
    /// Whether the element's second script is of use to it.
    takes_media: bool,
}

/// An element that holds its bundle. It takes its poster from the image inside it, which also shows without
/// JavaScript.
fn inline_view(inputs: &Inputs, label: &str) -> Result<InlineView, Error> {
    let poster = Poster::draw(inputs)?;
    let bundle = published(inputs, &poster, None)?;
    let html = html::view(Content::Inline(&bundle), &data_url(&poster.png), inputs, label);
    // A page does not carry the second script for a shader that has all its pictures and is silent.
    let shader = inputs.shader();
    let takes_media = shader.has_sound_pass()
        || shader.free_inputs().next().is_some()
        || has_channel(&bundle, |channel| channel["sound"].is_object());
    Ok(InlineView { html, takes_media })
}

/// The files for `<screentone-view src="NAME">`, where `name` is the bundle's file. The poster has a file of its
/// own, so that the shader need not wait for it.
fn site(inputs: &Inputs, name: &str) -> Result<Exported, Error> {
    if is_script(name) {
        let message = format!("`{name}` is the player's script; give the bundle a name that ends in `.json`");
        return Err(Error::new(ErrorKind::Input, message));
    }
    let poster = Poster::draw(inputs)?;
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
    let poster_name = format!("{stem}.poster.png");
    let poster_url = html::url_of(&poster_name);
    let view = html::view(Content::At(&html::url_of(name)), &poster_url, inputs, &stem);
    let style = html::UNDEFINED_STYLE;
    let text = published(inputs, &poster, Some(poster_url))?;
    let takes_inputs = has_channel(&text, |channel| channel["shape"] == "flat" && channel["kind"] == "image");
    let scripts = scripts(takes_inputs || inputs.shader().has_sound_pass())?;
    let tags: String =
        scripts.iter().map(|(name, _)| format!("<script src=\"{name}\" defer></script>\n")).collect();
    let scripts = scripts.into_iter().map(|(name, text)| (name.to_owned(), text.into()));
    Ok(Exported {
        text,
        files: scripts.chain([(poster_name, poster.png)]).collect(),
        notes: Vec::new(),
        snippet: Some(format!("{tags}<style>{style}</style>\n{view}\n")),
    })
}

/// A bundle with its poster inside, for where no file can go beside it.
pub fn bundle(inputs: &Inputs) -> Result<String, Error> {
    let poster = Poster::draw(inputs)?;
    published(inputs, &poster, Some(data_url(&poster.png)))
}

/// Whether some pass of a bundle's picture has such a channel.
fn has_channel(bundle: &str, is_wanted: impl Fn(&Value) -> bool) -> bool {
    let bundle: Value = serde_json::from_str(bundle).expect("a bundle is JSON");
    let passes = bundle["buffers"].as_array().into_iter().flatten().chain([&bundle["image"]]);
    passes.filter_map(|pass| pass["channels"].as_array()).flatten().any(is_wanted)
}

/// The name and the text of each script that a page needs, in the order that they should run.
fn scripts(has_media: bool) -> Result<Vec<(&'static str, &'static str)>, Error> {
    let element =
        screentone_web::element().map_err(|advice| Error::new(ErrorKind::Backend, advice.to_owned()))?;
    let media = has_media.then_some((MEDIA_SCRIPT_NAME, screentone_web::MEDIA));
    Ok(media.into_iter().chain([(SCRIPT_NAME, element)]).collect())
}

/// The same as HTML. Each starts a line after an empty one, so that Markdown takes it as one block.
fn inline_scripts(has_media: bool) -> Result<String, Error> {
    let tags = scripts(has_media)?.into_iter().map(|(_, text)| format!("<script>{text}</script>"));
    Ok(tags.collect::<Vec<_>>().join("\n\n"))
}

fn published(inputs: &Inputs, poster: &Poster, poster_url: Option<String>) -> Result<String, Error> {
    let mut bundle = inputs.bundle()?;
    bundle.budget = Some(poster.budget);
    bundle.poster = poster_url;
    Ok(bundle.to_json())
}

fn data_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}
