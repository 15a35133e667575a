// Buffers, cubes, volumes and the keyboard in the element, against the CPU, on its own context and the shared one.

import assert from "node:assert/strict";
import { glsl, until } from "./fixture.ts";
import { asVersion2, buffer, COUNTER, noisePng, ORDERED, own, shadertoy, without } from "./projects.ts";
import { pair, siteTest } from "./site.ts";

const SIZE = ["--size", "160x90"];
const pixel = async (site, id = "") => [...(await site.canvas(id)).data.subarray(0, 3)];
const set = (site, properties) =>
  site.page.evaluate((properties) => {
    for (const view of document.querySelectorAll("screentone-view")) Object.assign(view, properties);
  }, properties);

/** Exports `a.*`, and requires both kinds of context to show the CPU's picture. */
async function bothMatch(site, name, ...words) {
  site.folder.run("export", name, "--to", "bundle", "-o", "out.json", "--force", ...SIZE, ...words);
  await site.open(pair('src="out.json" paused'));
  await site.ready(2);
  for (const id of ["a", "b"]) await site.matches(id, name, ...words);
}

const ordered = { files: { "a.json": JSON.stringify(ORDERED) } };

siteTest("buffers run in order, and a frame is the same however it is reached", ordered, async (site) => {
  await bothMatch(site, "a.json", "--time", "0.1");
  // In frame 6, A has 13 and B 14, of 64.
  assert.deepEqual((await pixel(site, "a")).slice(0, 2), [52, 56]);
  for (const time of ["0.4", "0.05", "0", "0.309"]) {
    await set(site, { time });
    for (const id of ["a", "b"]) await site.matches(id, "a.json", "--time", time);
  }
  await site.page.addStyleTag({ content: "#a, #b { width: 96px !important }" });
  for (const id of ["a", "b"]) {
    await until(async () => (await site.canvas(id)).width <= 96);
    await site.matches(id, "a.json", "--time", "0.309");
  }
  await site.staysStill();
});

const sampled = shadertoy("", "", {
  A: [
    glsl(
      "if (iFrame % 3 == int(p.x / 16.) % 3) discard; o = vec4(p / iResolution.xy, iFrame, 0) * vec4(3, -2, .1, 0);",
    ),
  ],
  B: [glsl("o = textureLod(iChannel0, p / iResolution.xy, 1.);"), buffer("A", { filter: "mipmap" })],
  Image: [
    glsl(`vec2 uv = p / iResolution.xy, near = p / 9. / iResolution.xy;
      o = uv.y < .25 ? 9. * texture(iChannel0, near) : uv.y < .5 ? 9. * texture(iChannel1, near)
        : uv.y < .75 ? texture(iChannel2, uv) : vec4(iChannelResolution[2] / iResolution / 2., 1);
      o = abs(o) / 3.;`),
    buffer("A", { filter: "nearest" }),
    buffer("A", { filter: "linear" }),
    buffer("B"),
  ],
});

siteTest("a buffer is filtered, has mip levels, and keeps discarded pixels", {}, async (site) => {
  site.folder.write("a.json", JSON.stringify({ Shader: sampled }));
  await bothMatch(site, "a.json", "--time", "0.12");
});

siteTest("buffers without feedback go straight to any time", {}, async (site) => {
  site.folder.write("b.glsl", glsl("o = vec4(fract(iTime), p / iResolution.xy, 1) + 5.;"));
  site.folder.write("a.glsl", glsl(`o = ${own()} - 5.;`, '// @loop 7\n#iChannel0 "file://b.glsl"'));
  await bothMatch(site, "a.glsl", "--time", "90000.408");
  assert.ok((await site.draws()) < 100);
});

const looped = glsl(
  `o = vec4(${own()}.x + .01, iTime * 4., float(iFrame) / 16., 1);`,
  '// @loop 0.2\n#iChannel0 "self"',
);

