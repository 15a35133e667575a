//! Finding a GPU, waiting for it, and catching the errors that it reports.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use wgpu::ErrorFilter;

use crate::Error;

/// A wait looks again after this share of the time that it has taken so far, within [`PAUSES`].
const PAUSE_SHARE: u32 = 16;
const PAUSES: [Duration; 2] = [Duration::from_micros(20), Duration::from_millis(10)];

/// An open GPU.
pub struct Device {
    pub(crate) wgpu: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    name: String,
    lost: Arc<OnceLock<String>>,
}

impl Device {
    /// The device that the whole process shares. It is opened at first use, and again once it has been lost.
    pub fn shared() -> Result<Arc<Self>, Error> {
        static SHARED: Mutex<Option<Arc<Device>>> = Mutex::new(None);
        static OWNER: AtomicU32 = AtomicU32::new(0);
        let process = std::process::id();
        let owner = OWNER.compare_exchange(0, process, Ordering::Relaxed, Ordering::Relaxed);
        if owner.is_err_and(|owner| owner != process) {
            let reason =
                "a driver cannot be used in a forked copy of a process that has used it; spawn a new process";
            return Err(Error::Refused(reason.to_owned()));
        }
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        match shared.as_ref().filter(|device| device.lost.get().is_none()) {
            Some(device) => Ok(device.clone()),
            None => Ok(shared.insert(Self::open()?).clone()),
        }
    }

    /// Opens the fastest adapter. wgpu's environment variables apply.
    pub fn open() -> Result<Arc<Self>, Error> {
        let flags = wgpu::InstanceFlags::empty();
        let descriptor =
            wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted)).map_err(|_| Error::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::FLOAT32_FILTERABLE,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let opened = pollster::block_on(adapter.request_device(&descriptor));
        let (wgpu, queue) = opened.map_err(|error| Error::Refused(error.to_string()))?;

        let lost = Arc::new(OnceLock::new());
        let noted = lost.clone();
        wgpu.set_device_lost_callback(move |reason, message| {
            let is_destroyed = reason == wgpu::DeviceLostReason::Destroyed;
            noted.get_or_init(|| if is_destroyed { "it was closed".into() } else { message });
        });
        let wgpu::AdapterInfo { name, backend, driver_info, .. } = adapter.get_info();
        let name = format!("{name}, through {backend} {driver_info}").trim_end().to_owned();
        Ok(Arc::new(Self { wgpu, queue, name, lost }))
    }

    /// The adapter and its driver, for people to read.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Loses the device on purpose, once its work is done.
    pub fn close(&self) {
        self.wgpu.destroy();
        // The loss is announced from here. A wait with no timeout and no index cannot fail.
        let _ = self.wgpu.poll(wgpu::PollType::wait_indefinitely());
    }

    /// Runs `work`. An error that wgpu reports meanwhile, which would otherwise be a panic, comes before its result.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        // An allocation that fails makes invalid whatever uses it, so the innermost is the cause.
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.wgpu.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        match (self.lost.get(), errors.into_iter().next()) {
            (Some(reason), _) => Err(Error::Lost(reason.clone())),
            (None, Some(error)) => Err(error.into()),
            (None, None) => result,
        }
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.wgpu.create_command_encoder(&Default::default())
    }

    /// Submits work. Call it inside [`Self::checked`], which finds the cause of a failure.
    pub(crate) fn submit(&self, encoder: Option<wgpu::CommandEncoder>) -> Result<(), Error> {
        let index = self.queue.submit(encoder.map(wgpu::CommandEncoder::finish));
        index.map(drop).ok_or_else(|| Error::Refused("a submission failed".into()))
    }

    /// Waits for a buffer to be mapped.
    ///
    /// An empty submission runs wgpu's callbacks. So does `Device::poll`, but that panics if the device is lost.
    pub(crate) fn wait(
        &self,
        mapped: &Receiver<Result<(), wgpu::BufferAsyncError>>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let start = Instant::now();
        let mut pause = Duration::ZERO;
        while !is_cancelled() {
            match mapped.recv_timeout(pause) {
                Ok(Ok(())) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => self.submit(None)?,
                _ => return Err(Error::Refused("the pixels could not be read back".into())),
            }
            pause = (start.elapsed() / PAUSE_SHARE).clamp(PAUSES[0], PAUSES[1]);
        }
        Err(Error::Cancelled)
    }

    pub(crate) fn buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let size = bytes as u64;
        self.wgpu.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn shader(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.wgpu.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub(crate) fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::ComputePipeline {
        self.wgpu.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    pub(crate) fn bind_group<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: &Vec<_> = &resources.into_iter().map(entry).collect();
        self.wgpu.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}
