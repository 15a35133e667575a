//! A texture, laid out for gathers.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use screentone_ir::{Halving, RowReader, Shape, Texels, Texture, Wrap};

use crate::lower::{Header, Image};
use crate::plane::{BORDER_COLUMNS, BORDER_ROWS, Levels, Packing};
use crate::rows::filled_rows;
use crate::share::for_each_band;

/// The texels in one of their own packings, the pairs of each channel, and the stacks.
const PACKINGS: usize = 6;
/// A thread takes this many rows at a time, and makes all that comes from them while they are in its cache.
const BAND_ROWS: usize = 32;
/// After this many frames have taken their planes from the one before, the next finds out anew which it needs.
const MAX_STREAK: u32 = 63;

type Plane = OnceLock<(Packing, Vec<u8>)>;

/// Some rows of one level of a plane. Rows are counted with the border, and on from one layer to the next.
struct Part<'a> {
    level: &'a Texture,
    packing: Packing,
    first_row: i64,
    bytes: &'a mut [u8],
}

/// The rows of a deferred texture that one band is made from. The first and the last may be in the border.
struct Strip {
    rows: Range<i64>,
    texels: Vec<[u8; 4]>,
}

impl Strip {
    /// The texels from the start of a row to the end of the strip.
    fn onwards(&self, y: i64, width: usize) -> &[[u8; 4]] {
        &self.texels[(y - self.rows.start) as usize * width..]
    }
}

/// A texture in each of the [planes](crate::plane::Plane) that a kernel may read.
///
/// A plane is laid out when a tile first needs it. So a shader that reads only red takes memory for only that, and one
/// that reads a picture at its own size takes none.
pub struct Upload {
    texture: Arc<Texture>,
    image: Image,
    /// The mip levels after the first.
    smaller: OnceLock<Vec<Texture>>,
    /// For the first level and then for the smaller ones, the bytes of each packing.
    planes: [[Plane; PACKINGS]; 2],
    /// Whether the texture was still to be read when it was bound. Its own memory is then a plane like any other.
    is_deferred: bool,
    /// Whether a kernel has needed the texture's own memory.
    is_read_whole: AtomicBool,
    /// How many uploads in a row have [followed](Self::follow) another, up to this one.
    streak: u32,
}

impl Upload {
    pub fn new(texture: &Arc<Texture>, image: Image) -> Self {
        Self {
            texture: texture.clone(),
            image,
            smaller: OnceLock::new(),
            planes: Default::default(),
            is_deferred: texture.reader().is_some(),
            is_read_whole: AtomicBool::new(false),
            streak: 0,
        }
    }

    pub fn header(&self) -> Header {
        let size = self.texture.size();
        let count = if self.image.filter.levels.is_some() { usize::MAX } else { 0 };
        let smaller = Halving::sizes(self.image.shape, size).skip(1).take(count);
        // The first level is in a plane of its own, so it takes no room before the second.
        Header::new(size, [0].into_iter().chain(smaller.map(bordered_texels)))
    }

    /// The bytes of a plane, if it is laid out. It is laid out now if it `is_needed`.
    pub fn plane(&self, levels: Levels, packing: Packing, is_needed: bool) -> Option<&[u8]> {
        if !self.image.has_border(levels, packing) {
            if is_needed {
                self.is_read_whole.store(true, Ordering::Relaxed);
            }
            let is_ready = !self.is_deferred || self.is_read_whole.load(Ordering::Relaxed);
            return is_ready.then(|| bytes(self.texture.texels()));
        }
        let plane = &self.planes[levels as usize][slot(packing)];
        if is_needed {
            // This thread must not wait for the pool, where it could take up a tile that waits for this very plane.
            plane.get_or_init(|| {
                let mut bytes = Vec::new();
                self.parts(levels, packing, &mut bytes).into_iter().for_each(|part| self.lay_out(part, None));
                (packing, bytes)
            });
        }
        plane.get().map(|(_, bytes)| bytes.as_slice())
    }

