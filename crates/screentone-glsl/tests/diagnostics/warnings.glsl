// Shaders that compile, but may not do what their authors meant.

--- a-colour-that-is-not-out ---
//~ 6-15 warning INPUT: the shader never writes its colour, so the picture is black
//~ hint: assign to the `out` parameter of `mainImage`, to `gl_FragColor` or to an `out vec4`
void mainImage(vec4 o, vec2 p) { o++; }

--- an-input-with-no-supplier ---
//~ 10-13 warning INPUT: nothing supplies `fog`, so it is 0
//~ hint: a varying of the type `vec2` holds the place in the picture
in float fog; void main() { gl_FragColor = vec4(fog); }

--- a-version-that-never-was ---
//~ 1-9 warning INPUT: GLSL has no version 333, so this line is ignored
#version 333 core
out vec4 o; void main() { o = vec4(1); }

--- a-directive-with-no-uniform ---
//~ 12-16 warning TYPE: the shader has no uniform `gian`
//~ hint: did you mean `gain`?
// @slider gian 0 1 0
uniform float gain;
void mainImage(out vec4 o, in vec2 p) { o += gain; }
