#version 300 es
// Stands in for what Shadertoy puts before a shader.
precision highp float;
precision highp int;
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4];
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform highp sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 shadertoy_out_color;
void mainImage(out vec4 c, in vec2 f);
void st_assert(bool holds) {}
void st_assert(bool holds, int which) {}
void main() {
  vec4 color = vec4(1e20);
  mainImage(color, gl_FragCoord.xy);
  shadertoy_out_color = vec4(color.rgb, 1);
}
