//! Filling a texture's memory on all cores.

#![expect(unsafe_code, reason = "a vector cannot grow by rows that several threads write")]

use std::collections::TryReserveError;
use std::mem::MaybeUninit;

use bytemuck::Zeroable;

use crate::share::for_each_band;

/// Fewer texels than this are copied sooner than another thread is woken.
const TEXELS_A_TASK: usize = 1 << 16;

/// Rows from the bottom up. `row` is called on the present rayon pool, with the number of a row from the top. One that
/// is too short ends in zeros.
///
/// The memory is written only once, since zeroing it first would take as long as the copy.
pub fn filled_rows<T: Zeroable + Copy + Send, R: IntoIterator<Item = T>>(
    width: usize,
    height: usize,
    row: &(impl Fn(usize) -> R + Sync),
) -> Result<Vec<T>, TryReserveError> {
    let mut texels = Vec::new();
    texels.try_reserve_exact(width * height)?;
    let band_rows = TEXELS_A_TASK.div_ceil(width);
    let bands = texels.spare_capacity_mut()[..width * height].rchunks_mut(band_rows * width);
    for_each_band(bands.enumerate(), |(band, places)| {
        for (places, number) in places.rchunks_exact_mut(width).zip(band * band_rows..) {
            // Wider vectors can spread three channels to four.
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || fill(places, row(number)),
            );
        }
    });
    // SAFETY: The rows cover this length, and all of each has been written.
    unsafe { texels.set_len(width * height) };
    Ok(texels)
}

#[inline(always)]
fn fill<T: Zeroable + Copy>(places: &mut [MaybeUninit<T>], texels: impl IntoIterator<Item = T>) {
    let mut written = 0;
    for (place, texel) in places.iter_mut().zip(texels) {
        place.write(texel);
        written += 1;
    }
    places[written..].fill(MaybeUninit::new(T::zeroed()));
}
