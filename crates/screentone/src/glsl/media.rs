//! The images, cubes and volumes that a line such as `#iChannel0` names.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use screentone_glsl::Wire;
use screentone_ir::{Code, Original, Shape, Texels, Texture};

use super::files::{Files, Refusal, refusal};
use super::{project, stand_in};
use crate::text;

/// What may stand for the `{}` in the path of a cube.
const FACE_NAMES: [[&str; 6]; 4] = [
    ["e", "w", "u", "d", "n", "s"],
    ["east", "west", "up", "down", "north", "south"],
    ["px", "nx", "py", "ny", "pz", "nz"],
    ["posx", "negx", "posy", "negy", "posz", "negz"],
];
const VOLUME_HEADER_BYTES: usize = 20;
const MAX_VOLUME_BYTES: usize = 1 << 30;

/// An image and, if it is only a stand-in, why.
type Found = (Arc<Texture>, Option<Lack>);

/// Why a channel has a stand-in, and what the user can do about it.
pub struct Lack {
    pub reason: String,
    pub hint: Option<&'static str>,
}

#[derive(Default)]
pub struct Media {
    /// By files, shape and flip, so that passes share them.
    loaded: HashMap<(Vec<PathBuf>, Shape, bool), Arc<Texture>>,
    paths: BTreeSet<PathBuf>,
}

impl Media {
    /// The files that were read.
    pub fn into_paths(self) -> Vec<PathBuf> {
        self.paths.into_iter().collect()
    }

    pub fn load(&mut self, wire: &Wire, shape: Shape, disk: &Files, from: &str) -> Result<Found, Refusal> {
        let target = wire.target.as_str();
        let name = wire.sampler;
        let ending = Path::new(target).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_flipped = wire.is_flipped.unwrap_or(shape == Shape::Flat);
        let noise = |why: String, hint| {
            let texture = stand_in::noise(shape, ending == "png");
            Ok((
                Arc::new(if is_flipped { flipped(&texture) } else { texture }),
                Some(Lack { reason: format!("{why}, so `{name}` reads stand-in noise"), hint }),
            ))
        };
        let silence = || {
            let reason = format!("sound is not supported, so `{name}` reads silence");
            Ok((Arc::new(stand_in::silence()), Some(Lack { reason, hint: None })))
        };
        // The site's own media cannot be had, so they get a stand-in. The author's own can, so a typo is an error.
        let is_sites = is_on_the_site(target);
        match (target, ending.as_str()) {
            ("sound", _) if shape == Shape::Flat => return silence(),
            ("webcam", _) => return noise("a webcam is not supported".into(), None),
            (_, "mp3" | "ogg" | "wav" | "flac" | "webm" | "ogv" | "mp4" | "mov") if !is_sites => {
                return Err((
                    Code::Input,
                    format!("`{target}` is a video or a sound, which is not supported"),
                ));
            }
            (_, "mp3" | "ogg" | "wav" | "flac") if shape == Shape::Flat => return silence(),
            (_, "webm" | "ogv" | "mp4" | "mov") => {
                return noise(format!("`{target}` is a video, which is not supported"), None);
            }
            _ if project::is_source(target) => {
                return noise("cube-map passes are not supported".into(), None);
            }
            _ => {}
        }
        let find_all = |names: Vec<String>| {
            names.iter().map(|name| disk.media(name, from).ok_or(name.clone())).collect()
        };
        let found: Vec<Result<Vec<PathBuf>, String>> =
            file_sets(target, shape).into_iter().map(find_all).collect();
        let paths = match found.iter().find(|set| set.is_ok()).unwrap_or(&found[0]) {
            Ok(paths) => paths.clone(),
            Err(missing) if is_sites => {
                return noise(
                    format!("cannot find `{missing}`"),
                    Some("`--media DIR` names a folder to look in"),
                );
            }
            Err(_) if target.contains("{}") => {
                return Err(disk.not_found(&format!("the six faces of `{target}`"), from));
            }
            Err(missing) => return Err(disk.not_found(&format!("`{missing}`"), from)),
        };
        let key = (paths, shape, is_flipped);
        if !self.loaded.contains_key(&key) {
            self.paths.extend(key.0.iter().cloned());
            self.loaded.insert(key.clone(), Arc::new(read(&key.0, shape, is_flipped)?));
        }
        Ok((self.loaded[&key].clone(), None))
    }
}

/// Whether it is one of Shadertoy's own files, by its address or by the path that an export gives it.
fn is_on_the_site(target: &str) -> bool {
    const FOLDERS: [&str; 8] = [
        "media/a/",
        "media/ap/",
        "media/previz/",
        "presets/previz/",
        "presets/tex",
        "presets/cube",
        "presets/vid",
        "presets/mzk",
    ];
    let path = target.split_once("shadertoy.com/").map_or(target, |(_, path)| path);
    FOLDERS.iter().any(|folder| path.trim_start_matches('/').starts_with(folder))
}

