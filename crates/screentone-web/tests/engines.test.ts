// Engine code against the CPU's picture: in WebGL, WebGPU and three.js under Chromium, and in Godot 3.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { PNG } from "pngjs";
import { compare, launch, Scratch } from "./support.ts";

const SUITE = "../screentone-cli/tests/suite";
const SHADERTOY = readFileSync(`${SUITE}/engines-shadertoy.glsl`, "utf8");
// WebGPU reads back rows of 256 bytes.
const SIZE = { width: 64, height: 48 };
const SECONDS = 1.3;
// biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text
const AWKWARD = "\ufeff// `${x}` \\n </script> <!-- */ dégradé 颜色 \u0085\0\r\n/* \u2028 \\u */";

const folder = new Scratch();
const cases = readFileSync(`${SUITE}/engines-cases.txt`, "utf8")
  .split("\n=== ")
  .slice(1)
  .map((text) => {
    const words = text.slice(0, text.indexOf("\n")).split(" ");
    folder.write(words[0], AWKWARD + text.slice(text.indexOf("\n")).replaceAll("\n", "\r\n"));
    return words;
  });
const ending = (end) => cases.filter(([file]) => file.endsWith(end) && !file.startsWith("lib/"));
const MATERIALS = [...ending(".tone"), ["halftone_dots"], ["woven", "--set", "threads=4"]];
/** These tests' hosts for HLSL and for Godot bind no images. */
const WITHOUT_IMAGES = MATERIALS.filter((words) => !words.includes("--texture"));
const ALL = [...MATERIALS, ...ending(".glsl"), ["rings", "--theme", "lite"]];

let browser: Browser;
let page: Page;
before(async () => {
  const photo = new PNG({ width: 8, height: 4 });
  photo.data.set(photo.data.map((_, at) => (at * 37) % 251));
  folder.write("photo.png", PNG.sync.write(photo));
  folder.write("hosts.js", readFileSync("tests/engines-hosts.js"));
  folder.write("index.html", '<script type="importmap">{"imports": {"three": "/three.module.js"}}</script>');
  browser = await launch("--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader");
  page = await browser.newPage();
  // WebGPU needs a secure origin. Every request is answered here.
  await page.route("**", (route) => {
    const name = decodeURIComponent(new URL(route.request().url()).pathname.slice(1));
    return route.fulfill({ path: name.startsWith("three.") ? `node_modules/three/build/${name}` : folder.path(name) });
  });
  await page.goto("http://localhost/index.html");
});
after(async () => {
  await browser.close();
  folder.remove();
});

let count = 0;
function exported(words, target, file = `out${count++}.js`) {
  // The size gives a material's `aspect` its default.
  const size =
    ["extended.tone", "spatial.tone", "lit.tone"].includes(words[0]) && target !== "wgsl"
      ? ["--size", `${SIZE.width}x${SIZE.height}`]
      : [];
  folder.run("export", ...words, ...size, "--to", target, "-o", file);
  return { file, text: folder.read(file) };
}

const draw = (host, job) =>
  page.evaluate(`import("/hosts.js").then((hosts) => hosts.${host}(${JSON.stringify({ ...SIZE, ...job })}))`);

const pictures = new Map();
function matches(words, bytes, seconds = SECONDS) {
  const key = [...words, seconds].join(" ");
  if (!pictures.has(key)) pictures.set(key, folder.render(SIZE, ...words, `--time=${seconds}`));
  const { share } = compare(pictures.get(key), { ...SIZE, data: bytes });
  assert.ok(share >= 0.995, `${key}: ${share} of the pixels are within 2 levels`);
}

const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1));
const defaults = (text, pattern) => Object.fromEntries(all(text, pattern).map(([name, value]) => [name, [+value]]));
const resolution = [SIZE.width, SIZE.height, 1];
const HOSTED = {
  iResolution: resolution,
  u_resolution: resolution,
  iTime: [SECONDS],
  iGlobalTime: [SECONDS],
  u_time: [SECONDS],
};

test("GLSL draws our picture in WebGL", async () => {
  for (const words of ALL) {
    const { text } = exported(words, "glsl");
    const values = { ...HOSTED, ...defaults(text, /^\/\/ @(?:slider|select) (\w+) (?:[-\d.]+ [-\d.]+ )?([-\d.]+)/gm) };
    const images = all(text, /^\/\/ (\w+) reads (.*): filter (\w+), wrap (\w+)/gm);
    const bytes = await draw("webgl", { fragment: text, values, images });
    matches(words, bytes);
  }
});

