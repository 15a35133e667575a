// Errors in how a whole source is put together.

--- nothing ---
//~ at "" error SYNTAX: the source is empty
//~ hint: define `void mainImage(out vec4 fragColor, in vec2 fragCoord)`, or `void main()`
//~ hint: or write a material, which starts with `@shader`

--- a-misspelt-entry ---
//~ 6-15 error SYNTAX: the shader has no entry
//~ hint: define `void mainImage(out vec4 fragColor, in vec2 fragCoord)`, or `void main()`
void mainimage(out vec4 o, vec2 p) {}

--- an-entry-with-the-wrong-parameters ---
//~ 6-15 error TYPE: `mainImage` must take `(out vec4 fragColor, in vec2 fragCoord)`
void mainImage(out vec3 o, vec2 p) {}

--- an-unclosed-brace ---
//~ 36-37 error SYNTAX: this `{` is never closed
void mainImage(out vec4 o, vec2 p) { if (true) { o++; }

--- an-unclosed-comment ---
void main() { gl_FragColor = vec4(1); }
//~ 1-3 error SYNTAX: this comment has no `*/` to end it
/* notes

--- an-unclosed-condition ---
//~ 1-7 error SYNTAX: this condition has no `#endif`
#ifdef A
void main() { gl_FragColor = vec4(1); }

--- a-stray-endif ---
void main() { gl_FragColor = vec4(1); }
//~ 1-7 error SYNTAX: this `#endif` follows no `#if`
#endif

--- an-error-directive ---

//~ 1-23 error SYNTAX: #error can't do “this”
//~ hint: write a straight quote, not a curly quote
#error can't do “this”
void main() { gl_FragColor = vec4(1); }

--- a-misspelt-directive ---
//~ 1-12 error SYNTAX: `#`: invalid directive: defien
#defien A 1
void main() { gl_FragColor = vec4(1); }

--- a-markdown-fence ---
//~ 1-2 error SYNTAX: GLSL has no character ```; remove the Markdown fence
```glsl
void main() { gl_FragColor = vec4(1); }
```

--- a-long-dash-in-a-macro ---
//~ 11-12 error SYNTAX: GLSL has no character `−` (U+2212); write a plain minus sign, not a long dash
#define A −1.
float a = A;
void main() { gl_FragColor = vec4(1); }

--- an-error-inside-a-macro ---
#define A missing
#line 90
//~ 1-13 error TYPE: `missing` is not declared
float a = A;
void main() { gl_FragColor = vec4(1); }

--- a-uniform-whose-initialiser-is-not-constant ---
//~ 17-18 error TYPE: a uniform's initialiser must be a constant, and `#version 300 es` allows none
//~ hint: make it `const`, or give it a default with `// @slider NAME MIN MAX DEFAULT`
uniform float k = iTime;
void main() { gl_FragColor = vec4(1); }

--- a-slider-with-no-uniform ---
// @slider k 0 1 0
//~ 11-12 error TYPE: `k` is not declared
//~ hint: declare it with `uniform float k;`
float a = k;
void main() { gl_FragColor = vec4(1); }

--- a-call-before-the-definition ---
//~ 15-16 error TYPE: `f` is not a function
//~ hint: `f` is declared further down; GLSL needs it before its first use
void main() { f(); }
void f() {}

--- a-function-with-no-body ---
//~ 6-7 error TYPE: `f` is declared, but never defined
void f();
void main() { f(); }

--- recursion ---
//~ 6-7 error TYPE: `f` is recursive, which GLSL does not allow
void f() { f(); }
void main() { f(); }
