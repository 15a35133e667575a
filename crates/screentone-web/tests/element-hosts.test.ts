// The shaders of other hosts in the element, against the CPU.

import assert from "node:assert/strict";
import { glsl, until } from "./fixture.ts";
import { FILTER, HDR, isf, LIFTED, SANDBOX, TALLY, TRANSITION } from "./hosts.ts";
import { noisePng } from "./projects.ts";
import { siteTest } from "./site.ts";

const pixel = async (site) => [...(await site.canvas()).data.subarray(0, 3)];

/** Exports a shader, and requires the element to show the CPU's picture at its full size. */
async function show(site, name, ...words) {
  site.folder.run("export", name, "--to", "bundle", "-o", "out.json", "--force", "--size", "160x90", ...words);
  await site.open('<screentone-view id="a" src="out.json" paused controls></screentone-view>');
  await site.ready();
  assert.equal((await site.canvas()).width, 160);
  await site.matches("", name, ...words);
  return site.page.locator("#a");
}

const pictures = { "one.png": noisePng(8, 4, 1), "two.png": noisePng(3, 5, 2) };

siteTest("an ISF filter's inputs are controls", { files: { "a.fs": FILTER, ...pictures } }, async (site) => {
  const { page } = site;
  const view = await show(site, "a.fs", "-i", "one.png");
  assert.equal(await page.getByLabel("mode").inputValue(), "low");
  await page.getByLabel("mode").selectOption("middle");
  for (const [name, text] of Object.entries({ centre: "0.25, 1", tint: "#00ff0080" })) {
    await page.getByLabel(`${name} value`).fill(text);
    await page.keyboard.press("Enter");
  }
  const words = ["a.fs", "-i", "one.png", "--set", "centre=0.25,1", "--set", "tint=#00ff0080"];
  await site.matches("", ...words, "--set", "mode=20");

  await view.evaluate((view) => view.setAttribute("mode", "high"));
  assert.equal(await view.evaluate((view) => view.mode), 30);
  await view.evaluate((view) => (view.mode = 15));
  assert.deepEqual(await site.events("warning"), ["a warning mode cannot be “15”. The choices are high, low, middle."]);
  await site.matches("", ...words, "--set", "mode=high");
});

siteTest("an event is true for one frame each time", { files: { "a.fs": TALLY } }, async (site) => {
  const view = await show(site, "a.fs");
  await view.evaluate((view) => view.play());
  await site.page.getByRole("button", { name: "bump" }).click();
  await until(async () => (await pixel(site))[0] > 0);
  await view.evaluate((view) => (view.bump = true));
  await until(async () => (await pixel(site))[0] > 1);
  await site.keepsDrawing();
  assert.deepEqual([(await pixel(site))[0], await view.evaluate((view) => view.bump)], [2, false]);

  // While it is paused, the event waits for the next frame, and the earlier ones are not forgotten.
  await view.evaluate((view) => view.pause());
  await view.evaluate((view) => (view.bump = true));
  await site.staysStill();
  await view.evaluate((view) => (view.time += 0.5));
  await until(async () => (await pixel(site))[0] === 3);
});

const flash = isf({ INPUTS: [{ NAME: "flash", TYPE: "event" }] }, "gl_FragColor = vec4(flash);");

siteTest("an event ends in a shader that reads no clock", { files: { "a.fs": flash } }, async (site) => {
  const view = await show(site, "a.fs");
  await view.evaluate((view) => (view.flash = true));
  await site.matches("", "a.fs", "--set", "flash=true");
  await view.evaluate((view) => view.play());
  await site.matches("", "a.fs");
});

const sized = isf(
  {
    INPUTS: [{ NAME: "cell", TYPE: "float", MIN: 1, MAX: 40, DEFAULT: 4 }],
    PASSES: [
      {
        TARGET: "small",
        PERSISTENT: true,
        WIDTH: "max(ceil($WIDTH / $cell), abs(-2))",
        HEIGHT: "min(floor(sqrt($HEIGHT)), pow($cell, 2))",
      },
      { TARGET: "fine", FLOAT: true, WIDTH: 3, HEIGHT: 2 },
      {},
    ],
  },
  `vec2 uv = isf_FragNormCoord;
  if (PASSINDEX == 0) gl_FragColor = vec4(IMG_THIS_PIXEL(small).r + .02, 3. * uv.x, RENDERSIZE / 64.);
  else if (PASSINDEX == 1) gl_FragColor = vec4(3. * uv, 0., 1.);
  else gl_FragColor = vec4(uv.y < .3 ? IMG_THIS_PIXEL(small).rgb / vec3(1, 3, 1)
    : uv.y < .6 ? IMG_THIS_PIXEL(fine).rgb / 3. : vec3(IMG_SIZE(small) / 64., 0.), 1.);`,
);

