// A Sound pass on a page, and the images of a sound: the CPU's against Chromium's, and the player's against the CPU's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Analyser, TICK } from "../player/analyser.ts";
import { windowOf } from "../player/hearing.ts";
import { glsl, until } from "./fixture.ts";
import { EAR, loudness, PROBE, RATE, SCRIPTS, tone, wav } from "./media.ts";
import { type Site, siteTest } from "./site.ts";
import { Scratch } from "./support.ts";

const sound = (body: string, globals = "") =>
  glsl("o = vec4(.2, .4, .6, 1);", `${globals}\nvec2 mainSound(int samp, float time) { ${body} }`);

/** Left and right of a WAV file, of 16-bit or float samples. */
function samplesOf(file: Buffer): Float32Array[] {
  const bytes = file.readUInt16LE(file.indexOf("fmt ") + 22) / 8;
  const data = file.subarray(file.indexOf("data") + 8);
  const read = (at: number) => (bytes === 2 ? data.readInt16LE(2 * at) / 32_768 : data.readFloatLE(4 * at));
  return [0, 1].map((side) => new Float32Array(data.length / bytes / 2).map((_, at) => read(2 * at + side)));
}

/** The red bytes of the CPU's picture, from the bottom row. */
function redsOf(folder: Scratch, [width, height]: number[], ...words: string[]): number[] {
  const { data } = folder.render({ width, height, data: null }, ...words);
  const red = (at: number) => data[4 * ((height - 1 - Math.floor(at / width)) * width + (at % width))];
  return Array.from({ length: width * height }, (_, at) => red(at));
}

const widestGap = (a: ArrayLike<number>, b: ArrayLike<number>) =>
  Math.max(...Array.from(a, (level, at) => Math.abs(level - b[at])));

// An offline context stops only after a multiple of 128 samples, so most of its ticks are up to 3 ms from the CPU's.
// Steady tones have the same spectrum at either moment, and 128 ticks are a multiple of 128 samples, where the waves
// must agree too. The early times catch the smoothing as it rises, once the first window has filled and faded a little.
const CHORD = wav(3, (time) => [
  0.05 * tone(40, time) + 0.002 * tone(300.5, time),
  0.3 * tone(3, time) + 0.01 * tone(131.3, time),
]);

siteTest(
  "the CPU's sound texture is Chromium's AnalyserNode",
  { files: { "probe.glsl": PROBE, "tone.wav": CHORD } },
  async (site) => {
    await site.open("", "");
    const images = await site.page.evaluate(async () => {
      const context = new OfflineAudioContext(2, 3 * 44_100, 44_100);
      const buffer = await context.decodeAudioData(await (await fetch("tone.wav")).arrayBuffer());
      const source = new AudioBufferSourceNode(context, { buffer });
      const analyser = context.createAnalyser();
      source.connect(analyser).connect(context.destination);
      source.start();
      const images = [];
      for (let tick = 1; tick <= 128; tick++) {
        // Half a sample early, so that rounding up to the quantum gives the nearest one.
        void context.suspend((128 * Math.round((735 * tick) / 128) - 0.5) / 44_100).then(() => {
          const spectrum = new Uint8Array(512);
          const wave = new Uint8Array(512);
          analyser.getByteFrequencyData(spectrum);
          analyser.getByteTimeDomainData(wave);
          images[tick] = { spectrum: [...spectrum], wave: [...wave] };
          return context.resume();
        });
      }
      await context.startRendering();
      return images;
    });
    const cpu = (tick: number) =>
      redsOf(site.folder, [512, 2], "probe.glsl", "-i", "tone.wav", "--time", `${tick / 60}`);
    const peaks = (spectrum: number[]) => [40, 131, 300].map((bin) => spectrum[bin]);
    assert.ok(peaks(images[128].spectrum).every((level) => level > 50 && level < 255));
    assert.ok(images[128].spectrum[40] - images[5].spectrum[40] > 10, "the smoothing is seen to rise");
    for (const tick of [5, 8, 16]) {
      const gap = widestGap(peaks(images[tick].spectrum), peaks(cpu(tick)));
      assert.ok(gap <= 1, `the peaks differ by ${gap} at tick ${tick}`);
    }
    const last = cpu(128);
    assert.ok(
      widestGap(images[128].spectrum, last) <= 1,
      `the spectra differ by ${widestGap(images[128].spectrum, last)}`,
    );
    assert.deepEqual(last.slice(512), images[128].wave);
  },
);