test("Shadertoy's text draws our picture after Shadertoy's declarations", async () => {
  for (const words of ALL) {
    const { text } = exported(words, "shadertoy");
    const images = all(
      text,
      /^\/\/ (?:Note: .*)?(iChannel\d)\b.* (?:loads|reads) (.*?)(?: into it \(|: )filter (\w+), wrap (\w+)/gm,
    );
    matches(words, await draw("webgl", { fragment: SHADERTOY + text, values: HOSTED, images }));
  }
});

test("a three.js material draws our picture, on the canvas and through a linear target", async () => {
  for (const words of ALL) {
    const { file, text } = exported(words, "three");
    assert.doesNotMatch(text, /<\/script|<!--/);
    matches(words, await draw("three", { file, seconds: SECONDS }));
    if (["woven", "controls.glsl"].includes(words[0])) {
      matches(words, await draw("three", { file, seconds: -7, viaTarget: true }), -7);
    }
  }
  const words = cases.find(([file]) => file === "viewer.glsl");
  const { file } = exported(words, "three", 'é #?%`"\n\u2028.js');
  matches(words, await draw("three", { file, seconds: SECONDS }));
});

// Its names are those of the engines' own variables and functions.
folder.write(
  "lit.tone",
  `@shader #lit {
    @profile extended;
    @loop 4;
    @uniform roughness: float(0, 1, .7);
    @uniform diffuse: color(#c84);
    @uniform normal: int(1, 4, 2);
    @fn luminance(x: float(0, 1)): float(.5 + .5 * sin(tau * (normal * x + time / 4)));
    @let height: float(luminance(uv_u) * luminance(uv_v));
    @fragment {
      height: height; // A comment.
      color: diffuse * (.5 + .5 * uv_v);
      relief: .2;
      roughness: roughness * (.6 + .4 * uv_u);
      metallic: .5 * uv_v;
      occlusion: .3 + .7 * height;
      emission: #024 * uv_u;
    }
  }`,
);
function bakeMaps(...words) {
  for (const map of ["color", "normal", "orm", "emission"]) {
    const size = `${SIZE.width}x${SIZE.height}`;
    folder.run("render", ...words, `--time=${SECONDS}`, "--size", size, "--map", map, "-o", `baked_${map}.png`);
  }
}
function alike(expected, found) {
  const { share } = compare({ ...SIZE, data: expected }, { ...SIZE, data: found });
  assert.ok(share >= 0.97, `${share} of the pixels are within 2 levels`);
  assert.ok(new Set(found).size > 60, "the picture is nearly flat");
}

test("a lit three.js material is shaded as three.js shades its maps, and takes a colour", async () => {
  const { file } = exported(["lit.tone"], "three");
  bakeMaps("lit.tone", "--set", "diffuse=#4a80c0");
  const expected = await draw("threeLit", { maps: "baked" });
  alike(expected, await draw("threeLit", { file, seconds: SECONDS, colours: { diffuse: "#4a80c0" } }));
  for (const preset of ["bricks", "cobbles", "planks", "cloth"]) {
    const bytes = await draw("threeLit", { file: exported([preset], "three").file, seconds: 0 });
    assert.ok(new Set(bytes).size > 60, preset);
  }
});

test("a three.js material's iDate is the reader's local time, unless it was set", async () => {
  folder.write("date.glsl", "// @loop 2\nvoid mainImage(out vec4 o, vec2 p) { o = iDate; }");
  await page.clock.setFixedTime(new Date(2031, 2, 9, 13, 5, 7, 250));
  const dateOf = (...words) =>
    page.evaluate(`import("/${exported(["date.glsl", ...words], "three").file}").then((made) => {
      const material = made.createMaterial();
      made.setTime(material, 5);
      return material.uniforms.iDate.value;
    })`);
  assert.deepEqual(await dateOf(), [2031, 2, 9, 47_107.25]);
  assert.deepEqual(await dateOf("--set", "iDate=2020,9,20,30"), [2020, 9, 20, 30]);
});

function drawWgsl(words, seconds = SECONDS, budget = undefined) {
  const { text } = exported([...words, `--time=${seconds}`, "--size", `${SIZE.width}x${SIZE.height}`], "wgsl");
  const [, type, list = ""] = text.match(/To start with: new (\w+)\(\[(.*)\]\)/) ?? [];
  const numbers = list.split(", ").filter(Boolean).map(Number);
  const buffer = type === "Float32Array" ? [...new Uint32Array(new Float32Array(numbers).buffer)] : numbers;
  if (budget) buffer[4] = budget;
  const images = all(text, /^\/\/ Binding (\d+) is (.*), bottom row first.*filter (\w+), wrap (\w+)/gm);
  return draw("webgpu", { code: text, words: buffer, images });
}

test("WGSL draws our picture in WebGPU", async () => {
  for (const words of [...ALL, ["raymarch"]]) matches(words, await drawWgsl(words));
  for (const seconds of [0, -7]) matches(["names.tone"], await drawWgsl(["names.tone"], seconds), seconds);
});

// Each is a column of the picture, white if it holds. `z` and `n` are zeros that no compiler can see.
const FACTS = [
  "7 / n == 0 && 7 % n == 0 && 7u / uint(n) == 0u && (n - 7) / 2 == -3 && (n - 7) % 2 == -1 && (n + 7) / 0 == 0",
  "int(z + 1e20) == 2147483647 && int(z - 1e20) == -2147483647 - 1 && uint(z - 5.) == 0u && uint(z + 1e20) == ~0u",
  "1 << (n + 33) == 2 && (n - 8) >> 34u == -2 && (~n & 5 | 2 ^ n) == 7 && -uint(n + 1) == ~0u && (n == 0 ^^ z > 1.)",
  "pow(z - 2., 3.) == -8. && pow(z - 2., 0.) == 1. && near(pow(z + 2., 2.5), 5.656854) && mod(z - 2.5, z) == -2.5",
  "near(smoothstep(1., 0., z + .25), .84375) && smoothstep(z, z, 1.) == 1. && mod(z - 1., 3.) == 2.",
  "near(tanh(z + 900.), 1.) && atan(z, z) == 0. && round(z + 2.5) == 2. && near(inversesqrt(z + 4.), .5)",
  "isnan(pow(z - 2., .3)) && isinf(1e30 * (z + 1e30)) && clamp(z, 2., 1.) == 1. && floatBitsToInt(z + 1.) == 0x3f800000",
  "isinf(huge * huge) && isinf(TABLE[n]) && TABLE[n + 9] > 3e38 && most + 1 < 0 && most / none == 0 && int(huge) == most",
  "unpackHalf2x16(packHalf2x16(vec2(z + 1.5, -2))) == vec2(1.5, -2) && fresh(n) + fresh(n) == 2. && ++count + ++count == 3",
  "flow(n + 6) == 1211 && doubled(doubled(wide)).cells[n + 99].w == 12.",
  "dx == 3. && dy == -2. && near(fwidth(p.x), 1.)",
  "texelFetch(iChannel0, ivec2(8, n), 0) == vec4(0) && texelFetch(iChannel0, ivec2(n), 9) == vec4(0)",
  "textureSize(iChannel0, n) == ivec2(8, 4) && textureSize(iChannel1, n) == ivec2(1) && texture(iChannel1, p) == vec4(0, 0, 0, 1)",
];

test("WGSL keeps each operation's defined result, and control flow", async () => {
  folder.write(
    "facts.glsl",
    `uniform float z; int count;
    #define near(a, b) (abs((a) - (b)) < 2e-3)
    const float TABLE[2] = float[](1. / 0., 3.4028235e38);
    struct Wide { vec4 cells[60]; };
    Wide doubled(Wide wide) { wide.cells[59] *= 2.; return wide; }
    float fresh(int n) { float list[40]; return ++list[n + 50]; }
    int flow(int n) {
      int sum;
      for (int i; i < n; i++) {
        switch (i) { case 0: sum += 1000; case 1: sum += 100; break; case 2: continue; default: if (i > 3) continue; sum += 8; }
        sum++;
      }
      return sum;
    }
    void mainImage(out vec4 o, vec2 p) {
      int n = int(z), most = 2147483647, none = 0; Wide wide; wide.cells[59].w = z + 3.;
      float dx = dFdx(3. * p.x), dy = dFdy(-2. * p.y), huge = 3e38;
      ${FACTS.map((fact, at) => `if (int(p.x) / 2 == ${at} && (${fact})) o = vec4(1);`).join("\n")}
      if (p.x > 40.) o = vec4(1, 1, pow(z - 1., .3), 1);
      if (p.x > 50.) discard;
    }`,
  );
  const words = ["facts.glsl", "--texture", "iChannel0=photo.png"];
  const bytes = await drawWgsl(words);
  assert.deepEqual(
    FACTS.filter((_, at) => bytes[8 * at] !== 255),
    [],
  );
  matches(words, bytes);
});

test("in WGSL an endless loop runs out of its budget", async () => {
  folder.write("endless.glsl", "void mainImage(out vec4 o, vec2 p) { o.g = .2; while (p.x > 32.) o.r += p.y; }");
  const bytes = await drawWgsl(["endless.glsl"], 0, 100);
  const colours = (from, to) =>
    new Set(Array.from({ length: to - from }, (_, x) => bytes.slice(4 * (from + x), 4 * (from + x) + 3).join()));
  assert.deepEqual([colours(0, 32), colours(32, 64)], [new Set(["0,51,0"]), new Set(["0,0,0", "254,1,253"])]);
});

const needs = (...programs) => {
  const missing = programs.filter((program) => spawnSync(program, ["--help"]).error);
  return { skip: missing.length > 0 && `${missing.join(" and ")} must be installed` };
};
const run = (program, line) =>
  execFileSync(program, line.split(" "), { cwd: folder.root, encoding: "utf8", stdio: "pipe", timeout: 60_000 });

test("HLSL draws our picture, through glslang and SPIRV-Cross", needs("glslangValidator", "spirv-cross"), async () => {
  for (const words of WITHOUT_IMAGES) {
    const { file, text } = exported([...words, `--time=${SECONDS}`], "hlsl");
    run("glslangValidator", `-D -V -S frag -e main -o out.spv ${file}`);
    const fragment = run("spirv-cross", "out.spv --es --version 300 --glsl-emit-ubo-as-plain-uniforms");
    const values = defaults(text, /^uniform float (\w+) .*= ([-\d.]+);/gm);
    matches(words, await draw("webgl", { fragment, values, images: [], vRunsDown: true }));
  }
});

/** Draws each `INDEX.shader` to `INDEX.png`. `fill` is GDScript that puts the material `paint` into `view`. */
const godotScript = (count, fill) => `extends SceneTree
func _init():
\tvar views = []
\tfor index in ${count}:
\t\tvar view = Viewport.new()
\t\tview.size = Vector2(${SIZE.width}, ${SIZE.height})
\t\tview.render_target_v_flip = true
\t\tview.render_target_update_mode = Viewport.UPDATE_ALWAYS
\t\tvar paint = ShaderMaterial.new()
\t\tpaint.shader = load("res://%d.shader" % index)
${fill.map((line) => `\t\t${line}`).join("\n")}
\t\troot.add_child(view)
\t\tviews.append(view)
\tfor frame in 2:
\t\tyield(VisualServer, "frame_post_draw")
\tfor index in views.size():
\t\tvar image = views[index].get_texture().get_data()
\t\timage.convert(Image.FORMAT_RGBA8)
\t\timage.save_png("res://%d.png" % index)
\tquit()
`;
const GODOT_RECT = [
  "view.usage = Viewport.USAGE_2D",
  "var rect = ColorRect.new()",
  "rect.rect_size = view.size",
  "rect.material = paint",
  "view.add_child(rect)",
];
const GODOT_QUAD = [
  "view.own_world = true",
  "var camera = Camera.new()",
  "camera.set_orthogonal(1, 0.1, 10)",
  "camera.translation.z = 1",
  "view.add_child(camera)",
  "var quad = MeshInstance.new()",
  "quad.mesh = QuadMesh.new()",
  `quad.mesh.size = Vector2(${SIZE.width / SIZE.height}, 1)`,
  "quad.material_override = paint",
  "view.add_child(quad)",
];
const needsGodot = needs("godot3", "xvfb-run");

// No package has Godot 4. The export keeps to the language that both versions share, but for a few names.
function drawInGodot(materials, fill, { driver = "GLES3", edit = (text) => text } = {}) {
  for (const [index, words] of materials.entries()) {
    const { text } = exported(words, "godot");
    folder.write(
      `${index}.shader`,
      edit(
        text
          .replaceAll(", TIME", `, ${SECONDS}`)
          .replaceAll("source_color", "hint_color")
          .replace("NORMAL_MAP", "NORMALMAP")
          .replace("hint_default_black, repeat_enable", "hint_black"),
      ),
    );
  }
  folder.write("draw.gd", godotScript(materials.length, fill));
  folder.write("project.godot", "");
  run("env", `HOME=. xvfb-run -a godot3 --audio-driver Dummy --video-driver ${driver} --path . -s draw.gd`);
  return materials.map((_, index) => PNG.sync.read(readFileSync(folder.path(`${index}.png`))).data);
}

test("Godot's shader draws our picture in Godot 3, which stands in for 4", needsGodot, () => {
  for (const [index, bytes] of drawInGodot(WITHOUT_IMAGES, GODOT_RECT).entries()) matches(WITHOUT_IMAGES[index], bytes);
});

test("Godot's shader writes linear light once its grey is decoded, as it is under HDR 2D", needsGodot, () => {
  const decode = 'paint.set_shader_param("mid_grey", Color(0.214, 0.214, 0.214))';
  const [bytes] = drawInGodot([["halftone_dots"]], [...GODOT_RECT, decode]);
  const toLinear = (level) => (level < 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
  const ours = folder.render(SIZE, "halftone_dots", `--time=${SECONDS}`);
  const light = { ...ours, data: ours.data.map((byte) => Math.round(255 * toLinear(byte / 255))) };
  assert.ok(compare(light, { ...SIZE, data: bytes }).share >= 0.995);
});

// GLES2 takes its albedo in sRGB, as Godot 4's Compatibility renderer does, and GLES3 in linear light.
test("Godot's shader, changed for a mesh as it says, draws our picture in either renderer", needsGodot, () => {
  const edit = (text) =>
    text
      .replace("shader_type canvas_item;", "shader_type spatial; render_mode unshaded;")
      .replace(/\tCOLOR = .*/, "")
      .replace("// ALBEDO", "ALBEDO");
  // GLES2 has neither the integers that a hex colour needs nor derivatives.
  const colours = "@uniform a: color(#1acc33); @uniform b: color(#804060);";
  folder.write("plain.tone", `@shader #plain { @profile extended; ${colours} @fragment { color: mix(a, b, uv_v); } }`);
  for (const driver of ["GLES2", "GLES3"]) {
    matches(["plain.tone"], drawInGodot([["plain.tone"]], GODOT_QUAD, { driver, edit })[0]);
  }
});

const godotTexture = (file, flags = 4) =>
  `var ${file} = ImageTexture.new(); var ${file}_image = Image.new(); ${file}_image.load("res://${file}.png"); ` +
  `${file}.create_from_image(${file}_image, ${flags})`;

test("Godot's shader reads an image", needsGodot, () => {
  const words = cases.find(([file]) => file === "pictured.tone");
  // The flags ask for repeating and for a linear filter.
  const fill = [...GODOT_RECT, godotTexture("photo", 6), 'paint.set_shader_param("photo", photo)'];
  matches(words, drawInGodot([words], fill)[0]);
});

test("Godot's lit shader is shaded as Godot shades its maps", needsGodot, () => {
  const lights = [
    "var sun = DirectionalLight.new()",
    "sun.rotation = Vector3(-0.6, -0.4, 0)",
    "view.add_child(sun)",
    "camera.environment = Environment.new()",
    "camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)",
    "camera.environment.ambient_light_sky_contribution = 0",
  ];
  const own = [
    ...["color", "normal", "orm", "emission"].map((map) => godotTexture(`baked_${map}`)),
    "var own = SpatialMaterial.new()",
    "own.albedo_texture = baked_color",
    "own.normal_enabled = true; own.normal_texture = baked_normal",
    "own.ao_enabled = true; own.ao_texture = baked_orm; own.ao_texture_channel = 0",
    "own.roughness = 1; own.roughness_texture = baked_orm; own.roughness_texture_channel = 1",
    "own.metallic = 1; own.metallic_texture = baked_orm; own.metallic_texture_channel = 2",
    "own.emission_enabled = true; own.emission_texture = baked_emission",
    "quad.material_override = own",
  ];
  bakeMaps("lit.tone");
  const [expected] = drawInGodot([["lit.tone"]], [...GODOT_QUAD, ...lights, ...own]);
  const [found, ...presets] = drawInGodot(
    [["lit.tone"], ["bricks"], ["cobbles"], ["planks"], ["cloth"]],
    [...GODOT_QUAD, ...lights],
  );
  alike(expected, found);
  for (const bytes of presets) assert.ok(new Set(bytes).size > 60);
});
