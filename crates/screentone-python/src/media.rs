//! Arrays and files as a shader's inputs.

use std::path::PathBuf;

use numpy::ndarray::{ArrayView3, Axis};
use numpy::{Element, PyReadonlyArray3};
use pyo3::prelude::*;
use screentone::{Cancel, Channel, Error, Filter, Loader, Texture, Wrap};

use crate::error::{input, raise};
use crate::task;

/// One picture, clip or sound, or all those of a folder.
#[pyclass(frozen, module = "screentone._native")]
pub struct Media(pub Vec<screentone::Media>);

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
        Ok(Self(vec![texture.map_err(|error| raise(py, &error))?.into()]))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, ffmpeg: PathBuf, fps: Option<f64>) -> PyResult<Self> {
        task::run(py, &Cancel::new(), move || {
            let mut loader = Loader::new().ffmpeg(ffmpeg);
            if let Some(fps) = fps {
                loader = loader.frame_rate(fps)?;
            }
            loader.media_in(path).map(Self)
        })
    }

    fn sampled(&self, py: Python, filter: Option<&str>, wrap: Option<&str>) -> PyResult<Self> {
        let all = self.0.iter().map(|media| sampled(media.clone(), filter, wrap));
        all.collect::<Result<_, _>>().map(Self).map_err(|error| raise(py, &error))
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
    let (height, width, _) = view.dim();
    let side = |length| u32::try_from(length).unwrap_or(u32::MAX);
    py.detach(|| Texture::from_rows(side(width), side(height), |row, pixels| copy_row(&view, row, pixels)))
}

fn copy_row<T: Channel>(array: &ArrayView3<T>, row: usize, pixels: &mut [[T; 4]]) {
    let row = array.index_axis(Axis(0), row);
    let channels = row.ncols();
    match row.as_slice() {
        Some(packed) if channels == 4 => pixels.copy_from_slice(packed.as_chunks().0),
        Some(packed) if channels == 3 => copy_rgb(packed, pixels),
        _ => {
            // One or two channels are grey, and the last of two or four is alpha.
            let sources = match channels {
                1 => [Some(0), Some(0), Some(0), None],
                2 => [Some(0), Some(0), Some(0), Some(1)],
                3 => [Some(0), Some(1), Some(2), None],
                _ => [Some(0), Some(1), Some(2), Some(3)],
            };
            for (x, pixel) in pixels.iter_mut().enumerate() {
                *pixel = sources.map(|source| source.map_or(T::ONE, |channel| row[(x, channel)]));
            }
        }
    }
}

/// Each pixel but the last is copied with the red of the next, so that it takes one load.
fn copy_rgb<T: Channel>(packed: &[T], pixels: &mut [[T; 4]]) {
    for (pixel, window) in pixels.iter_mut().zip(packed.array_windows().step_by(3)) {
        *pixel = *window;
        pixel[3] = T::ONE;
    }
    if let Some((pixel, &[red, green, blue])) = pixels.last_mut().zip(packed.last_chunk()) {
        *pixel = [red, green, blue, T::ONE];
    }
}
