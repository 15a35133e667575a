//! A project that draws one of a material's maps.

use std::sync::Arc;

use screentone_material::{Map, Normals};

use crate::text::suggestion;
use crate::{Error, ErrorKind, Project};

impl Project {
    /// The maps that it has, each once: the colour first, and none that only packs others. GLSL has none.
    pub fn maps(&self) -> impl Iterator<Item = Map> {
        Map::all()
            .filter(|&map| map != Map::Orm && self.material().is_some_and(|material| material.has_map(map)))
    }

    /// The same project with one of its maps as the picture.
    pub fn with_map(mut self, map: Map) -> Result<Self, Error> {
        let Some(material) = self.material() else {
            return Err(Error::new(
                ErrorKind::Input,
                format!("`{}` is GLSL, and only a material has maps", self.name),
            ));
        };
        if !material.has_map(map) {
            let needed = match map {
                Map::Normal => "a `height`".to_owned(),
                Map::Orm => "an `occlusion`, a `roughness` or a `metallic`".to_owned(),
                _ => format!("a line `{map}: …;`"),
            };
            let had: Vec<&str> = self.maps().map(Map::name).collect();
            let message = format!(
                "`{}` has no {map} map, which takes {needed} in the `@fragment` of an extended material; it has {}",
                self.name,
                had.join(", ")
            );
            return Err(Error::new(ErrorKind::Input, message));
        }
        self.pipeline.image.program = Arc::new(material.program_of(map, self.normals));
        Ok(Self { map: Some(map), ..self })
    }

    /// Applies the options that a material is loaded with.
    pub(crate) fn mapped(self, name: Option<&str>, normals: Normals) -> Result<Self, Error> {
        if !(0.0..=Normals::MAX_STRENGTH).contains(&normals.strength) {
            let most = Normals::MAX_STRENGTH;
            let message =
                format!("the strength of a normal map is from 0 to {most}, not {}", normals.strength);
            return Err(Error::new(ErrorKind::Input, message));
        }
        let project = Self { normals, ..self };
        let Some(name) = name else { return Ok(project) };
        let spelt = name.trim().to_ascii_lowercase().replace("colour", "color");
        let map = Map::all().find(|map| map.name() == spelt).ok_or_else(|| {
            let hint = suggestion(name, Map::all().map(Map::name));
            Error::new(ErrorKind::Input, format!("a material has no map `{name}`; {hint}"))
        })?;
        project.with_map(map)
    }
}
