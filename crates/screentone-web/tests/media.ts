// Clips, sounds and shaders for the tests of the element's inputs and sound, and an ear on what a page plays.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { glsl, until } from "./fixture.ts";
import { SCRIPT, type Site } from "./site.ts";

export const RATE = 44_100;
export const SCRIPTS = `<script src="screentone-media.js" defer></script>${SCRIPT}`;

/** Shows the texels of `iChannel0` as they are, in a picture of its size. */
export const PROBE = glsl("o = vec4(texelFetch(iChannel0, ivec2(p), 0).rgb, 1);");

/** A Shadertoy export whose first channel is a piece of the site's music. */
export function withMusic(code: string): string {
  const sampler = { filter: "linear", wrap: "clamp", vflip: "true" };
  const inputs = [{ id: "4dXGzn0", channel: 0, ctype: "music", src: "/media/a/tune.mp3", sampler }];
  return JSON.stringify({ info: { name: "music" }, renderpass: [{ type: "image", code, inputs, outputs: [] }] });
}

/** Stereo, in 16 bits. `sample` gives left and right at a time. */
export function wav(seconds: number, sample: (time: number) => number[]): Buffer {
  const frames = Array.from({ length: seconds * RATE }, (_, at) => sample(at / RATE));
  const data = Buffer.from(Int16Array.from(frames.flat(), (level) => Math.round(32_767 * level)).buffer);
  const words = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);
  const format = words(16, 1 + (2 << 16), RATE, 4 * RATE, 4 + (16 << 16));
  const head = [Buffer.from("RIFF"), words(36 + data.length), Buffer.from("WAVEfmt "), format];
  return Buffer.concat([...head, Buffer.from("data"), words(data.length), data]);
}

/** A tone whose turns fit a window of 2,048 samples exactly, so that it falls in this bin. */
export const tone = (bin: number, time: number) => Math.sin((2 * Math.PI * bin * RATE * time) / 2048);

/** Writes a clip of 64×32 pixels and 4 s. Its top is red for 2 s and then green, and its bottom is blue. */
export function writeClip(site: Site, name: string, ...words: string[]): void {
  const colours = "r='255*lt(Y,16)*lt(T,2)':g='255*lt(Y,16)*gte(T,2)':b='255*gte(Y,16)'";
  const picture = ["-f", "lavfi", "-i", `color=s=64x32:r=10:d=4,format=gbrp,geq=${colours}`];
  const coding = ["-pix_fmt", "yuv420p", "-colorspace", "smpte170m", "-c:v", "libvpx-vp9", "-lossless", "1"];
  execFileSync("ffmpeg", ["-v", "error", ...picture, ...words, ...coding, site.folder.path(name)]);
}

/** Gives a media element a file as a blob. The site's server takes no ranges, so a browser could not seek in it. */
export function load(site: Site, id: string, name: string): Promise<void> {
  return site.page.locator(`#${id}`).evaluate(async (element: HTMLMediaElement, name) => {
    element.src = URL.createObjectURL(await (await fetch(name)).blob());
    await new Promise((done) => element.addEventListener("loadeddata", done));
  }, name);
}

/** Waits until the element's picture has this colour, at shares of its width and height from the top left. */
export async function showsColour(site: Site, [x, y]: number[], colour: number[], id = ""): Promise<void> {
  let seen: number[] = [];
  const isShown = async () => {
    const { width, height, data } = await site.canvas(id);
    const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
    seen = [...data.subarray(at, at + 3)];
    return seen.every((level, part) => Math.abs(level - colour[part]) <= 3);
  };
  await until(isShown).catch(() => assert.fail(`(${x}, ${y}) is ${seen}, and not ${colour}`));
}

/** Records the blocks that are queued, and gives `heard()`: the latest samples on their way to the speakers. */
export const EAR = `{
  spy.blocks = [];
  const { connect } = AudioNode.prototype, { start } = AudioBufferSourceNode.prototype;
  let ear;
  AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode) connect.call(this, (ear ??= new AnalyserNode(this.context)));
    return connect.call(this, target, ...rest);
  };
  AudioBufferSourceNode.prototype.start = function (when, offset) {
    spy.blocks.push({ when, offset, buffer: this.buffer });
    start.call(this, when, offset);
  };
  window.heard = () => {
    const samples = new Float32Array(2048);
    ear?.getFloatTimeDomainData(samples);
    return samples;
  };
}`;

export const loudness = (site: Site): Promise<number> => site.page.evaluate(() => Math.max(...heard().map(Math.abs)));
