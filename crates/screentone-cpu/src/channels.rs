//! The images that are bound to a pass, which its kernel takes as arguments.

use std::sync::Arc;

use screentone_ir::{Pass, SamplerId, Type};

use crate::lower::{Header, Image, Purpose, Recipe, Store};
use crate::memory::Records;
use crate::plane::Plane;
use crate::tape::{Inputs, Plan};
use crate::texture::Upload;
use crate::{Frame, Options, Surface};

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

    /// Prepares each new texture as the one that it replaces was prepared, since a clip's frames are all read alike.
    pub fn follow(&mut self, before: Self) {
        for (upload, before) in self.uploads.iter_mut().zip(before.uploads) {
            // An upload that was kept is shared with `before`, and so is skipped.
            if let Some(upload) = upload.as_mut().and_then(Arc::get_mut)
                && let Some(before) = before.and_then(Arc::into_inner)
            {
                upload.follow(before);
            }
        }
    }

    /// What a kernel for these channels is made from.
    pub fn recipe(&self, options: Options, purpose: Purpose) -> Recipe<'_> {
        Recipe::new(&self.pass.program, &self.images, options, purpose)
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

    /// Runs a plan's frame stage on the [frame's inputs](Self::frame_words), and gives it the planes that are laid out.
    pub fn inputs<'a>(&'a self, plan: &'a Plan, words: &[u32], surfaces: &'a [Surface]) -> Inputs<'a> {
        plan.run_frame(words, |plane, is_needed| self.records(plane, surfaces, is_needed))
    }

    /// The contents of a plane, if it is laid out. It is laid out now if it `is_needed`.
    pub fn records<'a>(
        &'a self,
        plane: Plane,
        surfaces: &'a [Surface],
        is_needed: bool,
    ) -> Option<Records<'a>> {
        let bytes = match plane {
            Plane::Surface(surface) => surfaces[surface as usize].bytes(),
            Plane::Texture { sampler, levels, packing } => {
                self.upload(sampler).plane(levels, packing, is_needed)?
            }
        };
        Some(Records::new(bytes, plane.packing()))
    }

    /// Lays out one of a plan's planes, which a tile lacked. That is never a surface.
    pub fn lay_out(&self, plan: &Plan, plane: u32) {
        self.records(plan.data.planes[plane as usize], &[], true);
    }

    fn upload(&self, sampler: SamplerId) -> &Upload {
        self.uploads[sampler.index()].as_ref().expect("a plane names only a sampler that has a texture")
    }
}
