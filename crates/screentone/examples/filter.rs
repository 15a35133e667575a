//! Runs a GLSL filter over pictures from memory, with one compile for all of them.
//!
//! `cargo run -p screentone --example filter -- swirl.png`

use screentone::{Error, Renderer, Shader, Texture};

const SWIRL: &str = "
    void mainImage(out vec4 colour, in vec2 at) {
      vec2 p = (at - iResolution.xy / 2.) / iResolution.y;
      float turn = 2. * smoothstep(.6, 0., length(p));
      colour = texture(iChannel0, mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * p + .5);
    }";

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).unwrap_or("swirl.png".into());
    let filter = Shader::compile("swirl.glsl", SWIRL)?;
    let mut renderer = Renderer::new(&filter)?;
    let mut inputs = filter.inputs();
    inputs.set_size(720, 240)?;

    for name in ["marble", "woven"] {
        let preset = Shader::preset(name)?;
        let floats = Renderer::new(&preset)?.render_floats(preset.inputs().set_size(512, 512)?)?;
        inputs.set_texture("iChannel0", &Texture::from_rgba_f32(512, 512, &floats)?)?;
        let swirled = renderer.render(&inputs)?;
        assert_eq!((swirled.width(), swirled.height()), (720, 240));
    }
    renderer.save(&inputs, path)
}
