//! Shows one source as a diff against another.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

/// How long the diff may take. Past this, the changes that are shown are still right, but may not be the fewest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(5);

/// A source's lines, plain and highlighted.
pub struct Listing {
    pub source: String,
    pub highlighted: Vec<String>,
}

/// Writes the header row of a hunk. The style sheet shows its words, so that no search finds them and no copy has them.
pub fn hunk(words: &str) -> String {
    format!("<span class=\"st-hunk\" data-words=\"{words}\"></span>")
}

/// Writes the diff as rows of HTML, to which the style sheet adds the marks. There are no rows if nothing differs.
pub fn rows(old: &Listing, new: &Listing, context: usize) -> Vec<String> {
    let [old_lines, new_lines] = [old, new].map(|listing| listing.source.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&old_lines, &new_lines);
    let mut rows = Vec::new();
    for changes in diff.unified_diff().context_radius(context.min(old_lines.len())).iter_hunks() {
        rows.push(hunk(&changes.header().to_string()));
        rows.extend(changes.iter_changes().map(|change| {
            let line = |listing: &Listing, index: Option<usize>| {
                listing.highlighted[index.unwrap_or_default()].clone()
            };
            match change.tag() {
                ChangeTag::Equal => {
                    format!("<span class=\"st-mark\"></span>{}", line(new, change.new_index()))
                }
                ChangeTag::Delete => {
                    format!("<del><span class=\"st-mark\"></span>{}</del>", line(old, change.old_index()))
                }
                ChangeTag::Insert => {
                    format!("<ins><span class=\"st-mark\"></span>{}</ins>", line(new, change.new_index()))
                }
            }
        }));
    }
    rows
}