/// The ways to name its files.
fn file_sets(target: &str, shape: Shape) -> Vec<Vec<String>> {
    if shape != Shape::Cube {
        vec![vec![target.to_owned()]]
    } else if target.contains("{}") {
        FACE_NAMES.map(|faces| faces.map(|face| target.replace("{}", face)).into()).into()
    } else {
        vec![site_faces(target)]
    }
}

/// The faces of one of Shadertoy's cubes are `a.png`, then `a_1.png` to `a_5.png`.
pub fn site_faces(first: &str) -> Vec<String> {
    let (stem, ending) = first.rsplit_once('.').unwrap_or((first, ""));
    let others = (1..6).map(|face| format!("{stem}_{face}.{ending}"));
    [first.to_owned()].into_iter().chain(others).collect()
}

fn read(paths: &[PathBuf], shape: Shape, is_flipped: bool) -> Result<Texture, Refusal> {
    if shape == Shape::Volume {
        return volume(&paths[0]);
    }
    let open = |path: &PathBuf| {
        let upright = Arc::unwrap_or_clone(crate::Texture::open(path).map_err(refusal)?.texture);
        Ok(if is_flipped { upright } else { flipped(&upright) })
    };
    let mut layers: Vec<Texture> = paths.iter().map(open).collect::<Result<_, Refusal>>()?;
    if shape == Shape::Flat {
        return Ok(layers.remove(0));
    }
    if is_flipped {
        layers.swap(2, 3);
    }
    let side = layers[0].width();
    if let Some((path, face)) = paths.iter().zip(&layers).find(|(_, face)| face.size() != [side, side, 1]) {
        let name = path.display();
        let width = face.width();
        let height = face.height();
        return Err((
            Code::Input,
            format!("the faces of a cube must be squares of one size, and `{name}` is {width}x{height}"),
        ));
    }
    let texels =
        layers.iter().flat_map(|face| (0..side.pow(2) as usize).map(|at| crate::texels::rgba8(face, at)));
    let cube = Texture::shaped(shape, [side, side, 6], Texels::Rgba8(texels.collect()));
    let originals = layers.iter().flat_map(Texture::originals).cloned().collect();
    Ok(cube.ok_or_else(|| too_large(&paths[0]))?.with_originals(originals))
}

/// A flat one with its rows in the other order. Any other is the same.
fn flipped(texture: &Texture) -> Texture {
    fn rows<T: Copy>(texels: &[T], width: u32) -> Vec<T> {
        texels.rchunks(width as usize).flatten().copied().collect()
    }
    let width = texture.width();
    let height = texture.height();
    let texels = match texture.texels() {
        Texels::Alpha8(texels) => Texels::Alpha8(rows(texels, width)),
        Texels::Rgba8(texels) => Texels::Rgba8(rows(texels, width)),
        Texels::Rgba16(texels) => Texels::Rgba16(rows(texels, width)),
    };
    let invert = |original: &Original| Original { is_inverted: !original.is_inverted, ..original.clone() };
    let originals = texture.originals().iter().map(invert).collect();
    Texture::new(width, height, texels).map_or_else(|| texture.clone(), |new| new.with_originals(originals))
}

fn too_large(path: &Path) -> Refusal {
    (
        Code::Budget,
        format!("`{}` has more texels than an image of {} a side", path.display(), Texture::MAX_SIDE),
    )
}

/// Shadertoy's format: `BIN`, a zero, three sides of 32 bits, a byte that counts the channels, three zeros, and then
/// a byte for each channel of each texel.
fn volume(path: &Path) -> Result<Texture, Refusal> {
    let name = path.to_string_lossy();
    let bytes =
        text::open(path).and_then(|file| text::read_bytes(&name, file, MAX_VOLUME_BYTES)).map_err(refusal)?;
    let refuse = |why: &str| (Code::Input, format!("`{name}` is not a volume in Shadertoy's format: {why}"));
    let (header, data) =
        bytes.split_at_checked(VOLUME_HEADER_BYTES).ok_or_else(|| refuse("it is too short"))?;
    let &[[b'B', b'I', b'N', _], width, height, depth, [channels @ 1..=4, 0, 0, 0]] = header.as_chunks().0
    else {
        return Err(refuse("it must start with `BIN`, and have one to four channels of 8 bits"));
    };
    let size = [width, height, depth].map(u32::from_le_bytes);
    if data.is_empty()
        || data.len() as u128 != size.iter().chain(&[channels.into()]).map(|&side| u128::from(side)).product()
    {
        return Err(refuse("its length does not fit its size"));
    }
    let texel = |given: &[u8]| std::array::from_fn(|at| given.get(at).copied().unwrap_or([0, 0, 0, 255][at]));
    let texels = Texels::Rgba8(data.chunks(channels.into()).map(texel).collect());
    Texture::shaped(Shape::Volume, size, texels).ok_or_else(|| too_large(path))
}
