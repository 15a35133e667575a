//! Draws a preset with a few values changed, and saves it.
//!
//! `cargo run -p screentone --example picture -- dots.png`

use screentone::{Error, Renderer, Shader};

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).unwrap_or("dots.png".into());
    let shader = Shader::preset("dot_screen")?;
    let mut inputs = shader.inputs();
    inputs.set_size(1200, 630)?.set("tone", 0.4)?.set("ink", "#8a1c3b")?;
    Renderer::new(&shader)?.save(&inputs, path)
}
