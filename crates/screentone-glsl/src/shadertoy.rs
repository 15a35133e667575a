//! Shadertoy's JSON exports, as plain files that wire their own channels.
//!
//! Drawing an export and importing it both start from these files, so the two give the same picture.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::Value;

use crate::paths::named_paths;

/// The ids of Buffers A to D: the site's, and the API's.
const BUFFERS: [(&str, u64, char); 4] =
    [("4dXGR8", 257, 'A'), ("XsXGR8", 258, 'B'), ("4sXGR8", 259, 'C'), ("XdfGR8", 260, 'D')];
/// The same for Cube A.
const CUBE: (&str, u64) = ("4dX3Rr", 41);

/// One shader of an export.
#[derive(Clone, Debug)]
pub struct Project {
    /// The site's id for it. Like the next two it may be empty, and holds no line end or control character.
    pub id: String,
    /// What its author named it.
    pub title: String,
    /// The author's user name.
    pub author: String,
    /// In the order that they run, so Image is last.
    pub passes: Vec<Pass>,
    /// What is left out, a sentence each.
    pub notes: Vec<String>,
    /// The paths of the images that it reads.
    pub media: Vec<String>,
    /// Those of them that are the first face of a cube.
    pub cubes: Vec<String>,
}

/// One tab of a project.
#[derive(Clone, Debug)]
pub struct Pass {
    /// As the site names it, such as `Buffer A`.
    pub title: String,
    /// The name of its file, such as `buffer-a.glsl`.
    pub file: String,
    /// The lines that go before its code: the order of the passes, its channels, and Common.
    pub wiring: String,
    /// The author's text.
    pub code: String,
}

#[derive(Deserialize)]
struct Tab {
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    name: Option<String>,
    code: String,
    #[serde(default)]
    inputs: Vec<Input>,
    #[serde(default)]
    outputs: Vec<Value>,
}