    /// Lays out the planes that the frame before had, in their memory and on the present rayon pool.
    pub fn follow(&mut self, before: Self) {
        if before.image != self.image
            || before.texture.size() != self.texture.size()
            || before.streak == MAX_STREAK
        {
            return;
        }
        self.streak = before.streak + 1;
        let [first, smaller]: [Vec<_>; 2] =
            before.planes.map(|planes| planes.into_iter().filter_map(OnceLock::into_inner).collect());
        let mut halves = self.even_levels(before.smaller.into_inner().unwrap_or_default());
        self.is_read_whole = before.is_read_whole;
        if *self.is_read_whole.get_mut() || (halves.is_empty() && !smaller.is_empty()) {
            self.settle();
        }
        self.refill_first(first, &mut halves);

        let mut levels = Vec::new();
        for (texels, size) in
            halves.into_iter().zip(Halving::sizes(self.image.shape, self.texture.size()).skip(1))
        {
            levels.extend(Texture::shaped(self.image.shape, size, Texels::Rgba8(texels)));
        }
        if let Some(rest) = levels.last().map(Texture::smaller_levels) {
            levels.extend(rest);
            self.smaller = levels.into();
        }
        self.refill_smaller(smaller);
    }

    /// Reads all of a deferred texture, on the present rayon pool.
    fn settle(&self) {
        let Some(read) = self.texture.reader() else { return };
        let [width, height, _] = self.texture.size().map(|side| side as usize);
        let row = |number| {
            let mut texels = vec![[0; 4]; width];
            read(number, &mut texels);
            texels
        };
        // Whatever needs the texels will ask for the memory again, if it is not to be had now.
        if let Ok(texels) = filled_rows(width, height, &row) {
            self.texture.settle(texels);
        }
    }

    /// The memory of those mip levels that a band can make by itself, each texel being the mean of a square of bytes.
    fn even_levels(&self, spent: Vec<Texture>) -> Vec<Vec<[u8; 4]>> {
        if self.image.shape != Shape::Flat {
            return Vec::new();
        }
        let count = (self.texture.width() | self.texture.height() | BAND_ROWS as u32).trailing_zeros();
        let bytes = |level: Texture| {
            if let Texels::Rgba8(texels) = level.into_texels() { Some(texels) } else { None }
        };
        spent.into_iter().take(count as usize).map_while(bytes).collect()
    }

    /// Lays out these planes of the first level anew, and fills the mip levels in `halves`.
    fn refill_first(&self, mut planes: Vec<(Packing, Vec<u8>)>, halves: &mut [Vec<[u8; 4]>]) {
        let width = self.texture.width() as usize;
        let mut parts = self.bands(Levels::First, &mut planes);
        let mut runs: Vec<Vec<&mut [[u8; 4]]>> = Vec::new();
        for (half, level) in halves.iter_mut().zip(1..) {
            let rows = half.chunks_mut((BAND_ROWS >> level) * (width >> level));
            runs.resize_with(rows.len(), Vec::new);
            runs.iter_mut().zip(rows).for_each(|(band, rows)| band.push(rows));
        }
        let count = parts.len().max(runs.len());
        parts.resize_with(count, Vec::new);
        runs.resize_with(count, Vec::new);
        let reader = self.texture.reader();
        for_each_band(parts.into_iter().zip(runs).enumerate().rev(), |(number, (parts, runs))| {
            let bottom = number * BAND_ROWS;
            let strip = reader.map(|read| self.strip(read, bottom as i64));
            parts.into_iter().for_each(|part| self.lay_out(part, strip.as_ref()));
            if runs.is_empty() {
                return;
            }
            let mut larger = match &strip {
                Some(strip) => strip.onwards(bottom as i64, width),
                None => &bytes(self.texture.texels()).as_chunks().0[bottom * width..],
            };
            for (level, half) in runs.into_iter().enumerate() {
                pulp::Arch::new().dispatch(
                    #[inline(always)]
                    || Halving::mean_squares(larger, width >> level, half),
                );
                larger = half;
            }
        });
        self.keep(Levels::First, planes);
    }

    /// Reads the rows of the band that starts at row `bottom`, and the one below it.
    fn strip(&self, read: &RowReader, bottom: i64) -> Strip {
        let [width, height, _] = self.texture.size().map(i64::from);
        let rows = bottom - 1..(bottom + BAND_ROWS as i64).min(height + 1);
        let mut texels = vec![[0; 4]; ((rows.end - rows.start) * width) as usize];
        // Pictures lie top row first, and memory is read fastest in its own order.
        for (row, y) in texels.rchunks_exact_mut(width as usize).zip(rows.clone().rev()) {
            read((height - 1 - self.wrapped(y, height)) as usize, row);
        }
        Strip { rows, texels }
    }

