//! Org: finding its `#+begin_shader` blocks, and writing the rest as HTML.
//!
//! Org's constructs count only if they are closed, and a parser that looks for each end by reading ahead takes
//! quadratic time or worse when many are not. This reader indexes every possible end once, and looks them up.

mod babel;
mod elements;
mod ends;
mod footnote;
mod headline;
mod inline;
mod lines;
mod link;
mod selection;
mod shader;
mod survey;
mod table;

use std::collections::{HashMap, HashSet};

use html_escape::encode_double_quoted_attribute as attribute;

use super::prose::Outline;
use super::slug::Slugs;
use super::{Piece, figure};
use babel::Babel;
use footnote::Footnotes;
use lines::Lines;
use link::Links;
use survey::Survey;

/// Lists, blocks and emphasis nest to any depth. When less than the first is left, the stack grows by the second.
const STACK_BYTES: (usize, usize) = (64 << 10, 4 << 20);

/// Its text pieces are HTML. A link to a heading or a name keeps Org's words as its address, and the outline has the
/// id that they stand for.
pub fn split(text: &str) -> (Vec<Piece>, Outline) {
    let lines = Lines::new(text);
    let survey = Survey::new(&lines);
    let babel = Babel::new(&lines, &survey);
    let hidden_results = survey.hidden_results(&lines, &babel);
    let mut page = Page { babel, links: Links::new(&survey), ..Page::default() };
    page.footnotes.are_hidden = survey.option("f:") == Some("nil");
    let mut reader =
        Reader { lines, survey, hidden_results, at: 0, keywords: Vec::new(), slugs: Slugs::default(), page };
    reader.document();
    let Page { html, mut pieces, outline, .. } = reader.page;
    pieces.push(Piece::Text(html));
    (pieces, outline)
}

struct Reader<'t> {
    lines: Lines<'t>,
    survey: Survey<'t>,
    /// The indices of the `#+RESULTS:` lines whose results are left out.
    hidden_results: HashSet<usize>,
    /// The index of the next line.
    at: usize,
    /// The keywords that wait for their element.
    keywords: Vec<Keyword<'t>>,
    slugs: Slugs,
    page: Page,
}

/// A line such as `#+NAME: dots`.
struct Keyword<'t> {
    /// From 1.
    line: usize,
    /// In lower case.
    key: String,
    value: &'t str,
}

/// What has been written, and what the text within a paragraph depends on.
#[derive(Default)]
struct Page {
    /// That since the last of the pieces.
    html: String,
    pieces: Vec<Piece>,
    outline: Outline,
    footnotes: Footnotes,
    links: Links,
    babel: Babel,
    /// The index of the first line of the element that is being written.
    line: usize,
    /// Those of `#+ATTR_HTML:`, as HTML, which wait for the paragraph's first image.
    image_attributes: String,
    /// The HTML of each entity that has been asked for, such as `alpha`.
    entities: HashMap<String, Option<String>>,
}

impl Page {
    fn push_piece(&mut self, piece: Piece) {
        self.pieces.push(Piece::Text(std::mem::take(&mut self.html)));
        self.pieces.push(piece);
    }

    /// Lets links lead to a shader, a `#+NAME:` or a `<<target>>`. It takes the place of a heading of the same words.
    fn name(&mut self, name: &str) {
        self.outline.places.insert(name.to_owned(), figure::anchor(name));
    }

    fn anchor(&mut self, name: &str) {
        self.name(name);
        self.html += &format!("<span id=\"{}\"></span>", attribute(&figure::anchor(name)));
    }
}

fn with_room(nested: impl FnOnce()) {
    stacker::maybe_grow(STACK_BYTES.0, STACK_BYTES.1, nested);
}
