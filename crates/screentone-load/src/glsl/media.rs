//! The images, cubes and volumes that wires name.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use screentone_ir::{Channel, Original, Shape, Source, Texels, Texture};

use super::{Generated, Input, Wire};
use crate::hosts::shadertoy::{Stock, media as site, stand_in};
use crate::{Error, ErrorKind, Files, Purpose, Sampling, text};

/// What may stand for the `{}` in the path of a cube.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];
const SOUND_ENDINGS: [&str; 4] = ["mp3", "ogg", "wav", "flac"];
const VIDEO_ENDINGS: [&str; 4] = ["webm", "ogv", "mp4", "mov"];

/// Why a channel has a generated image in place of its own, and what the user can do about it.
pub struct StandIn {
    pub reason: String,
    pub hint: Option<&'static str>,
    /// Whether a picture of the user's could take its place.
    pub is_for_picture: bool,
}

/// The textures of one project, which its passes share.
#[derive(Default)]
pub struct Library {
    /// Each is kept under the names of its files, its shape, and whether it is flipped.
    loaded: HashMap<(Vec<String>, Shape, bool), Arc<Texture>>,
    /// The same for the stand-ins of Shadertoy's media, by title.
    stock: HashMap<(&'static str, Shape, bool), Option<Arc<Texture>>>,
    generated: HashMap<Generated, Arc<Texture>>,
}

impl Library {
    pub fn generated(&mut self, generated: Generated, sampling: Sampling) -> Channel {
        let texture = self.generated.entry(generated).or_insert_with(|| Arc::new(generated.texture()));
        sampling.of(Source::Texture(texture.clone()))
    }

    fn stand_in(&mut self, stock: &Stock, shape: Shape, is_flipped: bool) -> Option<Arc<Texture>> {
        let make = || {
            let texture = stand_in::resembling(stock, shape)?;
            Some(Arc::new(if is_flipped { flipped(texture) } else { texture }))
        };
        self.stock.entry((stock.title, shape, is_flipped)).or_insert_with(make).clone()
    }