const isf = (type: string, most: number) => `/*{"INPUTS": [{"NAME": "song", "TYPE": "${type}", "MAX": ${most}}]}*/
void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(song).rgb, 1.); }`;
const bonzomatic = (name: string, gain: number) => `#version 410 core
uniform float fGlobalTime; uniform vec2 v2Resolution; uniform sampler1D ${name};
layout(location = 0) out vec4 out_color;
void main() { out_color = vec4(${gain.toFixed(2)} * texture(${name}, gl_FragCoord.x / 1024.).r, 0, 0, 1); }`;

test("the player lays a sound out as the CPU does, for every host", () => {
  const file = wav(2, (time) => [0.4 * tone(20 + 90 * time, time), time < 0.9 ? 0.2 * tone(333.3, time) : 0]);
  const sides = samplesOf(file);
  const windowAt = (tick: number) => sides.map((side) => windowOf(side, tick * TICK));
  const cases = [
    [{ layout: "analyser" }, "a.glsl", PROBE, 1],
    [{ layout: "wave", width: 100 }, "a.fs", isf("audio", 100), 255],
    [{ layout: "spectrum", width: 48 }, "a.fs", isf("audioFFT", 48), 255],
    [{ layout: "fft" }, "a.glsl", bonzomatic("texFFT", 4), 4 * 255],
    [{ layout: "smoothed" }, "a.glsl", bonzomatic("texFFTSmoothed", 4), 4 * 255],
    [{ layout: "integrated" }, "a.glsl", bonzomatic("texFFTIntegrated", 0.25), 0.25 * 255],
  ] as const;
  const folder = new Scratch({ "song.wav": file });
  try {
    for (const [layout, name, source, gain] of cases) {
      folder.write(name, source);
      const analyser = new Analyser(layout);
      for (const time of [1, 0.5]) {
        const { size, texels } = analyser.levels({ ticks: 60 * time, earliest: 0, windowAt });
        const ours = [...texels].filter((_, at) => at % 4 === 0).map((level) => Math.min(gain * level, 255));
        const gap = widestGap(ours, redsOf(folder, size, name, "-i", "song.wav", "--time", `${time}`));
        assert.ok(gap <= 1 && Math.max(...ours) > 50, `${layout.layout} differs by ${gap} at ${time} s`);
      }
    }
  } finally {
    folder.remove();
  }
});

async function open(site: Site, attributes = "") {
  site.bundle("a.glsl", "--size", "64x32");
  await site.open(`<screentone-view id="a" src="a.json" ${attributes}></screentone-view>`, SCRIPTS);
  await site.ready();
}

const button = (site: Site) => site.page.getByRole("button", { name: "Sound" });
const isSilent = (site: Site) => until(async () => (await loudness(site)) === 0, "it is silent");
const isHeard = (site: Site) => until(async () => (await loudness(site)) > 0, "it is heard");

/** Left is a ramp that tells which sample it is. Right has a loop and a uniform, and is clipped. */
const TUNE = sound(
  `float sum = 0.;
   for (int i = 1; i <= 4; i++) sum += sin(6.2831853 * float(i) * fract(55. * time)) / float(i);
   return vec2(float(samp) / 524288., gain * sum);`,
  "// @slider gain 0 2 1\n// @loop 1\nuniform float gain;",
);

