// The browser against the CPU: presets, the inputs of GLSL, and the writer's operations and control flow.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { glsl, on, studioTest, until } from "./fixture.ts";

studioTest("every preset matches the CPU's picture, at rest and moved on", {}, async (studio) => {
  const names = studio.folder
    .run("presets")
    .toString()
    .trim()
    .split("\n")
    .map((line) => line.split(" ")[0]);
  assert.ok(names.length >= 12);
  for (const name of names) {
    if (name !== "halftone_dots") await studio.open(name);
    await studio.matches(name);
    const seconds = studio.page.getByLabel("Time in seconds");
    const hasTime = await seconds.isVisible();
    if (!hasTime && !(await studio.slider("phase").count())) continue;
    await (hasTime ? seconds.fill("2.7").then(() => seconds.press("Enter")) : studio.set("phase", 2.7));
    await studio.settle();
    await studio.matches(name, ...(hasTime ? ["--time", "2.7"] : ["--set", "phase=2.7"]));
  }
});

const CONTROLS = `// @slider gain 0 2 1 .5
// @select mode 1 red green blue
// @loop 4
uniform float gain; uniform int mode; uniform bool dim; uniform vec3 tint; uniform uint bits; uniform ivec2 shift[2];`;

const controlled = glsl(
  `o.rgb = p.y < 100. ? iAccent : p.y < 200. ? iBackground : tint + vec3(iTime / 8., float(iFrame) / 900., float(int(bits) + shift[1].y) / 9.);
   o[mode] += gain * (dim ? .1 : .2);`,
  CONTROLS,
);

studioTest("directives, uniforms, time and themes reach a GLSL shader", on("a.glsl", controlled), async (studio) => {
  const { page } = studio;
  await studio.slider("gain").press("ArrowRight");
  await page.getByLabel("mode").selectOption("blue");
  await page.getByLabel("dim").check();
  await page.getByLabel("tint", { exact: true }).fill("#336600");
  await studio.set("bits", 5);
  await studio.set("shift", "0, 0, 0, -2");
  await studio.slider("Time").fill("3");
  const settings = ["gain=1.5", "mode=blue", "dim=true", "tint=#336600", "bits=5", "shift=0,0,0,-2"].flatMap((one) => [
    "--set",
    one,
  ]);
  const accents = new Set();
  for (const theme of ["green", "mono", "lite", "amber"]) {
    await page.getByLabel("Theme").selectOption(theme);
    await studio.settle();
    await studio.matches("a.glsl", ...settings, "--time", "3", "--theme", theme);
    accents.add(await studio.button("Run input").evaluate((button) => getComputedStyle(button).backgroundColor));
  }
  assert.deepEqual([...accents], ["rgb(95, 215, 95)", "rgb(205, 211, 200)", "rgb(47, 51, 43)", "rgb(223, 162, 44)"]);
  await page.getByLabel("Time in seconds").fill("9");
  await page.keyboard.press("Enter");
  assert.equal(await page.getByLabel("Time in seconds").inputValue(), "1");
});

const mouse = on(
  "a.glsl",
  glsl("o.rgb = p.x < 1. ? vec3(iMouse.xy, abs(iMouse.z)) / 255. : vec3(iMouse.z > 0., iMouse.w > 0., 0);"),
);

studioTest("the mouse follows Shadertoy's rules", mouse, async (studio) => {
  const box = await studio.page.locator("canvas").boundingBox();
  const moveTo = (x, y) => studio.page.mouse.move(Math.round(box.x) + x, Math.round(box.y + box.height) - y);
  const state = async () => [await studio.pixel(0), await studio.pixel(1)].join(" ");
  await moveTo(30, 40);
  assert.equal(await state(), "0,0,0 0,0,0");
  await studio.page.mouse.down();
  await studio.settle();
  await moveTo(100, 50);
  assert.equal(await state(), "100,50,30 255,0,0");
  await studio.page.mouse.up();
  await moveTo(200, 200);
  assert.equal(await state(), "100,50,30 0,0,0");
});

