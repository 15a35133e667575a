//! Arrays and files as a shader's inputs.

use std::path::PathBuf;

use numpy::ndarray::{ArrayView2, ArrayView3, Axis};
use numpy::{Element, PyReadonlyArray3};
use pyo3::prelude::*;
use screentone::{Cancel, Channel, Error, Filter, Loader, Texture, Wrap};

use crate::error::{input, raise};
use crate::loan::Loan;
use crate::task;

/// One picture, clip or sound, or all those of a folder.
#[pyclass(frozen, module = "screentone._native")]
pub struct Media {
    pub all: Vec<screentone::Media>,
    _loan: Option<Loan>,
}

impl Media {
    fn new(all: Vec<screentone::Media>) -> Self {
        Self { all, _loan: None }
    }
}

/// Rows from the top, columns, and from one to four channels.
#[derive(FromPyObject)]
enum Array<'py> {
    Bytes(PyReadonlyArray3<'py, u8>),
    Shorts(PyReadonlyArray3<'py, u16>),
    Floats(PyReadonlyArray3<'py, f32>),
}

#[pymethods]
impl Media {
    #[staticmethod]
    fn from_array(py: Python, array: Array) -> PyResult<Self> {
        let texture = match &array {
            Array::Bytes(array) => texture(py, array),
            Array::Shorts(array) => texture(py, array),
            Array::Floats(array) => texture(py, array),
        };
        Ok(Self::new(vec![texture.map_err(|error| raise(py, &error))?.into()]))
    }

    /// What is drawn from this must be finished before it is freed.
    #[staticmethod]
    fn lending(py: Python, array: Array) -> PyResult<Self> {
        let Array::Bytes(bytes) = &array else { return Self::from_array(py, array) };
        let (loan, texture) = Loan::new(bytes).map_err(|error| raise(py, &error))?;
        Ok(Self { all: vec![texture.into()], _loan: Some(loan) })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, ffmpeg: PathBuf, fps: Option<f64>) -> PyResult<Self> {
        task::run(py, &Cancel::new(), move || {
            let mut loader = Loader::new().ffmpeg(ffmpeg);
            if let Some(fps) = fps {
                loader = loader.frame_rate(fps)?;
            }
            loader.media_in(path).map(Self::new)
        })
    }

    fn sampled(&self, py: Python, filter: Option<&str>, wrap: Option<&str>) -> PyResult<Self> {
        let all = self.all.iter().map(|media| sampled(media.clone(), filter, wrap));
        all.collect::<Result<_, _>>().map(Self::new).map_err(|error| raise(py, &error))
    }
}

fn sampled(
    media: screentone::Media,
    filter: Option<&str>,
    wrap: Option<&str>,
) -> Result<screentone::Media, Error> {
    let media = match filter {
        None => media,
        Some("nearest") => media.with_filter(Filter::Nearest),
        Some("linear") => media.with_filter(Filter::Linear),
        Some("mipmap") => media.with_filter(Filter::Mipmap),
        Some(other) => {
            return Err(input(format!("`filter` is nearest, linear or mipmap, and not `{other}`")));
        }
    };
    match wrap {
        None => Ok(media),
        Some("clamp") => Ok(media.with_wrap(Wrap::Clamp)),
        Some("repeat") => Ok(media.with_wrap(Wrap::Repeat)),
        Some("mirror") => Ok(media.with_wrap(Wrap::Mirror)),
        Some(other) => Err(input(format!("`wrap` is clamp, repeat or mirror, and not `{other}`"))),
    }
}

fn texture<T: Channel + Element>(py: Python, array: &PyReadonlyArray3<T>) -> Result<Texture, Error> {
    let view = array.as_array();
    let [width, height] = sides(&view);
    let row = |number| view.index_axis_move(Axis(0), number);
    let is_packed = height > 0 && row(0).is_standard_layout();
    let packed = |number| row(number).to_slice().expect("all rows have the same strides");
    py.detach(|| match view.dim().2 {
        4 if is_packed => {
            Texture::from_rows(width, height, |number| packed(number).as_chunks().0.iter().copied())
        }
        3 if is_packed => Texture::from_rows(width, height, |number| opaque_pixels(packed(number))),
        _ => Texture::from_rows(width, height, |number| strided_pixels(row(number))),
    })
}

/// The width and the height.
pub fn sides<T>(view: &ArrayView3<T>) -> [u32; 2] {
    let (height, width, _) = view.dim();
    [width, height].map(|side| u32::try_from(side).unwrap_or(u32::MAX))
}

pub fn opaque_pixels<T: Channel>(rgb: &[T]) -> impl Iterator<Item = [T; 4]> {
    rgb.as_chunks::<3>().0.iter().map(|pixel| [pixel[0], pixel[1], pixel[2], T::ONE])
}

/// One or two channels are grey, and the last of two or four is alpha.
pub fn strided_pixels<T: Channel>(row: ArrayView2<T>) -> impl Iterator<Item = [T; 4]> {
    let sources = match row.ncols() {
        1 => [Some(0), Some(0), Some(0), None],
        2 => [Some(0), Some(0), Some(0), Some(1)],
        3 => [Some(0), Some(1), Some(2), None],
        _ => [Some(0), Some(1), Some(2), Some(3)],
    };
    (0..row.nrows()).map(move |x| sources.map(|source| source.map_or(T::ONE, |channel| row[(x, channel)])))
}
