//! The form in which ffmpeg sends a stream's frames, and making texels of them.
//!
//! YUV comes as the decoder gave it, and is converted here. ffmpeg's quick conversion is up to three levels too dark,
//! and its exact one takes longer than decoding does. The pipe also carries less than half as much.

use screentone_ir::Texels;

use super::light::Light;
use super::yuv::{Planes, Yuv};
use crate::ffmpeg::Stream;

#[derive(Debug)]
pub struct Pixels {
    /// With none, frames come as RGBA.
    yuv: Option<Yuv>,
    /// Whether a sample takes two bytes.
    is_deep: bool,
    /// It is there for HDR, and for primaries wider than sRGB's.
    light: Option<Light>,
}

/// The bits in a sample of one of ffmpeg's pixel formats, or 16 if there are more than 8 and it does not say.
fn depth(format: &str) -> u32 {
    let Some(stem) = format.strip_suffix("le").or(format.strip_suffix("be")) else { return 8 };
    let digits = stem.trim_start_matches(|character: char| character != 'p').trim_start_matches('p');
    digits.parse().ok().filter(|bits| format.starts_with("yuv") && (9..=16).contains(bits)).unwrap_or(16)
}

impl Pixels {
    /// Chooses the form for a stream. An error is the rest of a sentence about its file.
    pub fn new(stream: &Stream, gains_alpha: bool) -> Result<Self, String> {
        if stream.side_data_list.iter().any(|data| data.dv_profile == 5) {
            return Err(
                "is HDR in Dolby Vision's profile 5, which cannot be converted; export it as HDR10 or SDR"
                    .into(),
            );
        }
        let format = if gains_alpha { "yuva420p" } else { &stream.pix_fmt };
        let light = Light::new(&stream.color_transfer, &stream.color_primaries);
        let bits = depth(format);
        let yuv_names = ["yuv", "yuy", "uyv", "yvy", "nv", "p0", "p2", "p4", "y2", "xv", "ayuv", "vuy"];
        if !yuv_names.iter().any(|name| format.starts_with(name)) {
            return Ok(Self { yuv: None, is_deep: bits > 8 || light.is_some(), light });
        }
        let halved = match format.trim_start_matches(['y', 'u', 'v', 'j', 'a']).get(..4) {
            Some("420p") => [true, true],
            Some("422p") => [true, false],
            _ => [false, false],
        };
        let bits = if bits == 8 && light.is_some() { 16 } else { bits };
        let planes = Planes { halved, bits, has_alpha: format.starts_with("yuva") };
        let yuv = Yuv {
            planes,
            weights: weights(stream)?,
            is_full_range: stream.color_range == "pc" || format.starts_with("yuvj"),
            is_centred: stream.chroma_location == "center",
        };
        Ok(Self { yuv: Some(yuv), is_deep: bits > 8, light })
    }

    /// The filters that give a frame of any size and format this form.
    pub fn filters(&self, [width, height]: [u32; 2]) -> String {
        let scale = format!("scale={width}:{height}:flags=bicubic+accurate_rnd+full_chroma_int");
        match &self.yuv {
            Some(yuv) => {
                let range = if yuv.is_full_range { "pc" } else { "tv" };
                format!("{scale}:in_range={range}:out_range={range},format={}", yuv.planes.name())
            }
            None => format!("{scale},format={}", if self.is_deep { "rgba64le" } else { "rgba" }),
        }
    }

    pub fn frame_bytes(&self, size: [u32; 2]) -> usize {
        let size @ [width, height] = size.map(|side| side as usize);
        let samples = self.yuv.as_ref().map_or(4 * width * height, |yuv| yuv.planes.samples(size));
        if self.is_deep { 2 * samples } else { samples }
    }

    /// No texels, of the type that it makes.
    pub fn no_texels(&self) -> Texels {
        if self.is_deep { Texels::Rgba16(Vec::new()) } else { Texels::Rgba8(Vec::new()) }
    }

    /// Makes the texels of a frame, bottom row first. It fills `spare` if there is one.
    pub fn texels(&self, frame: &[u8], size: [u32; 2], spare: Option<Texels>) -> Texels {
        let size @ [width, height] = size.map(|side| side as usize);
        let mut texels = spare.unwrap_or_else(|| self.no_texels());
        match &mut texels {
            Texels::Rgba8(texels) => {
                texels.resize(width * height, [0; 4]);
                match &self.yuv {
                    Some(yuv) => yuv.convert(frame, size, texels),
                    None => copy_rows(frame.as_chunks().0, width, texels, |texel| texel),
                }
            }
            Texels::Rgba16(texels) => {
                texels.resize(width * height, [0; 4]);
                let samples: &[[u8; 2]] = frame.as_chunks().0;
                match &self.yuv {
                    Some(yuv) => yuv.convert(samples, size, texels),
                    None => {
                        copy_rows(samples.as_chunks().0, width, texels, |texel| texel.map(u16::from_le_bytes))
                    }
                }
                if let Some(light) = &self.light {
                    light.to_srgb(texels);
                }
            }
            Texels::Alpha8(_) | Texels::Rgba32(_) => unreachable!("a spare frame is one that was made here"),
        }
        texels
    }
}

fn copy_rows<S: Copy, T>(top_down: &[S], width: usize, texels: &mut [T], convert: impl Fn(S) -> T) {
    for (to, from) in texels.chunks_exact_mut(width).zip(top_down.rchunks_exact(width)) {
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = convert(from));
    }
}

/// The shares of red and of blue in a stream's luma.
fn weights(stream: &Stream) -> Result<[f32; 2], String> {
    const BT601: [f32; 2] = [0.299, 0.114];
    const BT709: [f32; 2] = [0.2126, 0.0722];
    const BT2020: [f32; 2] = [0.2627, 0.0593];
    Ok(match &*stream.color_space {
        "bt709" => BT709,
        "bt470bg" | "smpte170m" => BT601,
        "bt2020nc" => BT2020,
        "smpte240m" => [0.212, 0.087],
        "fcc" => [0.3, 0.11],
        // Players guess an untagged clip's matrix by whether it is of high definition.
        "" | "unknown" | "reserved" | "gbr" => match stream.color_primaries.as_str() {
            "bt2020" => BT2020,
            _ if stream.width >= 1280 || stream.height > 576 => BT709,
            _ => BT601,
        },
        other => {
            return Err(format!(
                "has the colour matrix `{other}`, which cannot be converted; export it as BT.709"
            ));
        }
    })
}
