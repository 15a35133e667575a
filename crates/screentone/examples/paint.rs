//! Moves the mouse over a shader with feedback, which keeps the trail.
//!
//! `cargo run -p screentone --example paint -- brush.png`

use screentone::{Error, Renderer, Shader};

const BRUSH: &str = r#"
    #iChannel0 "self"
    void mainImage(out vec4 colour, in vec2 at) {
      vec3 before = iFrame == 0 ? iBackground : texelFetch(iChannel0, ivec2(at), 0).rgb;
      float ink = smoothstep(9., 7., distance(at, iMouse.xy));
      colour = vec4(mix(mix(before, iBackground, .01), iAccent, ink), 1);
    }"#;

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).unwrap_or("brush.png".into());
    let shader = Shader::compile("brush.glsl", BRUSH)?;
    let mut inputs = shader.inputs();
    inputs.set_size(720, 240)?;
    for step in 0..=180 {
        let seconds = f64::from(step) / 60.0;
        let x = 80.0 + 186.0 * seconds + 50.0 * (8.0 * seconds).cos();
        let y = 120.0 + 80.0 * (8.0 * seconds).sin();
        inputs.change("iMouse", seconds, [x, y, 0.0, 0.0])?;
    }
    Renderer::new(&shader)?.save(inputs.set_time(3.0)?, path)
}
