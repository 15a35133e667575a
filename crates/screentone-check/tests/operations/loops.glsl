// The most operations that a pixel can take follow from the bounds of its loops.
// @slider n 1 20 3
uniform float n;
uniform int free;
void twice(inout vec4 o) { for (int i = 0; i < 2; i++) o.x = sin(o.x); }
float mark(int i, int j) { float a[500]; a[i] = 1.; return a[j]; }
void mainImage(out vec4 o, vec2 p) {
{{case}}
}

--- ten-passes ---
//~ at most 41
for (float i = 0.; i < 10.; i++) o.x = sin(o.x);

--- twenty-passes ---
//~ at most 81
// Each pass is its test, its sine, its step and one for itself, so ten more add 40.
for (float i = 0.; i < 20.; i++) o.x = sin(o.x);

--- a-slider-counts-at-its-greatest ---
//~ at most 81
for (float i = 0.; i < n; i++) o.x = sin(o.x);

--- an-end-that-grows-with-time ---
//~ no bound
for (float i = 0.; i < p.x * iTime; i++) o.x = sin(o.x);

--- an-end-with-no-range ---
//~ no bound
for (float i = 0.; i < float(free); i++) o.x = sin(o.x);

--- an-inner-loop-up-to-the-outer-counter ---
//~ at most 12004001
for (int i = 0; i < 1000; i++) for (int j = 0; j < i; j++) twice(o);

--- a-loop-that-breaks ---
//~ at most 612
int i = 0; while (true) { if (++i > 50) break; twice(o); }

--- a-loop-that-tests-last ---
//~ at most 600
int i = 0; do twice(o); while (++i < 50);

--- each-call-clears-its-array ---
//~ at most 50501
for (int i = 0; i < 100; i++) o.x += mark(i, free);

--- each-pass-clears-its-array ---
//~ at most 51001
for (int i = 0; i < 100; i++) { float a[500]; a[i] = 1.; o.x += a[free]; }

--- a-counter-that-may-go-back ---
//~ no bound
for (int i = 0; i < 9; i++) if (p.x > 3.) i--;

--- a-step-that-may-be-skipped ---
//~ no bound
int i = 0; while (i < 9) { if (p.x > 3.) continue; i++; }