siteTest("a loop wraps the clock, and the buffers go on", { files: { "a.glsl": looped } }, async (site) => {
  await bothMatch(site, "a.glsl", "--time", "0.5");
  assert.deepEqual(await pixel(site, "a"), [79, 102, 96]);
});

siteTest("playing draws each frame once, and a resize starts it over", { files: COUNTER }, async (site) => {
  site.bundle("a.glsl", ...SIZE);
  await site.open('<screentone-view id="a" src="a.json" max-fps="20"></screentone-view>');
  await site.ready();
  const frameAtPause = () =>
    site.page.locator("#a").evaluate(async (view) => {
      while (view.time < 0.5) await new Promise(requestAnimationFrame);
      view.pause();
      return view.time * 60;
    });
  const frame = await frameAtPause();
  assert.ok(Math.abs(frame - Math.round(frame)) < 1e-9 && frame < 250, `${frame}`);
  await until(async () => (await pixel(site))[0] === Math.round(frame) + 1);
  await site.staysStill();

  // Paused, a new value counts from frame 0.
  await set(site, { gain: 2 });
  await site.matches("", "a.glsl", "--time", `${frame / 60}`, "--set", "gain=2");

  // While it plays, one counts from the next frame.
  await site.page.locator("#a").evaluate(async (view) => {
    const start = view.time;
    view.play();
    view.gain = 0;
    while (view.time === start) await new Promise(requestAnimationFrame);
    view.pause();
  });
  await until(async () => (await pixel(site))[0] > Math.round(frame) + 1);
  assert.equal((await pixel(site))[1], Math.min(2 * (Math.round(frame) + 1), 255));

  await site.page.locator("#a").evaluate(async (view) => {
    view.play();
    view.style.width = "80px";
    while (view.time > 0.4) await new Promise(requestAnimationFrame);
  });
  const later = await frameAtPause();
  await site.matches("", "a.glsl", "--time", `${later / 60}`, "--set", "gain=0");
});

siteTest("a lost context draws the frames again", { files: COUNTER }, async (site) => {
  await bothMatch(site, "a.glsl", "--time", "0.5");
  await site.page.evaluate(() => {
    for (const gl of spy.contexts) gl.getExtension("WEBGL_lose_context").loseContext();
  });
  await site.ready(4);
  for (const id of ["a", "b"]) assert.deepEqual(await pixel(site, id), [31, 31, 0]);
});

const heavy = glsl(
  `float x = p.x; for (int i = 0; i < 3000; i++) x = sin(x) + p.y;
   o = vec4(${own()}.x + 1. / 255., iResolution.x / 2048., x == -9., 1);`,
  '#iChannel0 "self"',
);

siteTest("heavy feedback keeps to one reduced size", { files: { "a.glsl": heavy } }, async (site) => {
  site.bundle("a.glsl", "--size", "16x9", "--time", "0.1");
  await site.open('<screentone-view src="a.json" paused style="width: 1280px"></screentone-view>');
  await site.ready();
  const { width } = await site.canvas();
  assert.ok(width < 1280, `${width}`);
  assert.deepEqual(await pixel(site), [7, Math.round((255 * width) / 2048), 0]);
  await site.staysStill();
  await set(site, { time: 0.2 });
  await until(async () => (await pixel(site))[0] === 13);
  assert.equal((await site.canvas()).width, width);
});

function volume(width, height, depth) {
  const header = Buffer.alloc(20);
  header.write("BIN");
  for (const [at, number] of [width, height, depth, 4].entries()) header.writeUInt32LE(number, 4 + 4 * at);
  return Buffer.concat([header, Buffer.alloc(4 * width * height * depth).map((_, at) => (at * 53) % 241)]);
}

