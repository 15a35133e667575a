// A bundle keeps an image's own file, less its metadata, and the picture is still the CPU's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { PNG } from "pngjs";
import { glsl } from "./fixture.ts";
import { pair, siteTest } from "./site.ts";
import { BINARY } from "./support.ts";

const SECRET = "GPS 51.4779N 0.0015W";
const SIZE = ["--size", "160x90"];

/** Smooth colours, which decoders agree on, under a grain that a PNG cannot compress. The browser encodes it. */
async function photo(site, type, { width = 384, height = 256, hue = 0, alpha = 255 } = {}) {
  const url = await site.page.evaluate(
    ([type, width, height, hue, alpha]) => {
      const image = new ImageData(width, height);
      let seed = 1;
      for (let at = 0; at < width * height; at++) {
        seed = (seed * 48_271) % 2_147_483_647;
        const levels = [(150 * (at % width)) / width, (150 * at) / width / height, 25 * hue];
        image.data.set([...levels.map((level) => 30 + level + (seed % 40)), alpha], 4 * at);
      }
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      canvas.getContext("2d").putImageData(image, 0, 0);
      return canvas.toDataURL(`image/${type}`, 0.6);
    },
    [type, width, height, hue, alpha],
  );
  return Buffer.from(url.split(",")[1], "base64");
}

function number(bytes, write, value) {
  const buffer = Buffer.alloc(bytes);
  buffer[write](value);
  return buffer;
}

/** The file with EXIF data that turns it and holds the secret, and with the secret in other places too. */
function tagged(file, type, orientation) {
  const exif = Buffer.concat([
    Buffer.from(`4d4d002a00000008000101120003000000010${orientation.toString().padStart(3, "0")}000000000000`, "hex"),
    Buffer.from(SECRET),
  ]);
  if (type === "jpeg") {
    const segment = (marker, data) => [Buffer.from([255, marker]), number(2, "writeUInt16BE", data.length + 2), data];
    const head = segment(0xe1, Buffer.concat([Buffer.from("Exif\0\0"), exif]));
    const comment = segment(0xfe, Buffer.from(SECRET));
    return Buffer.concat([file.subarray(0, 2), ...head, file.subarray(2, -2), ...comment, file.subarray(-2), exif]);
  }
  if (type === "png") {
    const chunk = (name, data) => {
      const named = Buffer.concat([Buffer.from(name), data]);
      return [number(4, "writeUInt32BE", data.length), named, number(4, "writeUInt32BE", crc32(named))];
    };
    const chunks = [...chunk("eXIf", exif), ...chunk("tEXt", Buffer.from(`Place\0${SECRET}`))];
    const gamma = chunk("gAMA", number(4, "writeUInt32BE", 100_000));
    return Buffer.concat([file.subarray(0, 33), ...chunks, ...gamma, file.subarray(33), exif]);
  }
  assert.equal(file.toString("latin1", 12, 16), "VP8X");
  const whole = Buffer.concat([file, Buffer.from("EXIF"), number(4, "writeUInt32LE", exif.length), exif]);
  whole[20] |= 0x08;
  whole.writeUInt32LE(whole.length - 8, 4);
  return whole;
}

/**
 * Exports `a.glsl`, and requires the CPU's picture from files of this many bytes at most, with no secret in them.
 * It gives the files, joined.
 */
async function publishes(site, mostBytes, ...words) {
  site.bundle("a.glsl", ...SIZE, ...words);
  const { images } = JSON.parse(site.folder.read("a.json"));
  const files = Buffer.concat(
    images.flatMap((image) => image.parts ?? image).map(({ file, png }) => Buffer.from(file ?? png, "base64")),
  );
  assert.ok(files.length <= mostBytes, `${files.length} bytes for ${mostBytes}`);
  assert.ok(!files.includes(SECRET));
  await site.open(pair('src="a.json" paused'));
  await site.ready(2);
  for (const id of ["a", "b"]) await site.matches(id, "a.glsl", ...words);
  return files;
}

