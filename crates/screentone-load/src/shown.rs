//! A project that draws one of its variables in place of its colour.

use std::collections::BTreeSet;
use std::sync::Arc;

use screentone_ir::{Line, Location, NotShown, Valid, nearest_name};

use crate::{Error, ErrorKind, Origin, Project};

/// The most names that an error lists.
const MAX_LISTED: usize = 60;

/// A line of one of the sources of a pass.
struct SourceLine<'a> {
    project: &'a Project,
    pass: usize,
    file: &'a str,
    line: usize,
    /// For a material, the declarations that reach the line, since finding the lines of one takes a search.
    declarations: Vec<Location>,
}

impl Line for SourceLine<'_> {
    fn holds(&self, location: Location) -> bool {
        if self.project.material().is_some() {
            self.declarations.contains(&location)
        } else {
            self.reaches(location)
        }
    }

    fn rank_in_scope(&self, declared: Location, at: Location) -> Option<u32> {
        match &self.project.origin {
            Origin::Material(_) => (declared <= at).then_some(declared.0),
            Origin::Scene => None,
            #[cfg(feature = "glsl")]
            Origin::Glsl(units) => units.get(self.pass)?.rank_in_scope(declared, at),
        }
    }
}

impl SourceLine<'_> {
    fn reaches(&self, location: Location) -> bool {
        let found = self.project.whereabouts(self.pass, location);
        found.is_some_and(|found| found.file == self.file && found.statement.contains(&self.line))
    }
}

impl Project {
    /// The source that a user means by a name: the one that has just that name, or else the only one whose name ends so.
    pub fn source_named<'a>(
        &'a self,
        name: &str,
        among: impl Iterator<Item = &'a str>,
    ) -> Result<&'a str, Error> {
        let known: BTreeSet<&str> = among.collect();
        let name = if known.contains(name) { name } else { name.trim_start_matches("./") };
        let ends_so =
            |known: &&&str| known.strip_suffix(name).is_some_and(|rest| rest.ends_with(['/', '\\', '#']));
        let mut alike = known.iter().filter(ends_so);
        let found = known.get(name).or(alike.next().filter(|_| alike.next().is_none()));
        found.copied().ok_or_else(|| {
            let message = format!("`{name}` is not one of {}", listed(known.iter().copied()));
            Error::new(ErrorKind::Input, message)
        })
    }

    /// A project whose picture is `name`, as it is after a line of a file. With no file it is that of the last pass.
    ///
    /// If the variable is in a buffer's pass, a copy of that pass is put in before it, and the picture shows the copy.
    /// The index of the copy is then returned too.
    pub fn showing(
        &self,
        name: &str,
        file: Option<&str>,
        line: usize,
    ) -> Result<(Self, Option<usize>), Error> {
        let sources = self.outline.sources.iter().map(|source| source.name.as_str());
        let main = self.outline.passes.last().unwrap_or(&self.name);
        let file = match file {
            Some(file) => self.source_named(file, sources.chain([main.as_str()]))?,
            None => main,
        };
        let mut refusal = NotShown::NoCode;
        let programs: Vec<&Valid> = self.pipeline.passes().map(|pass| &*pass.program).collect();
        for (pass, program) in programs.into_iter().enumerate().rev() {
            let mut line = SourceLine { project: self, pass, file, line, declarations: Vec::new() };
            let count = self.material().map_or(0, |material| material.declarations());
            line.declarations = (0..count).map(Location).filter(|&location| line.reaches(location)).collect();
            match program.showing(name, &line) {
                Ok(program) => return Ok(self.with_picture(pass, Arc::new(program))),
                Err(reason) if refusal == NotShown::NoCode => refusal = reason,
                Err(_) => {}
            }
        }
        Err(explain(&refusal, name, &format!("{file}:{line}")))
    }

    #[cfg_attr(not(feature = "glsl"), expect(unused_variables, reason = "a material has one pass"))]
    fn with_picture(&self, pass: usize, program: Arc<Valid>) -> (Self, Option<usize>) {
        let mut project = self.clone();
        #[cfg(feature = "glsl")]
        if pass < self.pipeline.buffers.len() {
            project.insert_shown_buffer(pass, program);
            return (project, Some(pass));
        }
        project.pipeline.image.program = program;
        project.map = None;
        (project, None)
    }

    /// The copy runs just before the pass itself, so it reads the same frame of every buffer, and feedback goes on.
    #[cfg(feature = "glsl")]
    fn insert_shown_buffer(&mut self, pass: usize, program: Arc<Valid>) {
        use screentone_ir::{Buffer, Pass, Source};

        let channels = self.pipeline.buffers[pass].pass.channels.clone();
        self.pipeline.buffers.insert(pass, Buffer::from(Pass { program, channels }));
        for channel in self.pipeline.passes_mut().flat_map(|pass| &mut pass.channels).flatten() {
            if let Source::Buffer(index) = &mut channel.source {
                *index += usize::from(*index >= pass);
            }
        }
        self.passes.insert(pass, self.passes[pass].clone());
        let (image, described) = crate::glsl::showing(pass, &self.passes[pass]);
        self.pipeline.image = image;
        self.passes[self.pipeline.buffers.len()] = described;
        if let Origin::Glsl(units) = &mut self.origin {
            units.insert(pass, units[pass].clone());
        }
    }
}

fn explain(refusal: &NotShown, name: &str, place: &str) -> Error {
    let message = match refusal {
        NotShown::NoCode => {
            format!("no code runs at {place}; choose a line with a statement, in a function that is called")
        }
        NotShown::NotLive(live) if live.is_empty() => {
            format!("`{name}` is not live at {place}, and nothing else is")
        }
        NotShown::NotLive(live) => {
            let names = || live.iter().map(String::as_str);
            let near = nearest_name(name, names()).map(|near| format!("; did you mean `{near}`?"));
            format!(
                "`{name}` is not live at {place}, where there are {}{}",
                listed(names()),
                near.unwrap_or_default()
            )
        }
        NotShown::NoSuchPart(parts) => {
            format!(
                "there is no number or vector `{name}` to show; the variable has {}",
                listed(parts.iter().map(String::as_str))
            )
        }
        NotShown::Invalid(invalid) => return Error::new(ErrorKind::Budget, invalid.to_string()),
    };
    Error::new(ErrorKind::Input, message)
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more =
        names.len().checked_sub(MAX_LISTED).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    names.take(MAX_LISTED).map(|name| format!("`{name}`")).chain(more).collect::<Vec<_>>().join(", ")
}
