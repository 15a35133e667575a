// Vectors, matrices and structs become scalars, and only the provided uniforms that are used are declared.
struct Light { vec2 place; float gain; };
uniform Light light;

void mainImage(out vec4 o, vec2 p) {
    vec2 turned = mat2(0, 1, -1, 0) * (p - light.place);
    o = vec4(turned.yx, light.gain, iTime);
}
