// A constant array is a table, and an `inout` parameter is copied in and out.
const float WEIGHTS[3] = float[](.25, .5, .25);

void weigh(inout float level, int index) { level *= WEIGHTS[index]; }

void mainImage(out vec4 o, vec2 p) {
    float level = texture(iChannel0, p).r;
    weigh(level, int(p.x));
    o = vec4(level);
}
