//! The web player and the studio's page, built from the TypeScript in this crate and embedded.
//!
//! This crate is internal to Screentone and may change in any release.

#![forbid(unsafe_code)]

/// A file of the studio's page.
pub struct Asset {
    /// Its path in a URL.
    pub route: &'static str,
    /// Its `Content-Type`.
    pub media_type: &'static str,
    /// What it holds.
    pub text: &'static str,
}

#[cfg(has_assets)]
macro_rules! built {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/dist/", $name))
    };
}

#[cfg(not(has_assets))]
macro_rules! built {
    ($name:literal) => {
        ""
    };
}

/// The licences of the packages that are bundled into the page.
pub const NOTICES: &str = built!("notices.txt");

/// The script of the reader's settings on a page of figures. It is there if [`element`] is.
pub const READER: &str = built!("reader.js");

/// The element's second script, which plays its inputs and its sound. It is there if [`element`] is, and can stand
/// inside a `<script>` element too.
pub const MEDIA: &str = built!("screentone-media.js");

/// The script that defines `<screentone-view>`, or how to get it if it was left out. It can stand inside a
/// `<script>` element.
pub fn element() -> Result<&'static str, &'static str> {
    let advice = "this build has no web player; install Node.js 20 or later, and build Screentone again without SCREENTONE_WITHOUT_WEB";
    if cfg!(has_assets) { Ok(built!("screentone-view.js")) } else { Err(advice) }
}

/// The studio's files, or how to get them if they were left out.
pub fn assets() -> Result<&'static [Asset], &'static str> {
    static ASSETS: [Asset; 4] = [
        Asset { route: "/", media_type: "text/html; charset=utf-8", text: built!("index.html") },
        Asset { route: "/main.js", media_type: "text/javascript; charset=utf-8", text: built!("main.js") },
        Asset { route: "/style.css", media_type: "text/css; charset=utf-8", text: built!("style.css") },
        Asset { route: "/icon.svg", media_type: "image/svg+xml", text: built!("icon.svg") },
    ];
    let advice = "this build has no studio; install Node.js 20 or later, and build Screentone again without SCREENTONE_WITHOUT_WEB";
    if cfg!(has_assets) { Ok(&ASSETS) } else { Err(advice) }
}
