//! Images that a program samples.

use std::fmt;
use std::sync::{Arc, OnceLock};

/// How the texels, or the mip levels, around a point are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    /// The closest is taken.
    Nearest,
    /// They are weighted by distance.
    Linear,
}

/// How a sample between texels is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    /// How texels are combined where the level of detail is 0 or less, so that the image is enlarged.
    pub magnify: Blend,
    /// How texels are combined where the image is shrunk.
    pub minify: Blend,
    /// How mip levels are combined. It is `None` if the image has only its first.
    pub levels: Option<Blend>,
}

impl Filter {
    /// The texel that holds the point.
    pub const NEAREST: Self = Self { magnify: Blend::Nearest, minify: Blend::Nearest, levels: None };
    /// A blend of the texels around the point.
    pub const LINEAR: Self = Self { magnify: Blend::Linear, minify: Blend::Linear, levels: None };
    /// Linear within the two mip levels around the level of detail, and between them.
    pub const MIPMAP: Self = Self { levels: Some(Blend::Linear), ..Self::LINEAR };

    /// Whether the level of detail can change a sample.
    pub fn needs_detail(self) -> bool {
        self.levels.is_some() || self.magnify != self.minify
    }

    /// The minifying filter as OpenGL's words have it, such as `LinearMipmapNearest`.
    pub fn minify_name(self) -> String {
        let levels = self.levels.map(|levels| format!("Mipmap{levels:?}"));
        format!("{:?}{}", self.minify, levels.unwrap_or_default())
    }
}

/// What lies outside [0, 1]. A cube has no outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The edge texel.
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, every other copy reversed.
    Mirror,
}

/// How an image's layers are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    /// One layer, read at two coordinates.
    #[default]
    Flat,
    /// Six square faces, read in a direction, with no seams. Their order (+x, -x, +y, -y, +z, -z) and their
    /// axes are OpenGL's.
    Cube,
    /// Slices along a third coordinate.
    Volume,
}

impl Shape {
    /// For each face of a cube, the directions of its u, of its v and of its centre.
    pub const CUBE_FACES: [[[i8; 3]; 3]; 6] = [
        [[0, 0, -1], [0, -1, 0], [1, 0, 0]],
        [[0, 0, 1], [0, -1, 0], [-1, 0, 0]],
        [[1, 0, 0], [0, 0, 1], [0, 1, 0]],
        [[1, 0, 0], [0, 0, -1], [0, -1, 0]],
        [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
        [[-1, 0, 0], [0, -1, 0], [0, 0, -1]],
    ];

    /// How many coordinates a lookup has.
    pub fn coordinates(self) -> usize {
        if self == Self::Flat { 2 } else { 3 }
    }

    /// The type of its sampler in GLSL.
    pub fn sampler_type(self) -> &'static str {
        match self {
            Self::Flat => "sampler2D",
            Self::Cube => "samplerCube",
            Self::Volume => "sampler3D",
        }
    }

    /// The shape that a sampler of this GLSL type reads. The compiler writes the lookups of a line and of a rectangle
    /// as those of a flat image.
    pub fn of_sampler(type_name: &str) -> Option<Self> {
        match type_name {
            "sampler1D" | "sampler2D" | "sampler2DRect" => Some(Self::Flat),
            "samplerCube" => Some(Self::Cube),
            "sampler3D" => Some(Self::Volume),
            _ => None,
        }
    }
}

/// Texels in layers of rows, the row at v = 0 first. No colour decoding is applied to them.
#[derive(Clone, Debug, PartialEq)]
pub enum Texels {
    /// White, with this alpha.
    Alpha8(Vec<u8>),
    /// Red, green, blue and alpha.
    Rgba8(Vec<[u8; 4]>),
    /// Red, green, blue and alpha.
    Rgba16(Vec<[u16; 4]>),
    /// Red, green, blue and alpha, which may be any floats. Sampling does not clamp them.
    Rgba32(Vec<[f32; 4]>),
}

