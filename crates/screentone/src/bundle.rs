//! A shader as the web player takes it. The loader writes the bundle, and this module encodes its images.

use base64::prelude::{BASE64_STANDARD, Engine};
use half::f16;
use screentone_ir as ir;
use screentone_load::bundle::{self, Bundle, Image, Picture};

use crate::texels::write_png;
use crate::{Error, Inputs};

impl Inputs {
    /// The bundle that starts at these inputs. It is for the crate that publishes pages, which adds a poster.
    #[doc(hidden)]
    pub fn bundle(&self) -> Result<Bundle, Error> {
        self.shader.refuse_scene("published")?;
        bundle::write(&self.shown()?, &image)
    }
}

#[cfg(feature = "glsl")]
impl crate::Texture {
    /// The image as a bundle holds it. It is for the studio, whose browser cannot decode every kind of file.
    #[doc(hidden)]
    pub fn bundled(&self) -> Result<Image, Error> {
        image(&self.texture)
    }
}

#[cfg(feature = "glsl")]
impl crate::Shader {
    /// How a picture with no filter or wrap of its own is sampled: on the free input of this name, or else as
    /// [`Self::with_texture`] binds it. It is for the studio, which binds pictures to a bundle in the browser.
    #[doc(hidden)]
    pub fn sampling(&self, input: Option<&str>) -> (crate::Filter, crate::Wrap) {
        let project = self.project();
        let vacancy = project.vacant_inputs().find(|(name, _)| Some(*name) == input);
        let sampling = vacancy.map_or(project.sampling, |(_, sampling)| sampling);
        let filter = match sampling.filter {
            ir::Filter { levels: Some(_), .. } => crate::Filter::Mipmap,
            ir::Filter { magnify: ir::Blend::Linear, .. } => crate::Filter::Linear,
            _ => crate::Filter::Nearest,
        };
        let wrap = match sampling.wrap {
            ir::Wrap::Clamp => crate::Wrap::Clamp,
            ir::Wrap::Repeat => crate::Wrap::Repeat,
            ir::Wrap::Mirror => crate::Wrap::Mirror,
        };
        (filter, wrap)
    }
}

fn image(texture: &ir::Texture) -> Result<Image, Error> {
    let layers = texture.size()[2];
    #[cfg(feature = "glsl")]
    if let Some(picture) = crate::metadata::originals::picture(texture) {
        return Ok(Image { picture, layers });
    }
    if let ir::Texels::Rgba32(texels) = texture.texels() {
        let half = |float: &f32| f16::from_f32(float.clamp(f16::MIN.into(), f16::MAX.into())).to_le_bytes();
        let bytes: Vec<u8> = texels.as_flattened().iter().flat_map(half).collect();
        let size = [texture.width(), texture.height() * layers];
        return Ok(Image {
            picture: Picture::Floats { size, halves: BASE64_STANDARD.encode(bytes) },
            layers,
        });
    }
    let mut png = Vec::new();
    write_png(texture, &mut png)?;
    Ok(Image { picture: Picture::Whole { file: BASE64_STANDARD.encode(png) }, layers })
}
