//! Compiles a material that loops, and saves one period of it.
//!
//! `cargo run -p screentone --example film -- rings.gif`

use screentone::{Animation, Error, Renderer, Shader};

const RINGS: &str = "
    @shader #rings {
      @profile extended;
      @loop 2;
      @fragment { color: mix(#F3EAD7, #182F43, aastep(0, sin((length(uv - .5) * 8 - time / 2) * tau))); }
    }";

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).unwrap_or("rings.gif".into());
    let shader = Shader::compile("rings.tone", RINGS)?;
    let mut inputs = shader.inputs();
    inputs.set_size(240, 240)?;
    let period = Animation::looping(&shader, 25.0)?;
    Renderer::new(&shader)?.save_animation(&inputs, &period, path)
}
