//! A shader in a document, and its options.

const OPTIONS: &str = "id, from, label, context, file, pick, media, size, time, set and texture";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shows {
    #[default]
    Both,
    Picture,
    Source,
}

#[derive(Default)]
pub struct Block {
    /// The line that opens it, from 1. Its text starts on the next.
    pub line: usize,
    pub text: String,
    /// Whether mdBook has put other files into the text, whose lines are then not the document's.
    pub is_expanded: bool,
    pub shows: Shows,
    pub id: Option<String>,
    /// The id of the shader that it is shown as changes to.
    pub from: Option<String>,
    pub label: Option<String>,
    /// How many unchanged lines stand on each side of a change.
    pub context: Option<usize>,
    /// Where its source is, if not in the block.
    pub file: Option<String>,
    /// The shader to take from a list of Shadertoy exports.
    pub pick: Option<String>,
    /// A folder to search for the images of channels.
    pub media: Option<String>,
    pub size: Option<(u32, u32)>,
    pub time: Option<f64>,
    /// Names of uniforms, and their values.
    pub settings: Vec<(String, String)>,
    /// Names of samplers, and their files.
    pub textures: Vec<(String, String)>,
}

impl Block {
    pub fn new(
        line: usize,
        text: String,
        options: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, String> {
        let mut block = Self { line, text, ..Self::default() };
        options.into_iter().try_for_each(|(name, value)| block.take(&name.to_lowercase(), value))?;
        if block.file.is_some() && !block.text.trim().is_empty() {
            return Err("a block that names a file must be empty".into());
        }
        Ok(block)
    }

    fn take(&mut self, name: &str, value: String) -> Result<(), String> {
        let must_be = |what: &str| match value.chars().find(|character| "“”‘’„".contains(*character))
        {
            Some(_) => format!("`{name}` has a curly quote; write a straight one"),
            None => format!("`{name}` must be {what}, not `{value}`"),
        };
        let word = || {
            let is_word =
                !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c));
            if is_word { Ok(value.clone()) } else { Err(must_be("letters, digits and `-_.:`")) }
        };
        let pair = |form| {
            let (name, value) = value.split_once('=').ok_or_else(|| must_be(form))?;
            Ok::<_, String>((name.trim().to_owned(), value.trim().to_owned()))
        };
        let is_repeated = match name {
            "id" => self.id.replace(word()?).is_some(),
            "from" => self.from.replace(word()?).is_some(),
            "label" => self.label.replace(value).is_some(),
            "file" => self.file.replace(value).is_some(),
            "pick" => self.pick.replace(value).is_some(),
            "media" => self.media.replace(value).is_some(),
            "context" => {
                self.context.replace(value.parse().map_err(|_| must_be("a whole number of lines"))?).is_some()
            }
            "time" => self
                .time
                .replace(value.parse().map_err(|_| must_be("seconds, with a decimal point"))?)
                .is_some(),
            "size" => {
                let sides = value
                    .split_once(['x', 'X', '×'])
                    .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
                self.size
                    .replace(sides.ok_or_else(|| must_be("a width and a height, such as 640x360"))?)
                    .is_some()
            }
            "set" => return pair("NAME=VALUE").map(|pair| self.settings.push(pair)),
            "texture" => return pair("NAME=FILE").map(|pair| self.textures.push(pair)),
            _ => return Err(format!("a shader block has no option `{name}`; it takes {OPTIONS}")),
        };
        if is_repeated { Err(format!("`{name}` is given twice")) } else { Ok(()) }
    }
}
