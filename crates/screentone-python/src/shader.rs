//! A compiled shader, and the calls that draw it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use screentone::{Cancel, Error, Inputs, Loader, Preset, Reference, Renderer};
use screentone_pages::{ExportNames, ExportTarget};

use crate::easel::Easel;
use crate::error::{Fields, fields, input, warn};
use crate::film::{Film, Storing};
use crate::picture::Picture;
use crate::request::{Drawing, Length, Request};
use crate::task;

/// Any number of threads may draw one shader at once, and this many of their renderers are kept afterwards.
const MAX_IDLE_EASELS: usize = 8;

/// Locks what is only ever locked with the GIL held. So the lock is never waited for, and is free in a forked copy.
fn lock<'a, T>(_: Python, mutex: &'a Mutex<T>) -> MutexGuard<'a, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The renderers of one shader that no thread is using, with the latest last.
#[derive(Default)]
pub struct Easels(Mutex<Vec<Easel>>);

impl Easels {
    pub fn clear(&self, py: Python) {
        lock(py, &self.0).clear();
    }

    pub fn run<T: Send + 'static>(
        &self,
        py: Python,
        shader: &screentone::Shader,
        drawing: &Drawing,
        work: impl FnOnce(&mut Renderer) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let mut idle = lock(py, &self.0);
        let kept = idle.iter().rposition(|easel| easel.drawing == *drawing).map(|index| idle.remove(index));
        drop(idle);
        let (easel, outcome) = kept.unwrap_or_else(|| Easel::new(drawing)).run(py, shader, work)?;
        let mut idle = lock(py, &self.0);
        idle.push(easel);
        if idle.len() > MAX_IDLE_EASELS {
            idle.remove(0);
        }
        outcome
    }
}

/// The fields of a [`Reference`], in order.
type Located = (String, String, PathBuf, PathBuf);

/// How a source is read. It is read from the attributes of the package's class of the same name.
#[derive(FromPyObject)]
struct Loading {
    host: Option<String>,
    map: Option<String>,
    normal_strength: f64,
    directx: bool,
    pick: Option<String>,
    defines: Vec<(String, String)>,
    include_folders: Vec<PathBuf>,
    media_folders: Vec<PathBuf>,
    confine_to: Option<PathBuf>,
    bound_later: Vec<String>,
    ffmpeg: PathBuf,
    relocated: Vec<Located>,
}

impl Loading {
    fn loader(self) -> Result<Loader, Error> {
        let mut loader = Loader::new().ffmpeg(self.ffmpeg);
        if let Some(host) = self.host {
            loader = loader.host(host.parse()?);
        }
        loader = loader.normal_strength(self.normal_strength).directx(self.directx);
        if let Some(output) = self.map {
            loader = loader.map(&output);
        }
        if let Some(shader) = self.pick {
            loader = loader.pick(&shader);
        }
        if let Some(folder) = self.confine_to {
            loader = loader.confine_to(folder);
        }
        for (name, value) in self.defines {
            loader = loader.define(&name, &value);
        }
        for sampler in self.bound_later {
            loader = loader.bound_later(&sampler);
        }
        for (from, written, path, real) in self.relocated {
            loader = loader.relocate(Reference { from, written, path, real });
        }
        loader = self.include_folders.into_iter().fold(loader, Loader::include_folder);
        Ok(self.media_folders.into_iter().fold(loader, Loader::media_folder))
    }
}

/// A control's name, type, default, range, step and options.
type Described = (String, String, Vec<f64>, Option<(f64, f64)>, Option<f64>, Vec<String>);

/// A compiled shader.
#[pyclass(frozen, module = "screentone._native")]
pub struct Shader {
    shader: screentone::Shader,
    /// The file that it was read from, if any.
    file: Option<PathBuf>,
    #[pyo3(get)]
    preset: Option<&'static str>,
    easels: Easels,
}

impl Shader {
    fn new(shader: screentone::Shader) -> Self {
        Self { shader, file: None, preset: None, easels: Easels::default() }
    }
}

pub fn warnings(inputs: &Inputs) -> Vec<String> {
    inputs.warnings().iter().map(ToString::to_string).collect()
}

#[pymethods]
impl Shader {
    #[staticmethod]
    fn compile(py: Python, name: String, source: String, loading: Loading) -> PyResult<Self> {
        task::run(py, &Cancel::new(), move || loading.loader()?.compile(&name, &source).map(Self::new))
    }

    #[staticmethod]
    fn open(py: Python, name: PathBuf, loading: Loading) -> PyResult<Self> {
        task::run(py, &Cancel::new(), move || {
            let shader = Self::new(loading.loader()?.file_or_preset(&name)?);
            let preset = name.to_str().filter(|_| !name.is_file()).and_then(|name| Preset::named(name).ok());
            let file = name.canonicalize().ok().filter(|_| preset.is_none());
            Ok(Self { file, preset: preset.map(Preset::name), ..shader })
        })
    }

    #[staticmethod]
    fn of_preset(py: Python, name: String, loading: Loading) -> PyResult<Self> {
        task::run(py, &Cancel::new(), move || {
            let preset = Some(Preset::named(&name)?.name());
            Ok(Self { preset, ..Self::new(loading.loader()?.preset(&name)?) })
        })
    }

