//! Pictures that become arrays, and the memory that one leaves to the next.

use std::sync::Mutex;

use numpy::ndarray::ArrayViewMut3;
use numpy::{Element, PyArray3};
use pyo3::prelude::*;
use screentone::{Error, Inputs, Renderer};

use crate::error::input;

/// The memory of a larger picture goes back to the system.
const MAX_SPARE_BYTES: usize = 64 << 20;

/// The memory of the array that was last freed. New memory must be zeroed, which costs a tenth of a light frame.
///
/// The lock is never waited for, since a forked copy may inherit it held.
static SPARE: Mutex<Channels> = Mutex::new(Channels::NONE);

enum Channels {
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    Floats(Vec<f32>),
}

impl Channels {
    const NONE: Self = Self::Bytes(Vec::new());

    fn take(&mut self) -> Self {
        std::mem::replace(self, Self::NONE)
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Bytes(channels) => size_of_val(&channels[..]),
            Self::Shorts(channels) => size_of_val(&channels[..]),
            Self::Floats(channels) => size_of_val(&channels[..]),
        }
    }
}

/// A picture that is to become an array, and then owns the array's memory.
#[pyclass(module = "screentone._native")]
pub struct Picture {
    size: (u32, u32),
    channels: Channels,
}

impl Picture {
    /// `dtype` is NumPy's name for the type of a channel.
    pub fn draw(renderer: &mut Renderer, inputs: &Inputs, dtype: &str) -> Result<Self, Error> {
        let size = inputs.pixel_size();
        let fits = |length: usize| length > 0 && length as u64 / 4 == u64::from(size.0) * u64::from(size.1);
        let spare = SPARE.try_lock().map_or(Channels::NONE, |mut spare| spare.take());
        let channels = match (dtype, spare) {
            ("uint8", Channels::Bytes(mut spare)) if fits(spare.len()) => {
                renderer.render_into(inputs, &mut spare)?;
                Channels::Bytes(spare)
            }
            ("uint16", Channels::Shorts(mut spare)) if fits(spare.len()) => {
                renderer.render_16_into(inputs, &mut spare)?;
                Channels::Shorts(spare)
            }
            ("float32", Channels::Floats(mut spare)) if fits(spare.len()) => {
                renderer.render_floats_into(inputs, &mut spare)?;
                Channels::Floats(spare)
            }
            ("uint8", _) => Channels::Bytes(renderer.render(inputs)?.into_rgba()),
            ("uint16", _) => Channels::Shorts(renderer.render_16(inputs)?),
            ("float32", _) => Channels::Floats(renderer.render_floats(inputs)?),
            (other, _) => return Err(input(format!("`dtype` is uint8, uint16 or float32, and not {other}"))),
        };
        Ok(Self { size, channels })
    }

    /// Nothing is copied.
    pub fn into_array(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        let (width, height) = self.size;
        let shape = [height as usize, width as usize, 4];
        let owner = Bound::new(py, self)?;
        let array = match &mut owner.borrow_mut().channels {
            Channels::Bytes(channels) => lend(&owner, shape, channels),
            Channels::Shorts(channels) => lend(&owner, shape, channels),
            Channels::Floats(channels) => lend(&owner, shape, channels),
        };
        Ok(array)
    }
}

/// An array of the owner's own `channels`.
#[expect(unsafe_code, reason = "an array that owned its memory could not leave it to the next")]
fn lend<'py, T: Element>(
    owner: &Bound<'py, Picture>,
    shape: [usize; 3],
    channels: &mut [T],
) -> Bound<'py, PyAny> {
    let view = ArrayViewMut3::from_shape(shape, channels).expect("a picture has four channels a pixel");
    // SAFETY: The array keeps its owner alive, and the owner touches the channels again only when it is dropped.
    unsafe { PyArray3::borrow_from_array(&view, owner.clone().into_any()) }.into_any()
}

impl Drop for Picture {
    fn drop(&mut self) {
        if self.channels.bytes() <= MAX_SPARE_BYTES
            && let Ok(mut spare) = SPARE.try_lock()
        {
            *spare = self.channels.take();
        }
    }
}
