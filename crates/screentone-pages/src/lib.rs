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

pub use document::{Report, Request, SiteFile, Website, book, website};
pub use export::{ExportNames, ExportTarget, Exported};
use html::Content;
use poster::Poster;

/// The name of the file that defines `<screentone-view>`.
pub const SCRIPT_NAME: &str = "screentone-view.js";

/// One self-contained page. `inputs` give its starting values, and the size of its poster.
fn page(inputs: &Inputs, title: &str) -> Result<String, Error> {
    let script = script()?;
    Ok(html::page(title, inputs.size(), &inline_view(inputs, title)?, script))
}

/// An element that holds its bundle. It takes its poster from the image inside it, which also shows without
/// JavaScript.
fn inline_view(inputs: &Inputs, label: &str) -> Result<String, Error> {
    let poster = Poster::draw(inputs)?;
    let bundle = published(inputs, &poster, None)?;
    Ok(html::view(Content::Inline(&bundle), &data_url(&poster.png), inputs, label))
}

/// The files for `<screentone-view src="NAME">`, where `name` is the bundle's file. The poster has a file of its
/// own, so that the shader need not wait for it.
fn site(inputs: &Inputs, name: &str) -> Result<Exported, Error> {
    if name.eq_ignore_ascii_case(SCRIPT_NAME) {
        let message = format!("`{name}` is the player's script; give the bundle a name that ends in `.json`");
        return Err(Error::new(ErrorKind::Input, message));
    }
    let script = script()?;
    let poster = Poster::draw(inputs)?;
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
    let poster_name = format!("{stem}.poster.png");
    let poster_url = html::url_of(&poster_name);
    let view = html::view(Content::At(&html::url_of(name)), &poster_url, inputs, &stem);
    let style = html::UNDEFINED_STYLE;
    Ok(Exported {
        text: published(inputs, &poster, Some(poster_url))?,
        files: vec![(SCRIPT_NAME.to_owned(), script.into()), (poster_name, poster.png)],
        notes: Vec::new(),
        snippet: Some(format!(
            "<script src=\"{SCRIPT_NAME}\" defer></script>\n<style>{style}</style>\n{view}\n"
        )),
    })
}

/// A bundle with its poster inside, for where no file can go beside it.
pub fn bundle(inputs: &Inputs) -> Result<String, Error> {
    let poster = Poster::draw(inputs)?;
    published(inputs, &poster, Some(data_url(&poster.png)))
}

fn script() -> Result<&'static str, Error> {
    screentone_web::element().map_err(|advice| Error::new(ErrorKind::Backend, advice.to_owned()))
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
