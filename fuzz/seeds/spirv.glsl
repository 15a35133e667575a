--- matrices ---
uniform mat3 turn; uniform mat2x4 wide; uniform int at;
void mainImage(out vec4 o, vec2 p) {
  mat3 m = inverse(turn) * transpose(turn);
  m[at][at] = determinant(outerProduct(p, p));
  vec3 ray = refract(normalize(m[0]), cross(m[1], m[2]), length(p));
  o = wide * (ray * m).xy + faceforward(reflect(ray, ray), ray, ray).xyzz;
  o[at] = modf(distance(p, o.xy), o.w) + fwidth(p)[at] + float(any(isnan(o)));
}
--- bits ---
#version 460
uniform uvec2 words = uvec2(1, 2); uniform int count; out vec4 o;
void main() {
  uvec2 high, low; ivec2 exponents;
  umulExtended(words, uaddCarry(words, words, high), high, low);
  low = bitfieldInsert(usubBorrow(low, high, high), bitfieldExtract(low, 1, count), 2, 3);
  o = unpackUnorm4x8(packSnorm4x8(o) + packHalf2x16(frexp(o.xy, exponents)) + packUnorm2x16(o.zw));
  o.xy = ldexp(fma(o.xy, o.zw, unpackHalf2x16(low.x)), findMSB(low) + bitCount(bitfieldReverse(high)));
}
--- textures ---
#version 460
uniform sampler2D flats[2]; uniform samplerCube sky; uniform sampler3D fog; uniform sampler1D line;
uniform sampler2DRect sheet; uniform sampler2DShadow shade; uniform int at;
in vec2 place; in vec3 tint; layout(location = 0) out vec4 o[2];
vec4 read(sampler2D image) { return textureProjOffset(image, tint, ivec2(1), 0.5) + texelFetch(image, ivec2(at), 0); }
void main() {
  o[0] = read(flats[at]) + textureGrad(sky, tint, tint, tint) + textureLod(fog, tint, 1.0) + texture(line, place.x);
  o[1] = textureGatherOffset(flats[1], place, ivec2(1), 2) + texture(sheet, place) + texture(shade, tint);
  o[1].xy += textureQueryLod(flats[0], place) + textureSize(sky, at) + textureQueryLevels(fog);
}
--- flow ---
struct Hit { vec2 at[2]; bool met; };
const float STEPS[3] = float[](1., 2., 3.);
uniform Hit first; uniform int mode; Hit hits[2];
bool march(inout Hit hit, out float far) { far = STEPS[mode]; return hit.met || hit == first; }
void mainImage(out vec4 o, vec2 p) {
  for (int i = 0; i < mode && march(hits[i], o.x); i++) {
    switch (i) { case 0: o.y++; case 1: continue; default: hits[i].at[mode] = p; }
    do { if (o.x > p.x) discard; } while (o.x++ < 2.);
  }
}
--- vertex ---
#version 300 es
in vec2 place; flat in int corner; uniform float gain; out vec4 o;
void main() { o = vec4(place, corner, gain); }
//// vertex
attribute vec2 at; varying vec2 place; int corner; vec4 screentone_clip; uniform float gain;
void main() { screentone_clip = vec4(at, 0, 1); screentone_clip.x *= gain; place = at; corner = int(at.x); }