const image = new PNG({ width: 8, height: 4 });
image.data.forEach((_, at) => {
  image.data[at] = (at * 37) % 251;
});
const IMAGE = PNG.sync.write(image);
const textured = glsl(`vec2 uv = p / iResolution.xy;
  vec4 read = uv.y < .3 ? texture(iChannel1, uv * 3. - 1.) : uv.y < .5 ? textureLodOffset(iChannel1, uv, 0., ivec2(1, -1))
    : uv.y < .8 ? texelFetch(iChannel1, ivec2(floor(uv * vec2(12, 24))) - ivec2(2, 13), uv.y < .7 ? 0 : 9)
    : vec4(iChannelResolution[1].xy, textureSize(iChannel1, 1)) / 16.;
  o = uv.x < .8 ? read : read.aaaa;`);

studioTest(
  "an image dropped on a channel is sampled as on the CPU",
  on("a.glsl", textured, { "it's.png": IMAGE }),
  async (studio) => {
    const { page } = studio;
    await studio.matches("a.glsl");
    const drop = async (name, bytes) => {
      const dataTransfer = await page.evaluateHandle(
        ([name, bytes]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([Uint8Array.from(bytes)], name));
          return transfer;
        },
        [name, [...bytes]],
      );
      await page.getByRole("group", { name: "iChannel1" }).dispatchEvent("drop", { dataTransfer });
    };
    await drop("notes.txt", [1, 2, 3]);
    await studio.notice("notes.txt is not a PNG, JPEG, WebP, GIF");
    await drop("it's.png", IMAGE);
    await studio.button("Remove").waitFor();
    await studio.settle();
    await studio.matches("a.glsl", "--texture", "iChannel1=it's.png");
    await page.getByLabel("iChannel1 wrap").selectOption("mirror");
    await page.getByLabel("iChannel1 filter").selectOption("nearest");
    await studio.run(textured);
    const options = ["--texture", "iChannel1=it's.png", "--wrap", "mirror", "--filter", "nearest"];
    await studio.matches("a.glsl", ...options);

    const [download] = await Promise.all([page.waitForEvent("download"), studio.button("Download PNG").click()]);
    await download.saveAs(studio.folder.path("got.png"));
    const got = PNG.sync.read(readFileSync(studio.folder.path("got.png")));
    assert.ok(got.data.equals(studio.folder.render(got, "a.glsl", ...options).data));
  },
);

// Each is a column of the picture, white if it holds. `z` and `n` are zeros that no compiler can see.
const FACTS = [
  "7 / n == 0 && 7 % n == 0 && 7u / uint(n) == 0u && (n - 7) / 2 == -3 && (n - 7) % 2 == -1 && 7 % (n - 2) == 1",
  "int(z + 1e20) == 2147483647 && int(z - 1e20) == -2147483647 - 1 && uint(z - 5.) == 0u && uint(z + 1e20) == ~0u",
  "1 << (n + 33) == 2 && (n - 8) >> 34u == -2 && (~n & 5 | 2 ^ n) == 7 && uint(n - 1) == ~0u && -(n - 3) == 3",
  "pow(z - 2., 3.) == -8. && pow(z - 2., -2.) == .25 && near(pow(z + 2., 2.5), 5.656854) && mod(z - 2.5, z) == -2.5",
  "near(smoothstep(1., 0., z + .25), .84375) && smoothstep(z, z, 1.) == 1. && smoothstep(z, z, z) == 0.",
  "near(tanh(z + 900.), 1.) && atan(z, z) == 0. && near(atan(z - 1., z - 1.), -2.356194) && round(z + 2.5) == 2.",
  "near(sinh(z + 1.) + cosh(z + 1.), exp(z + 1.)) && near(asinh(sinh(z + .5)) + acosh(z + 1.) + atanh(z), .5)",
  "near(asin(z + .5) + acos(z + .5), 2. * atan(tan(z + .785398))) && near(log2(z + 8.) * inversesqrt(z + 9.), log(exp2(z + 1.442695)))",
  "trunc(z - 1.5) == ceil(z - 1.5) && floor(z - 1.5) == -2. && fract(z - .25) == .75 && sign(z - 3.) == -step(z, 1.)",
  "floatBitsToInt(z + 1.) == 0x3f800000 && uintBitsToFloat(uint(n) + 0x40000000u) == 2. && isinf(1e30 * (z + 1e30))",
  "unpackHalf2x16(packHalf2x16(vec2(z + 1.5, -2))) == vec2(1.5, -2) && clamp(n + 9, 1, 4) == 4 && (n == 0 ^^ z > 1.)",
  "TABLE[n + 1] == 5 && TABLE[n + 99] == 8 && TABLE[n - 1] == 3 && fresh(n) + fresh(n) == 2. && ++count + ++count == 3",
  "flow(n + 6) == 1211 && falls(n) == 0. && early(n + 9) == 23",
  "doubled(doubled(wide)).cells[n + 99].w == 12. && swapped(z + 1.) == vec2(2, 1) && swapped(z) == vec2(1, 3)",
  "dx == 3. && dy == -2.",
];
const FLOW = `uniform float z; int count;
#define near(a, b) (abs((a) - (b)) < 2e-3)
const int TABLE[3] = int[](3, 5, 8);
struct Wide { vec4 cells[100]; };
Wide doubled(Wide wide) { wide.cells[99] *= 2.; return wide; }
vec2 swapped(float x) { float a = 1., b = 2.; if (x > 0.) { float t = a; a = b; b = t; } else if (a < b) b += a; return vec2(a, b); }
float fresh(int n) { float list[40]; return ++list[n + 50]; }
float falls(int n) { if (n > 0) return 1.; }
int flow(int n) {
  int sum;
  for (int i; i < n; i++) {
    switch (i) { case 0: sum += 1000; case 1: sum += 100; break; case 2: switch (n) { case 6: continue; } default: if (i > 3) continue; sum += 8; }
    sum++;
  }
  return sum;
}
int early(int n) { int i; do { if (++i == 1) continue; for (int j; j < n; j++) if (i == 2 && j == 3) return 10 * i + j; } while (i < n); return -1; }`;