#[derive(Deserialize)]
struct Input {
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

/// The shaders in an export, a list of them, or the site's export of a whole account. `None` for other JSON.
pub fn shaders(json: &Value) -> Option<Vec<&Value>> {
    fn unwrapped(json: &Value) -> Option<&Value> {
        Some(json.get("Shader").unwrap_or(json)).filter(|shader| shader.get("renderpass").is_some())
    }
    match json.get("shaders").unwrap_or(json) {
        Value::Array(list) => list.iter().map(unwrapped).collect(),
        single => unwrapped(single).map(|shader| vec![shader]),
    }
}

/// One of `id`, `name` and `username`, made fit for a message or a comment.
pub fn fact(shader: &Value, key: &str) -> String {
    let is_unfit = |character: char| {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    // A backslash would carry a comment on to the next line.
    let text = shader["info"][key].as_str().unwrap_or_default().replace(is_unfit, " ");
    text.trim_start().trim_end_matches(|last: char| last == '\\' || last.is_whitespace()).to_owned()
}

fn file_name(title: &str) -> String {
    title.to_lowercase().replace(' ', "-") + ".glsl"
}

fn buffer_title(id: &Value) -> Option<String> {
    let as_number = id.as_u64().or_else(|| id.as_str()?.parse().ok());
    let is_it = |&&(word, number, _): &&(&str, u64, char)| *id == word || as_number == Some(number);
    BUFFERS.iter().find(is_it).map(|(.., letter)| format!("Buffer {letter}"))
}

impl Tab {
    fn title(&self) -> Result<String, String> {
        let by_name = || {
            let letter = self
                .name
                .as_deref()?
                .strip_prefix("Buf")?
                .chars()
                .last()
                .filter(|last| ('A'..='D').contains(last));
            letter.map(|letter| format!("Buffer {letter}"))
        };
        match self.kind.as_deref().unwrap_or("image") {
            "image" => Ok("Image".into()),
            "common" => Ok("Common".into()),
            "sound" => Ok("Sound".into()),
            "cubemap" => Ok("Cube A".into()),
            "buffer" => (self.outputs.first().and_then(|output| buffer_title(&output["id"])))
                .or_else(by_name)
                .ok_or_else(|| "it is a buffer, but none of A to D".into()),
            other => Err(format!("its type {other:?} is unknown")),
        }
    }
}

impl Project {
    /// From one of [`shaders`], or what is wrong with it.
    pub fn new(shader: &Value) -> Result<Self, String> {
        let renderpass = shader["renderpass"].as_array().ok_or("`renderpass` is not a list")?;
        let [id, title, author] = ["id", "name", "username"].map(|key| fact(shader, key));
        let mut project = Self {
            id,
            title,
            author,
            passes: Vec::new(),
            notes: Vec::new(),
            media: Vec::new(),
            cubes: Vec::new(),
        };
        let mut tabs: Vec<(String, Tab)> = Vec::new();
        for (index, tab) in renderpass.iter().enumerate() {
            let refuse = |reason: String| format!("in `renderpass[{index}]`, {reason}");
            let tab = Tab::deserialize(tab).map_err(|error| refuse(error.to_string()))?;
            let title = tab.title().map_err(refuse)?;
            if tabs.iter().any(|(known, _)| *known == title) {
                project.notes.push(format!("`renderpass[{index}]` is a second {title}, and is left out"));
            } else {
                tabs.push((title, tab));
            }
        }
        // The site runs the buffers in the order that the export lists them, whatever their letters.
        tabs.sort_by_key(|(title, _)| (title == "Image", title != "Common"));
        let titles: Vec<&str> = tabs.iter().map(|(title, _)| title.as_str()).collect();
        if titles.last() != Some(&"Image") {
            return Err("the shader has no Image pass".into());
        }
        for (title, tab) in &tabs {
            let wiring =
                project.wiring(title, tab, &titles).map_err(|reason| format!("in {title}, {reason}"))?;
            project.passes.push(Pass {
                title: title.clone(),
                file: file_name(title),
                wiring,
                code: tab.code.clone(),
            });
        }
        Ok(project)
    }

    fn wiring(&mut self, title: &str, tab: &Tab, titles: &[&str]) -> Result<String, String> {
        let buffers: Vec<String> =
            titles.iter().filter(|title| title.starts_with("Buffer")).map(|title| file_name(title)).collect();
        let mut text = String::new();
        match title {
            "Common" => return Ok(text),
            "Sound" => self.notes.push("the Sound pass is not played; Screentone makes only pictures".into()),
            "Cube A" => {
                self.notes.push("the Cube A pass is not drawn; cube-map passes are not supported".into())
            }
            "Image" if buffers.len() > 1 => text = format!("// @passes {}\n", buffers.join(" ")),
            _ => {}
        }
        for channel in 0..4 {
            // On the site a later input takes the place of an earlier one.
            if let Some(input) = tab.inputs.iter().rfind(|input| input.channel == channel) {
                self.wire(input, title, titles, &mut text)?;
            }
        }
        Ok(text + if titles.contains(&"Common") { "#include \"common.glsl\"\n" } else { "" })
    }

    fn wire(
        &mut self,
        input: &Input,
        reader: &str,
        titles: &[&str],
        text: &mut String,
    ) -> Result<(), String> {
        let channel = input.channel;
        let kind = input.ctype.as_deref().or(input.r#type.as_deref()).unwrap_or("texture");
        let path = plain_path(input.filepath.as_deref().or(input.src.as_deref()).unwrap_or_default());
        let is_cube_pass = input.id == CUBE.0 || input.id == CUBE.1 || path.ends_with("previz/cubemap00.png");
        let target = match kind {
            "buffer" => {
                let by_path =
                    || BUFFERS.iter().zip(0..).find(|(_, at)| path.ends_with(&format!("buffer0{at}.png")));
                let title = buffer_title(&input.id)
                    .or_else(|| by_path().map(|((.., letter), _)| format!("Buffer {letter}")));
                match title.filter(|title| titles.contains(&title.as_str())) {
                    Some(title) if title == reader => "self".to_owned(),
                    Some(title) => format!("file://{}", file_name(&title)),
                    // As on the site, a buffer that no pass draws is no texture at all.
                    None => return Ok(()),
                }
            }
            "cubemap" if is_cube_pass => format!("file://{}", file_name("Cube A")),
            "keyboard" | "webcam" => kind.to_owned(),
            "music" | "musicstream" | "mic" => "sound".to_owned(),
            "texture" | "cubemap" | "volume" | "video" if !path.is_empty() => {
                if kind != "video" && !self.media.contains(&path) {
                    self.media.push(path.clone());
                }
                if kind == "cubemap" {
                    self.cubes.push(path.clone());
                }
                format!("file://{path}")
            }
            "texture" | "cubemap" | "volume" | "video" => {
                return Err(format!("the input of channel {channel} has no path"));
            }
            _ => return Err(format!("the input of channel {channel} has the unknown type {kind:?}")),
        };
        let is = |key: &str, word: &str| {
            input.sampler[key] == word
                || input.sampler[key].as_bool().is_some_and(|flag| word == flag.to_string())
        };
        let has_file = matches!(kind, "texture" | "cubemap" | "video");
        if has_file && is("srgb", "true") {
            self.notes.push(format!("in {reader}, channel {channel} is not decoded from sRGB"));
        }
        let settings = [
            (kind == "cubemap", "Type", "CubeMap"),
            (kind == "volume", "Type", "Volume"),
            (is("filter", "nearest"), "MinFilter", "Nearest"),
            (is("filter", "nearest"), "MagFilter", "Nearest"),
            (is("filter", "mipmap"), "MinFilter", "LinearMipMapLinear"),
            (!is("wrap", "repeat") && kind != "cubemap", "WrapMode", "Clamp"),
            (kind == "cubemap" && is("vflip", "true"), "VFlip", "True"),
            (kind != "cubemap" && has_file && is("vflip", "false"), "VFlip", "False"),
        ];
        let _ = writeln!(text, "#iChannel{channel} \"{target}\"");
        if kind == "keyboard" {
            return Ok(());
        }
        for (_, setting, value) in settings.into_iter().filter(|&(applies, ..)| applies) {
            let _ = writeln!(text, "#iChannel{channel}::{setting} \"{value}\"");
        }
        Ok(())
    }

    /// The first pass whose own code names a file outside the folder that it is in, and that file.
    pub fn outside_path(&self) -> Option<(&str, String)> {
        let leaves = |path: &String| {
            let has_drive = path.get(1..2) == Some(":");
            has_drive || path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|part| part == "..")
        };
        self.passes
            .iter()
            .find_map(|pass| Some((&*pass.title, named_paths(&pass.code).into_iter().find(leaves)?)))
    }

    /// A comment that credits the author.
    pub fn credit(&self) -> String {
        let address = (!self.id.is_empty()).then(|| format!("https://www.shadertoy.com/view/{}", self.id));
        let facts =
            [("Title", &self.title), ("Author", &self.author), ("Source", &address.unwrap_or_default())];
        facts
            .iter()
            .filter(|(_, fact)| !fact.is_empty())
            .map(|(label, fact)| format!("// {label}: {fact}\n"))
            .collect()
    }
}

/// A stranger's path, made to stay below the folder that it is looked for in, and inside its quotes.
fn plain_path(path: &str) -> String {
    let path =
        path.split_once("://").map_or(path, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let parts = path.split(['/', '\\']).filter(|part| !part.trim_matches('.').is_empty());
    let is_unfit = |character: char| !character.is_alphanumeric() && !"._- ".contains(character);
    parts.map(|part| part.replace(is_unfit, "_")).collect::<Vec<_>>().join("/")
}
