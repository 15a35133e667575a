// What the `run` route says of GLSL.
void mainImage(out vec4 o, vec2 p) {
{{case}}
}

--- one-that-plays ---
//~ plays, with a budget of 4096 steps
o = vec4(p / iResolution.xy, 0, 1);

--- each-error-is-underlined ---
//~ 16-21 error TYPE: `itime` is not declared
/* é😀 */ o.x = itime;
//~ 3-4 error TYPE: expected `vec4`, found `vec2`
o = p;

--- an-empty-channel-is-left-to-the-page ---
//~ plays, with a budget of 4096 steps
o = texture(iChannel0, p);

--- a-long-loop-gets-a-larger-budget ---
//~ plays, with a budget of 262144 steps
for (int i = 0; i < 20000; i++) o = fract(o + p.x);

--- an-endless-loop-does-not-reach-the-browser ---
//~ 1-6 error BUDGET: in a trial of 64×36 pixels on the CPU, the pixel in column 0, row 0 from the top, ran more than 262144 loop iterations
while (o.x >= 0.) o.x += p.x;