    /// Lays out these planes of the smaller levels anew.
    fn refill_smaller(&self, mut planes: Vec<(Packing, Vec<u8>)>) {
        let mut bands = self.bands(Levels::Smaller, &mut planes);
        // The bands of all the levels are put in order of their height in the picture.
        bands.sort_by_key(|parts| parts[0].first_row * 1024 / i64::from(parts[0].level.height()));
        for_each_band(bands.into_iter().rev(), |parts| {
            parts.into_iter().for_each(|part| self.lay_out(part, None));
        });
        self.keep(Levels::Smaller, planes);
    }

    /// For each band of rows, its part of each plane.
    fn bands<'a>(&'a self, levels: Levels, planes: &'a mut [(Packing, Vec<u8>)]) -> Vec<Vec<Part<'a>>> {
        let mut bands: Vec<Vec<Part>> = Vec::new();
        for (packing, bytes) in planes {
            let parts = self.parts(levels, *packing, bytes);
            bands.resize_with(parts.len(), Vec::new);
            bands.iter_mut().zip(parts).for_each(|(band, part)| band.push(part));
        }
        bands
    }

    fn keep(&self, levels: Levels, planes: Vec<(Packing, Vec<u8>)>) {
        for (packing, bytes) in planes {
            self.planes[levels as usize][slot(packing)].get_or_init(|| (packing, bytes));
        }
    }

    /// Gives `plane` its length, and cuts it into runs of rows.
    fn parts<'a>(&'a self, levels: Levels, packing: Packing, plane: &'a mut Vec<u8>) -> Vec<Part<'a>> {
        let levels = match levels {
            Levels::First => std::slice::from_ref(&*self.texture),
            Levels::Smaller => self.smaller.get_or_init(|| self.texture.smaller_levels().collect()),
        };
        let length_of = |level: &Texture| bordered_texels(level.size()) as usize * packing.stride();
        // A texture of one texel has no smaller levels, but every plane has a record.
        let length = levels.iter().map(length_of).sum::<usize>().max(packing.span());
        if plane.len() != length {
            *plane = vec![0; length];
        }
        let mut rest = plane.as_mut_slice();
        let mut parts = Vec::new();
        for level in levels {
            let bytes = rest.split_off_mut(..length_of(level)).expect("the plane holds every level");
            let row_bytes = (level.width() + BORDER_COLUMNS) as usize * packing.stride();
            let runs = bytes.chunks_mut(BAND_ROWS * row_bytes).zip((0..).step_by(BAND_ROWS));
            parts.extend(runs.map(|(bytes, first_row)| Part { level, packing, first_row, bytes }));
        }
        parts
    }

    /// The texels come from `strip`, if there is one.
    fn lay_out(&self, Part { level, packing, first_row, bytes }: Part, strip: Option<&Strip>) {
        let [width, height, _] = level.size().map(i64::from);
        let layer_rows = height + i64::from(BORDER_ROWS);
        let row_bytes = (level.width() + BORDER_COLUMNS) as usize * packing.stride();
        for (mut out, number) in bytes.chunks_exact_mut(row_bytes).zip(first_row..) {
            let layer = number / layer_rows;
            let y = number % layer_rows - 1;
            // Nothing reads above the top of the border.
            let rows = [y, (y + 1).min(height)];
            // The edge of a cube's next face may run in any direction.
            let is_straight = self.image.shape != Shape::Cube || (y >= 0 && y + 1 < height);
            let mut x = -1;
            while !out.is_empty() {
                let count = if x == 0 && is_straight { width } else { 1 };
                let [own, above] = rows.map(|y| match strip {
                    Some(strip) => {
                        let row = strip.onwards(y, width as usize);
                        row[self.wrapped(x, width) as usize..][..count as usize].as_flattened()
                    }
                    None => self.run(level, [x, y, layer], count as usize),
                });
                let places =
                    out.split_off_mut(..count as usize * packing.stride()).expect("it is in the row");
                if count > 1 {
                    pulp::Arch::new().dispatch(
                        #[inline(always)]
                        || pack(packing, own, above, places),
                    );
                } else {
                    pack(packing, own, above, places);
                }
                x += count;
            }
        }
    }