const media = {
  ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((face) => [`sky${face ? `_${face}` : ""}.png`, noisePng(4, 4, face)])),
  "fog.bin": volume(4, 2, 8),
  "flat.png": noisePng(8, 4, 0),
  "a.glsl": glsl(
    `vec2 uv = p / iResolution.xy; float band = floor(uv.y * 6.), y = fract(uv.y * 6.);
     vec3 way = vec3(cos(6.283 * uv.x), 5. * y - 2.5, sin(6.283 * uv.x)), place = vec3(uv.x * 2., y, uv.x * 1.3 - .2);
     o = band < 1. ? textureLod(iChannel0, way, 0.) : band < 2. ? textureLod(iChannel0, way, 1.)
       : band < 3. ? textureLod(iChannel1, place, 0.) : band < 4. ? texelFetch(iChannel1, ivec3(place * 5.), 1)
       : band < 5. ? texture(iChannel2, vec2(uv.x * 3., y)) + texture(iChannel3, vec3(1)) / 9.
       : vec4(uv.x < .5 ? iChannelResolution[0] : iChannelResolution[1], 1) / 9.;`,
    `#iChannel0 "file://sky.png"\n#iChannel0::Type "CubeMap"\n#iChannel0::MinFilter "LinearMipMapLinear"
     #iChannel1 "file://fog.bin"\n#iChannel1::MinFilter "LinearMipMapNearest"
     #iChannel2 "file://flat.png"\n#iChannel2::VFlip "False"\n#iChannel2::WrapMode "Mirror"
     #iChannel3 "/media/a/missing.bin"`,
  ),
};

siteTest("cubes, volumes, flips and stand-ins are read as on the CPU", { files: media }, async (site) => {
  await bothMatch(site, "a.glsl");
});

siteTest("passes that read one image share it in the bundle", {}, async (site) => {
  const wiring = '#iChannel0 "file://flat.png"\n';
  site.folder.write("deep/flat.png", media["flat.png"]);
  site.folder.write("deep/b.glsl", glsl("o = texture(iChannel0, p / 40.);", wiring));
  site.folder.write(
    "deep/a.glsl",
    glsl(`o = ${own(1)} * texture(iChannel0, p / 99.);`, `${wiring}#iChannel1 "file://b.glsl"`),
  );
  await bothMatch(site, "deep/a.glsl");
  const { images, buffers } = JSON.parse(site.folder.read("out.json"));
  assert.deepEqual([images.length, buffers[0].name], [1, "b.glsl"]);
});

// Red counts the frames in which the space bar went down, green is whether it is held, and blue whether it is toggled.
const keyed = glsl(
  `o = vec4(${own()}.x + KEY(1) / 255., KEY(0), KEY(2), 1);`,
  '#iChannel0 "self"\n#iChannel1 "keyboard"\n#define KEY(row) texelFetch(iChannel1, ivec2(32, row), 0).x',
);

siteTest(
  "keys reach a shader only while it has the focus",
  { files: { "a.glsl": keyed, "b.glsl": glsl("o++;") } },
  async (site) => {
    const { page } = site;
    for (const name of ["a.glsl", "b.glsl"]) site.bundle(name, ...SIZE);
    await site.open(`<input><screentone-view id="b" src="b.json"></screentone-view>
    <screentone-view id="a" src="a.json" aria-label="Game"></screentone-view><div style="height: 4000px"></div>`);
    await site.ready(2);
    const shows = (bytes) => until(async () => `${await pixel(site, "a")}` === bytes, bytes);
    await page.locator("body > input").press("Space");
    assert.equal(await page.locator("body > input").inputValue(), " ");

    // The one that reads no keys is not a tab stop.
    await page.keyboard.press("Tab");
    const game = page.getByRole("application", { name: "Game" });
    assert.ok(await game.evaluate((player) => player.matches(":focus")));
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("Space");
    await shows("1,255,255");
    await page.keyboard.up("Space");
    await shows("1,0,255");
    await page.keyboard.press("Space");
    await shows("2,0,0");
    assert.equal(await page.evaluate(() => scrollY), 0);

    await page.keyboard.down("Space");
    await page.keyboard.press("Tab");
    await shows("3,0,255");
    await page.locator("body").click({ position: { x: 600, y: 400 } });
    await page.keyboard.up("Space");
    await page.keyboard.press("Space");
    await until(() => page.evaluate(() => scrollY > 0));
  },
);