impl Texels {
    /// The texel at an index, rounded to a byte a channel. A float is clamped first, and NaN becomes 0.
    pub fn rgba8(&self, index: usize) -> [u8; 4] {
        match self {
            Self::Alpha8(alphas) => [255, 255, 255, alphas[index]],
            Self::Rgba8(texels) => texels[index],
            Self::Rgba16(texels) => texels[index].map(|wide| ((u32::from(wide) + 128) / 257) as u8),
            Self::Rgba32(texels) => texels[index].map(|float| (float * 255.0).round() as u8),
        }
    }
}

/// The file that a layer was decoded from, and the steps that lay its picture with the top row at v = 1, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Original {
    /// A PNG, a JPEG or a WebP.
    pub file: Arc<[u8]>,
    /// Whether its rows become columns.
    pub is_transposed: bool,
    /// Whether left and right then change places.
    pub is_mirrored: bool,
    /// Whether top and bottom then do.
    pub is_inverted: bool,
}

/// Writes one row of a flat image of bytes, given its number from the top. It gives the same whenever it is asked.
pub type RowReader = dyn Fn(usize, &mut [[u8; 4]]) + Send + Sync;

/// An image whose size agrees with its texels.
#[derive(Clone)]
pub struct Texture {
    shape: Shape,
    size: [u32; 3],
    /// Only a [deferred](Self::deferred) texture is ever without them.
    texels: OnceLock<Texels>,
    reader: Option<Arc<RowReader>>,
    originals: Vec<Original>,
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        (self.shape, self.size, self.texels(), &self.originals)
            == (other.shape, other.size, other.texels(), &other.originals)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Texture")
            .field("shape", &self.shape)
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}

impl Texture {
    /// The most texels on a side.
    pub const MAX_SIDE: u32 = 16_384;

    /// The most rows in all the layers of a texture. A back end pads each row, so this bounds a very thin volume.
    pub const MAX_ROWS: u32 = 1 << 24;

    /// A flat texture. It is `None` unless each side is from 1 to [`Self::MAX_SIDE`] and there are `width * height`
    /// texels.
    pub fn new(width: u32, height: u32, texels: Texels) -> Option<Self> {
        Self::shaped(Shape::Flat, [width, height, 1], texels)
    }

    /// A texture of any shape, with the same limits as [`Self::new`]. `size` ends with the number of layers, and all
    /// together have no more texels than the largest flat image, and no more than [`Self::MAX_ROWS`].
    pub fn shaped(shape: Shape, size: [u32; 3], texels: Texels) -> Option<Self> {
        let count = match &texels {
            Texels::Alpha8(texels) => texels.len(),
            Texels::Rgba8(texels) => texels.len(),
            Texels::Rgba16(texels) => texels.len(),
            Texels::Rgba32(texels) => texels.len(),
        };
        let is_shaped = match shape {
            Shape::Flat => size[2] == 1,
            Shape::Cube => size[2] == 6 && size[0] == size[1],
            Shape::Volume => true,
        };
        let fits = size.iter().all(|side| (1..=Self::MAX_SIDE).contains(side))
            && size[1] * size[2] <= Self::MAX_ROWS
            && count <= Self::MAX_SIDE.pow(2) as usize
            && count as u64 == size.iter().map(|&side| u64::from(side)).product();
        (is_shaped && fits).then(|| Self::of(shape, size, texels))
    }

    fn of(shape: Shape, size: [u32; 3], texels: Texels) -> Self {
        Self { shape, size, texels: texels.into(), reader: None, originals: Vec::new() }
    }

    /// A flat texture of bytes whose rows stay where they are until they are needed. A back end that lays them out in
    /// its own way then need not copy them first.
    pub fn deferred(width: u32, height: u32, reader: Arc<RowReader>) -> Option<Self> {
        let fits = [width, height].iter().all(|side| (1..=Self::MAX_SIDE).contains(side));
        fits.then(|| Self {
            shape: Shape::Flat,
            size: [width, height, 1],
            texels: OnceLock::new(),
            reader: Some(reader),
            originals: Vec::new(),
        })
    }