siteTest(
  "a Sound pass has the samples of the CPU's WAV, with no gaps",
  { files: { "a.glsl": TUNE }, script: EAR },
  async (site) => {
    await open(site, 'gain="0.9"');
    await button(site).click();
    // The picture wraps after 1 s, and the sound goes on past that.
    await until(() => site.page.evaluate(() => spy.blocks.some(({ buffer }) => buffer.getChannelData(0)[0] > 0.2)));
    const blocks = await site.page.evaluate(() => {
      a.pause();
      return spy.blocks.map(({ when, offset, buffer }) => ({
        start: when - offset,
        sides: [0, 1].map((side) => [...buffer.getChannelData(side)]),
      }));
    });
    site.folder.run("render", "a.glsl", "--set", "gain=0.9", "--duration", "4", "-o", "a.wav");
    const expected = samplesOf(readFileSync(site.folder.path("a.wav")));
    const firstOf = ({ sides }) => Math.round(sides[0][0] * 524_288);
    for (const block of blocks) {
      for (const side of [0, 1]) {
        // The tone's phase is 55 times a float of seconds, which two machines may round apart.
        const gap = widestGap(block.sides[side], expected[side].subarray(firstOf(block)));
        assert.ok(gap < (side ? 2e-3 : 1e-4), `side ${side} differs by ${gap} from sample ${firstOf(block)}`);
      }
    }
    assert.equal(Math.max(...blocks[0].sides[1]), 1);
    const [before, last] = blocks.slice(-2);
    assert.equal(firstOf(last) - firstOf(before), before.sides[0].length);
    assert.equal(Math.round((last.start - before.start) * RATE), before.sides[0].length);
  },
);

/** Its level is a hundredth of the time. */
const CLOCK = { "a.glsl": sound("return vec2(time / 100.);") };
const isInStep = (site: Site, from: number) =>
  until(() => site.page.evaluate((from) => a.time > from && Math.abs(100 * heard().at(-1) - a.time) < 0.15, from));

siteTest(
  "it waits for a click, and follows play, pause, a seek and removal",
  { files: CLOCK, script: EAR },
  async (site) => {
    await open(site, 'time="5" controls');
    await site.page.evaluate(() => a.play());
    await site.staysStill();
    assert.deepEqual(
      [await button(site).getAttribute("aria-pressed"), await site.page.evaluate(() => spy.blocks)],
      ["false", []],
    );

    await site.page.keyboard.press("Tab");
    await site.page.keyboard.press("Enter");
    assert.equal(await button(site).getAttribute("aria-pressed"), "true");
    await isInStep(site, 5.5);
    await site.page.evaluate(() => (a.time = 60));
    await isInStep(site, 60);
    await site.page.evaluate(() => (a.time = 20));
    await isInStep(site, 20);

    await site.page.getByRole("button", { name: "Pause" }).click();
    await isSilent(site);
    await site.page.getByRole("button", { name: "Play" }).click();
    await isInStep(site, 20);
    await button(site).press("Space");
    await isSilent(site);
    await button(site).click();
    await isHeard(site);

    await site.page.evaluate(() => {
      window.removed = a;
      a.remove();
    });
    await isSilent(site);
    await until(() => site.page.evaluate(() => spy.programs.size === 0), "its programs are released");
    await site.page.evaluate(() => document.body.append(removed));
    await site.ready(2);
    await site.staysStill();
    assert.deepEqual([await button(site).getAttribute("aria-pressed"), await loudness(site)], ["false", 0]);
  },
);

const ENDLESS = {
  "a.glsl": sound("float x = 0.; for (int i = 0; i < 5000 + samp % 2; i++) x += 1e-5; return vec2(x);"),
};

siteTest(
  "a sample that runs out of steps is an error, and is not heard",
  { files: ENDLESS, script: EAR },
  async (site) => {
    await open(site, 'max-steps="100"');
    await button(site).click();
    await until(async () => (await site.events("error")).length > 0);
    assert.deepEqual(await site.events("error"), [
      "a error The Sound pass cannot be played. A sample needs more than 100 loop iterations.",
    ]);
    assert.deepEqual(
      [await button(site).getAttribute("aria-pressed"), await site.page.evaluate(() => spy.blocks)],
      ["false", []],
    );
    assert.equal(JSON.parse(site.folder.read("a.json")).budget, 65_536);
  },
);

siteTest(
  "an exported page and a document play it, even for reduced motion",
  { files: CLOCK, script: EAR, reducedMotion: "reduce" },
  async (site) => {
    site.folder.run("export", "a.glsl", "--to", "html", "-o", "page.html");
    site.folder.write("notes.md", `# Notes\n\n\`\`\`shader\n${CLOCK["a.glsl"]}\`\`\`\n`);
    site.folder.run("page", "notes.md", "-o", "notes");
    for (const name of ["page.html", "notes/index.html"]) {
      await site.page.goto(pathToFileURL(site.folder.path(name)).href);
      await button(site).click();
      await isHeard(site);
    }
  },
);
