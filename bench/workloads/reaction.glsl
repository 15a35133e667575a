// A reaction and diffusion. Class: one feedback buffer, with little work a pixel in either pass.
#iChannel0 "file://reaction_buffer.glsl"

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    float catalyst = texelFetch(iChannel0, ivec2(fragCoord), 0).y;
    fragColor = vec4(mix(vec3(0.05, 0.07, 0.12), iAccent, smoothstep(0.1, 0.3, catalyst)), 1.0);
}
