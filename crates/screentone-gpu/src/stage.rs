//! A pass, compiled for the GPU.

use screentone_emit::wgsl::kernel::{self, Kernel, Target};
use screentone_emit::wgsl::{self, MAX_NESTING};
use screentone_ir::{Channel, Pass, SamplerId, Valid};
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, ShaderStages};

use crate::images::{self, Description, Images};
use crate::{Device, Error};

/// The format of the target that a fragment shader must have, though it stores its pixels elsewhere.
const CANVAS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

#[derive(Clone)]
enum Shader {
    Compute(wgpu::ComputePipeline),
    /// It keeps the largest target that it has needed.
    Fragment(wgpu::RenderPipeline, Option<wgpu::TextureView>),
}

/// Its clones share the compiled shader.
#[derive(Clone)]
pub struct Stage {
    shader: Shader,
    layouts: [wgpu::BindGroupLayout; 2],
    /// The samplers that the shader reads, and what is bound to each.
    channels: Vec<(SamplerId, Channel, wgpu::Sampler)>,
    tables: wgpu::Buffer,
}

impl Stage {
    pub fn new(device: &Device, pass: &Pass, target: Target) -> Result<Self, Error> {
        let kernel = kernel::write(pass, target);
        if kernel.module.nesting > MAX_NESTING {
            return Err(Error::TooDeep(kernel.module.nesting));
        }
        let layouts = layouts(device, &pass.program, &kernel, target);
        // naga and the driver recurse through the shader's blocks.
        let shader = stacker::grow(Valid::STACK_BYTES, || compile(device, &kernel, &layouts));
        let bound = kernel.module.samplers.iter().filter_map(|&id| {
            let channel = pass.channels[id.index()].as_ref()?;
            Some((id, channel.clone(), images::sampler(device, channel)))
        });
        let words = kernel::tables(&pass.program);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let tables = device.buffer(size_of_val(&words[..]), usage);
        device.queue.write_buffer(&tables, 0, bytemuck::cast_slice(&words));
        Ok(Self { shader, layouts, channels: bound.collect(), tables })
    }

    /// Takes the channels of a pass whose WGSL is the same.
    pub fn set_channels(&mut self, device: &Device, pass: &Pass) {
        for (id, channel, sampler) in &mut self.channels {
            let new = pass.channels[id.index()].as_ref().expect("the same samplers are bound");
            if (new.filter, new.wrap) != (channel.filter, channel.wrap) {
                *sampler = images::sampler(device, new);
            }
            *channel = new.clone();
        }
    }

    /// Makes the shader's two bind groups. `image` is what a buffer's pass draws to.
    pub fn bind(
        &self,
        device: &Device,
        images: &Images,
        [host, out]: [&wgpu::Buffer; 2],
        image: Option<&wgpu::TextureView>,
    ) -> [wgpu::BindGroup; 2] {
        let views: Vec<_> = self.channels.iter().map(|(_, channel, _)| images.view(channel)).collect();
        let channels = self.channels.iter().zip(&views).flat_map(|((id, _, sampler), view)| {
            wgsl::bindings(*id)
                .into_iter()
                .zip([BindingResource::TextureView(view), BindingResource::Sampler(sampler)])
        });
        let storage =
            [(kernel::OUT, out.as_entire_binding()), (kernel::TABLES, self.tables.as_entire_binding())];
        let image = image.map(|view| (kernel::IMAGE, BindingResource::TextureView(view)));
        [
            device.bind_group(&self.layouts[0], channels.chain([(0, host.as_entire_binding())])),
            device.bind_group(&self.layouts[1], storage.into_iter().chain(image)),
        ]
    }

    /// Records a run of the shader over this many columns and rows.
    pub fn encode(
        &mut self,
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        groups: &[wgpu::BindGroup; 2],
        [columns, rows]: [u32; 2],
    ) -> Result<(), Error> {
        match &mut self.shader {
            Shader::Compute(pipeline) => {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                let [across, down] = [columns, rows].map(|side| side.div_ceil(kernel::WORKGROUP_SIDE));
                pass.dispatch_workgroups(across, down, 1);
            }
            Shader::Fragment(pipeline, canvas) => {
                let target = wgpu::RenderPassColorAttachment {
                    view: enlarged(device, canvas, [columns, rows])?,
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
                };
                let descriptor =
                    wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
                let mut pass = encoder.begin_render_pass(&descriptor);
                pass.set_pipeline(pipeline);
                (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                pass.set_scissor_rect(0, 0, columns, rows);
                pass.draw(0..3, 0..1);
            }
        }
        Ok(())
    }
}

/// The canvas, made anew if it is smaller than `needed`.
fn enlarged<'a>(
    device: &Device,
    canvas: &'a mut Option<wgpu::TextureView>,
    needed: [u32; 2],
) -> Result<&'a wgpu::TextureView, Error> {
    let present = canvas.as_ref().map_or([0; 2], |view| [view.texture().width(), view.texture().height()]);
    let size = [0, 1].map(|axis| present[axis].max(needed[axis]));
    let view = match canvas.take() {
        Some(view) if size == present => view,
        _ => {
            let description = Description::flat(size, CANVAS_FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
            images::level(&description.create(device)?, 0)
        }
    };
    Ok(canvas.insert(view))
}

fn layouts(device: &Device, program: &Valid, kernel: &Kernel, target: Target) -> [wgpu::BindGroupLayout; 2] {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let mut inputs = vec![(0, buffer(BufferBindingType::Uniform))];
    for &id in &kernel.module.samplers {
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: images::view_dimension(program.samplers[id.index()].shape),
            multisampled: false,
        };
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        inputs.extend(wgsl::bindings(id).into_iter().zip([texture, sampler]));
    }
    let mut storage = vec![
        (kernel::OUT, buffer(BufferBindingType::Storage { read_only: false })),
        (kernel::TABLES, buffer(BufferBindingType::Storage { read_only: true })),
    ];
    if let Target::Buffer(precision) = target {
        let image = BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: images::buffer_format(precision),
            view_dimension: wgpu::TextureViewDimension::D2,
        };
        storage.push((kernel::IMAGE, image));
    }

    let visibility = if kernel.is_compute { ShaderStages::COMPUTE } else { ShaderStages::FRAGMENT };
    [inputs, storage].map(|bindings| {
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: &Vec<_> = &bindings.into_iter().map(entry).collect();
        device.wgpu.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    })
}

fn compile(device: &Device, kernel: &Kernel, layouts: &[wgpu::BindGroupLayout; 2]) -> Shader {
    let module = &device.shader(&kernel.module.text);
    let layout = device.wgpu.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &layouts.each_ref().map(Some),
        ..Default::default()
    });
    if kernel.is_compute {
        return Shader::Compute(device.compute_pipeline(module, Some(&layout)));
    }
    let entry_point = None;
    let compilation_options = wgpu::PipelineCompilationOptions::default();
    let pipeline = device.wgpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point,
            compilation_options: compilation_options.clone(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options,
            targets: &[Some(CANVAS_FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    Shader::Fragment(pipeline, None)
}
