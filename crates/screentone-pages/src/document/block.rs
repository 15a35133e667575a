//! A shader block in a document, and the parsing of its options.

use screentone::{Error, Host};

const OPTIONS: &str = "id, from, label, context, file, host, pick, media, size, time, set, input and texture";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shows {
    #[default]
    Both,
    Picture,
    Source,
}

#[derive(Default)]
pub struct Block {
    /// The number of the line that opens it, counting from 1. Its text starts on the next line.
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
    /// The file that holds its source, if that is not in the block.
    pub file: Option<String>,
    /// The host that its GLSL is written for, if that is not to be recognised.
    pub host: Option<Host>,
    /// The shader to take from a list of Shadertoy exports.
    pub pick: Option<String>,
    /// A folder to search for the images of channels.
    pub media: Option<String>,
    pub size: Option<(u32, u32)>,
    pub time: Option<f64>,
    /// The uniforms to set, as names and values.
    pub settings: Vec<(String, String)>,
    /// The files of the pictures for its free inputs, in order.
    pub inputs: Vec<String>,
    /// The textures to bind, as names of samplers and files.
    pub textures: Vec<(String, String)>,
}

impl Block {
    pub fn new(
        line: usize,
        text: String,
        options: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, String> {
        let mut block = Self { line, text, ..Self::default() };
        for (name, value) in options {
            block.set_option(&name.to_lowercase(), value)?;
        }
        if block.file.is_some() && !block.text.trim().is_empty() {
            return Err("a block that names a file must be empty".into());
        }
        Ok(block)
    }

    fn set_option(&mut self, name: &str, value: String) -> Result<(), String> {
        let must_be = |what: &str| {
            if value.contains(['“', '”', '‘', '’', '„']) {
                format!("`{name}` has a curly quote; write a straight one")
            } else {
                format!("`{name}` must be {what}, not `{value}`")
            }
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
            "host" => self.host.replace(value.parse().map_err(|error: Error| error.to_string())?).is_some(),
            "pick" => self.pick.replace(value).is_some(),
            "media" => self.media.replace(value).is_some(),
            "context" => {
                let lines = value.parse().map_err(|_| must_be("a whole number of lines"))?;
                self.context.replace(lines).is_some()
            }
            "time" => {
                let seconds = value.parse().map_err(|_| must_be("seconds, with a decimal point"))?;
                self.time.replace(seconds).is_some()
            }
            "size" => {
                let sides = value
                    .split_once(['x', 'X', '×'])
                    .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
                let sides = sides.ok_or_else(|| must_be("a width and a height, such as 640x360"))?;
                self.size.replace(sides).is_some()
            }
            // These may be given any number of times.
            "input" => {
                self.inputs.push(value);
                false
            }
            "set" => {
                self.settings.push(pair("NAME=VALUE")?);
                false
            }
            "texture" => {
                self.textures.push(pair("NAME=FILE")?);
                false
            }
            _ => return Err(format!("a shader block has no option `{name}`; it takes {OPTIONS}")),
        };
        if is_repeated { Err(format!("`{name}` is given twice")) } else { Ok(()) }
    }
}
