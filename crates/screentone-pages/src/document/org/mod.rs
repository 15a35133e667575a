//! Reads Org: it finds the `#+begin_shader` blocks, and writes the rest as HTML.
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

/// Lists, blocks and emphasis nest to any depth, so the stack is grown when less than this much of it is left.
const STACK_RED_ZONE: usize = 64 << 10;
const STACK_GROWTH: usize = 4 << 20;

/// Splits Org at its shader blocks. The text pieces are HTML.
///
/// A link to a heading or a name keeps Org's words as its address. The outline maps those words to an id.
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
    /// The keywords that have been read, and belong to an element that has not yet been reached.
    keywords: Vec<Keyword<'t>>,
    slugs: Slugs,
    page: Page,
}

/// A line such as `#+NAME: dots`.
struct Keyword<'t> {
    /// The number of its line, counting from 1.
    line: usize,
    /// The key, in lower case.
    key: String,
    value: &'t str,
}

/// What has been written, and what the text within a paragraph depends on.
#[derive(Default)]
struct Page {
    /// The HTML that has been written since the last of the pieces.
    html: String,
    pieces: Vec<Piece>,
    outline: Outline,
    footnotes: Footnotes,
    links: Links,
    babel: Babel,
    /// The index of the first line of the element that is being written.
    line: usize,
    /// The attributes from `#+ATTR_HTML:`, as HTML, which go on the paragraph's first image.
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

fn with_stack_room(nested: impl FnOnce()) {
    stacker::maybe_grow(STACK_RED_ZONE, STACK_GROWTH, nested);
}
