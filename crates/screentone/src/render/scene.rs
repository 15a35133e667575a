//! The engine that draws a scene.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use screentone_cpu::{self as cpu, Cancel, Frame, Keys};
use screentone_ir::Pipeline;

use super::engine::{Engine, cpu_error};
use crate::Error;
use crate::scene::Scene;

/// A scene has no buffers, images or keyboard, so all that it does is to draw.
pub struct Raster(screentone_raster::Renderer);

impl Raster {
    pub fn new(scene: &Scene, backend: cpu::Backend, alpha: bool) -> Result<Self, cpu::Error> {
        screentone_raster::Renderer::new(scene.world.clone(), &scene.materials(), backend, alpha).map(Self)
    }
}

impl Engine for Raster {
    fn reset(&mut self, _: &[[u32; 2]]) -> Result<(), Error> {
        Ok(())
    }

    fn bind(&mut self, _: &Pipeline) -> Result<(), Error> {
        Ok(())
    }

    fn kernels_compiled(&self) -> u64 {
        self.0.kernels_compiled()
    }

    fn press(&mut self, _: &Keys) -> Result<(), Error> {
        Ok(())
    }

    fn draw_buffer(&mut self, _: usize, _: &[u32], _: &AtomicU64, _: &Cancel) -> Result<(), Error> {
        unreachable!("a scene has no buffers")
    }

    fn draw(&mut self, frame: Frame, rows: Range<u32>, out: &mut [u8], stop: &Cancel) -> Result<(), Error> {
        self.0.draw(frame, rows, out, stop).map_err(|error| cpu_error(&error))
    }
}
