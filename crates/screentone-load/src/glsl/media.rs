//! The images, cubes, volumes, clips and sounds that wires name.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use screentone_ir::{Channel, Original, Shape, Source, Texels, Texture};

use super::{Generated, Input, Wire};
use crate::hosts::shadertoy::{Stock, media as site, stand_in};
use crate::{Error, ErrorKind, FileKind, Files, Playing, Purpose, Sampling, SoundLayout, text};

/// What may stand for the `{}` in the path of a cube.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];
const SOUND_ENDINGS: [&str; 4] = ["mp3", "ogg", "wav", "flac"];

/// Why a channel has a generated image in place of its own, and what the user can do about it.
#[derive(Clone)]
pub struct StandIn {
    pub reason: String,
    pub hint: Option<&'static str>,
}

/// What a wire leads to.
#[derive(Clone)]
pub struct Loaded {
    /// For a clip or a sound this only keeps the place of what is played.
    pub texture: Arc<Texture>,
    pub stand_in: Option<StandIn>,
    pub layout: Option<SoundLayout>,
    pub playing: Option<Playing>,
}

impl Loaded {
    fn still(texture: impl Into<Arc<Texture>>) -> Self {
        Self { texture: texture.into(), stand_in: None, layout: None, playing: None }
    }

    fn standing_in(self, reason: String, hint: Option<&'static str>) -> Self {
        Self { stand_in: Some(StandIn { reason, hint }), ..self }
    }

    fn listening(layout: SoundLayout) -> Self {
        Self { layout: Some(layout), ..Self::still(layout.without_sound(0.0)) }
    }

    fn awaiting_sound(layout: SoundLayout, sampler: &str) -> Self {
        let heard = if layout.has_stand_in() { "a stand-in for music" } else { "silence" };
        let reason = format!("no sound is given, so `{sampler}` reads {heard}");
        Self::listening(layout).standing_in(reason, Some("`-i FILE` gives it a sound"))
    }
}

/// The textures of one project, which its passes share.
#[derive(Default)]
pub struct Library {
    /// Each is kept under the names of its files, its shape, and whether it is flipped.
    loaded: HashMap<(Vec<String>, Shape, bool), Loaded>,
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
    ) -> Result<Loaded, Error> {
        let sampler = &wire.sampler;
        let path = wire.input.to_string();
        let ending = text::ending(&path);
        let is_flipped = wire.is_flipped.unwrap_or(shape == Shape::Flat);
        let noise = |cause: &str, hint| {
            let texture = stand_in::noise(shape, ending == "png");
            let texture = if is_flipped { flipped(texture) } else { texture };
            let reason = format!("{cause}, so `{sampler}` reads stand-in noise");
            Ok(Loaded::still(texture).standing_in(reason, hint))
        };

        match wire.input {
            Input::Sound(layout) => return Ok(Loaded::awaiting_sound(layout, sampler)),
            Input::Webcam => {
                return noise("there is no webcam", Some("`-i FILE` gives it a clip or a picture"));
            }
            _ => {}
        }

        let stock = Stock::at_path(&path).or(wire.stock);
        let names = match find(&wire.input, shape, files, from) {
            Ok(names) => names,
            Err(Missing { path: missing, .. }) if site::is_on_the_site(&path) => {
                if SOUND_ENDINGS.contains(&ending.as_str()) && shape == Shape::Flat {
                    return Ok(Loaded::awaiting_sound(SoundLayout::Analyser, sampler));
                }
                let cause = format!("cannot find `{missing}`");
                let hint = Some("`--media DIR` names a folder to look in");
                let known =
                    stock.and_then(|stock| Some((stock.title, self.stand_in(&stock, shape, is_flipped)?)));
                let Some((title, texture)) = known else { return noise(&cause, hint) };
                let reason = format!("{cause}, so `{sampler}` reads a stand-in for Shadertoy's {title}");
                return Ok(Loaded::still(texture).standing_in(reason, hint));
            }
            Err(Missing { error, .. }) if path.contains("{}") && shape == Shape::Cube => {
                return Err(Error::new(ErrorKind::Input, format!("the cube `{path}` lacks a face: {error}")));
            }
            Err(Missing { error, .. }) => return Err(error),
        };
        let key = (names, shape, is_flipped);
        if !self.loaded.contains_key(&key) {
            let loaded = match shape {
                Shape::Flat => read_flat(&key.0[0], is_flipped, stock, files)?,
                Shape::Cube => Loaded::still(read_cube(&key.0, is_flipped, files)?),
                Shape::Volume => {
                    let bytes = files.bytes(&key.0[0], site::MAX_VOLUME_BYTES)?;
                    Loaded::still(site::read_volume(&key.0[0], &bytes)?)
                }
            };
            self.loaded.insert(key.clone(), loaded);
        }
        Ok(self.loaded[&key].clone())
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

fn read_flat(
    name: &str,
    is_upright: bool,
    stock: Option<Stock>,
    files: &mut dyn Files,
) -> Result<Loaded, Error> {
    let playing = Some(Playing { name: name.to_owned(), is_upright });
    Ok(match files.medium(name)? {
        FileKind::Clip(blank) => Loaded { playing, ..Loaded::still(blank) },
        FileKind::Sound => Loaded { playing, ..Loaded::listening(SoundLayout::Analyser) },
        FileKind::Still(upright) => {
            let texture = if is_upright { upright } else { flipped(upright) };
            let has_one_channel = stock.is_some_and(|stock| stock.has_one_channel());
            Loaded::still(if has_one_channel { only_red(&texture) } else { texture })
        }
    })
}

fn read_cube(names: &[String], is_flipped: bool, files: &mut dyn Files) -> Result<Texture, Error> {
    let mut layers = Vec::new();
    for name in names {
        let upright = files.image(name)?;
        layers.push(if is_flipped { upright } else { flipped(upright) });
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
    let cube = Texture::shaped(Shape::Cube, [side, side, 6], Texels::Rgba8(texels.collect()));
    let originals = layers.iter().flat_map(Texture::originals).cloned().collect();
    Ok(cube.ok_or_else(|| too_many_texels(&names[0]))?.with_originals(originals))
}

/// Reverses the order of a flat image's rows. A cube or a volume is left as it is.
pub fn flipped(texture: Texture) -> Texture {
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
