//! An array that a texture reads in place, for the length of one call.

use std::sync::{Arc, PoisonError, RwLock};

use numpy::ndarray::{ArrayView2, ArrayView3, Axis};
use numpy::{PyArray3, PyArrayMethods, PyReadonlyArray3};
use pyo3::prelude::*;
use screentone::{Error, Texture};

use crate::media::{opaque_pixels, sides, strided_pixels};

/// Keeps an array alive, and takes it back from its texture when it is dropped. A renderer holds its last textures
/// between calls, and must not hold the caller's memory with them.
pub struct Loan {
    view: Arc<RwLock<Option<ArrayView3<'static, u8>>>>,
    process: u32,
    _array: Py<PyArray3<u8>>,
}

impl Loan {
    #[expect(unsafe_code, reason = "a texture may outlive the array, so no lifetime can stand for the loan")]
    pub fn new(array: &PyReadonlyArray3<u8>) -> Result<(Self, Texture), Error> {
        // SAFETY: The loan keeps the array alive, and ends the view before it lets go of it.
        let view = unsafe { array.as_raw_array().deref_into_view() };
        let [width, height] = sides(&view);
        let view = Arc::new(RwLock::new(Some(view)));
        let loan =
            Self { view: view.clone(), process: std::process::id(), _array: (**array).clone().unbind() };
        let read = move |number, pixels: &mut [[u8; 4]]| {
            // Only work that was interrupted can still be reading once the call is over, and nobody sees its result.
            if let Some(view) = *view.read().unwrap_or_else(PoisonError::into_inner) {
                copy_row(view.index_axis_move(Axis(0), number), pixels);
            }
        };
        Ok((loan, Texture::deferred(width, height, read)?))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // A forked copy may have inherited the lock held, and has none of the threads that were reading.
        if self.process == std::process::id() {
            *self.view.write().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }
}

fn copy_row(row: ArrayView2<u8>, pixels: &mut [[u8; 4]]) {
    match (row.to_slice(), row.ncols()) {
        (Some(rgba), 4) => pixels.as_flattened_mut().copy_from_slice(rgba),
        // Wider vectors can spread three channels to four.
        (Some(rgb), 3) => pulp::Arch::new().dispatch(
            #[inline(always)]
            || pixels.iter_mut().zip(opaque_pixels(rgb)).for_each(|(place, pixel)| *place = pixel),
        ),
        _ => pixels.iter_mut().zip(strided_pixels(row)).for_each(|(place, pixel)| *place = pixel),
    }
}
