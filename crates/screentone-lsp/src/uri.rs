//! Between `file:` URIs and paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

const IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IN_PATH: &AsciiSet = &IN_NAME.remove(b'/').remove(b':');

/// The path of a `file:` URI. Any other has none.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.0.strip_prefix("file:")?).decode_utf8().ok()?;
    let is_local = |path: &&str| path.starts_with('/');
    let local =
        rest.strip_prefix("//localhost").filter(is_local).or(rest.strip_prefix("//").filter(is_local));
    let path = local.unwrap_or(&rest);
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    Some(Path::new(if has_drive { path.trim_start_matches('/') } else { path }).components().collect())
}

/// The URI of an absolute path.
pub fn from_path(path: &Path) -> Uri {
    let mut text = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        text = text.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
    }
    let start = match text.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    Uri(format!("{start}{}", percent_encode(text.as_bytes(), IN_PATH)))
}

/// A file name that stands for a URI of any scheme, and keeps its ending.
pub fn to_name(uri: &Uri) -> String {
    percent_encode(uri.0.as_bytes(), IN_NAME).to_string()
}
