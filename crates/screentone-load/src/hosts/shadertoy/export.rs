//! One shader of a JSON export, as typed tabs and wires.

use screentone_ir::{Filter, Shape, Wrap};
use serde::Deserialize;
use serde_json::Value;

use super::media::is_on_the_site;
use super::{CHANNELS, Stock};
use crate::glsl::{Input, Wire};
use crate::{Error, ErrorKind, Sampling, SoundLayout};

/// The ids of Buffers A to D on the site, and in its API.
const BUFFER_IDS: [(&str, u64, char); 4] =
    [("4dXGR8", 257, 'A'), ("XsXGR8", 258, 'B'), ("4sXGR8", 259, 'C'), ("XdfGR8", 260, 'D')];
/// The same two ids of Cube A.
const CUBE_ID: (&str, u64) = ("4dX3Rr", 41);

/// One shader of an export.
#[derive(Clone, Debug)]
pub struct Export {
    /// The site's id for it. Like the next two it may be empty, and holds no line end or control character.
    pub id: String,
    /// What its author named it.
    pub title: String,
    /// The author's user name.
    pub author: String,
    /// What will not be drawn, in a sentence each.
    pub notes: Vec<String>,
    /// The paths of the images and volumes that it reads. A cube has the path of its first face.
    pub media: Vec<String>,
    /// Common comes first and Image last, and between them the passes are in the order that they run.
    pub(super) tabs: Vec<Tab>,
}

/// One tab of the site's editor.
#[derive(Clone, Debug)]
pub(super) struct Tab {
    pub kind: Kind,
    /// The name by which other tabs refer to it, which is also that of its file once it is imported.
    pub file_name: String,
    pub wires: Vec<Wire>,
    pub code: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Common,
    Buffer(char),
    Cube,
    Sound,
    Image,
}

impl Kind {
    /// What the site calls the tab.
    pub fn title(self) -> String {
        match self {
            Self::Common => "Common".into(),
            Self::Buffer(letter) => format!("Buffer {letter}"),
            Self::Cube => "Cube A".into(),
            Self::Sound => "Sound".into(),
            Self::Image => "Image".into(),
        }
    }

    pub fn file_name(self) -> String {
        self.title().to_lowercase().replace(' ', "-") + ".glsl"
    }

    fn buffer_with_id(id: &Value) -> Option<Self> {
        let as_number = id.as_u64().or_else(|| id.as_str()?.parse().ok());
        let found = BUFFER_IDS.iter().find(|&&(word, number, _)| *id == word || as_number == Some(number));
        found.map(|&(.., letter)| Self::Buffer(letter))
    }

    /// Old exports tell a buffer only by the path of its icon.
    fn buffer_with_icon(path: &str) -> Option<Self> {
        let mut letters = ('A'..='D').enumerate();
        let (_, letter) = letters.find(|(number, _)| path.ends_with(&format!("buffer0{number}.png")))?;
        Some(Self::Buffer(letter))
    }
}

#[derive(Deserialize)]
struct JsonPass {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    name: Option<String>,
    code: String,
    #[serde(default)]
    inputs: Vec<JsonInput>,
    #[serde(default)]
    outputs: Vec<Value>,
}

/// The site and its API have different keys for an input's type and path.
#[derive(Deserialize)]
struct JsonInput {
    channel: u8,
    #[serde(default)]
    id: Value,
    r#type: Option<String>,
    ctype: Option<String>,
    filepath: Option<String>,
    src: Option<String>,
    #[serde(default)]
    sampler: Value,
}

impl JsonPass {
    fn kind(&self) -> Result<Kind, String> {
        let buffer_by_name = || {
            let letter = self.name.as_deref()?.strip_prefix("Buf")?.chars().last()?;
            if ('A'..='D').contains(&letter) { Some(Kind::Buffer(letter)) } else { None }
        };
        match self.kind.as_deref().unwrap_or("image") {
            "image" => Ok(Kind::Image),
            "common" => Ok(Kind::Common),
            "sound" => Ok(Kind::Sound),
            "cubemap" => Ok(Kind::Cube),
            "buffer" => {
                let by_id = self.outputs.first().and_then(|output| Kind::buffer_with_id(&output["id"]));
                by_id.or_else(buffer_by_name).ok_or_else(|| "it is a buffer, but none of A to D".into())
            }
            other => Err(format!("its type {other:?} is unknown")),
        }
    }
}

