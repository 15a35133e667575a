//! The GLSL inside a Shadertoy export, where each tab is one string of the JSON.

use std::ops::Range;

/// The code of one tab, and where it is written.
#[derive(Clone, Debug)]
pub struct Tab {
    pub code: String,
    /// Whether it is Common, which every other tab of its shader starts with.
    pub is_common: bool,
    /// The byte at which the list of its shader's tabs starts, since a file may hold several shaders.
    pub list: usize,
    /// For each byte of the code, and for its end, the byte of the JSON that spells it.
    offsets: Vec<usize>,
}

impl Tab {
    /// Decodes the string whose inside starts at a byte. It ends with its line if it is never closed.
    fn read(json: &str, start: usize) -> Self {
        let mut tab = Self { code: String::new(), is_common: false, list: 0, offsets: Vec::new() };
        let mut at = start;
        while let Some(first) = json[at..].chars().next().filter(|first| !matches!(first, '"' | '\n' | '\r'))
        {
            let (character, length) =
                if first == '\\' { unescape(&json[at..]) } else { (first, first.len_utf8()) };
            tab.code.push(character);
            tab.offsets.resize(tab.code.len(), at);
            at += length;
        }
        tab.offsets.push(at);
        tab
    }

    /// Where some bytes of the code are in the JSON.
    pub fn outward(&self, bytes: Range<usize>) -> Range<usize> {
        self.offsets[bytes.start]..self.offsets[bytes.end]
    }

    /// The byte of the code that a byte of the JSON is at, if it is in this tab.
    pub fn inward(&self, offset: usize) -> Option<usize> {
        let is_inside = (self.offsets[0]..=self.offsets[self.code.len()]).contains(&offset);
        is_inside.then(|| self.offsets.partition_point(|&start| start < offset))
    }
}

/// The character that the escape at the start of a text stands for, and its length. A malformed one is a backslash.
fn unescape(text: &str) -> (char, usize) {
    // The three lengths are those of `\n`, of `\u00e9`, and of a pair of surrogates.
    let decode = |length: usize| {
        let character = serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?;
        Some((character, length))
    };
    [2, 6, 12].into_iter().find_map(decode).unwrap_or(('\\', 1))
}

/// An object or a list that is open.
#[derive(Default)]
struct Container {
    start: usize,
    tab: Option<Tab>,
    is_common: bool,
}

/// Finds every tab. serde_json tells no places and stops at a slip, so this follows the strings and brackets itself.
pub fn tabs(json: &str) -> Vec<Tab> {
    let mut tabs = Vec::new();
    let mut open: Vec<Container> = Vec::new();
    let mut key = String::new();
    let mut at = 0;
    while let Some(skipped) = json[at..].find(['"', '{', '[', '}', ']']) {
        let is_value = json[at..at + skipped].trim() == ":";
        at += skipped + 1;
        match json.as_bytes()[at - 1] {
            b'"' => {
                let string = Tab::read(json, at);
                at = json.len().min(string.offsets[string.code.len()] + 1);
                match (key.as_str(), open.last_mut().filter(|_| is_value)) {
                    ("code", Some(object)) => object.tab = Some(string),
                    ("type", Some(object)) => object.is_common = string.code == "common",
                    _ => key = string.code,
                }
            }
            b'{' | b'[' => open.push(Container { start: at, ..Container::default() }),
            _ => {
                let Container { tab, is_common, .. } = open.pop().unwrap_or_default();
                let list = open.last().map_or(0, |list| list.start);
                tabs.extend(tab.map(|tab| Tab { is_common, list, ..tab }));
            }
        }
    }
    tabs
}
