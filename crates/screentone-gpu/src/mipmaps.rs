//! Making a buffer's mip levels.

use screentone_emit::wgsl::kernel::storage_format;
use screentone_ir::Precision;
use wgpu::BindingResource::TextureView;

use crate::{Device, Error, images};

/// As the shader has it.
const WORKGROUP_SIDE: u32 = 8;

/// Makes the mip levels of buffers of one precision.
pub struct Halver(wgpu::ComputePipeline);

impl Halver {
    pub fn new(device: &Device, precision: Precision) -> Self {
        let format = storage_format(precision);
        let wgsl =
            format!("alias Level = texture_storage_2d<{format}, write>;\n{}", include_str!("mipmaps.wgsl"));
        Self(device.compute_pipeline(&device.shader(&wgsl), None))
    }

    /// Makes the other levels from the first. It does not wait for them.
    pub fn update(&self, device: &Device, texture: &wgpu::Texture) -> Result<(), Error> {
        let mut encoder = device.encoder();
        let layout = self.0.get_bind_group_layout(0);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.0);
        for level in 1..texture.mip_level_count() {
            let views = [level - 1, level].map(|level| images::level(texture, level));
            pass.set_bind_group(
                0,
                &device.bind_group(&layout, (0..).zip(views.iter().map(TextureView))),
                &[],
            );
            let size = texture.size().mip_level_size(level, texture.dimension());
            pass.dispatch_workgroups(
                size.width.div_ceil(WORKGROUP_SIDE),
                size.height.div_ceil(WORKGROUP_SIDE),
                1,
            );
        }
        drop(pass);
        device.submit(Some(encoder))
    }
}
