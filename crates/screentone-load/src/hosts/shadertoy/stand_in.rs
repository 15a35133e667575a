//! Images for the channels whose own cannot be had. Each is the same on every machine.

use screentone_ir::{Shape, Texels, Texture};

use super::stock::{Look, Stock};

const FLAT_SIDE: u32 = 256;
const CUBE_SIDE: u32 = 64;
const VOLUME_SIDE: u32 = 32;

/// Makes a texture of noise. A flat one has its rows in the order of a file. If `is_fine` it is white noise, which is
/// what most of the site's PNGs are; otherwise it is cloudy, like a photograph.
pub fn noise(shape: Shape, is_fine: bool) -> Texture {
    let size = match shape {
        Shape::Flat => [FLAT_SIDE, FLAT_SIDE, 1],
        Shape::Cube => [CUBE_SIDE, CUBE_SIDE, 6],
        Shape::Volume => [VOLUME_SIDE; 3],
    };
    let texel = |at: u32| {
        let place @ [x, y, z] = [at % size[0], at / size[0] % size[1], at / size[0] / size[1]];
        match shape {
            // Shaders make 3D noise from one lookup, since the site's green is its red moved by this much.
            Shape::Flat if is_fine => {
                let moved = [x.wrapping_sub(37) % FLAT_SIDE, y.wrapping_sub(17) % FLAT_SIDE, 0];
                let [red, blue, ..] = hash(place);
                let [green, alpha, ..] = hash(moved);
                [red, green, blue, alpha]
            }
            Shape::Flat => cloud([x, y, 0].map(|along| along as f32 / FLAT_SIDE as f32)),
            Shape::Cube => {
                let [u, v] = [x, y].map(|along| (2 * along + 1) as f32 / CUBE_SIDE as f32 - 1.0);
                let axes = Shape::CUBE_FACES[z as usize].map(|axis| axis.map(f32::from));
                cloud([0, 1, 2].map(|at| (axes[0][at] * u + axes[1][at] * v + axes[2][at] + 1.0) / 4.0))
            }
            Shape::Volume => hash(place),
        }
    };
    let texels = Texels::Rgba8((0..size.iter().product()).map(texel).collect());
    Texture::shaped(shape, size, texels).expect("it fits its shape")
}

fn hash(place: [u32; 3]) -> [u8; 4] {
    let stir = |state: u32, along: u32| {
        let state = (state ^ along).wrapping_mul(0x9e37_79b1);
        let state = (state ^ state >> 15).wrapping_mul(0x85eb_ca6b);
        state ^ state >> 13
    };
    place.into_iter().chain([0]).fold(1, stir).to_le_bytes()
}

/// Value noise in four octaves, mostly grey, which repeats every 1.
fn cloud(point: [f32; 3]) -> [u8; 4] {
    let mut sum = [0.0f32; 4];
    for (cells, share) in [(4, 0.5), (8, 0.27), (16, 0.15), (32, 0.08)] {
        let point = point.map(|along| along * cells as f32);
        for corner in 0..8 {
            let ends = [0, 1, 2].map(|axis| corner >> axis & 1);
            let weight = |axis: usize| {
                let t = if ends[axis] == 1 { point[axis].fract() } else { 1.0 - point[axis].fract() };
                t * t * (3.0 - 2.0 * t)
            };
            let random = hash([0, 1, 2].map(|axis| (point[axis] as u32 + ends[axis]) % cells + cells));
            let weight = share * weight(0) * weight(1) * weight(2);
            for (sum, random) in sum.iter_mut().zip(random) {
                *sum += weight * f32::from(random);
            }
        }
    }
    let tinted = |at: usize| ((0.7 * sum[3] + 0.3 * sum[at] - 128.0) * 1.6 + 128.0) as u8;
    [tinted(0), tinted(1), tinted(2), 255]
}

/// A stand-in for one of the site's own media, with its size and its channels. A flat one has its rows in the order of a
/// file. It is `None` if the shader reads it as another shape than it has.
pub fn resembling(stock: &Stock, shape: Shape) -> Option<Texture> {
    let [width, height] = stock.size;
    let layers = match (shape, stock.look) {
        (Shape::Cube, Look::Surroundings(_)) => 6,
        (Shape::Volume, Look::GreyNoise | Look::Noise) if width == VOLUME_SIDE => width,
        (Shape::Flat, look) if !matches!(look, Look::Surroundings(_)) => 1,
        _ => return None,
    };
    let places =
        (0..width * height * layers).map(|at| [at % width, at / width % height, at / width / height]);
    let red = |level: u8| [level, 0, 0, 255];
    let texels = match stock.look {
        Look::Photo { colour, spread } => {
            let tinted = |shade: f32| {
                let [red, green, blue] =
                    colour.map(|mean| (f32::from(mean) + shade * f32::from(spread)) as u8);
                [red, green, blue, 255]
            };
            shades(width).into_iter().map(tinted).collect()
        }
        Look::GreyPhoto { level, spread } => shades(width)
            .into_iter()
            .map(|shade| red((f32::from(level) + shade * f32::from(spread)) as u8))
            .collect(),
        Look::GreyNoise => places.map(|place| red(hash(place)[0])).collect(),
        Look::Noise if width == FLAT_SIDE => return Some(noise(shape, true)),
        Look::Noise => places.map(hash).collect(),
        Look::BlueNoise => blue_noise(width),
        Look::Bayer => places.map(|[x, y, _]| red(4 * bayer(x, y))).collect(),
        #[cfg(feature = "text")]
        Look::Font => super::font::sheet(),
        #[cfg(not(feature = "text"))]
        Look::Font => return None,
        Look::Sprite => places.map(|[x, y, _]| sprite(x, y)).collect(),
        Look::Surroundings(colours) => places.map(|place| surroundings(colours, width, place)).collect(),
    };
    Texture::shaped(shape, [width, height, layers], Texels::Rgba8(texels))
}

