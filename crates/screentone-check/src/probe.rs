//! Rewrites a program so that it can be drawn at any grid of points, rather than only at the centres of its pixels.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use screentone_cpu::{Cancel, Error, Format, Frame, Options, Renderer};
use screentone_ir::{Block, Expr, Function, Input, Op, Pass, Program, Stmt, Type, Uniform, UniformId, Value};

const ONE: u32 = 1f32.to_bits();

/// Colours as a picture stores them, in rows from the top.
#[derive(Clone)]
pub struct Slice {
    pub columns: usize,
    pub colours: Vec<[u8; 4]>,
}

/// A grid of points in the picture. The first is at `origin`, in pixels from the bottom left.
#[derive(Clone, Copy)]
pub struct Grid {
    pub points: [u32; 2],
    pub origin: [f64; 2],
    pub pitch: [f64; 2],
}

pub struct Probe {
    renderer: Renderer,
    is_transposed: bool,
}

impl Probe {
    /// A transposed probe draws the picture's columns as rows, which fill a vector far better.
    pub fn new(pass: &Pass, is_transposed: bool) -> Result<Self, Error> {
        let mut program = unwrapped(&pass.program);
        if program.encoding.is_of_material() {
            harden(&mut program);
        }
        let window = UniformId(program.uniforms.len() as u32);
        // The check looks just past the end of a period, where the uniforms leave their declared bounds.
        for uniform in &mut program.uniforms {
            uniform.bounds = None;
        }
        program.uniforms.push(Uniform { name: "window".into(), ty: Type::F32, len: 6, bounds: None });
        for Function { body, types, .. } in &mut program.functions {
            let mut redirect = Redirect { window, is_transposed, types };
            body.rewrite_lets(&mut |expr, before| redirect.expr(expr, before));
        }
        // GLSL's alpha is often left unset, and is not shown unless it is asked for.
        let format = if program.encoding.is_of_material() { Format::Rgba8WithAlpha } else { Format::Rgba8 };
        let program = Arc::new(program.validate().map_err(|_| Error::TooLarge)?);
        let pass = Pass { program, channels: pass.channels.clone() };
        let options = Options { format, ..Options::default() };
        Ok(Self { renderer: Renderer::new(&pass, options)?, is_transposed })
    }

    pub fn draw(&self, size: [u32; 2], words: &[u32], grid: Grid, cancel: &Cancel) -> Result<Slice, Error> {
        let window = [grid.origin, grid.pitch, size.map(f64::from)];
        let window = window.as_flattened().iter().map(|&number| (number as f32).to_bits());
        let words: Vec<u32> = words.iter().copied().chain(window).collect();
        let [columns, rows] = if self.is_transposed { [grid.points[1], grid.points[0]] } else { grid.points };
        let mut colours = vec![[0; 4]; columns as usize * rows as usize];
        self.renderer.draw(Frame::new(columns, rows, &words), 0..rows, colours.as_flattened_mut(), cancel)?;
        Ok(Slice { columns: columns as usize, colours })
    }
}

/// The program without each `fract(uv_u)` and `fract(uv_v)`, and without a clamp of either to the picture. They change
/// nothing inside the picture, and would hide how the formula carries on outside it.
pub fn unwrapped(program: &Program) -> Program {
    let mut program = program.clone();
    for function in &mut program.functions {
        let mut leaves = FxHashMap::default();
        let mut shares = FxHashMap::default();
        for stmt in &mut function.body {
            let Stmt::Let(value, expr) = stmt else { continue };
            let share = match &*expr {
                Expr::Input(_) | Expr::Const(_) => {
                    leaves.insert(*value, expr.clone());
                    continue;
                }
                Expr::Op(op, operands) => {
                    let leaves = Vec::from_iter(operands.iter().map(|operand| leaves.get(operand)));
                    match (op, &leaves[..]) {
                        (Op::Div, [Some(Expr::Input(place)), Some(Expr::Input(side))]) => {
                            matches!((place, side), (Input::X, Input::Width) | (Input::Y, Input::Height))
                                .then_some(&*expr)
                        }
                        (Op::Fract, _) | (Op::Clamp, [_, Some(Expr::Const(0)), Some(Expr::Const(ONE))]) => {
                            shares.get(&operands[0])
                        }
                        _ => None,
                    }
                }
                _ => None,
            };
            if let Some(share) = share.cloned() {
                *expr = share.clone();
                shares.insert(*value, share);
            }
        }
    }
    program
}

/// Makes a material's `aastep` a hard step. Its fade depends on which pixels are paired, and so differs a little
/// between two ends that do meet.
fn harden(program: &mut Program) {
    for stmt in program.functions.iter_mut().flat_map(|function| &mut function.body) {
        if let Stmt::Let(_, expr @ Expr::Op(Op::DerivativeX | Op::DerivativeY, _)) = stmt {
            *expr = Expr::Const(0);
        }
    }
}

/// Makes a function take its place and its size from `window`: the origin, the pitch, then the size.
struct Redirect<'a> {
    window: UniformId,
    is_transposed: bool,
    types: &'a mut Vec<Type>,
}

impl Redirect<'_> {
    fn expr(&mut self, expr: &mut Expr, before: &mut Block) {
        let mut define = |expr| {
            let value = Value(self.types.len() as u32);
            self.types.push(Type::F32);
            before.push(Stmt::Let(value, expr), None);
            value
        };
        match expr {
            Expr::Input(Input::Width) => *expr = Expr::Uniform(self.window, 4),
            Expr::Input(Input::Height) => *expr = Expr::Uniform(self.window, 5),
            Expr::Input(input) => {
                let axis = u32::from(*input == Input::Y);
                let drawn = if (axis == 1) == self.is_transposed { Input::X } else { Input::Y };
                let operands = vec![define(Expr::Input(drawn)), define(Expr::Const(0.5f32.to_bits()))];
                let operands =
                    vec![define(Expr::Op(Op::Sub, operands)), define(Expr::Uniform(self.window, 2 + axis))];
                let operands =
                    vec![define(Expr::Op(Op::Mul, operands)), define(Expr::Uniform(self.window, axis))];
                *expr = Expr::Op(Op::Add, operands);
            }
            Expr::Op(op @ Op::DerivativeX, _) if self.is_transposed => *op = Op::DerivativeY,
            Expr::Op(op @ Op::DerivativeY, _) if self.is_transposed => *op = Op::DerivativeX,
            _ => {}
        }
    }
}
