//! A program as GLSL ES 3.00 or WGSL, for machines to read.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.

#![forbid(unsafe_code)]

pub mod glsl;
mod text;
pub mod wgsl;

use screentone_ir::{Expr, Stmt, Valid, walk};

/// Says for each of a program's uniforms whether anything reads it.
pub fn uniforms_read(program: &Valid) -> Vec<bool> {
    let mut is_read = vec![false; program.uniforms.len()];
    with_stack(|| {
        for function in &program.functions {
            walk(&function.body, &mut |stmt| {
                if let Stmt::Let(_, Expr::Uniform(id, _)) = stmt {
                    is_read[id.index()] = true;
                }
            });
        }
    });
    is_read
}

/// Runs a pass that recurses through a program's blocks.
fn with_stack(pass: impl FnOnce()) {
    // WebAssembly is given only materials, which have no blocks.
    #[cfg(target_family = "wasm")]
    pass();
    #[cfg(not(target_family = "wasm"))]
    stacker::grow(screentone_ir::Valid::STACK_BYTES, pass);
}
