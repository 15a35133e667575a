//! Images for the channels whose own cannot be had. Each is the same on every machine.

use screentone_ir::{Shape, Texels, Texture};

const FLAT_SIDE: u32 = 256;
const CUBE_SIDE: u32 = 64;
const VOLUME_SIDE: u32 = 32;

/// A flat one has its rows in the order of a file. If `is_fine` it is white noise, which is what most of the site's
/// PNGs are; otherwise it is cloudy, like a photograph.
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

/// As Shadertoy lays sound out: a row for the spectrum, then one for the wave, which rests at a half.
pub fn silence() -> Texture {
    let texels = [[0, 0, 0, 255], [128, 0, 0, 255]].map(|texel| [texel; 512]).concat();
    Texture::new(512, 2, Texels::Rgba8(texels)).expect("it fits its size")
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
            sum.iter_mut().zip(random).for_each(|(sum, random)| *sum += weight * f32::from(random));
        }
    }
    let tinted = |at: usize| ((0.7 * sum[3] + 0.3 * sum[at] - 128.0) * 1.6 + 128.0) as u8;
    [tinted(0), tinted(1), tinted(2), 255]
}
