//! Runs a material at any UVs, on the CPU back end.
//!
//! The material's program is rewritten to read its place from a buffer, which is filled with quads of UVs. Each quad is
//! of one face, as on a GPU, so a derivative never reaches across an edge.

use std::sync::Arc;

use screentone_cpu::{Backend, Cancel, Error, Format, Frame, Options, Renderer, Surface};
use screentone_ir::{
    Block, Channel, Expr, Filter, Function, Input, Lookup, Op, Pass, Program, Sampler, SamplerId, Source,
    Stmt, Type, Valid, Value, Wrap,
};

/// The pixels on a side of the buffer. It and the colours drawn from it should stay in the second-level cache.
const SIDE: usize = 64;
const QUADS_IN_ROW: usize = SIDE / 2;

/// Linear red, green and blue, and then alpha.
pub type Colour = [f32; 4];

/// A material that reads no images.
#[derive(Clone, Debug)]
pub struct Material {
    /// What it does at a pixel of a flat picture.
    pub program: Arc<Valid>,
    /// The size of the picture that it takes itself to be in. UVs from 0 to 1 cover that picture.
    pub size: [u32; 2],
    /// Whether it is read at the fractions of the UVs.
    pub repeats: bool,
}

/// The samples of 2×2 pixels, of which one face is seen at some. They are bottom left, bottom right, top left, top right.
pub struct Quad {
    pub uvs: [[f32; 2]; 4],
    /// For each sample at which the face is seen, where its colour goes.
    pub places: [Option<u32>; 4],
}

/// A compiled material.
pub struct Shader {
    renderer: Renderer,
    /// How many words its uniforms take.
    pub words: usize,
}

/// The memory that shading works in.
pub struct Scratch {
    /// The first stands in for the keyboard, which a back end expects before any buffer.
    surfaces: [Surface; 2],
    colours: Vec<[[u8; 4]; 4]>,
}

impl Scratch {
    pub fn new() -> Result<Self, Error> {
        let surface = |side| Surface::new([side; 2], false).map_err(|_| Error::NoMemory);
        Ok(Self { surfaces: [surface(1)?, surface(SIDE as u32)?], colours: vec![[[0; 4]; 4]; SIDE * SIDE] })
    }
}

impl Shader {
    pub fn new(material: &Material, backend: Backend) -> Result<Self, Error> {
        let mut program = Program::clone(&material.program);
        assert!(program.samplers.is_empty(), "the material reads no images");
        program.samplers.push(Sampler { name: "uvs".into(), ..Sampler::default() });
        for Function { body, types, .. } in &mut program.functions {
            let mut redirect = Redirect { size: material.size, repeats: material.repeats, types };
            body.rewrite_lets(&mut |expr, before| {
                if let Expr::Input(input) = *expr {
                    *expr = redirect.input(input, before);
                }
            });
        }
        let words = program.uniforms.iter().map(|uniform| uniform.len as usize).sum();
        let program = Arc::new(program.validate().map_err(|_| Error::TooLarge)?);
        let uvs = Channel { source: Source::Buffer(0), filter: Filter::NEAREST, wrap: Wrap::Clamp };
        let options = Options { backend, format: Format::Float, ..Options::default() };
        Ok(Self { renderer: Renderer::new(&Pass { program, channels: vec![Some(uvs)] }, options)?, words })
    }

    pub fn kernels_compiled(&self) -> u64 {
        self.renderer.kernels_compiled()
    }

    /// Puts the colours of some quads in their places. A surface is opaque, whatever alpha its material has.
    pub fn shade(
        &self,
        quads: &[Quad],
        words: &[u32],
        scratch: &mut Scratch,
        colours: &mut [Colour],
        cancel: &Cancel,
    ) -> Result<(), Error> {
        for batch in quads.chunks(QUADS_IN_ROW * QUADS_IN_ROW) {
            let texels = scratch.surfaces[1].texels_mut();
            for (number, quad) in batch.iter().enumerate() {
                for (pixel, [u, v]) in pixels_of(number).into_iter().zip(quad.uvs) {
                    texels[pixel] = [u, v, 0.0, 0.0];
                }
            }
            let rows = 2 * batch.len().div_ceil(QUADS_IN_ROW);
            let frame = Frame { surfaces: &scratch.surfaces, ..Frame::new(SIDE as u32, SIDE as u32, words) };
            let drawn = &mut scratch.colours[..rows * SIDE];
            self.renderer.draw_on(1, frame, 0..rows as u32, bytemuck::cast_slice_mut(drawn), cancel)?;
            for (number, quad) in batch.iter().enumerate() {
                for (pixel, place) in pixels_of(number).into_iter().zip(quad.places) {
                    let Some(place) = place else { continue };
                    let [red, green, blue, _] = drawn[pixel].map(f32::from_le_bytes);
                    colours[place as usize] = [red, green, blue, 1.0];
                }
            }
        }
        Ok(())
    }
}

/// Where the samples of a batch's quad are in the buffer, whose top row is first.
fn pixels_of(quad: usize) -> [usize; 4] {
    let top_left = 2 * (quad / QUADS_IN_ROW * SIDE + quad % QUADS_IN_ROW);
    [top_left + SIDE, top_left + SIDE + 1, top_left, top_left + 1]
}

/// Makes a function take its size as given, and its place from the UV that the first sampler holds for the pixel.
struct Redirect<'a> {
    size: [u32; 2],
    repeats: bool,
    types: &'a mut Vec<Type>,
}

impl Redirect<'_> {
    fn input(&mut self, input: Input, before: &mut Block) -> Expr {
        let axis = usize::from(matches!(input, Input::Y | Input::Height));
        let side = Expr::Const((self.size[axis] as f32).to_bits());
        if matches!(input, Input::Width | Input::Height) {
            return side;
        }
        let xy = [Input::X, Input::Y].map(|coordinate| {
            let centre = self.define(Type::F32, Expr::Input(coordinate), before);
            self.define(Type::I32, Expr::Op(Op::Convert(Type::I32), vec![centre]), before)
        });
        let level = self.define(Type::I32, Expr::Const(0), before);
        let results = [(); 4].map(|()| self.fresh(Type::F32));
        let lookup = Box::new(Lookup::Texel { xy: xy.into(), level });
        before.push(Stmt::Sample { sampler: SamplerId(0), lookup, results }, None);
        let mut share = results[axis];
        if self.repeats {
            share = self.define(Type::F32, Expr::Op(Op::Fract, vec![share]), before);
        }
        Expr::Op(Op::Mul, vec![share, self.define(Type::F32, side, before)])
    }

    fn fresh(&mut self, ty: Type) -> Value {
        self.types.push(ty);
        Value(self.types.len() as u32 - 1)
    }

    fn define(&mut self, ty: Type, expr: Expr, block: &mut Block) -> Value {
        let value = self.fresh(ty);
        block.push(Stmt::Let(value, expr), None);
        value
    }
}