    /// What reads its rows, if it is deferred and has no texels yet.
    pub fn reader(&self) -> Option<&RowReader> {
        self.reader.as_deref().filter(|_| self.texels.get().is_none())
    }

    /// Gives a deferred texture all that its [reader](Self::reader) wrote, from the bottom row up.
    pub fn settle(&self, texels: Vec<[u8; 4]>) {
        assert_eq!(texels.len(), (self.width() * self.height()) as usize, "every row was read");
        self.texels.get_or_init(|| Texels::Rgba8(texels));
    }

    /// Remembers the file of each layer, so that a web page need not carry the texels.
    #[must_use]
    pub fn with_originals(self, originals: Vec<Original>) -> Self {
        Self { originals, ..self }
    }

    /// The file of each layer. There are none if it was not read from image files.
    pub fn originals(&self) -> &[Original] {
        &self.originals
    }

    /// How its layers are put together.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The number of texels in a row.
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// The number of rows in a layer.
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// The width, the height and the number of layers.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// The texels. A deferred texture reads them now, on this thread.
    pub fn texels(&self) -> &Texels {
        self.texels.get_or_init(|| {
            let read = self.reader.as_ref().expect("a texture without texels is deferred");
            let width = self.width() as usize;
            let mut texels = vec![[0; 4]; width * self.height() as usize];
            texels.rchunks_exact_mut(width).enumerate().for_each(|(number, row)| read(number, row));
            Texels::Rgba8(texels)
        })
    }

    /// The texels, for their memory to be used again.
    pub fn into_texels(self) -> Texels {
        self.texels();
        self.texels.into_inner().expect("they have just been read")
    }

    /// The mip levels after this one, from the largest to that of one texel.
    pub fn smaller_levels(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.halved(), Self::halved)
    }

    /// The next mip level, unless this is the last.
    pub fn halved(&self) -> Option<Self> {
        let halving = Halving::new(self.shape, self.size)?;
        let texels = match self.texels() {
            Texels::Alpha8(alphas) => {
                let texels = halving.texels(alphas.as_chunks::<1>().0, |value| (value + 0.5) as u8);
                Texels::Alpha8(texels.map(|[alpha]| alpha).collect())
            }
            Texels::Rgba8(all) if halving.takes_squares() => {
                let mut means = vec![[0; 4]; all.len() / 4];
                Halving::mean_squares(all, self.width() as usize, &mut means);
                Texels::Rgba8(means)
            }
            Texels::Rgba8(all) => Texels::Rgba8(halving.texels(all, |value| (value + 0.5) as u8).collect()),
            Texels::Rgba16(all) => {
                Texels::Rgba16(halving.texels(all, |value| (value + 0.5) as u16).collect())
            }
            Texels::Rgba32(all) => Texels::Rgba32(halving.texels(all, Halving::canonical).collect()),
        };
        Some(Self::of(self.shape, halving.size(), texels))
    }
}

/// Two neighbouring texels, and the weight of the second.
type Tap = (usize, usize, f32);

/// Makes a mip level from the one before. A texel is the linear sample of that at its centre, which for even
/// sizes is a plain mean.
pub struct Halving {
    from: [usize; 3],
    taps: [Vec<Tap>; 3],
}

impl Halving {
    /// Prepares to halve a level of this size. It is `None` if that level is the last.
    pub fn new(shape: Shape, size: [u32; 3]) -> Option<Self> {
        let next = Self::sizes(shape, size).nth(1)?;
        let taps = |axis: usize| {
            let side = size[axis];
            let count = next[axis];
            let tap = |index| {
                // This is where the new texel's centre falls, counted in old texels from the centre of the first.
                let centre = (f64::from(index) + 0.5) * f64::from(side) / f64::from(count) - 0.5;
                (centre as usize, (centre as usize + 1).min(side as usize - 1), centre.fract() as f32)
            };
            (0..count).map(tap).collect()
        };
        Some(Self { from: size.map(|side| side as usize), taps: [0, 1, 2].map(taps) })
    }

