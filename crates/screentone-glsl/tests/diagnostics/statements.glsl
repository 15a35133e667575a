// Errors in a statement, each explained at its token.
void mainImage(out vec4 o, in vec2 p) {
{{case}}
}

--- a-misspelt-name ---
//~ 39-45 error TYPE: `raduis` is not declared
//~ hint: did you mean `radius`?
/* é😀 */ float radius; o.x = radius + raduis;

--- a-misspelt-provided-uniform ---
//~ 7-12 error TYPE: `itime` is not declared
//~ hint: did you mean `iTime`?
o.x = itime;

--- a-uniform-that-must-be-declared ---
//~ 7-13 error TYPE: `u_time` is not declared
//~ hint: declare it with `uniform float u_time;`
o.x = u_time;

--- a-function-of-hlsl ---
//~ 5-9 error TYPE: `lerp` is not a function
//~ hint: GLSL ES writes this as `mix`
o = lerp(o, o, .5);

--- a-type-of-hlsl ---
//~ 1-7 error TYPE: `float3` is not declared
//~ hint: GLSL ES writes this as `vec3`
float3 c = p.xyy;

--- a-misspelt-type ---
//~ 1-5 error TYPE: `vce2` is not declared
//~ hint: did you mean `vec2`?
vce2 c = p;

--- a-remainder-assigned-to-a-float ---
//~ 5-7 error TYPE: `%=` cannot combine `float` with `float`
//~ hint: for floats, write `mod(a, b)`
o.x %= 1.;

--- a-remainder-of-floats ---
//~ 11-12 error TYPE: `%` cannot combine `float` with `float`
//~ hint: for floats, write `mod(a, b)`
o.x = p.x % 1.;

--- a-matrix-of-the-wrong-size ---
//~ 7-9 error TYPE: `*=` cannot combine `vec3` with `mat2`
o.xyz *= mat2(1);

--- a-vector-of-the-wrong-size ---
//~ 3-4 error TYPE: expected `vec4`, found `vec2`
o = p;

--- a-matrix-of-the-wrong-type ---
//~ 8-9 error TYPE: expected `mat3`, found `mat2x3`
mat3 m = mat2x3(1);

--- a-decimal-comma ---
//~ 13-14 error SYNTAX: unexpected `5`
//~ hint: if `0,5` is one number, write a decimal point, not a decimal comma
float a = 0,5;

--- a-missing-semicolon ---
o = vec4(1)
//~ 1-2 error SYNTAX: unexpected `o`
//~ hint: end the statement with `;` after `)`
o *= 2.;

--- a-missing-bracket ---
//~ 18-19 error SYNTAX: unexpected `;`
o = vec4(sin(p.x);

--- a-long-dash ---
//~ 7-8 error SYNTAX: GLSL has no character `–` (U+2013); write a plain minus sign, not a long dash
o.x = –1.;

--- a-curly-quote ---
//~ 7-8 error SYNTAX: GLSL has no character `“` (U+201C); write a straight quote, not a curly quote
o.x = “a”;

--- a-swizzle-past-the-end ---
//~ 9-10 error TYPE: `z`: vector swizzle selection out of range
o.x = p.z;

--- each-statement-gets-one-error ---
//~ 10-11 error TYPE: `a` is not declared
o = vec4(a + 1, f(b));
//~ 5-6 error TYPE: expected `float`, found `bool`
o.x = true;

--- a-literal-of-the-later-version-is-not-blamed ---
//~ 7-10 error TYPE: `mod` does not take these arguments
o.x = mod(p.x);
o.y = 1.0f;
