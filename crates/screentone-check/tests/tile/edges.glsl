// A hard edge at the join is no seam if it is one of the pattern's own. Each case is a grey.
// @loop 4
float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9898, 78.233))) * 437.585); }
float soft(float x) { return clamp(.5 + x / max(fwidth(x), 1e-6), 0., 1.); }
void mainImage(out vec4 o, vec2 p) {
    vec2 uv = p / iResolution.xy;
    float t = iTime / 4.;
    o = vec4(
{{case}}
    );
}

--- whole-waves ---
//~ proved
.5 + .5 * sin(uv.x * 6.2831853 * 3. + uv.y * 6.2831853)

--- whole-waves-with-a-rounded-tau ---
//~ sampled
.5 + .5 * sin(uv.x * 6.2832 * 3.)

--- waves-that-fall-short ---
//~ seam: the right edge is off the left by 32 of 255 at v = 0.000
.5 + .5 * sin(uv.x * 6.2 * 3.)

--- stripes ---
//~ sampled
step(0., sin(uv.x * 6.2832 * 4.))

--- an-antialiased-outline ---
//~ sampled
soft(sin(uv.x * 6.2832 * 9. + 1.) + cos(uv.y * 6.2832 * 7.) - .3)

--- an-even-checkerboard ---
//~ sampled
mod(floor(uv.x * 8.) + floor(uv.y * 8.), 2.)

--- an-odd-checkerboard ---
//~ seam: the right edge is off the left by 255 of 255 at v = 0.001
//~ seam: the top edge is off the bottom by 255 of 255 at u = 0.001
mod(floor(uv.x * 5.) + floor(uv.y * 5.), 2.)

--- a-checkerboard-with-half-a-cell ---
//~ seam: the right edge is off the left by 255 of 255 at v = 0.000
mod(floor(uv.x * 7.5) + floor(uv.y * 8.), 2.)

--- a-checkerboard-on-a-gradient ---
//~ seam: the right edge is off the left by 178 of 255 at v = 0.000
mod(floor(uv.x * 8.) + floor(uv.y * 8.), 2.) * .5 + uv.x * .2

--- random-cells ---
//~ sampled
hash(floor(uv * 8.))

--- few-random-cells ---
//~ sampled
hash(mod(floor(uv * 3.), 3.))

--- grain ---
//~ sampled
hash(p)

--- a-whole-sawtooth ---
//~ sampled
fract(uv.x * 3.)

--- a-sawtooth-with-half-a-tooth ---
//~ seam: the right edge is off the left by 127 of 255 at v = 0.000
fract(uv.x * 3.5)

--- one-tooth-is-a-gradient ---
//~ seam: the top edge is off the bottom by 255 of 255 at u = 0.000
fract(uv.y)
