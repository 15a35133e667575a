// The first sampler is bound and the second is not.
uniform sampler2D photo;
uniform sampler2D unbound;

void main() {
    vec2 uv = gl_FragCoord.xy;
    float offset = textureLodOffset(photo, uv, 1., ivec2(1, 0)).g;
    float fetched = texelFetch(photo, ivec2(uv), 0).b;
    gl_FragColor = vec4(texture(photo, uv).r, offset, fetched + dFdx(uv.x), texture(unbound, uv).a);
}