siteTest(
  "without EXT_color_buffer_float it says so, over the poster",
  { files: COUNTER, script: without("EXT_color_buffer_float") },
  async (site) => {
    await site.open(site.bundle("a.glsl", ...SIZE), "");
    await site.page.getByText("cannot draw the shader's float buffers: it lacks EXT_color_buffer_float").waitFor();
    assert.ok(await site.part("poster").isVisible());
    assert.equal((await site.events("error")).length, 1);
  },
);

const PHONE = { script: without("OES_texture_float_linear") };

// Each band is another kind of lookup, of a buffer whose values lie far outside 0 to 1.
const LOOKUPS = [
  "texture(iChannel0, uv * vec2(.3, .2) - .1)",
  "texture(iChannel0, uv * 3. - 1.)",
  "texture(iChannel0, uv * .71, 2.4)",
  "textureLod(iChannel0, uv * 1.6 - .3, uv.x * 8.)",
  "textureGrad(iChannel0, uv * 1.1, vec2(.04, 0), vec2(0, .01))",
  "textureOffset(iChannel0, uv * .2 + .003, ivec2(-5, 3))",
  "textureLodOffset(iChannel0, uv * 1.01, 1., ivec2(2, -1))",
  "texelFetch(iChannel0, ivec2(p) / 4, 2) + vec4(textureSize(iChannel0, 3), 0, 0)",
];

for (const [minify, magnify, wrap] of [
  ["Linear", "Linear", "Clamp"],
  ["Linear", "Nearest", "Repeat"],
  ["LinearMipMapLinear", "Linear", "Mirror"],
  ["LinearMipMapNearest", "Linear", "Repeat"],
  ["NearestMipMapLinear", "Linear", "Clamp"],
]) {
  siteTest(`a GPU that cannot filter floats still draws ${minify}, ${magnify} and ${wrap}`, PHONE, async (site) => {
    const bands = LOOKUPS.map((lookup, band) => `vec4 band${band} = ${lookup};`).join("\n");
    const wiring = `#iChannel0 "file://b.glsl"\n#iChannel0::MinFilter "${minify}"
      #iChannel0::MagFilter "${magnify}"\n#iChannel0::WrapMode "${wrap}"`;
    site.folder.write("b.glsl", glsl("o = 100. * sin(vec4(p / 2.3, p.x / 29. + p.y / 17., 0) + iTime);"));
    site.folder.write(
      "a.glsl",
      glsl(
        `vec2 uv = (p + .137) / iResolution.xy; ${bands}
         o = vec4[](${LOOKUPS.map((_, band) => `band${band}`)})[int(p.y) % ${LOOKUPS.length}] / 200. + .5;`,
        wiring,
      ),
    );
    await bothMatch(site, "a.glsl", "--time", "0.1");
  });
}

siteTest("such a GPU keeps feedback exact, and follows it with mip levels", PHONE, async (site) => {
  site.folder.write("a.json", JSON.stringify({ Shader: sampled }));
  await bothMatch(site, "a.json", "--time", "0.12");
  // A read at a texel's centre must take nothing from its neighbours, which are infinite.
  const drift = `float x = texture(iChannel0, (p + vec2(2, 0)) / iResolution.xy).x;
    o = vec4(int(p.x) % 2 == 0 ? 1. / (iTime - iTime) : iFrame == 0 ? p.x / 160. : x, 0, 0, 1);`;
  site.folder.write("b.glsl", glsl(drift, '#iChannel0 "self"\n#iChannel0::WrapMode "Repeat"'));
  await bothMatch(site, "b.glsl", "--time", "0.5");
});

