//! The files that make a shader whole under a new name.
//!
//! Whatever it reads from its own folder, or from below that, is copied to the same place beside the new file, so
//! that editing the copy leaves the original alone. A file elsewhere, such as `../lib/noise.glsl`, is shared: it
//! stays where it is, and the path to it is rewritten. The vertex shader of an ISF file is found by its name, so
//! its copy takes the new one. All names here are within the opened folder.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::compile::Text;
use crate::document::Id;
use crate::error::{Error, Result};
use crate::folder::{self, Folder};
use crate::{references, store};

pub struct Plan {
    /// The name and the content of each file. The one that draws the picture is last, so that it is never there without
    /// the others.
    pub files: Vec<(String, Vec<u8>)>,
    /// The ids of the editor's texts that are among them.
    pub moved: Vec<String>,
}

struct Planner<'a> {
    folder: &'a Folder,
    /// The present name of the file that draws the picture, and its new one.
    main: &'a str,
    target: &'a str,
    /// The present name of its vertex shader, if it has one.
    vertex: Option<String>,
    /// The editor's texts and their ids, by name.
    texts: HashMap<String, (&'a Id, &'a str)>,
    is_export: bool,
    /// The present names of the files that have yet to be copied, and of all that have been queued.
    pending: Vec<String>,
    seen: HashSet<String>,
}

pub fn plan(folder: &Folder, text: &Text, target: &str) -> Result<Plan> {
    let name_of = |id: &Id, source: &str| -> Result<String> {
        let name = folder.name_of(&id.path_for(folder, source)?);
        name.ok_or_else(|| Error::new(format!("the path of `{id}` is not UTF-8")))
    };
    let main = name_of(&text.id, &text.source)?;
    let mut texts = HashMap::from([(main.clone(), (&text.id, text.source.as_str()))]);
    for other in &text.others {
        texts.insert(name_of(&other.id, &other.source)?, (&other.id, other.source.as_str()));
    }
    let is_export = matches!(text.id, Id::Tab(_));
    // Each tab of an export becomes a file, even one that nothing reads.
    let pending: Vec<String> = if is_export { texts.keys().cloned().collect() } else { vec![main.clone()] };
    let seen = pending.iter().cloned().collect();
    let mut planner = Planner { folder, main: &main, target, vertex: None, texts, is_export, pending, seen };
    planner.vertex = planner.find_vertex_shader(text);
    if let Some(vertex) = planner.vertex.clone() {
        planner.enqueue(vertex)?;
    }

    let mut files = BTreeMap::new();
    let mut moved = Vec::new();
    while let Some(name) = planner.pending.pop() {
        if let Some((id, _)) = planner.texts.get(&name) {
            moved.push(id.to_string());
        }
        files.insert(planner.new_name(&name), planner.content(&name)?);
    }
    if let Id::Tab(tab) = &text.id {
        // An image in a media folder is not beside the export, but must be beside its files.
        for (written, path) in tab.images(folder)? {
            if let Some(name) = join(parent(target), &written)
                && !files.contains_key(&name)
                && let Some(bytes) = folder::read_bytes(&path, &written, store::MAX_BYTES)?
            {
                files.insert(name, bytes);
            }
        }
    }
    let mut files = Vec::from_iter(files);
    files.sort_by_key(|(name, _)| name == target);
    Ok(Plan { files, moved })
}

