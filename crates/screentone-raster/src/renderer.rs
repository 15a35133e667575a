//! Drawing rows of a scene's picture on many threads.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use screentone_cpu::{Backend, Cancel, Error, Frame, Pixel, Resolve, Resolver};
use screentone_ir::Encoding;
use screentone_scene::World;

use crate::area::Area;
use crate::shading::{Material, Scratch, Shader};
use crate::tile::{Tile, opaque};
use crate::view::{Grid, View};
use crate::visibility::{Visibility, sift};

/// The most samples on a side of a tile, whose depths and colours should stay in the second-level cache.
const TILE_SIDE: usize = 128;

/// A world with its materials compiled.
pub struct Renderer {
    world: Arc<World>,
    shaders: Vec<Shader>,
    alpha: bool,
    /// The view of the last picture, which serves all its bands, and every frame of a film.
    view: Option<View>,
}

impl Renderer {
    /// Takes a material for each of [`World::bound`]. With `alpha`, the background is transparent.
    pub fn new(
        world: Arc<World>,
        materials: &[Material],
        backend: Backend,
        alpha: bool,
    ) -> Result<Self, Error> {
        let shaders = materials.iter().map(|material| Shader::new(material, backend));
        Ok(Self { world, shaders: shaders.collect::<Result<_, _>>()?, alpha, view: None })
    }

    /// How many kernels it has compiled.
    pub fn kernels_compiled(&self) -> u64 {
        self.shaders.iter().map(Shader::kernels_compiled).sum()
    }

    /// Draws some rows, counted from the top, on the present rayon pool. The frame's uniforms are those of each material
    /// in turn, and its pixels are plain bytes unless it is to be resolved.
    ///
    /// # Panics
    /// If the uniforms or `out` do not fit.
    pub fn draw(
        &mut self,
        frame: Frame,
        rows: Range<u32>,
        out: &mut [u8],
        cancel: &Cancel,
    ) -> Result<(), Error> {
        let resolve =
            frame.resolve.unwrap_or(Resolve { samples: 1, alpha: self.alpha, pixel: Pixel::Rounded8 });
        let grid = Grid {
            size: [frame.width, frame.height].map(|side| side * resolve.samples),
            aspect: f64::from(frame.apparent[0]) / f64::from(frame.apparent[1]),
        };
        let view = match self.view.take().filter(|view| view.grid == grid) {
            Some(view) => view,
            None => View::new(&self.world, grid, cancel)?,
        };
        let view = self.view.insert(view);
        let top = (frame.height - 1 - rows.start) as i32;
        let pixels = Area { low: [0, (frame.height - rows.end) as i32], high: [frame.width as i32 - 1, top] };
        let band = Band {
            world: &self.world,
            shaders: &self.shaders,
            view,
            frame,
            resolve,
            pixels,
            out: Mutex::new(Out { bytes: out, pixels_done: 0 }),
            cancel,
        };
        let quads = Area { low: pixels.low.map(|low| low & !1), high: pixels.high.map(|high| high | 1) };
        band.draw(quads, &Vec::from_iter(0..view.triangles.len() as u32))
    }
}

/// Some rows that are being drawn.
struct Band<'a> {
    world: &'a World,
    shaders: &'a [Shader],
    view: &'a View,
    frame: Frame<'a>,
    resolve: Resolve,
    pixels: Area,
    out: Mutex<Out<'a>>,
    cancel: &'a Cancel,
}

struct Out<'a> {
    bytes: &'a mut [u8],
    pixels_done: usize,
}

impl Band<'_> {
    /// Draws whole quads, in which nothing but the candidates can show.
    fn draw(&self, quads: Area, candidates: &[u32]) -> Result<(), Error> {
        if self.cancel.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let samples = quads.samples(self.resolve.samples);
        let candidates = sift(&self.view.triangles, candidates, samples);
        if samples.longer_side() > TILE_SIDE {
            let [first, second] = quads.halves();
            let (first, second) =
                rayon::join(|| self.draw(first, &candidates), || self.draw(second, &candidates));
            return first.and(second);
        }
        let far = self.world.camera.far;
        let visibility = Visibility::new(&self.view.triangles, &candidates, samples, far, self.cancel)?;
        let background = if self.resolve.alpha { [0.0; 4] } else { opaque(self.world.background) };
        let mut tile = Tile::new(self.world, quads, self.resolve.samples, background);
        tile.paint(self.world, self.view, &visibility);
        self.shade(&mut tile)?;
        self.store(&tile, quads.within(self.pixels).expect("every quad has a pixel in the band"));
        Ok(())
    }

    fn shade(&self, tile: &mut Tile) -> Result<(), Error> {
        if tile.quads.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let mut scratch = Scratch::new()?;
        let mut uniforms = self.frame.uniforms;
        for (shader, quads) in self.shaders.iter().zip(&tile.quads) {
            let words = uniforms.split_off(..shader.words).expect("each material has its words");
            shader.shade(quads, words, &mut scratch, &mut tile.colours, self.cancel)?;
        }
        Ok(())
    }

    /// Averages the samples of these pixels of a tile, and puts them in the band.
    fn store(&self, tile: &Tile, pixels: Area) {
        let [width, height] = pixels.size();
        let left = pixels.low[0];
        let mut resolver = Resolver::new(self.resolve, Encoding::Linear, width).starting_at(left as u32);
        let mut floats = Vec::with_capacity(width * height);
        for plane in 0..self.resolve.samples.pow(2) as usize {
            floats.clear();
            for row in (pixels.low[1]..=pixels.high[1]).rev() {
                let colours = &tile.colours[tile.place(plane, [left, row])..][..width];
                floats.extend(colours.iter().map(|colour| colour.map(f32::to_le_bytes)));
            }
            resolver.gather(bytemuck::cast_slice(&floats));
        }
        let pixel_bytes = self.resolve.pixel.bytes();
        let mut bytes = vec![0; width * height * pixel_bytes];
        let top = self.frame.height as usize - 1 - pixels.high[1] as usize;
        resolver.store(top..top + height, &mut bytes);

        let band_width = self.frame.width as usize;
        let mut out = self.out.lock().unwrap_or_else(PoisonError::into_inner);
        let lines = out.bytes.chunks_exact_mut(band_width * pixel_bytes);
        let lines = lines.skip((self.pixels.high[1] - pixels.high[1]) as usize);
        for (line, part) in lines.zip(bytes.chunks_exact(width * pixel_bytes)) {
            line[left as usize * pixel_bytes..][..part.len()].copy_from_slice(part);
        }
        let rows_before = out.pixels_done / band_width;
        out.pixels_done += width * height;
        if let Some(rows_drawn) = self.frame.rows_drawn {
            rows_drawn.fetch_add((out.pixels_done / band_width - rows_before) as u64, Ordering::Relaxed);
        }
    }
}