    /// The size of each mip level of an image, from the first.
    pub fn sizes(shape: Shape, size: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
        std::iter::successors(Some(size), move |&[width, height, layers]| {
            let layers_left = if shape == Shape::Volume { layers / 2 } else { layers };
            let next = [width / 2, height / 2, layers_left].map(|side| side.max(1));
            (next != [width, height, layers]).then_some(next)
        })
    }

    /// Whether each new texel is the plain mean of a 2×2 square within one layer.
    fn takes_squares(&self) -> bool {
        let [width, height, layers] = self.taps.each_ref().map(Vec::len);
        self.from == [2 * width, 2 * height, layers]
    }

    /// The mean of each 2×2 square of some rows, rounded as [`Self::texels`] would round it. A film's frames each need
    /// their levels, so this sums two channels at a time in the halves of a word.
    #[inline(always)]
    pub fn mean_squares(texels: &[[u8; 4]], width: usize, means: &mut [[u8; 4]]) {
        const EVEN_BYTES: u32 = 0x00ff_00ff;
        for (rows, means) in texels.chunks_exact(2 * width).zip(means.chunks_exact_mut(width / 2)) {
            let (lower, upper) = rows.split_at(width);
            let squares = lower.as_chunks().0.iter().zip(upper.as_chunks().0);
            for (out, (&[a, b], &[c, d])) in means.iter_mut().zip(squares) {
                let [a, b, c, d] = [a, b, c, d].map(u32::from_le_bytes);
                let mean = |shift: u32| {
                    let halves = |word: u32| word >> shift & EVEN_BYTES;
                    let sums = halves(a) + halves(b) + halves(c) + halves(d);
                    ((sums + 0x0002_0002) >> 2 & EVEN_BYTES) << shift
                };
                *out = (mean(0) | mean(8)).to_le_bytes();
            }
        }
    }

    /// Narrows the mean of float texels. CPUs give different NaNs from arithmetic, so each becomes one pattern.
    pub fn canonical(mean: f32) -> f32 {
        if mean.is_nan() { f32::from_bits(0x7fc0_0000) } else { mean }
    }

    /// The size of the new level.
    pub fn size(&self) -> [u32; 3] {
        self.taps.each_ref().map(|taps| taps.len() as u32)
    }

    /// The new level's texels, in order. `narrow` turns each mean into what is stored.
    pub fn texels<T: Copy + Into<f32>, const N: usize>(
        &self,
        level: &[[T; N]],
        narrow: impl Fn(f32) -> T + Copy,
    ) -> impl Iterator<Item = [T; N]> {
        let [_, rows, layers] = &self.taps;
        (0..rows.len() * layers.len()).flat_map(move |row| self.row(level, row, narrow))
    }

    /// One row of those texels. Rows are counted on from one layer to the next.
    pub fn row<T: Copy + Into<f32>, const N: usize>(
        &self,
        level: &[[T; N]],
        row: usize,
        narrow: impl Fn(f32) -> T,
    ) -> impl Iterator<Item = [T; N]> {
        fn blend<const N: usize>((first, second, weight): Tap, at: impl Fn(usize) -> [f32; N]) -> [f32; N] {
            let a = at(first);
            if weight == 0.0 {
                return a;
            }
            let b = at(second);
            std::array::from_fn(|channel| a[channel] * (1.0 - weight) + b[channel] * weight)
        }
        let [columns, rows, layers] = &self.taps;
        let [width, height, _] = self.from;
        let layer = layers[row / rows.len()];
        let row = rows[row % rows.len()];
        columns.iter().map(move |&column| {
            let at = |x: usize, y: usize, z: usize| level[(z * height + y) * width + x].map(Into::into);
            blend(layer, |z| blend(row, |y| blend(column, |x| at(x, y, z)))).map(&narrow)
        })
    }
}
