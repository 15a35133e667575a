//! A texture, laid out for gathers.

use std::sync::{Arc, OnceLock};

use screentone_ir::{Shape, Texels, Texture, Wrap};

use crate::lower::{Content, Header, Image};

/// A texture's mip levels, one after another, in each of the [planes](crate::kernel::Plane) that a kernel may read.
///
/// A plane is laid out when it is first asked for, so a shader that reads only red takes memory for only that.
pub struct Upload {
    texture: Arc<Texture>,
    /// The mip levels after the first, if the filter reads them.
    smaller: Vec<Texture>,
    image: Image,
    texels: OnceLock<Vec<u8>>,
    pairs: [OnceLock<Vec<u8>>; 4],
    contents: [OnceLock<Content>; 4],
}

impl Upload {
    pub fn new(texture: &Arc<Texture>, image: Image) -> Self {
        let smaller =
            if image.filter.levels.is_some() { texture.smaller_levels().collect() } else { Vec::new() };
        Self {
            texture: texture.clone(),
            smaller,
            image,
            texels: OnceLock::new(),
            pairs: Default::default(),
            contents: Default::default(),
        }
    }

    pub fn header(&self) -> Header {
        Header::new(self.texture.size(), self.level_texels())
    }

    /// The bytes of [`Plane::Texels`](crate::kernel::Plane::Texels).
    pub fn texels(&self) -> &[u8] {
        self.texels.get_or_init(|| match self.texture.texels() {
            Texels::Alpha8(_) => unreachable!("an alpha is always read from its pair"),
            Texels::Rgba8(_) => self.lay_out_texels::<4>(),
            Texels::Rgba16(_) => self.lay_out_texels::<8>(),
            Texels::Rgba32(_) => self.lay_out_texels::<16>(),
        })
    }

    /// The bytes of [`Plane::Pairs`](crate::kernel::Plane::Pairs).
    pub fn pairs(&self, channel: u8) -> &[u8] {
        let lay_out = || match (self.content(channel), self.texture.texels()) {
            // A gather clamps its index, so one word serves for a channel that is the same everywhere.
            (Content::Flat(value), _) => vec![value; 4],
            (_, Texels::Alpha8(_)) => self.lay_out_pairs::<1>(0),
            _ => self.lay_out_pairs::<4>(channel.into()),
        };
        match self.content(channel) {
            Content::Channel(twin) if twin != channel => self.pairs(twin),
            _ => self.pairs[usize::from(channel)].get_or_init(lay_out),
        }
    }

    /// What a colour channel of an 8-bit texture holds. Mip levels are means, so it is true of them too.
    pub fn content(&self, channel: u8) -> Content {
        *self.contents[usize::from(channel)].get_or_init(|| {
            let Texels::Rgba8(texels) = self.texture.texels() else { return Content::Channel(channel) };
            let own = usize::from(channel);
            let first = texels[0][own];
            if texels.iter().all(|texel| texel[own] == first) {
                return Content::Flat(first);
            }
            let is_twin = |&other: &u8| texels.iter().all(|texel| texel[usize::from(other)] == texel[own]);
            Content::Channel((0..channel).find(is_twin).unwrap_or(channel))
        })
    }

    fn levels(&self) -> impl Iterator<Item = &Texture> {
        [&*self.texture].into_iter().chain(&self.smaller)
    }

    /// The texels that each level takes up, with its borders or margins.
    fn level_texels(&self) -> impl Iterator<Item = u32> {
        let border = if self.image.shape == Shape::Cube { 2 } else { 0 };
        let margin = u32::from(self.image.has_margin());
        self.levels().map(move |level| {
            let [width, height, layers] = level.size();
            (width + border + margin) * (height + border) * layers
        })
    }

    fn lay_out_texels<const BYTES: usize>(&self) -> Vec<u8> {
        let mut texels = Vec::with_capacity(self.level_texels().sum::<u32>() as usize);
        self.for_each_run::<BYTES>(|run, _| texels.extend_from_slice(run));
        texels.into_flattened()
    }

    fn lay_out_pairs<const BYTES: usize>(&self, channel: usize) -> Vec<u8> {
        let mut pairs = Vec::with_capacity(self.level_texels().sum::<u32>() as usize + 1);
        self.for_each_run::<BYTES>(|run, above| {
            pairs.extend(run.iter().zip(above).map(|(texel, above)| [texel[channel], above[channel]]));
        });
        // The last texel's word runs two bytes past its pair.
        pairs.push([0; 2]);
        pairs.into_flattened()
    }

    /// Calls `visit` on each row and each margin in the order that they are laid out, with the texels above them.
    fn for_each_run<const BYTES: usize>(&self, mut visit: impl FnMut(&[[u8; BYTES]], &[[u8; BYTES]])) {
        for level in self.levels() {
            let mut texels = bytes(level.texels()).as_chunks::<BYTES>().0;
            let mut width = level.width() as usize;
            let mut height = level.height() as usize;
            let faces: Vec<_>;
            if self.image.shape == Shape::Cube {
                faces = bordered(level.width()).map(|at| texels[at]).collect();
                texels = &faces;
                width += 2;
                height += 2;
            }
            let above_top = if self.image.wrap == Wrap::Repeat { 0 } else { height - 1 };
            for layer in texels.chunks_exact(width * height) {
                let row = |y: usize| &layer[y * width..][..width];
                for y in 0..height {
                    let above = row(if y + 1 < height { y + 1 } else { above_top });
                    visit(row(y), above);
                    if self.image.has_margin() {
                        visit(&row(y)[..1], &above[..1]);
                    }
                }
            }
        }
    }
}

fn bytes(texels: &Texels) -> &[u8] {
    match texels {
        Texels::Alpha8(alphas) => alphas,
        Texels::Rgba8(texels) => texels.as_flattened(),
        Texels::Rgba16(texels) => bytemuck::cast_slice(texels),
        Texels::Rgba32(texels) => bytemuck::cast_slice(texels),
    }
}

/// The texels of a cube's faces, each with a border of those that adjoin it, so that filtering crosses an edge.
fn bordered(side: u32) -> impl Iterator<Item = usize> {
    let side = i64::from(side);
    let faces = Shape::CUBE_FACES.map(|face| face.map(|axis| axis.map(i64::from)));
    let places =
        (0..6).flat_map(move |face| (-1..=side).flat_map(move |y| (-1..=side).map(move |x| (face, x, y))));
    places.map(move |(face, x, y): (usize, i64, i64)| {
        // In half texels from the middle of the cube.
        let place = [2 * x + 1 - side, 2 * y + 1 - side, side];
        let direction = [0, 1, 2].map(|axis| (0..3).map(|at| faces[face][at][axis] * place[at]).sum::<i64>());
        let along = |vector: [i64; 3]| (0..3).map(|axis| vector[axis] * direction[axis]).sum::<i64>();
        let face = (0..6).max_by_key(|&face| along(faces[face][2])).unwrap_or(face);
        let [x, y] = [0, 1].map(|axis| ((along(faces[face][axis]) + side - 1) / 2).clamp(0, side - 1));
        ((face as i64 * side + y) * side + x) as usize
    })
}
