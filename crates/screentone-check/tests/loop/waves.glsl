// A loop is judged just before its clock wraps. Each case is a grey, and `t` is the share of the period.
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

--- a-whole-wave ---
//~ proved
.5 + .5 * sin(uv.x + t * 6.2831853)

--- a-whole-wave-with-a-rounded-tau ---
//~ sampled
.5 + .5 * sin(uv.x + t * 6.2832)

--- a-wave-of-another-period ---
//~ seam: the end is off the start by 230 of 255 at uv = 0.997,0.999
.5 + .5 * sin(uv.x + iTime)

--- a-ramp-that-scrolls ---
//~ sampled
fract(uv.x + t)

--- a-blink ---
//~ sampled
step(.5, fract(t))

--- a-whole-sawtooth ---
//~ sampled
fract(t * 4.)

--- a-sawtooth-with-half-a-tooth ---
//~ seam: the end is off the start by 127 of 255 at uv = 0.000,0.999
fract(t * 2.5)

--- one-tooth-is-a-fade ---
//~ seam: the end is off the start by 255 of 255 at uv = 0.000,0.999
fract(t)