siteTest("a bundle of version 2 plays, with its images and its buffers' mip levels", { files: media }, async (site) => {
  site.folder.write("b.json", JSON.stringify({ Shader: sampled }));
  site.folder.write("c.glsl", glsl("o = texture(iChannel0, p / 50.);", '#iChannel0 "file://flat.png"'));
  for (const name of ["b.json", "c.glsl"]) {
    site.folder.run("export", name, "--to", "bundle", "-o", `${name}.json`, ...SIZE, "--time", "0.12");
    site.folder.write("old.json", asVersion2(site.folder.read(`${name}.json`)));
    await site.open(pair('src="old.json" paused'));
    await site.ready(2);
    for (const id of ["a", "b"]) await site.matches(id, name, "--time", "0.12");
  }
});

siteTest("each kind of uniform is what the CPU has, in version 2 as well", { files: media }, async (site) => {
  const lines = `#iChannel0 "file://flat.png"
// @sdf word "Hi"
// @slider gain 0 1 .3
uniform sampler2D word, u_tex0;
uniform float wordAspect, gain;
uniform vec2 u_tex0Resolution;`;
  const values = [
    "vec3(iTime, float(iFrame) / 8., iTimeDelta * 9.)",
    "iResolution / 400.",
    "iMouse.xyw / 40.",
    "iChannelResolution[0] / 50.",
    "vec3(u_tex0Resolution / 50., gain)",
    "vec3(wordAspect / 4.)",
    "iAccent",
    "iBackground",
  ];
  const pick = values.map((value, at) => `if (int(p.x / iResolution.x * 8.) == ${at}) o = vec4(${value}, 1);`);
  site.folder.write("a.glsl", glsl(pick.join("\n"), lines));
  // This time is a hair under half way between two steps, where plain rounding would give another step than the CPU has.
  const options = ["--time", "0.058333333", "--set", "iMouse=10,20,30,5", "--theme", "lite"];
  options.push("--texture", "u_tex0=flat.png");
  site.folder.run("export", "a.glsl", "--to", "bundle", "-o", "new.json", ...SIZE, ...options);
  site.folder.write("old.json", asVersion2(site.folder.read("new.json")));
  for (const name of ["new.json", "old.json"]) {
    await site.open(pair(`src="${name}" paused`));
    await site.ready(2);
    await site.matches("a", "a.glsl", ...options);
  }
});

siteTest("a buffer may have its own size, and bytes", {}, async (site) => {
  site.folder.write("b.glsl", glsl("o = vec4(iResolution.xy / 255., 7, 1);"));
  const read = "vec4 texel = texelFetch(iChannel0, ivec2(0), 0); o = vec4(texel.xy, texel.z / 4., 1);";
  site.folder.write("a.glsl", glsl(read, '#iChannel0 "file://b.glsl"'));
  site.folder.write("wanted.glsl", glsl("o = vec4(floor(iResolution.x / 3.) / 255., 200. / 255., .25, 1);"));
  site.folder.run("export", "a.glsl", "--to", "bundle", "-o", "out.json", ...SIZE);
  const bundle = JSON.parse(site.folder.read("out.json"));
  Object.assign(bundle.buffers[0], { size: [["/", ["size", 0], 3], 200], bytes: true });
  site.folder.write("out.json", JSON.stringify(bundle));
  await site.open(pair('src="out.json" paused'));
  await site.ready(2);
  await site.matches("a", "wanted.glsl");
});

siteTest("one that needs floats filtered says so where they cannot be", PHONE, async (site) => {
  site.folder.write("a.json", JSON.stringify({ Shader: sampled }));
  site.folder.run("export", "a.json", "--to", "bundle", "-o", "out.json", ...SIZE);
  site.folder.write("old.json", asVersion2(site.folder.read("out.json")));
  await site.open('<screentone-view src="old.json"></screentone-view>');
  await site.page.getByText("it lacks OES_texture_float_linear").waitFor();
});
