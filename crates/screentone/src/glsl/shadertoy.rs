//! Shadertoy's exports: choosing one of a list, compiling it, and writing it as files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use screentone_glsl::File;
use screentone_glsl::shadertoy::{Project, fact, shaders};
use screentone_ir::{self as ir, Code, Span};
use serde_json::Value;

use super::files::Files;
use super::{Options, media, project};
use crate::{Diagnostic, Error, ErrorKind, Loader, Shader, text};

/// How many of a list's shaders a message names.
const MAX_NAMED: usize = 5;

/// One shader of a Shadertoy export, as files that can be edited. They draw the same picture as the export.
///
/// ```
/// let json = r#"{"info": {"id": "abc123", "name": "Red", "username": "someone"},
///                "renderpass": [{"type": "image", "code": "void mainImage(out vec4 o, vec2 p) { o.r = 1.; }"}]}"#;
/// let imports = screentone::Import::read("red.json", json.as_bytes(), None)?;
/// let (name, text) = imports[0].files().next().unwrap();
/// assert!(name == "image.glsl" && text.starts_with("// Title: Red\n// Author: someone\n"));
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Import(Project);

impl Import {
    /// Reads a file; see [`Self::read`].
    pub fn open(path: impl AsRef<Path>, pick: Option<&str>) -> Result<Vec<Self>, Error> {
        Self::read(&path.as_ref().to_string_lossy(), text::open(path.as_ref())?, pick)
    }

    /// Reads every shader of an export, or the one that `pick` names, as [`Loader::pick`](crate::Loader::pick) has
    /// it. Nothing is compiled. Errors call the export `name`.
    pub fn read(name: &str, reader: impl std::io::Read, pick: Option<&str>) -> Result<Vec<Self>, Error> {
        let json = text::parse_json(name, &text::read_text(name, reader, text::MAX_JSON_BYTES)?)?;
        let all = shaders(&json).ok_or_else(|| {
            Error::new(ErrorKind::Input, format!("`{name}` is JSON, but not a Shadertoy export"))
        })?;
        picked(name, all, pick)?.into_iter().map(|shader| project_of(name, shader).map(Self)).collect()
    }

    /// Refuses it if its code names a file outside its folder. Call this before you write its files, since those are
    /// trusted as your own are. The error calls the export `name`.
    pub fn check_paths(&self, name: &str) -> Result<(), Error> {
        let Some((pass, path)) = self.0.outside_path() else { return Ok(()) };
        let message =
            format!("`{name}#{pass}` names {path:?}, and an export may not read files outside its folder");
        Err(Error::new(ErrorKind::Input, message))
    }

    /// The site's id for it; empty if the export has none.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// What its author named it.
    pub fn title(&self) -> &str {
        &self.0.title
    }

    /// The name and the text of each file. The last is `image.glsl`, which draws the picture.
    pub fn files(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.passes.iter().map(|pass| {
            let parts = [self.0.credit(), pass.wiring.clone(), pass.code.clone()];
            let parts: Vec<&str> = parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
            (pass.file.as_str(), parts.join("\n") + if pass.code.ends_with('\n') { "" } else { "\n" })
        })
    }

    /// The paths of the site's images that the files name. They are not part of an export.
    pub fn media(&self) -> &[String] {
        &self.0.media
    }

    /// The images that `loader` finds for the export at this path, beside it or in a media folder. Each has the name
    /// under which it must be copied beside the files, and its present path.
    pub fn images(&self, loader: &Loader, export: &Path) -> Vec<(String, PathBuf)> {
        let disk = Files::of_export(export, &loader.glsl);
        let from = export.to_string_lossy();
        let is_cube = |path: &String| self.0.cubes.contains(path);
        let names = self
            .media()
            .iter()
            .flat_map(|path| if is_cube(path) { media::site_faces(path) } else { vec![path.clone()] });
        names.filter_map(|name| disk.media(&name, &from).map(|path| (name, path))).collect()
    }

    /// What will not be drawn, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}

fn project_of(name: &str, shader: &Value) -> Result<Project, Error> {
    Project::new(shader).map_err(|reason| {
        Error::new(ErrorKind::Input, format!("`{name}` is not a whole Shadertoy export: {reason}"))
    })
}

fn listed(shaders: &[&Value]) -> String {
    let entry = |(shader, number): (&&Value, usize)| {
        format!("{number} is {} \"{}\"", fact(shader, "id"), fact(shader, "name"))
    };
    let entries: Vec<String> = shaders.iter().zip(1..).take(MAX_NAMED).map(entry).collect();
    entries.join(", ") + if shaders.len() > MAX_NAMED { ", and so on" } else { "" }
}

/// At least one.
fn picked<'a>(name: &str, all: Vec<&'a Value>, pick: Option<&str>) -> Result<Vec<&'a Value>, Error> {
    if all.is_empty() {
        return Err(Error::new(ErrorKind::Input, format!("`{name}` is an empty list")));
    }
    let Some(pick) = pick else { return Ok(all) };
    let by = |key| all.iter().find(|shader| fact(shader, key) == pick);
    let by_number = || all.get(pick.parse::<usize>().ok()?.checked_sub(1)?);
    let found = by("id").or_else(by_number).or_else(|| by("name"));
    let unknown =
        || Error::new(ErrorKind::Input, format!("`{name}` has no shader `{pick}`; {}", listed(&all)));
    found.map(|&shader| vec![shader]).ok_or_else(unknown)
}

/// `None` if the JSON is no export.
pub(crate) fn compile(
    options: &Options,
    path: &Path,
    source: &str,
    json: &Value,
) -> Option<Result<Shader, Error>> {
    shaders(json).map(|all| {
        let name = path.to_string_lossy();
        let all = picked(&name, all, options.pick.as_deref())?;
        let Project { passes, mut notes, .. } = project_of(&name, all[0])?;
        if all.len() > 1 {
            notes.push(format!(
                "the list has {} shaders, and none is picked, so the first is taken; {}",
                all.len(),
                listed(&all)
            ));
        }
        let mut disk = Files::of_export(path, options);
        let mut main = None;
        for pass in passes {
            let code = File { name: format!("{name}#{}", pass.title), text: pass.code.into() };
            main = Some(disk.add_tab(path, pass.file, pass.wiring, code));
        }
        let (mut glsl, pipeline) =
            project::Builder::new(options, disk).build(main.expect("it has an Image pass"))?;
        let image = glsl.main().code.clone().expect("each pass of an export has its code");
        let note = |note| {
            Diagnostic::new(
                &image.name,
                &image.text,
                ir::Diagnostic::warning(Code::Input, Span::default(), note),
            )
        };
        glsl.warnings.extend(notes.into_iter().map(note));
        glsl.files.retain(|file| !file.name.ends_with(Files::WIRING));
        glsl.titles.iter_mut().for_each(|title| title.truncate(title.trim_end_matches(Files::WIRING).len()));
        glsl.is_export = true;
        Ok(Arc::new(glsl).bound(&name, source.into(), pipeline))
    })
}
