//! Converts the path of an Org link to a URL.

use std::collections::HashMap;

use super::lines::first_word;
use super::survey::Survey;
use crate::html::url_of;

const IMAGE_ENDINGS: [&str; 9] = ["png", "jpg", "jpeg", "gif", "webp", "avif", "svg", "tif", "tiff"];
/// The most bytes in an abbreviation's text or a folder of attachments. Each is copied into every link that uses it,
/// so without a limit a small document could make a huge page.
pub const MAX_PREFIX: usize = 512;

#[derive(Default)]
pub struct Links {
    abbreviations: HashMap<String, String>,
    /// The folder that `attachment:` means in the present section, with a slash at its end unless it is empty.
    attachments: String,
}

impl Links {
    pub fn new(survey: &Survey) -> Self {
        let pairs = survey.values("link").filter(|value| value.len() <= MAX_PREFIX).map(first_word);
        let abbreviations = pairs.map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        Self { abbreviations, attachments: String::new() }
    }

    /// Starts a section, given its `DIR` and `ID` properties. With neither, its attachments are beside the document.
    pub fn enter(&mut self, folder: Option<&str>, id: Option<&str>) {
        let folder = if let Some(folder) = folder {
            format!("{}/", folder.trim_end_matches('/'))
        } else if let Some((start, rest)) = id.and_then(|id| id.split_at_checked(2)) {
            format!("data/{start}/{rest}/")
        } else {
            String::new()
        };
        self.attachments = if folder.len() <= MAX_PREFIX { folder } else { String::new() };
    }

    /// Returns the path with its abbreviation or its `attachment:` spelled out.
    pub fn expanded(&self, path: &str) -> String {
        let (name, tag) = path.split_once(':').unwrap_or((path, ""));
        let tag = tag.strip_prefix(':').unwrap_or(tag);
        let path = match self.abbreviations.get(name) {
            Some(text) if text.contains("%s") => text.replacen("%s", tag, 1),
            Some(text) if text.contains("%h") => text.replacen("%h", &url_of(tag), 1),
            Some(text) => format!("{text}{tag}"),
            None => path.to_owned(),
        };
        match path.strip_prefix("attachment:") {
            Some(file) => format!("file:{}{file}", self.attachments),
            None => path,
        }
    }
}

pub fn is_image(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| IMAGE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Converts an expanded path to a URL. What Org would search for in another file becomes the fragment.
pub fn address(path: &str) -> String {
    let is_file = ["file:", "./", "../", "/"].iter().any(|start| path.starts_with(start));
    let path = path.strip_prefix("file:").unwrap_or(path);
    match path.split_once("::") {
        Some((file, search)) if is_file => format!("{file}#{}", url_of(search.trim_start_matches('#'))),
        _ => path.to_owned(),
    }
}