    /// The column or the row that is seen at a place which may be in the border.
    fn wrapped(&self, at: i64, side: i64) -> i64 {
        match self.image.wrap {
            Wrap::Repeat if !(0..side).contains(&at) => at.rem_euclid(side),
            _ => at.clamp(0, side - 1),
        }
    }

    /// The bytes of some texels along a row. The first may be in the border.
    fn run<'a>(&self, level: &'a Texture, [x, y, layer]: [i64; 3], count: usize) -> &'a [u8] {
        let [width, height, _] = level.size().map(i64::from);
        let [x, y, layer] = match self.image.shape {
            Shape::Cube => on_cube(width, [x.min(width), y, layer]),
            _ => [self.wrapped(x, width), self.wrapped(y, height), layer],
        };
        let first = ((layer * height + y) * width + x) as usize;
        match level.texels() {
            Texels::Alpha8(alphas) => &alphas[first..][..count],
            Texels::Rgba8(texels) => texels[first..][..count].as_flattened(),
            Texels::Rgba16(texels) => bytemuck::cast_slice(&texels[first..][..count]),
            Texels::Rgba32(texels) => bytemuck::cast_slice(&texels[first..][..count]),
        }
    }
}

/// Writes the records of some texels, from their bytes and those of the texels above them.
#[inline(always)]
fn pack(packing: Packing, own: &[u8], above: &[u8], records: &mut [u8]) {
    let (pairs, _) = records.as_chunks_mut();
    match packing {
        Packing::Bytes | Packing::Shorts | Packing::Floats => records.copy_from_slice(own),
        Packing::Pairs(channel) if own.len() > pairs.len() => {
            // Whole words are shifted, because the compiler does not vectorise a load of every fourth byte.
            let byte = |texel: &[u8; 4]| u32::from_le_bytes(*texel) >> (8 * channel) & 0xff;
            let texels = own.as_chunks().0.iter().zip(above.as_chunks().0);
            for (pair, (own, above)) in pairs.iter_mut().zip(texels) {
                *pair = ((byte(own) | byte(above) << 8) as u16).to_le_bytes();
            }
        }
        // Every byte is paired, as it is too in a texture of one channel.
        Packing::Stacks | Packing::Pairs(_) => {
            for (pair, (&own, &above)) in pairs.iter_mut().zip(own.iter().zip(above)) {
                *pair = [own, above];
            }
        }
    }
}

fn slot(packing: Packing) -> usize {
    match packing {
        Packing::Pairs(channel) => usize::from(channel),
        Packing::Stacks => 4,
        Packing::Bytes | Packing::Shorts | Packing::Floats => 5,
    }
}

/// The texels that a level takes up with its border.
fn bordered_texels([width, height, layers]: [u32; 3]) -> u32 {
    (width + BORDER_COLUMNS) * (height + BORDER_ROWS) * layers
}

fn bytes(texels: &Texels) -> &[u8] {
    match texels {
        Texels::Alpha8(alphas) => alphas,
        Texels::Rgba8(texels) => texels.as_flattened(),
        Texels::Rgba16(texels) => bytemuck::cast_slice(texels),
        Texels::Rgba32(texels) => bytemuck::cast_slice(texels),
    }
}

/// The texel of a cube that is seen through a place on a face, or just beyond its edge.
fn on_cube(side: i64, [x, y, face]: [i64; 3]) -> [i64; 3] {
    let faces = Shape::CUBE_FACES.map(|face| face.map(|axis| axis.map(i64::from)));
    // The place is measured in half texels from the middle of the cube.
    let place = [2 * x + 1 - side, 2 * y + 1 - side, side];
    let axes = faces[face as usize];
    let direction = [0, 1, 2].map(|axis| (0..3).map(|at| axes[at][axis] * place[at]).sum::<i64>());
    let along = |vector: [i64; 3]| (0..3).map(|axis| vector[axis] * direction[axis]).sum::<i64>();
    let face = (0..6).max_by_key(|&face| along(faces[face][2])).expect("a cube has faces");
    let [x, y] = [0, 1].map(|axis| ((along(faces[face][axis]) + side - 1) / 2).clamp(0, side - 1));
    [x, y, face as i64]
}
