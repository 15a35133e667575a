//! Running the GLSL functions that are named `test_…`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use screentone_load::glsl::unit_tests::{self, Rejected, SELECTOR};

use crate::{Cancel, Diagnostic, Error, ErrorKind, Loader, Renderer, Shader};

/// The unit tests of a GLSL file and of its includes: the functions named `test_…` that take nothing and return a
/// `bool`. The file needs no entry of its own.
///
/// ```
/// use screentone::UnitTests;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("maths.glsl");
/// std::fs::write(&path, "float twice(float x) { return x * x; }
///     bool test_two() { return twice(2.) == 4.; }
///     bool test_three() { return twice(3.) == 6.; }")?;
/// let report = UnitTests::open(&path)?.run()?;
/// let failed: Vec<_> = report.outcomes().iter().filter(|test| test.failure().is_some()).collect();
/// assert_eq!((failed.len(), failed[0].name(), failed[0].line()), (1, "test_three", 3));
/// # Ok::<(), screentone::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct UnitTests {
    loader: Loader,
    path: PathBuf,
    /// The source with an entry that calls nothing, which tells what the preprocessor leaves of it.
    surveyed: Shader,
    max_steps: Option<u32>,
    timeout: Duration,
    cancel: Cancel,
}

/// What came of [`UnitTests::run`].
#[derive(Debug, Default)]
pub struct TestReport {
    outcomes: Vec<TestOutcome>,
    warnings: Vec<Diagnostic>,
}

/// What came of one test.
#[derive(Debug)]
pub struct TestOutcome {
    name: String,
    file: String,
    line: usize,
    failure: Option<Error>,
}

impl Loader {
    /// Compiles a file for its unit tests. A material and a Shadertoy export have none.
    pub fn unit_tests(&self, path: impl AsRef<Path>) -> Result<UnitTests, Error> {
        Ok(UnitTests {
            loader: self.clone(),
            path: path.as_ref().to_owned(),
            surveyed: self.clone().calling_tests(&[]).open(&path)?,
            max_steps: None,
            timeout: Duration::from_secs(60),
            cancel: Cancel::new(),
        })
    }
}

impl UnitTests {
    /// Reads a file and compiles it; see [`Loader::unit_tests`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Loader::new().unit_tests(path)
    }

    /// Fails a test that runs more loop iterations than this. The default is 1,000,000.
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self { max_steps: Some(max_steps), ..self }
    }

    /// Fails a test that takes this long. The default is 60 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Lets `cancel` stop the run.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Whether the file has no `main` or `mainImage`, and so is a library and not a shader.
    pub fn is_library(&self) -> bool {
        unit_tests::is_library(self.surveyed.project())
    }

    /// What may be wrong with the file, though it compiled.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.surveyed.warnings()
    }

    /// Runs each test as one pixel of its own, at time 0 and with each uniform at its default. A failed test is an
    /// outcome, so the only error is that of a run that was cancelled.
    pub fn run(&self) -> Result<TestReport, Error> {
        let mut report = TestReport::default();
        let names = unit_tests::candidates(self.surveyed.project());
        if !names.is_empty() {
            self.run_together(&names, &mut report)?;
        }
        Ok(report)
    }

    /// Compiles these as one program. If that is refused they are halved, until the function to blame stands alone.
    fn run_together(&self, names: &[String], report: &mut TestReport) -> Result<(), Error> {
        if self.cancel.is_cancelled() {
            return Err(Error::new(ErrorKind::Cancelled, "the tests were cancelled"));
        }
        match (self.compile(names), names) {
            (Ok((shader, mut renderer)), _) => {
                let places = unit_tests::failures(shader.project(), names);
                for (index, (name, place)) in names.iter().zip(&places).enumerate() {
                    let failure = run_one(&shader, &mut renderer, index, place)?;
                    report.outcomes.push(TestOutcome::new(name, place, failure));
                }
            }
            (Err(error), [name]) => match unit_tests::explain(self.surveyed.project(), name, &error) {
                Rejected::Test(place) => report.outcomes.push(TestOutcome::new(name, &place, Some(error))),
                Rejected::Lookalike(warning) => report.warnings.push(warning),
                Rejected::Prototype => {}
            },
            (Err(_), _) => {
                let (first, second) = names.split_at(names.len() / 2);
                self.run_together(first, report)?;
                self.run_together(second, report)?;
            }
        }
        Ok(())
    }

    fn compile(&self, names: &[String]) -> Result<(Shader, Renderer), Error> {
        let shader = self.loader.clone().calling_tests(names).open(&self.path)?.with_test_cards();
        let mut builder = Renderer::builder(&shader).timeout(self.timeout).cancel(&self.cancel);
        if let Some(steps) = self.max_steps {
            builder = builder.max_steps(steps);
        }
        Ok((shader, builder.build()?))
    }
}

/// Runs the test of this index, and returns why it failed, if it did. `if_false` is what it is told for returning false.
fn run_one(
    shader: &Shader,
    renderer: &mut Renderer,
    index: usize,
    if_false: &Diagnostic,
) -> Result<Option<Error>, Error> {
    let mut inputs = shader.inputs();
    inputs.set_size(1, 1)?.set(SELECTOR, index as f64)?;
    match renderer.render(&inputs) {
        Ok(pixel) if pixel.rgba()[0] == u8::MAX => Ok(None),
        Ok(_) => Ok(Some(Error::diagnosed(vec![if_false.clone()]))),
        Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
        Err(error) => Ok(Some(error)),
    }
}

impl TestReport {
    /// One for each test, in the order of the source.
    pub fn outcomes(&self) -> &[TestOutcome] {
        &self.outcomes
    }

    /// One for each function that is named as a test and takes nothing, but was not run since it returns no `bool`.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

impl TestOutcome {
    fn new(name: &str, place: &Diagnostic, failure: Option<Error>) -> Self {
        Self { name: name.to_owned(), file: place.file().to_owned(), line: place.line(), failure }
    }

    /// The name of its function.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file that defines it, as diagnostics name that.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line that it is defined on, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Why it failed, or `None` if it returned true.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }
}