    /// Loads what a wire in the file named `from` reads, for a sampler of this shape.
    ///
    /// Shadertoy's own media cannot be had, so they get a stand-in. The author's own can, so a typo is an error.
    pub fn load(
        &mut self,
        wire: &Wire,
        shape: Shape,
        files: &mut dyn Files,
        from: &str,
    ) -> Result<(Arc<Texture>, Option<StandIn>), Error> {
        let sampler = &wire.sampler;
        let path = wire.input.to_string();
        let ending = text::ending(&path);
        let is_flipped = wire.is_flipped.unwrap_or(shape == Shape::Flat);
        let noise = |cause: &str, hint| {
            let texture = stand_in::noise(shape, ending == "png");
            let texture = if is_flipped { flipped(texture) } else { texture };
            let reason = format!("{cause}, so `{sampler}` reads stand-in noise");
            Ok((Arc::new(texture), Some(StandIn { reason, hint, is_for_picture: true })))
        };

        let is_sound_file = SOUND_ENDINGS.contains(&ending.as_str());
        let is_video_file = VIDEO_ENDINGS.contains(&ending.as_str());
        if (is_sound_file || is_video_file) && !site::is_on_the_site(&path) {
            return Err(Error::new(
                ErrorKind::Input,
                format!("`{path}` is a video or a sound, which is not supported"),
            ));
        }
        if (is_sound_file || wire.input == Input::Sound) && shape == Shape::Flat {
            let reason = format!("sound is not supported, so `{sampler}` reads silence");
            return Ok((
                Arc::new(stand_in::silence()),
                Some(StandIn { reason, hint: None, is_for_picture: false }),
            ));
        }
        if is_video_file {
            return noise(&format!("`{path}` is a video, which is not supported"), None);
        }
        if wire.input == Input::Webcam {
            return noise("a webcam is not supported", None);
        }

        let stock = Stock::at_path(&path).or(wire.stock);
        let names = match find(&wire.input, shape, files, from) {
            Ok(names) => names,
            Err(Missing { path: missing, .. }) if site::is_on_the_site(&path) => {
                let cause = format!("cannot find `{missing}`");
                let hint = Some("`--media DIR` names a folder to look in");
                let known =
                    stock.and_then(|stock| Some((stock.title, self.stand_in(&stock, shape, is_flipped)?)));
                let Some((title, texture)) = known else { return noise(&cause, hint) };
                let reason = format!("{cause}, so `{sampler}` reads a stand-in for Shadertoy's {title}");
                return Ok((texture, Some(StandIn { reason, hint, is_for_picture: true })));
            }
            Err(Missing { error, .. }) if path.contains("{}") && shape == Shape::Cube => {
                return Err(Error::new(ErrorKind::Input, format!("the cube `{path}` lacks a face: {error}")));
            }
            Err(Missing { error, .. }) => return Err(error),
        };
        let key = (names, shape, is_flipped);
        if !self.loaded.contains_key(&key) {
            let mut texture = read(&key.0, shape, is_flipped, files)?;
            if shape == Shape::Flat && stock.is_some_and(|stock| stock.has_one_channel()) {
                texture = only_red(&texture);
            }
            self.loaded.insert(key.clone(), Arc::new(texture));
        }
        Ok((self.loaded[&key].clone(), None))
    }
}

/// The first layer of a texture whose file cannot be found.
struct Missing {
    layer: usize,
    path: String,
    error: Error,
}

/// Finds the file of each layer.
fn find(input: &Input, shape: Shape, files: &mut dyn Files, from: &str) -> Result<Vec<String>, Missing> {
    let path = &input.to_string();
    let mut find_all = |paths: Vec<String>| -> Result<Vec<String>, Missing> {
        let find = |(layer, path): (usize, String)| {
            files.find(&path, from, Purpose::Media).map_err(|error| Missing { layer, path, error })
        };
        paths.into_iter().enumerate().map(find).collect()
    };
    if shape != Shape::Cube {
        return find_all(vec![path.to_owned()]);
    }
    if let Input::Faces(paths) = input {
        return find_all(paths.clone());
    }
    if !path.contains("{}") {
        return find_all(site::cube_faces(path));
    }
    let mut failures = Vec::new();
    for faces in FACE_NAMES {
        match find_all(faces.map(|face| path.replace("{}", face)).into()) {
            Ok(names) => return Ok(names),
            Err(missing) => failures.push(missing),
        }
    }
    // The naming that got furthest is the one that the author meant.
    let furthest = failures.into_iter().min_by_key(|missing| Reverse(missing.layer));
    Err(furthest.expect("faces have several namings"))
}

fn read(names: &[String], shape: Shape, is_flipped: bool, files: &mut dyn Files) -> Result<Texture, Error> {
    if shape == Shape::Volume {
        return site::read_volume(&names[0], &files.bytes(&names[0], site::MAX_VOLUME_BYTES)?);
    }
    let mut layers = Vec::new();
    for name in names {
        let upright = files.image(name)?;
        layers.push(if is_flipped { upright } else { flipped(upright) });
    }
    if shape == Shape::Flat {
        return Ok(layers.remove(0));
    }
    let side = layers[0].width();
    if let Some((name, face)) = names.iter().zip(&layers).find(|(_, face)| face.size() != [side, side, 1]) {
        let [width, height, _] = face.size();
        let message =
            format!("the faces of a cube must be squares of one size, and `{name}` is {width}x{height}");
        return Err(Error::new(ErrorKind::Input, message));
    }
    // Turning a cube upside down also makes its top and its bottom change places.
    if is_flipped {
        layers.swap(2, 3);
    }
    let texels =
        layers.iter().flat_map(|face| (0..side.pow(2) as usize).map(|index| face.texels().rgba8(index)));
    let cube = Texture::shaped(shape, [side, side, 6], Texels::Rgba8(texels.collect()));
    let originals = layers.iter().flat_map(Texture::originals).cloned().collect();
    Ok(cube.ok_or_else(|| too_many_texels(&names[0]))?.with_originals(originals))
}

/// Reverses the order of a flat image's rows. A cube or a volume is left as it is.
fn flipped(texture: Texture) -> Texture {
    fn rows<T: Copy>(texels: &[T], width: u32) -> Vec<T> {
        texels.rchunks(width as usize).flatten().copied().collect()
    }
    let width = texture.width();
    let texels = match texture.texels() {
        Texels::Alpha8(texels) => Texels::Alpha8(rows(texels, width)),
        Texels::Rgba8(texels) => Texels::Rgba8(rows(texels, width)),
        Texels::Rgba16(texels) => Texels::Rgba16(rows(texels, width)),
        Texels::Rgba32(texels) => Texels::Rgba32(rows(texels, width)),
    };
    let Some(flat) = Texture::new(width, texture.height(), texels) else { return texture };
    let invert = |original: &Original| Original { is_inverted: !original.is_inverted, ..original.clone() };
    flat.with_originals(texture.originals().iter().map(invert).collect())
}

/// A grey image as the site loads it, with nothing in green or blue.
fn only_red(texture: &Texture) -> Texture {
    let count = texture.width() as usize * texture.height() as usize;
    let texels = (0..count).map(|index| [texture.texels().rgba8(index)[0], 0, 0, 255]).collect();
    Texture::new(texture.width(), texture.height(), Texels::Rgba8(texels)).expect("it has the same size")
}

pub fn too_many_texels(name: &str) -> Error {
    let message = format!("`{name}` has more texels than an image of {} a side", Texture::MAX_SIDE);
    Error::new(ErrorKind::Budget, message)
}