    #[getter]
    fn name(&self) -> &str {
        self.shader.name()
    }

    #[getter]
    fn source(&self) -> &str {
        self.shader.source()
    }

    #[getter]
    fn host(&self) -> Option<&'static str> {
        self.shader.host().map(screentone::Host::name)
    }

    #[getter]
    fn period(&self) -> Option<f64> {
        self.shader.period()
    }

    #[getter]
    fn size(&self) -> (u32, u32) {
        self.shader.inputs().size()
    }

    #[getter]
    fn free_inputs(&self) -> Vec<&str> {
        self.shader.free_inputs().collect()
    }

    #[getter]
    fn texts(&self) -> Vec<(&str, &str)> {
        self.shader.texts().collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<Fields> {
        self.shader.warnings().iter().map(fields).collect()
    }

    #[getter]
    fn controls(&self) -> Vec<Described> {
        let describe = |control: &screentone::Control| {
            (
                control.name().to_owned(),
                control.type_name().to_owned(),
                control.default().to_vec(),
                control.range().map(std::ops::RangeInclusive::into_inner),
                control.step(),
                control.options().to_vec(),
            )
        };
        self.shader.controls().iter().map(describe).collect()
    }

    /// The name and the text of each source, as it was compiled.
    #[getter]
    fn sources(&self) -> Vec<(&str, &str)> {
        self.shader.sources().collect()
    }

    #[getter]
    fn references(&self) -> Vec<Located> {
        let all = self.shader.references().iter().cloned();
        all.map(|Reference { from, written, path, real }| (from, written, path, real)).collect()
    }

    fn render<'py>(&self, py: Python<'py>, request: Request, dtype: String) -> PyResult<Bound<'py, PyAny>> {
        let shader = self.shader.clone();
        let (picture, warnings) =
            self.easels.run(py, &self.shader, &request.drawing.clone(), move |renderer| {
                let inputs = request.inputs(&shader)?;
                Ok((Picture::draw(renderer, &inputs, &dtype)?, warnings(&inputs)))
            })?;
        warn(py, warnings)?;
        picture.into_array(py)
    }

    fn film(&self, py: Python, request: Request, length: Length) -> PyResult<Film> {
        let shader = self.shader.clone();
        let drawing = request.drawing.clone();
        let (start, animation) = task::run(py, &Cancel::new(), move || request.film(&shader, &length))?;
        warn(py, warnings(&start))?;
        Ok(Film::new(start, animation, drawing))
    }

    fn save<'py>(
        &self,
        py: Python<'py>,
        request: Request,
        length: Length,
        storing: Storing,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let shader = self.shader.clone();
        let sources = Vec::from_iter(self.file.clone());
        let saved = self.easels.run(py, &self.shader, &request.drawing.clone(), move |renderer| {
            let saved = storing.save(renderer, &shader, &request, &length, &sources);
            renderer.close_media();
            saved
        })?;
        warn(py, saved.warnings)?;
        Ok(PyBytes::new(py, &saved.bytes))
    }

    /// One self-contained web page that plays it.
    fn page(&self, py: Python, request: Request) -> PyResult<String> {
        let shader = self.shader.clone();
        task::run(py, &Cancel::new(), move || {
            let title = Path::new(shader.name()).file_stem().unwrap_or_default().to_string_lossy();
            let names = ExportNames { title: &title, file: "", stem: "" };
            Ok(ExportTarget::Html.write(&request.inputs(&shader)?, &names)?.text)
        })
    }

    fn stream(&self) -> Stream {
        Stream { shader: self.shader.clone(), state: Mutex::new(Some(StreamState::default())) }
    }
}

/// A shader that is given frames one at a time.
#[pyclass(frozen, module = "screentone._native")]
pub struct Stream {
    shader: screentone::Shader,
    /// It is `None` while a frame is being drawn.
    state: Mutex<Option<StreamState>>,
}

#[derive(Default)]
struct StreamState {
    clock: screentone::Stream,
    easel: Option<Easel>,
}

#[pymethods]
impl Stream {
    fn render<'py>(&self, py: Python<'py>, request: Request, dtype: String) -> PyResult<Bound<'py, PyAny>> {
        let Some(StreamState { clock, easel }) = lock(py, &self.state).take() else {
            let busy = input("a stream draws its frames in order, and another thread is drawing one");
            return Err(crate::error::raise(py, &busy));
        };
        // Another renderer has none of the feedback, so that starts again.
        let (easel, mut clock) = match easel.filter(|easel| easel.drawing == request.drawing) {
            Some(easel) => (easel, clock),
            None => (Easel::new(&request.drawing), screentone::Stream::new()),
        };
        let shader = self.shader.clone();
        let outcome = easel.run(py, &self.shader, move |renderer| {
            let mut inputs = request.inputs(&shader)?;
            clock.advance(&mut inputs);
            Ok((Picture::draw(renderer, &inputs, &dtype)?, warnings(&inputs), clock))
        });
        *lock(py, &self.state) = Some(StreamState::default());
        let (easel, drawn) = outcome?;
        let (picture, warnings, clock) = drawn?;
        *lock(py, &self.state) = Some(StreamState { clock, easel: Some(easel) });
        warn(py, warnings)?;
        picture.into_array(py)
    }
}
