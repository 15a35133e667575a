//! Reading an OpenEXR file as the floats that it holds.
//!
//! The `image` crate takes only channels that are named R, G and B. A height map has one, and a renderer's layers
//! have names such as `Beauty.R`.

use std::io::Cursor;

use exr::image::{AnyChannel, FlatSamples};
use exr::meta::MetaData;
use exr::prelude::{ReadChannels, ReadLayers};
use screentone_ir::Texels;
use screentone_load::Error;

use super::{Texture, damaged, too_large};

/// Returns the width, the height and the texels of the first layer's colour. What its data leaves uncovered is clear.
pub fn decode(name: &str, file: &[u8]) -> Result<(u32, u32, Texels), Error> {
    let refuse = |error| damaged(name, error);
    for header in MetaData::read_from_buffered(file, false).map_err(refuse)?.headers {
        let sizes = [header.layer_size, header.shared_attributes.display_window.size];
        let samples = header.layer_size.area().saturating_mul(header.channels.list.len());
        let side = Texture::MAX_SIDE as usize;
        if sizes.iter().any(|size| size.0.max(size.1) > side) || samples > 4 * side * side {
            return Err(too_large(name));
        }
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image =
        reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file)).map_err(refuse)?;
    let layer = &image.layer_data;
    let channels = rgba(&layer.channel_data.list);
    let window = image.attributes.display_window;
    let offset = [0, 1].map(|axis| {
        let corners =
            [window.position, layer.attributes.layer_position].map(|at| i64::from([at.0, at.1][axis]));
        corners[0] - corners[1]
    });
    let within = |at: usize, offset: i64, side: usize| {
        usize::try_from(at as i64 + offset).ok().filter(|&at| at < side)
    };
    let texel = |column: usize, row: usize| {
        let index =
            within(row, offset[1], layer.size.1)? * layer.size.0 + within(column, offset[0], layer.size.0)?;
        let sample = |channel: Option<&FlatSamples>, absent: f32| {
            channel.map_or(absent, |samples| samples.value_by_flat_index(index).to_f32())
        };
        Some([
            sample(channels[0], 0.0),
            sample(channels[1], 0.0),
            sample(channels[2], 0.0),
            sample(channels[3], 1.0),
        ])
    };
    let places = (0..window.size.1).rev().flat_map(|row| (0..window.size.0).map(move |column| (column, row)));
    let texels = places.map(|(column, row)| texel(column, row).unwrap_or_default()).collect();
    Ok((window.size.0 as u32, window.size.1 as u32, Texels::Rgba32(texels)))
}

/// Chooses the channels of red, green, blue and alpha. With no colours, the first that is not alpha is a grey.
fn rgba(channels: &[AnyChannel<FlatSamples>]) -> [Option<&FlatSamples>; 4] {
    let names: Vec<String> = channels.iter().map(|channel| channel.name.to_string()).collect();
    let groups = names.iter().filter_map(|name| name.strip_suffix('R').filter(|group| group.ends_with('.')));
    let group = if names.iter().any(|name| name == "R") {
        ""
    } else {
        groups.min_by_key(|group| !group.contains("Combined")).unwrap_or("")
    };
    let find = |letter: &str| names.iter().position(|name| name.strip_prefix(group) == Some(letter));
    let mut chosen = ["R", "G", "B", "A"].map(find);
    if chosen[..3] == [None; 3] {
        let grey = find("Y").or((0..names.len()).find(|&index| Some(index) != chosen[3]));
        chosen[..3].fill(grey);
    }
    chosen.map(|index| Some(&channels[index?].sample_data))
}