siteTest(
  "an ISF buffer has its own size and format, and follows a control",
  { files: { "a.fs": sized } },
  async (site) => {
    const view = await show(site, "a.fs", "--time", "0.2");
    await view.evaluate((view) => (view.cell = 2.5));
    await site.matches("", "a.fs", "--time", "0.2", "--set", "cell=2.5");

    // One that plays starts over, but not for the value that it has already.
    const timeAfter = (cell) =>
      view.evaluate((view, cell) => {
        view.play();
        view.cell = cell;
        view.pause();
        return view.time;
      }, cell);
    await site.staysStill();
    assert.equal(await timeAfter(2.5), 0.2);
    assert.equal(await timeAfter(30), 0);
    await site.matches("", "a.fs", "--set", "cell=30");
  },
);

const VIEWER = `uniform vec2 u_resolution, u_mouse;
uniform sampler2D u_buffer0; // 0.25
uniform sampler2D u_doubleBuffer0;
void main() {
  vec2 uv = gl_FragCoord.xy / u_resolution;
#if defined(BUFFER_0)
  gl_FragColor = vec4(uv, u_mouse.x / 255., 1.);
#elif defined(DOUBLE_BUFFER_0)
  gl_FragColor = texture2D(u_doubleBuffer0, uv) + .05 * texture2D(u_buffer0, uv);
#else
  gl_FragColor = vec4(texture2D(u_doubleBuffer0, uv).rgb, 1.);
#endif
}`;

const BACKBUFFER = `uniform vec2 resolution; uniform sampler2D backbuffer;
void main() {
  vec2 uv = gl_FragCoord.xy / resolution;
  gl_FragColor = texture2D(backbuffer, uv) + vec4(.04 * floor(3. * uv), .001, 1.);
}`;

for (const [title, files, ...words] of [
  ["an ISF vertex shader", LIFTED, "a.fs"],
  ["a transition", { "a.glsl": TRANSITION, ...pictures }, "a.glsl", "-i", "one.png", "-i", "two.png"],
  ["a twigl body", { "a.glsl": "o = vec4(FC.xy / r, fract(t), 1);" }, "a.glsl", "--time", "1.25"],
  ["glslViewer's buffers", { "a.frag": VIEWER }, "a.frag", "--time", "0.2", "--set", "u_mouse=120,40"],
  ["GLSL Sandbox's backbuffer", { "a.frag": BACKBUFFER }, "a.frag", "--time", "0.15"],
]) {
  siteTest(`it draws ${title} as the CPU does`, { files }, async (site) => void (await show(site, ...words)));
}

siteTest("GLSL Sandbox's mouse starts at the centre, and hovers", { files: { "a.frag": SANDBOX } }, async (site) => {
  await show(site, "a.frag");
  assert.ok((await pixel(site)).slice(0, 2).every((byte) => Math.abs(byte - 127.5) < 1));
  await site.page.mouse.move(32, 18);
  await until(async () => `${(await pixel(site)).slice(0, 2)}` === "51,204");
});

const cube = {
  "cube.glsl": "void mainCubemap(out vec4 o, vec2 p, vec3 from, vec3 ray) { o = vec4(.5 + .5 * ray, 1); }",
  "a.glsl": glsl(
    `vec2 turn = (p / iResolution.xy - .5) * vec2(6.283, 3.141);
    o = texture(iChannel0, vec3(cos(turn.y) * cos(turn.x), sin(turn.y), cos(turn.y) * sin(turn.x)));`,
    '#iChannel0 "file://cube.glsl"\n#iChannel0::Type "CubeMap"',
  ),
};

siteTest("a Cube A pass is drawn, and its cost does not shrink the picture", { files: cube }, async (site) => {
  await show(site, "a.glsl");
});

const bright = glsl(`vec2 uv = p / iResolution.xy;
  o = (uv.x < .8 ? textureLod(iChannel0, uv * 2., 0.) : textureLod(iChannel0, uv, 1.)) / 4.;`);

siteTest("an image of floats keeps what is over 1", { files: { "a.glsl": bright, "a.hdr": HDR } }, async (site) => {
  await show(site, "a.glsl", "-i", "a.hdr");
  assert.ok((await pixel(site)).some((byte) => byte > 100));
  site.folder.run("render", "halftone_dots", "--size", "8x8", "-o", "a.exr");
  await show(site, "a.glsl", "-i", "a.exr");
});