// Each quarter shows one channel, with alpha apart, and with the image's size in its bottom rows.
const QUARTERS = `vec2 uv = fract(p / iResolution.xy * vec2(4, 1)); int at = int(p.x / iResolution.x * 4.);
  o = vec4[](textureLod(iChannel0, uv, 0.), textureLod(iChannel1, uv, 0.), textureLod(iChannel2, uv, 0.), textureLod(iChannel3, uv, 0.))[at];
  o = p.y < 5. ? vec4(iChannelResolution[at] / 400., 1) : vec4(p.y < 10. ? o.aaa : o.rgb, 1);`;

function wire(site, files, isFlipped) {
  const lines = files.map((file, channel) => {
    site.folder.write(`${channel}.img`, file);
    return `#iChannel${channel} "file://${channel}.img"\n#iChannel${channel}::VFlip "${isFlipped(channel)}"`;
  });
  site.folder.write("a.glsl", glsl(QUARTERS, lines.join("\n")));
}

for (const type of ["jpeg", "webp", "png"]) {
  siteTest(`a ${type} keeps its encoding however it is turned or flipped, and loses its metadata`, {}, async (site) => {
    const file = await photo(site, type);
    for (const orientations of [
      [1, 2, 3, 4],
      [5, 6, 7, 8],
    ]) {
      for (const flipped of [0, 1]) {
        const files = orientations.map((orientation) => tagged(file, type, orientation));
        wire(site, files, (channel) => (channel % 2 === flipped ? "True" : "False"));
        const published = await publishes(site, 4 * file.length);
        assert.ok(published.includes(file.subarray(-300, -200)));
      }
    }
  });
}

siteTest("the faces of a cube keep theirs, flipped or not", {}, async (site) => {
  const faces = [];
  for (const hue of [0, 1, 2, 3, 4, 5]) {
    faces.push(tagged(await photo(site, "jpeg", { width: 128, height: 128, hue }), "jpeg", hue === 1 ? 6 : 1));
    site.folder.write(`sky${hue ? `_${hue}` : ""}.jpg`, faces[hue]);
  }
  const look =
    "vec2 uv = p / iResolution.xy * 6.283; o = textureLod(iChannel0, vec3(cos(uv.x), uv.y - 3.14, sin(uv.x)), 0.);";
  for (const flip of ["True", "False"]) {
    const wiring = `#iChannel0 "file://sky.jpg"\n#iChannel0::Type "CubeMap"\n#iChannel0::VFlip "${flip}"`;
    site.folder.write("a.glsl", glsl(look, wiring));
    await publishes(site, Buffer.concat(faces).length);
  }
});

siteTest("an image with alpha keeps its colours where it is clear", {}, async (site) => {
  const clear = new PNG({ width: 8, height: 4 });
  clear.data.set(clear.data.map((_, at) => (at % 4 === 3 ? at % 3 : (at * 37) % 251)));
  const webp = await photo(site, "webp", { alpha: 128 });
  const png = PNG.sync.write(clear);
  wire(site, [png, tagged(png, "png", 6), png, webp], (channel) => (channel === 2 ? "False" : "True"));
  await publishes(site, webp.length + 4 * png.length);
});

siteTest("a page, a site and a book are no larger for a photo than the photo is", {}, async (site) => {
  const file = await photo(site, "jpeg", { width: 1600, height: 1200 });
  const source = glsl("o = texture(iChannel0, p / iResolution.xy);");
  const lesson = `\`\`\`shader size=16x9 texture=iChannel0=photo.jpg\n${source}\`\`\`\n`;
  site.folder.write("src/photo.jpg", tagged(file, "jpeg", 6));
  site.folder.write("src/a.md", lesson);
  site.folder.write("a.glsl", source);
  site.folder.run(
    "export",
    "a.glsl",
    "--texture",
    "iChannel0=src/photo.jpg",
    "--size",
    "16x9",
    "--to",
    "html",
    "-o",
    "a.html",
  );
  site.folder.run("page", "src/a.md", "-o", "out");
  const book = execFileSync(BINARY, ["mdbook"], {
    input: JSON.stringify([{ root: site.folder.root }, { items: [{ Chapter: { content: lesson, path: "a.md" } }] }]),
    maxBuffer: 1 << 30,
  });
  for (const { length } of [
    readFileSync(site.folder.path("a.html")),
    readFileSync(site.folder.path("out/index.html")),
    book,
  ]) {
    assert.ok(length > file.length && length < (4 / 3) * file.length + 60_000, `${length} bytes for ${file.length}`);
  }
});
