#version 300 es
// Errors only in a source that says it is GLSL ES. Any other is then read as desktop GLSL.
void mainImage(out vec4 o, in vec2 p) {
{{case}}
}

--- an-integer-argument ---
//~ 7-10 error TYPE: `pow` does not take these arguments
//~ hint: GLSL ES never converts by itself; write `1.0` for `1`, or `float(n)` for `n`
o.x = pow(p.x, 2);

--- an-integer-operand ---
//~ 22-23 error TYPE: `*` cannot combine `float` with `int`
//~ hint: GLSL ES never converts by itself; write `1.0` for `1`, or `float(n)` for `n`
o.x = p.x * 2. + p.y * 2;

--- a-reserved-word ---
//~ 7-12 error SYNTAX: `input` is a reserved word
//~ hint: choose another name
float input = 1.;
