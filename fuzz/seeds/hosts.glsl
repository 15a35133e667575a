--- isf-inputs ---
/*{
  "ISFVSN": "2", "DESCRIPTION": "Every kind of input, «à la fois»", // A remark.
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"}, {"NAME": "sky", "TYPE": "cube"},
    {"NAME": "wave", "TYPE": "audio"}, {"NAME": "bands", "TYPE": "audioFFT", "MAX": 16},
    {"NAME": "flash", "TYPE": "event"}, {"NAME": "lit", "TYPE": "bool", "DEFAULT": "yes"},
    {"NAME": "gain", "TYPE": "float", "MIN": 2, "MAX": -1e-3, "DEFAULT": "0.5"},
    {"NAME": "mode", "TYPE": "long", "VALUES": [0, 2, 5], "LABELS": ["off", "", "on"], "DEFAULT": 3},
    {"NAME": "count", "TYPE": "long", "MIN": 1, "MAX": 9},
    {"NAME": "centre", "TYPE": "point2D", "MIN": [0, 0], "MAX": 1, "DEFAULT": [0.5, 2]},
    {NAME: 'tint', TYPE: 'color', DEFAULT: [1, .5, 0x0],}, {}
  ]
}*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * tint * _inputImage_imgRect; }
--- isf-passes ---
/** {"INPUTS": [{"NAME": "blur", "TYPE": "float"}],
 "IMPORTED": {"paper": {"PATH": "paper.png"}, "room": {"PATH": ["a", "b", "c", "d", "e", "f"]}},
 "PASSES": [
  {"TARGET": "small", "WIDTH": "floor($WIDTH / max($blur * 4.0, 1))", "HEIGHT": "round(-$HEIGHT^0.5) + 64"},
  {"TARGET": "trail", "PERSISTENT": true, "FLOAT": 1, "WIDTH": 16, "HEIGHT": "pow(2, 3) * sqrt(4.f)"},
  {"TARGET": "small"}, {}]} **/
void main() { gl_FragColor = IMG_PIXEL(trail, gl_FragCoord.xy) + float(PASSINDEX); }
//// vertex
varying vec2 left;
void main() { isf_vertShaderInit(); left = isf_FragNormCoord - 1.0 / _small_imgSize; }
--- isf-version-1 ---
/*{"PERSISTENT_BUFFERS": {"last": {"WIDTH": "$WIDTH/2"}, "spare": {}}, "IMPORTED": [{"NAME": "a", "PATH": "é.png"}],
"PASSES": [{"TARGET": "last"}], "CREDIT": "two
lines \" \u00e9"}*/
void main() { gl_FragColor = IMG_NORM_PIXEL(last, vv_FragNormCoord); }
--- transition ---
uniform float amount; // = 0.25 of the way
uniform vec2 from_corner /* = vec2(0.0, -1) */, to_corner; // = vec2(PI / 2.)
uniform ivec2 cells; // = ivec2(4, 3)
uniform bool fit; /* = true */
uniform mat2 turn; // = mat2(1)
uniform uint steps; // = min(3u, 2^4)
vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress * ratio); }
--- glslviewer ---
uniform sampler2D u_buffer0; // 512x256
uniform sampler2D u_doubleBuffer1; // 0.5
uniform sampler2D u_tex0; // moon.jpg
uniform sampler2D u_scene;
uniform vec2 u_resolution, u_tex0Resolution;
#define READ(image, at) texture2D(image, at / u_resolution)
void main() {
#if defined(BUFFER_0)
#elif defined(DOUBLE_BUFFER_1)
#elif defined(POSTPROCESSING)
#endif
}
--- twigl ---
for (float i, e; i++ < 9.;) { vec3 p = vec3(FC.xy / r, t) * rotate3D(e, vec3(m, 1)); o.rgb += hsv(snoise3D(p), s, 1.); }
o += texture(b, FC.xy / r) * PI; o1 = texture(b0, m); // void main
--- others ---
#version 410 core
uniform float fGlobalTime, time; uniform vec2 v2Resolution, resolution, mouse, canvasSize, texelSize;
uniform sampler1D texFFT; uniform sampler2D texPreviousFrame, backbuffer, tex0, u_image0;
uniform float u_float0; uniform int u_int1;
#pragma passes 3
layout(location = 0) out vec4 fragColor0;
void main() { fragColor0 = iCurrentCursor; }
--- extension ---
#iChannel0 "file://a.png"
#iChannel0::MinFilter "LinearMipMapNearest"
#iChannel0::WrapMode 'Mirror'
#iChannel1 self
#iChannel1::Type CubeMap
#iChannel2::VFlip "False"
#iUniform color3 tint = color3(1, .5, 0) in { 0, 1 } step 0.1
#iUniform ivec2 cells in { ivec2(1, 2), 9 };
#iKeyboard
#iFirstPersonControls
#include "common.glsl"
#pragma glslify: export(tint)
// @slider gain -1 1e1 0.5 0.1
// @select mode 1 plain "two \"words\""
// @loop 4
// @passes a.glsl 'b c.glsl'
// @tileset tiles "░▒▓" 4 font="A Family" rows=top
// @glyph mark é font=mark.ttf
void mainImage(out vec4 o, vec2 p) { o = vec4(isKeyDown(Key_A)) * iViewMatrix; }