/// Value noise over a square that repeats, with a mean of 0 and a standard deviation of 1.
fn shades(side: u32) -> Vec<f32> {
    let mut sums = vec![0.0_f32; (side * side) as usize];
    for (cells, share) in [(4, 1.0), (8, 0.8), (16, 0.65), (32, 0.5), (64, 0.4), (128, 0.3)] {
        let span = side / cells;
        let ease = |along: u32| {
            let share = (along % span) as f32 / span as f32;
            share * share * (3.0 - 2.0 * share)
        };
        let corner = |column: u32, row: u32| f32::from(hash([column % cells, row % cells, cells])[0]);
        for (y, row) in (0..).zip(sums.chunks_exact_mut(side as usize)) {
            let between =
                |column| corner(column, y / span) * (1.0 - ease(y)) + corner(column, y / span + 1) * ease(y);
            for (column, cell) in (0..).zip(row.chunks_exact_mut(span as usize)) {
                let left = between(column);
                let right = between(column + 1);
                for (x, sum) in (0..).zip(cell) {
                    *sum += share * (left + (right - left) * ease(x));
                }
            }
        }
    }
    let mean_of =
        |term: &dyn Fn(f64) -> f64| sums.iter().map(|&sum| term(sum.into())).sum::<f64>() / sums.len() as f64;
    let mean = mean_of(&|sum| sum);
    let deviation = mean_of(&|sum| (sum - mean) * (sum - mean)).sqrt();
    sums.iter().map(|&sum| ((f64::from(sum) - mean) / deviation) as f32).collect()
}

/// White noise less the mean of its neighbours, which leaves the high frequencies, with every level as common as any.
fn blue_noise(side: u32) -> Vec<[u8; 4]> {
    const MOST: usize = 8 * 255;
    let white: Vec<[u8; 4]> = (0..side * side).map(|at| hash([at % side, at / side, 1])).collect();
    let mut texels = vec![[0; 4]; white.len()];
    for channel in 0..4 {
        let level = |x: u32, y: u32| usize::from(white[(y % side * side + x % side) as usize][channel]);
        let high = |at: u32| {
            let x = at % side + side;
            let y = at / side + side;
            let around = level(x - 1, y) + level(x + 1, y) + level(x, y - 1) + level(x, y + 1);
            MOST / 2 + 4 * level(x, y) - around
        };
        let highs: Vec<usize> = (0..side * side).map(high).collect();
        let mut below = vec![0; MOST + 2];
        for &high in &highs {
            below[high + 1] += 1;
        }
        for high in 1..below.len() {
            below[high] += below[high - 1];
        }
        for (texel, high) in texels.iter_mut().zip(highs) {
            texel[channel] = (below[high] * 256 / white.len()) as u8;
        }
    }
    texels
}

/// The rank of a place in Bayer's matrix of 8 by 8, from 0 to 63.
fn bayer(x: u32, y: u32) -> u8 {
    (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1) as u8
}

/// A ball that bobs over six frames, which are 40 texels apart as the site's cat's are.
fn sprite(x: u32, y: u32) -> [u8; 4] {
    let frame = x / 40;
    let across = (x % 40).abs_diff(19);
    let down = y.abs_diff(14 + frame.abs_diff(3));
    if frame < 6 && across * across + down * down < 150 { [255, 153, 204, 255] } else { [255, 255, 255, 0] }
}

/// Wavy shades of the colours above, around and below.
fn surroundings([above, around, below]: [[u8; 3]; 3], side: u32, [x, y, face]: [u32; 3]) -> [u8; 4] {
    let [u, v] = [x, y].map(|along| (2 * along + 1) as f32 / side as f32 - 1.0);
    let axes = Shape::CUBE_FACES[face as usize].map(|axis| axis.map(f32::from));
    let direction = [0, 1, 2].map(|at| axes[0][at] * u + axes[1][at] * v + axes[2][at]);
    let height = direction[1] / (1.0 + u * u + v * v).sqrt();
    let pole = if height > 0.0 { above } else { below };
    // Waves that bend one another are far cheaper than noise in three dimensions, and have no seams either.
    let wave = |along: f32| (along.rem_euclid(1.0) - 0.5).abs();
    let [across, up, along] = direction;
    let shade = 0.75 + wave(1.5 * across + wave(2.0 * along) + wave(3.0 * up));
    let channel = |at: usize| {
        (shade * (f32::from(around[at]) + height * height * (f32::from(pole[at]) - f32::from(around[at]))))
            as u8
    };
    [channel(0), channel(1), channel(2), 255]
}
