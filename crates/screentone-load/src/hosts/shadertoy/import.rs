//! An export as plain files that wire their own channels, and draw the same picture.

use screentone_ir::Shape;

use super::export::{Export, Kind, Tab};
use super::media::cube_faces;
use crate::glsl::Input;
use crate::hosts::vscode;

impl Export {
    /// The name and the text of each file. The last draws the picture.
    pub fn files(&self) -> impl Iterator<Item = (&str, String)> {
        self.tabs.iter().map(|tab| {
            let mut parts = vec![self.credit(), self.wiring(tab), tab.code.clone()];
            parts.retain(|part| !part.is_empty());
            let line_end = if tab.code.ends_with('\n') { "" } else { "\n" };
            (tab.file_name.as_str(), parts.join("\n") + line_end)
        })
    }

    /// The paths of all the media files that it reads, with six for each cube.
    pub fn media_files(&self) -> Vec<String> {
        let wires = || self.tabs.iter().flat_map(|tab| &tab.wires);
        let mut paths = Vec::new();
        for path in &self.media {
            let input = Input::Media(path.clone());
            if wires().any(|wire| wire.input == input && wire.shape == Shape::Cube) {
                paths.extend(cube_faces(path));
            } else {
                paths.push(path.clone());
            }
        }
        paths
    }

    /// The title of the first tab whose own code names a file outside the folder that it is in, and that file's path.
    pub fn outside_path(&self) -> Option<(String, String)> {
        let leaves_folder = |path: &String| {
            let has_drive = path.get(1..2) == Some(":");
            has_drive || path.starts_with(['/', '\\']) || path.split(['/', '\\']).any(|part| part == "..")
        };
        self.tabs.iter().find_map(|tab| {
            let path = screentone_glsl::named_paths(&tab.code).into_iter().find(leaves_folder)?;
            Some((tab.kind.title(), path))
        })
    }

    /// A comment that credits the author.
    fn credit(&self) -> String {
        let address = if self.id.is_empty() {
            String::new()
        } else {
            format!("https://www.shadertoy.com/view/{}", self.id)
        };
        let facts = [("Title", &self.title), ("Author", &self.author), ("Source", &address)];
        let known = facts.iter().filter(|(_, fact)| !fact.is_empty());
        known.map(|(label, fact)| format!("// {label}: {fact}\n")).collect()
    }

    /// The lines before a tab's code, which give the order of the passes, its channels, and Common.
    fn wiring(&self, tab: &Tab) -> String {
        let mut text = String::new();
        let mut earlier = self.passes_before(tab);
        earlier.extend(self.sound().filter(|_| tab.kind == Kind::Image).map(|sound| sound.file_name.clone()));
        if !earlier.is_empty() {
            text += &format!("// @passes {}\n", earlier.join(" "));
        }
        text.extend(tab.wires.iter().map(vscode::write));
        // A file with such lines is given this macro, which the site does not define.
        if !tab.wires.is_empty() && self.tabs.iter().any(|tab| tab.code.contains(vscode::MACRO)) {
            text += &format!("#undef {}\n", vscode::MACRO);
        }
        if let Some(common) = self.common()
            && tab.kind != Kind::Common
        {
            text += &format!("#include \"{}\"\n", common.file_name);
        }
        text
    }
}
