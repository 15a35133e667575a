//! A material's maps.

use screentone_load::Project;

use crate::{Error, Inputs, Map, Shader};

/// Maps.
impl Shader {
    /// The maps that a material has: its colour, one for each further line of its `@fragment`, and the normal map if it
    /// has a height. [`Map::Orm`] only packs others, and is not listed. GLSL has none.
    pub fn maps(&self) -> impl Iterator<Item = Map> {
        self.project().maps()
    }

    /// The `out` variables that GLSL writes pictures to, as [`Loader::map`](crate::Loader::map) names them. The inks in
    /// `cmyk` are not listed, and a material has none.
    #[cfg(feature = "glsl")]
    pub fn outputs(&self) -> &[String] {
        self.project().units().last().map_or(&[], |unit| &unit.anatomy.pictures)
    }

    /// The name of the `out` variable that is the picture of GLSL, if it has one of its own.
    #[cfg(feature = "glsl")]
    pub fn output(&self) -> Option<&str> {
        let (name, _) = self.project().units().last()?.anatomy.output.as_ref()?;
        Some(name)
    }

    /// The map that has been chosen as its picture, by [`Self::with_map`] or [`Loader::map`](crate::Loader::map).
    pub fn map(&self) -> Option<Map> {
        self.project().map
    }

    /// The same material, with its images, drawing one of its maps. It needs a renderer of its own.
    ///
    /// ```
    /// use screentone::{Map, Renderer, Shader};
    ///
    /// let source = "@shader #slab { @profile extended; @fragment { color: #888; height: .5; } }";
    /// let slab = Shader::compile("slab.tone", source)?;
    /// for (map, expected) in [(Map::Height, [128, 128, 128, 255]), (Map::Normal, [128, 128, 255, 255])] {
    ///     let shader = slab.with_map(map)?;
    ///     assert_eq!(Renderer::new(&shader)?.render(shader.inputs().set_size(1, 1)?)?.rgba(), expected);
    /// }
    /// # Ok::<(), screentone::Error>(())
    /// ```
    pub fn with_map(&self, map: Map) -> Result<Self, Error> {
        Ok(self.with_project(self.project().clone().with_map(map)?))
    }

    /// The same material, whose next normal map has green pointing up.
    pub(crate) fn with_green_up(&self) -> Self {
        let mut project = self.project().clone();
        project.normals.is_directx = false;
        self.with_project(project)
    }

    pub(crate) fn with_project(&self, project: Project) -> Self {
        #[cfg(feature = "glsl")]
        let programme = self.programme().clone();
        #[cfg(not(feature = "glsl"))]
        let programme = ();
        self.rebound(project, programme)
    }
}

/// Maps.
impl Inputs {
    /// The same size, time and values, for [another map](Shader::with_map) of their material.
    pub fn with_map(&self, map: Map) -> Result<Self, Error> {
        let mut inputs = self.clone();
        inputs.shader = self.shader.with_map(map)?;
        Ok(inputs)
    }
}
