//! Web pages that play shaders.
//!
//! This crate is internal to Screentone and may change in any release; use the command line.

#![forbid(unsafe_code)]

use screentone::{Error, Inputs};

/// What a static site needs to play one shader.
pub struct Site {
    /// The bundle, as JSON.
    pub bundle: String,
    /// The names and bytes of the files that go beside it.
    pub files: Vec<(String, Vec<u8>)>,
    /// The HTML that shows it.
    pub snippet: String,
}

/// One self-contained page. `inputs` give its starting values, and the size of its poster.
pub fn page(_inputs: &Inputs, _title: &str) -> Result<String, Error> {
    Err(std::io::Error::from(std::io::ErrorKind::Unsupported).into())
}

/// The files for `<screentone-view src="NAME">`, where `name` is the bundle's file.
pub fn site(_inputs: &Inputs, _name: &str) -> Result<Site, Error> {
    Err(std::io::Error::from(std::io::ErrorKind::Unsupported).into())
}