impl Planner<'_> {
    /// Only ISF has one. A text that does not compile may be ISF, so it takes along any that it could have.
    fn find_vertex_shader(&self, text: &Text) -> Option<String> {
        let mut names = folder::VERTEX_ENDINGS.iter().map(|ending| format!("{}.{ending}", stem(self.main)));
        let name = names.find(|name| self.texts.contains_key(name) || self.can_read(name))?;
        let host = text.compile(self.folder).ok().and_then(|shader| shader.host());
        host.is_none_or(|host| host.name() == "isf").then_some(name)
    }

    fn new_name(&self, name: &str) -> String {
        if name == self.main {
            return self.target.to_owned();
        }
        if self.vertex.as_deref() == Some(name) {
            // This ending is tried first, so no older file can take the copy's place.
            let is_renamed = stem(self.main) != stem(self.target);
            return if is_renamed { format!("{}.vs", stem(self.target)) } else { name.to_owned() };
        }
        match name.strip_prefix(parent(self.main)) {
            Some(below) => format!("{}{below}", parent(self.target)),
            None => name.to_owned(),
        }
    }

    /// What the copy of a file holds. The files that it names join those that are pending.
    fn content(&mut self, name: &str) -> Result<Vec<u8>> {
        let bytes = match self.texts.get(name) {
            Some(&(_, text)) => text.as_bytes().to_vec(),
            None => {
                folder::read_bytes(&self.folder.resolve(name)?, name, store::MAX_BYTES)?.unwrap_or_default()
            }
        };
        let Ok(text) = str::from_utf8(&bytes) else { return Ok(bytes) };
        let new_name = self.new_name(name);
        let new_folder = parent(&new_name);
        let has_cube = text.to_lowercase().contains("cubemap");
        let mut changes = Vec::new();
        for reference in references::find(text) {
            let Some(named) = join(parent(name), reference.path) else { continue };
            let files = self.files_named(&named, has_cube);
            if files.is_empty() {
                continue;
            }
            for file in files {
                self.enqueue(file)?;
            }
            let wanted = self.new_name(&named);
            if join(new_folder, reference.path).as_ref() != Some(&wanted) {
                changes.push((reference, relative(new_folder, &wanted)));
            }
        }
        Ok(references::rewrite(text, &changes).into_bytes())
    }

    /// Queues a file to be copied, unless it is shared or has been queued before.
    fn enqueue(&mut self, name: String) -> Result<()> {
        let new_name = self.new_name(&name);
        if name != self.main && new_name == self.target {
            return Err(Error::new(format!("The shader reads `{new_name}`, so choose another name.")));
        }
        if new_name != name && self.seen.insert(name.clone()) {
            self.pending.push(name);
        }
        Ok(())
    }

    /// The files that exist of those that one path stands for. A cube's path stands for six.
    fn files_named(&self, name: &str, may_be_cube: bool) -> Vec<String> {
        let mut names = vec![name.to_owned()];
        if let Some((before, after)) = name.split_once("{}") {
            let entries = self.folder.entries(parent(before));
            let beside = entries.iter().map(|entry| format!("{}{entry}", parent(before)));
            // The mark may be in the name of a folder.
            let (rest_of_part, below) = after.split_at(after.find('/').unwrap_or(after.len()));
            let faces = beside.filter(|face| face.starts_with(before) && face.ends_with(rest_of_part));
            names.extend(faces.map(|face| face + below));
        } else if may_be_cube && let Some((stem, ending)) = name.rsplit_once('.') {
            names.extend((1..6).map(|face| format!("{stem}_{face}.{ending}")));
        }
        names.retain(|name| self.texts.contains_key(name) || self.can_read(name));
        names
    }

    /// An export may not reach outside its folder, even by a link, and so its files are given nothing from there.
    fn can_read(&self, name: &str) -> bool {
        let bound = self.folder.root().join(if self.is_export { parent(self.main) } else { "" });
        self.folder.resolve(name).is_ok_and(|path| path.is_file() && path.starts_with(bound))
    }
}

/// The folder of a name, with its last slash. That of the opened folder is empty.
fn parent(name: &str) -> &str {
    &name[..name.rfind('/').map_or(0, |slash| slash + 1)]
}

/// A name without its ending.
fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The name that a path leads to from a folder. It is `None` for a path that is absolute or leaves the opened folder.
fn join(folder: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The path that leads from a folder to a name.
fn relative(mut folder: &str, name: &str) -> String {
    let mut path = String::new();
    while !name.starts_with(folder) {
        folder = parent(folder.trim_end_matches('/'));
        path += "../";
    }
    path + &name[folder.len()..]
}
