//! From a scene and its bindings to a [`Shader`] that draws them.

use std::path::{Path, PathBuf};

use screentone_load::text::{MAX_JSON_BYTES, parse_json};
use screentone_scene::World;
use serde_json::Value;

use super::{Scene, refusal};
use crate::{Error, ErrorKind, Language, Loader, Shader, read};

/// A scene's format, with its quotes. A shader inside other JSON cannot hold this, since its own quotes are escaped.
const FORMAT: &str = "\"barocss-gpu-engine-scene\"";

/// Scenes.
impl Shader {
    /// Checks a scene and any bindings, both JSON, as [`bind`](crate::bind) does, and makes them ready to draw.
    ///
    /// A [`Renderer`](crate::Renderer) draws the result on the CPU as it does any shader, at 1280×720 unless it is
    /// given a size. The time moves each bound material, and the bindings alone give their values. A scene cannot be
    /// exported or inspected, and its [language](Self::language) is that of its materials.
    ///
    /// ```
    /// use screentone::{Renderer, Shader};
    ///
    /// let scene = Shader::scene("empty.json", r#"{
    ///     "format": "barocss-gpu-engine-scene", "version": 0, "id": "empty",
    ///     "coordinateSystem": "right-handed-y-up", "positionUnit": "scene", "background": [1, 0.5, 0],
    ///     "camera": { "eye": [0, 0, 4], "target": [0, 0, 0], "up": [0, 1, 0], "fovYDegrees": 50, "near": 1, "far": 9 },
    ///     "geometries": [], "materials": [], "nodes": []
    /// }"#, None)?;
    /// let image = Renderer::new(&scene)?.render(scene.inputs().set_size(1, 1)?)?;
    /// assert_eq!(image.rgba(), [255, 186, 0, 255]);
    /// # Ok::<(), screentone::Error>(())
    /// ```
    pub fn scene(name: &str, scene: &str, bindings: Option<&str>) -> Result<Self, Error> {
        let json = parse_json(name, scene)?;
        let bindings = bindings.map(|bindings| parse_json("bindings", bindings)).transpose()?;
        assemble(name, scene, &json, bindings.as_ref(), Vec::new())
    }

    /// As [`Self::scene`], from files.
    pub fn open_scene(scene: impl AsRef<Path>, bindings: Option<&Path>) -> Result<Self, Error> {
        let name = scene.as_ref().to_string_lossy();
        with_bindings_file(&name, &read::text(&name, read::open(scene.as_ref())?, MAX_JSON_BYTES)?, bindings)
    }

    /// Whether it is a [scene](Self::scene).
    pub fn is_scene(&self) -> bool {
        self.0.scene.is_some()
    }

    /// For each material that moves in a scene, words that say how soon it repeats.
    pub(crate) fn scene_periods(&self) -> Vec<String> {
        let periods = self.0.scene.iter().flat_map(|scene| scene.periods());
        periods
            .map(|(id, seconds)| format!("`{id}` repeats in {} s", (seconds * 1e3).round() / 1e3))
            .collect()
    }

    /// Whether time moves anything in it.
    #[doc(hidden)]
    pub fn has_clock(&self) -> bool {
        self.project().clock.is_some()
    }

    /// Fails if it is a scene, which cannot be `used` in some way.
    pub(crate) fn refuse_scene(&self, used: &str) -> Result<(), Error> {
        if self.is_scene() {
            let message = format!("`{}` is a scene, which cannot be {used}", self.name());
            return Err(Error::new(ErrorKind::Input, message));
        }
        Ok(())
    }
}

impl Loader {
    /// Takes a scene as well as a shader. With bindings, it takes only a scene.
    #[doc(hidden)]
    #[must_use]
    pub fn scenes(mut self, bindings: Option<&Path>) -> Self {
        self.scenes = bindings.map_or(Scenes::Unbound, |file| Scenes::Bound(file.to_owned()));
        self
    }
}

/// What a loader does with a scene.
#[derive(Clone, Debug, Default)]
pub(crate) enum Scenes {
    #[default]
    Refused,
    Unbound,
    /// Every source is a scene, and this file has its bindings.
    Bound(PathBuf),
}

impl Scenes {
    /// The scene that a source is, or `None` if it is to be loaded as a shader.
    pub fn load(&self, path: &Path, source: &str) -> Result<Option<Shader>, Error> {
        let name = &path.to_string_lossy();
        let refuse = |predicate| Err(Error::new(ErrorKind::Input, format!("`{name}` is {predicate}")));
        let is_named_as_shader = Language::of_file(path).is_some();
        let is_object = source.trim_start_matches('\u{feff}').trim_start().starts_with('{');
        match self {
            Self::Bound(_) if is_named_as_shader => refuse("a shader, and only a scene takes bindings"),
            Self::Bound(file) => with_bindings_file(name, source, Some(file)).map(Some),
            _ if is_named_as_shader || !is_object || !source.contains(FORMAT) => Ok(None),
            Self::Unbound => with_bindings_file(name, source, None).map(Some),
            Self::Refused => refuse(
                "a scene, and not a shader; `screentone render` draws it, and `screentone bind` checks it",
            ),
        }
    }
}

fn with_bindings_file(name: &str, source: &str, file: Option<&Path>) -> Result<Shader, Error> {
    let json = parse_json(name, source)?;
    let bindings = file.map(read::json_file).transpose()?;
    assemble(name, source, &json, bindings.as_ref(), Vec::from_iter(file.map(Path::to_owned)))
}

fn assemble(
    name: &str,
    source: &str,
    json: &Value,
    bindings: Option<&Value>,
    files: Vec<PathBuf>,
) -> Result<Shader, Error> {
    let scene = Scene::new(World::read(json, bindings).map_err(refusal)?)?;
    Ok(Shader::of_scene(scene.project(name, source), scene, files))
}