const facts = glsl(
  `int n = int(z); Wide wide; wide.cells[99].w = z + 3.; float dx = dFdx(3. * p.x), dy = dFdy(-2. * p.y); if (p.y > iResolution.y / 2.) discard;
   ${FACTS.map((fact, at) => `if (int(p.x) == ${at} && (${fact})) o = vec4(1);`).join("\n")}`,
  FLOW,
);

studioTest(
  "the writer keeps each operation's defined result, and control flow",
  on("a.glsl", facts),
  async (studio) => {
    const drawn = await studio.canvas();
    for (const [where, { data, width, height }] of Object.entries({
      CPU: studio.folder.render(drawn, "a.glsl"),
      browser: drawn,
    })) {
      const failing = FACTS.filter((_, at) => data[4 * (width * (height - 1) + at)] !== 255);
      assert.deepEqual([where, failing, data[0]], [where, [], 0]);
    }
  },
);

const COUNT_SOURCES = `window.compiled = 0; const compile = WebGL2RenderingContext.prototype.linkProgram;
WebGL2RenderingContext.prototype.linkProgram = function (program) { compiled++; compile.call(this, program); };`;
const looping = glsl(
  "for (float x = 1.; x > floor(p.x / 600.) * k; x -= .5 - k / 2.) o.g += .2;",
  "// @slider k 0 1 0\nuniform float k;",
);

studioTest("an endless loop never reaches the GPU", { script: COUNT_SOURCES }, async (studio) => {
  await studio.run(glsl("for (int i = 0; i < 9; ) o.x += p.x;"), "refused");
  assert.match(await studio.page.locator("#problems").innerText(), /BUDGET.*loop iterations.*may never end/s);
  assert.equal(await studio.page.evaluate(() => window.compiled), 1);
  await studio.matches("halftone_dots");
});

studioTest("a loop that a slider makes endless runs out of its budget", on("a.glsl", looping), async (studio) => {
  await studio.set("k", 1);
  await studio.notice("ran out of loop steps");
  await studio.running(() => studio.button("Run input").click(), "refused");
  await studio.set("k", 0);
  await until(async () => (await studio.page.locator(".notice").count()) === 0);
  await studio.matches("a.glsl");
});

studioTest("a heavy shader is drawn at a lower resolution", {}, async (studio) => {
  await studio.run(glsl("for (int i = 0; i < 30000; i++) p = sin(p.yx) + p * .5; o.xy = p;"));
  assert.match(await studio.page.locator("#resolution").innerText(), /reduced/);
  assert.ok((await studio.canvas()).width < 640);
});

const sized = glsl("for (float i; i < (p.x < 9. ? iResolution.x * iResolution.y / 9. : 0.); i++) o.g = .2;");

studioTest("loops that the trial underrates get more steps at the next run", on("a.glsl", sized), async (studio) => {
  await studio.notice("ran out of loop steps");
  await studio.running(() => studio.button("Run input").click());
  assert.deepEqual([await studio.pixel(), await studio.page.locator(".notice").count()], [[0, 51, 0], 0]);
});
