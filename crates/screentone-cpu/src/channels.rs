//! The images that are bound to a pass, which its kernel takes as arguments.

use std::sync::Arc;

use screentone_ir::{Pass, SamplerId, Type};

use crate::kernel::Plane;
use crate::lower::{Content, Header, Image, Store};
use crate::memory::Words;
use crate::tape::Plan;
use crate::texture::Upload;
use crate::{Frame, Surface};

/// A pass with its textures uploaded. Each list has an entry for each sampler.
pub struct Channels {
    pub pass: Pass,
    pub images: Vec<Option<Image>>,
    uploads: Vec<Option<Arc<Upload>>>,
}

impl Channels {
    /// A channel that is as it was in `before` keeps its upload.
    pub fn new(pass: &Pass, before: Option<&Self>) -> Self {
        assert_eq!(pass.channels.len(), pass.program.samplers.len(), "each sampler has a channel entry");
        let images = Image::for_pass(pass);
        let upload = |sampler: usize| {
            let channel = &pass.channels[sampler];
            if let Some(before) = before
                && before.pass.channels[sampler] == *channel
            {
                return before.uploads[sampler].clone();
            }
            Some(Arc::new(Upload::new(channel.as_ref()?.texture()?, images[sampler]?)))
        };
        let uploads = (0..images.len()).map(upload).collect();
        Self { pass: pass.clone(), images, uploads }
    }

    /// The images, with what is known of each colour channel that `plan` reads from the textures that are bound now.
    /// It is `None` unless knowing that would save a gather.
    pub fn specialised(&self, plan: &Plan) -> Option<Vec<Option<Image>>> {
        let mut images = self.images.clone();
        let mut needed = Vec::new();
        let mut saves = false;
        for plane in plan.planes_read() {
            let Plane::Pairs(sampler, channel) = plane else { continue };
            let content = self.upload(sampler).content(channel);
            images[sampler.index()].as_mut()?.contents[usize::from(channel)] = content;
            saves |= matches!(content, Content::Flat(_)) || needed.contains(&(sampler, content));
            needed.push((sampler, content));
        }
        saves.then_some(images)
    }

    /// Lays out now what `plan` reads, so that the first frame takes no longer than any other.
    pub fn lay_out(&self, plan: &Plan) {
        for plane in plan.planes_read().filter(|plane| !matches!(plane, Plane::Surface(_))) {
            self.words(plane, &[]);
        }
    }

    /// The frame's inputs, as [`Leaf::Word`](crate::kernel::Leaf::Word) numbers them. Uniforms are held to the bounds
    /// that the optimiser relied on.
    pub fn frame_words(&self, frame: &Frame) -> Vec<u32> {
        let uniforms = self.pass.program.uniforms.iter();
        let components = uniforms.flat_map(|uniform| std::iter::repeat_n(uniform, uniform.len as usize));
        assert_eq!(components.clone().count(), frame.uniforms.len(), "each uniform component has a value");
        let bounded =
            components.zip(frame.uniforms).map(|(uniform, &bits)| match (uniform.ty, uniform.bounds) {
                (Type::F32, Some((low, high))) => {
                    let above = std::cmp::max_by(f32::from_bits(bits), low, f32::total_cmp);
                    std::cmp::min_by(above, high, f32::total_cmp).to_bits()
                }
                _ => bits,
            });
        let size = frame.apparent.map(|side| (side as f32).to_bits());
        size.into_iter().chain(bounded).chain(self.headers(frame.surfaces)).collect()
    }

    /// The words of each sampler's [`Header`].
    fn headers(&self, surfaces: &[Surface]) -> impl Iterator<Item = u32> {
        let header = |(image, upload): (&Option<Image>, &Option<Arc<Upload>>)| match (image, upload) {
            (_, Some(upload)) => upload.header(),
            (Some(Image { store: Store::Surface(surface), .. }), _) => surfaces[*surface as usize].header(),
            _ => Header::default(),
        };
        self.images.iter().zip(&self.uploads).map(header).flat_map(Header::words)
    }

    /// The contents of a plane.
    pub fn words<'a>(&'a self, plane: Plane, surfaces: &'a [Surface]) -> Words<'a> {
        let bytes = match plane {
            Plane::Surface(surface) => surfaces[surface as usize].bytes(),
            Plane::Texels(sampler) => self.upload(sampler).texels(),
            Plane::Pairs(sampler, channel) => self.upload(sampler).pairs(channel),
        };
        Words::new(bytes, plane.stride())
    }

    fn upload(&self, sampler: SamplerId) -> &Upload {
        self.uploads[sampler.index()].as_ref().expect("a plane names only a sampler that has a texture")
    }
}