impl JsonInput {
    /// Whether a setting of its sampler has this value. Booleans come both as words and as themselves.
    fn has(&self, setting: &str, word: &str) -> bool {
        let value = &self.sampler[setting];
        *value == word || value.as_bool().is_some_and(|flag| word == flag.to_string())
    }

    fn filter(&self) -> Filter {
        if self.has("filter", "nearest") {
            Filter::NEAREST
        } else if self.has("filter", "mipmap") {
            Filter::MIPMAP
        } else {
            Filter::LINEAR
        }
    }
}

/// Reads `id`, `name` or `username`, and makes it fit for a message or a comment.
pub(super) fn fact(shader: &Value, key: &str) -> String {
    let is_unfit = |character: char| {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let text = shader["info"][key].as_str().unwrap_or_default().replace(is_unfit, " ");
    // A backslash would carry a comment on to the next line.
    text.trim_start().trim_end_matches(|last: char| last == '\\' || last.is_whitespace()).to_owned()
}

impl Export {
    /// Reads one shader of the file that errors call `name`.
    pub(super) fn read(name: &str, shader: &Value) -> Result<Self, Error> {
        let mut export = Self {
            id: fact(shader, "id"),
            title: fact(shader, "name"),
            author: fact(shader, "username"),
            notes: Vec::new(),
            media: Vec::new(),
            tabs: Vec::new(),
        };
        match export.add_tabs(&shader["renderpass"]) {
            Ok(()) => Ok(export),
            Err(reason) => Err(Error::new(
                ErrorKind::Input,
                format!("`{name}` is not a whole Shadertoy export: {reason}"),
            )),
        }
    }

    fn add_tabs(&mut self, renderpass: &Value) -> Result<(), String> {
        let mut passes: Vec<(Kind, JsonPass)> = Vec::new();
        for (index, pass) in renderpass.as_array().ok_or("`renderpass` is not a list")?.iter().enumerate() {
            let refuse = |reason: String| format!("in `renderpass[{index}]`, {reason}");
            let pass = JsonPass::deserialize(pass).map_err(|error| refuse(error.to_string()))?;
            let kind = pass.kind().map_err(refuse)?;
            if passes.iter().any(|(known, _)| *known == kind) {
                self.notes
                    .push(format!("`renderpass[{index}]` is a second {}, and is left out", kind.title()));
            } else {
                passes.push((kind, pass));
            }
        }
        // The site runs the buffers in the order that the export lists them, whatever their letters, and then Cube A.
        passes.sort_by_key(|(kind, _)| (*kind == Kind::Image, *kind == Kind::Cube, *kind != Kind::Common));
        let kinds: Vec<Kind> = passes.iter().map(|(kind, _)| *kind).collect();
        if kinds.last() != Some(&Kind::Image) {
            return Err("the shader has no Image pass".into());
        }
        for (kind, pass) in passes {
            let mut wires = Vec::new();
            for channel in 0..CHANNELS.len() as u8 {
                // On the site a later input takes the place of an earlier one.
                let input = pass.inputs.iter().rfind(|input| input.channel == channel);
                if let Some(input) = input
                    && kind != Kind::Common
                {
                    let wire = self.wire(input, kind, &kinds);
                    wires.extend(wire.map_err(|reason| format!("in {}, {reason}", kind.title()))?);
                }
            }
            self.tabs.push(Tab { kind, file_name: kind.file_name(), wires, code: pass.code });
        }
        Ok(())
    }

    /// Reads one input of the tab `reader`. Returns `None` for a buffer that no pass draws, which on the site is no
    /// texture at all.
    fn wire(&mut self, json: &JsonInput, reader: Kind, tabs: &[Kind]) -> Result<Option<Wire>, String> {
        let channel = json.channel;
        let kind = json.ctype.as_deref().or(json.r#type.as_deref()).unwrap_or("texture");
        let path = plain_path(json.filepath.as_deref().or(json.src.as_deref()).unwrap_or_default());
        let is_cube_pass =
            json.id == CUBE_ID.0 || json.id == CUBE_ID.1 || path.ends_with("previz/cubemap00.png");
        let input = match kind {
            "buffer" => match Kind::buffer_with_id(&json.id).or_else(|| Kind::buffer_with_icon(&path)) {
                Some(buffer) if buffer == reader => Input::Itself,
                Some(buffer) if tabs.contains(&buffer) => Input::Pass(buffer.file_name()),
                _ => return Ok(None),
            },
            "cubemap" if is_cube_pass && reader == Kind::Cube => Input::Itself,
            "cubemap" if is_cube_pass && tabs.contains(&Kind::Cube) => Input::Pass(Kind::Cube.file_name()),
            "cubemap" if is_cube_pass => return Ok(None),
            "keyboard" => Input::Keyboard,
            "webcam" => Input::Webcam,
            "music" | "musicstream" | "mic" => Input::Sound(SoundLayout::Analyser),
            "texture" | "cubemap" | "volume" | "video" => {
                if path.is_empty() {
                    return Err(format!("the input of channel {channel} has no path"));
                }
                if kind != "video" && !self.media.contains(&path) {
                    self.media.push(path.clone());
                }
                Input::Media(path)
            }
            _ => return Err(format!("the input of channel {channel} has the unknown type {kind:?}")),
        };
        let is_picture = matches!(kind, "texture" | "cubemap" | "video");
        let sampling = Sampling { filter: Filter::LINEAR, wrap: Wrap::Repeat };
        let mut wire = Wire::explicit(CHANNELS[usize::from(channel)], input, sampling);
        // Videos and sounds are numbered apart, so their ids may be those of images.
        if matches!((kind, &wire.input), ("texture" | "cubemap" | "volume", Input::Media(path)) if is_on_the_site(path))
        {
            wire.stock = Stock::with_id(&json.id);
        }
        // The keyboard is read in one way, whatever its settings say.
        if wire.input == Input::Keyboard {
            return Ok(Some(wire));
        }
        wire.sampling.filter = json.filter();
        if kind == "cubemap" {
            wire.shape = Shape::Cube;
            if json.has("vflip", "true") {
                wire.is_flipped = Some(true);
            }
            return Ok(Some(wire));
        }
        if kind == "volume" {
            wire.shape = Shape::Volume;
        }
        if !json.has("wrap", "repeat") {
            wire.sampling.wrap = Wrap::Clamp;
        }
        if is_picture && json.has("vflip", "false") {
            wire.is_flipped = Some(false);
        }
        Ok(Some(wire))
    }

    pub(super) fn common(&self) -> Option<&Tab> {
        self.tabs.first().filter(|tab| tab.kind == Kind::Common)
    }

    /// The Sound pass, if it has one.
    pub(super) fn sound(&self) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.kind == Kind::Sound)
    }

    /// The passes that must run before a tab, in order. A lone buffer needs no such list.
    pub(super) fn passes_before(&self, tab: &Tab) -> Vec<String> {
        let buffers = self.tabs.iter().filter(|tab| matches!(tab.kind, Kind::Buffer(_) | Kind::Cube));
        let buffers: Vec<String> = buffers.map(|tab| tab.file_name.clone()).collect();
        if tab.kind == Kind::Image && buffers.len() > 1 { buffers } else { Vec::new() }
    }
}

/// Makes a stranger's path stay below the folder that it is looked for in, and inside any quotes around it.
fn plain_path(path: &str) -> String {
    let path = match path.split_once("://") {
        Some((_, address)) => address.split_once('/').map_or("", |(_, path)| path),
        None => path,
    };
    let parts = path.split(['/', '\\']).filter(|part| !part.trim_matches('.').is_empty());
    let is_unfit = |character: char| !character.is_alphanumeric() && !"._- ".contains(character);
    parts.map(|part| part.replace(is_unfit, "_")).collect::<Vec<_>>().join("/")
}
