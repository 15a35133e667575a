//! Cube A, whose `mainCubemap` is drawn for six faces that lie side by side in one flat buffer.

use screentone_glsl::Reading;

use crate::glsl::PassSource;
use crate::hosts::Provided;

/// This comes before the author's text, where no macro of theirs can change it.
const RAYS: &str = "vec2 screentone_cell() { return floor(gl_FragCoord.xy / 1024.0); }
vec4 screentone_coordinates() { return vec4(gl_FragCoord.xy - 1024.0 * screentone_cell(), gl_FragCoord.zw); }
vec2 screentone_pixel() { return screentone_coordinates().xy; }
vec3 screentone_origin() { return vec3(0.0); }
vec3 screentone_ray() {
    float face = dot(screentone_cell(), vec2(1.0, 3.0));
    vec2 at = screentone_pixel() / 512.0 - 1.0;
    float side = 1.0 - 2.0 * mod(face, 2.0);
    if (face < 2.0) return normalize(vec3(side, -at.y, -side * at.x));
    if (face < 4.0) return normalize(vec3(at.x, side, side * at.y));
    return normalize(vec3(side * at.x, -at.y, side));
}
#define gl_FragCoord screentone_coordinates()
";
const ENTRY: &str =
    "void main() { mainCubemap(gl_FragColor, screentone_pixel(), screentone_origin(), screentone_ray()); }\n";

const _: () =
    assert!(Reading::FACE_SIDE == 1024 && Reading::FACE_GRID[0] == 3, "the GLSL above has these written in");

/// Makes a pass draw a cube.
pub fn draw_faces(pass: &mut PassSource) {
    let side = f64::from(Reading::FACE_SIDE);
    pass.is_cube = true;
    pass.size = Reading::FACE_GRID.map(|faces| (side * f64::from(faces)).into());
    pass.before += RAYS;
    pass.after += ENTRY;
    pass.provided.push(Provided::new("iResolution", "vec3", [side, side, 1.0]));
}
