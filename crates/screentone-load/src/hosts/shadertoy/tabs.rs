//! Loading an export, whose tabs stand in for files.

use std::sync::Arc;

use screentone_glsl::File;
use screentone_ir::{self as ir, Code, Span, Texture};
use serde_json::Value;

use super::export::{Kind, Tab};
use crate::glsl::{self, Input, PassSource};
use crate::{Diagnostic, Error, FileKind, Files, Options, Project, Purpose};

/// Loads one shader of the export that diagnostics call `name`. They call a tab `NAME#Buffer A`, and so on.
pub fn load(
    name: &str,
    source: &str,
    json: &Value,
    files: &mut dyn Files,
    options: &Options,
) -> Result<Project, Error> {
    if let Some(host) = options.host.as_deref().map(crate::hosts::named).transpose()?
        && host.name != super::HOST.name
    {
        let message = format!(
            "`{name}` is an export of Shadertoy's, so it cannot be read as a shader of {}",
            host.title
        );
        return Err(Error::new(crate::ErrorKind::Input, message));
    }
    let export = super::list::read_one(name, json, options.pick.as_deref())?;
    let code_of =
        |tab: &Tab| File { name: format!("{name}#{}", tab.kind.title()), text: tab.code.as_str().into() };
    let common = export.common().map(code_of);
    let mut passes = Vec::new();
    for tab in &export.tabs {
        let mut pass = PassSource {
            title: tab.kind.title(),
            preludes: if tab.kind == Kind::Common { Vec::new() } else { Vec::from_iter(common.clone()) },
            wires: tab.wires.clone(),
            earlier: export.passes_before(tab).into_iter().map(Input::Pass).collect(),
            ..PassSource::new(code_of(tab))
        };
        if tab.kind == Kind::Cube {
            super::cube::draw_faces(&mut pass);
        }
        pass.is_sound = tab.kind == Kind::Sound;
        passes.push(pass);
    }
    let image = passes[passes.len() - 1].code.clone();

    files.distrust();
    let paths = export.tabs.iter().map(|tab| tab.file_name.as_str());
    let tabs = paths.zip(passes.iter().map(|pass| pass.code.clone())).collect();
    let mut project = glsl::load(passes, &mut WithTabs { export: name, tabs, files }, options)?;
    project.name = name.to_owned();
    project.source = source.into();
    for note in export.notes.iter().cloned() {
        let warning = ir::Diagnostic::warning(Code::Input, Span::default(), note);
        project.compiler_warnings.push(Diagnostic::new(&image.name, &image.text, warning));
    }
    Ok(project)
}

/// Lays an export's tabs over the files beside it, under the paths that they would have once imported.
struct WithTabs<'a> {
    export: &'a str,
    tabs: Vec<(&'a str, File)>,
    files: &'a mut dyn Files,
}

impl WithTabs<'_> {
    fn tab_named(&self, name: &str) -> Option<&File> {
        self.tabs.iter().map(|(_, tab)| tab).find(|tab| tab.name == name)
    }
}

impl Files for WithTabs<'_> {
    fn find(&mut self, path: &str, from: &str, purpose: Purpose) -> Result<String, Error> {
        if let Some((_, tab)) =
            self.tabs.iter().find(|(known, _)| *known == path && purpose == Purpose::Source)
        {
            return Ok(tab.name.clone());
        }
        let from = if self.tab_named(from).is_some() { self.export } else { from };
        self.files.find(path, from, purpose)
    }

    fn text(&mut self, name: &str) -> Result<Arc<str>, Error> {
        match self.tab_named(name) {
            Some(tab) => Ok(tab.text.clone()),
            None => self.files.text(name),
        }
    }

    fn bytes(&mut self, name: &str, limit: usize) -> Result<Vec<u8>, Error> {
        self.files.bytes(name, limit)
    }

    fn image(&mut self, name: &str) -> Result<Texture, Error> {
        self.files.image(name)
    }

    fn medium(&mut self, name: &str) -> Result<FileKind, Error> {
        self.files.medium(name)
    }

    #[cfg(feature = "text")]
    fn fonts(&mut self) -> &mut dyn screentone_atlas::Fonts {
        self.files.fonts()
    }

    fn distrust(&mut self) {
        self.files.distrust();
    }
}
