//! The `test` command.

mod picture;
mod results;
mod search;
mod subject;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use screentone::{ErrorKind, Loader, Size, TestOutcome, UnitTests};

use crate::interrupt;
use crate::options::parse::{duration, folder, number};
use crate::report::Error;
use results::{Entry, Kind, Results, Status};
use subject::Subject;

#[derive(Args)]
pub struct Test {
    /// Shaders, GLSL libraries, or folders to search for them [default: the working folder]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Record each picture that is missing or differs, and remove those whose shader is gone
    #[arg(long)]
    update: bool,
    /// Print one line of JSON for each result
    #[arg(long)]
    json: bool,
    /// Count pixels as the same if no channel differs by more than this, out of 255
    #[arg(long, value_name = "N", default_value_t = 0)]
    tolerance: u8,
    /// The pictures' size [default: the stored picture's, or 256x256 for a material and 320x180 for GLSL]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// The time that they show, in seconds [default: the stored picture's, or 0]
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = number)]
    time: Option<f64>,
    /// Keep the shaders' alpha [default: as the stored picture does]
    #[arg(long)]
    alpha: bool,
    /// Fail a test or a pixel that runs more loop iterations than this [default: 1000000]
    #[arg(long, value_name = "N")]
    max_steps: Option<u32>,
    /// Fail a test or a picture that takes this many seconds
    #[arg(long, value_name = "S", default_value = "60", allow_negative_numbers = true, value_parser = duration)]
    timeout: Duration,
    /// Also search this folder for includes and fonts; repeatable
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    include_folders: Vec<PathBuf>,
    /// Also search this folder for the images of channels, such as Shadertoy's; repeatable
    #[arg(long = "media", value_name = "DIR", value_hint = ValueHint::DirPath, value_parser = folder)]
    media_folders: Vec<PathBuf>,
    /// Define a macro, as 1 if no value is given; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
}

impl Test {
    fn loader(&self) -> Loader {
        let loader = self.include_folders.iter().fold(Loader::new(), Loader::include_folder);
        let loader = self.media_folders.iter().fold(loader, Loader::media_folder);
        self.defines.iter().fold(loader, |loader, define| crate::options::with_macro(loader, define))
    }
}

pub fn run(args: &Test) -> Result<(), Error> {
    let found = search::search(&args.paths)?;
    let mut run =
        Run { args, loader: args.loader(), results: Results::new(args.json), reported: HashSet::new() };
    for subject in subject::sort_out(&run.loader, found.sources) {
        run.test(&subject)?;
    }
    for stale in &found.stale {
        run.results.add(picture::stale(args, stale))?;
    }
    run.results.finish()
}

struct Run<'a> {
    args: &'a Test,
    loader: Loader,
    results: Results,
    /// The real file, the line and the name of each function that has been reported, and whether it passed.
    reported: HashSet<(PathBuf, usize, String, bool)>,
}

impl Run<'_> {
    fn test(&mut self, subject: &Subject) -> Result<(), Error> {
        let path = &subject.path;
        if subject.is_drawn {
            let entry = picture::test(self.args, &self.loader, path);
            self.results.add(entry)?;
        }
        if subject.compiles && !subject.mentions_tests {
            return Ok(());
        }
        match self.loader.unit_tests(path) {
            Ok(tests) => self.run_functions(subject, tests),
            // The error has been told with the picture, or is for the file that needs this one to tell.
            Err(_) if !subject.compiles && (subject.is_drawn || subject.is_part) => Ok(()),
            Err(error) => self.results.add(Entry::new(Kind::Source, path).failed(error)),
        }
    }

    fn run_functions(&mut self, subject: &Subject, tests: UnitTests) -> Result<(), Error> {
        let mut tests = tests.timeout(self.args.timeout).cancel(interrupt::switch());
        if let Some(steps) = self.args.max_steps {
            tests = tests.max_steps(steps);
        }
        let report = tests.run()?;
        let mut source = Entry::new(Kind::Source, &subject.path);
        // A shader's warnings have come with its picture.
        if tests.is_library() {
            source.warnings.extend_from_slice(tests.warnings());
        }
        source.warnings.extend_from_slice(report.warnings());
        if !source.warnings.is_empty() {
            self.results.add(Entry { status: Status::Compiled, ..source })?;
        }
        for outcome in report.outcomes() {
            self.add_function(subject, outcome)?;
        }
        Ok(())
    }

    /// A test runs in each file that includes it, since their macros may differ. Each verdict is told once.
    fn add_function(&mut self, subject: &Subject, outcome: &TestOutcome) -> Result<(), Error> {
        let file = PathBuf::from(outcome.file());
        let has_passed = outcome.failure().is_none();
        let key = (subject::real_path(&file), outcome.line(), outcome.name().to_owned(), has_passed);
        if !self.reported.insert(key) {
            return Ok(());
        }
        let mut entry =
            Entry::new(Kind::Function { name: outcome.name().to_owned(), line: outcome.line() }, &file);
        if let Some(error) = outcome.failure() {
            entry = entry.failed(copy_of(error));
            if file != subject.path {
                entry.notes.push(format!("It was run as `{}` includes it.", subject.path.display()));
            }
        }
        self.results.add(entry)
    }
}

fn copy_of(error: &screentone::Error) -> screentone::Error {
    screentone::Error::new(error.kind(), error.to_string()).with_diagnostics(error.diagnostics().to_vec())
}

fn refusal(message: String) -> screentone::Error {
    screentone::Error::new(ErrorKind::Input, message)
}
