// Clips and songs in the studio: dropping, scrubbing, playing, keeping and exporting them. ffmpeg makes the files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { assertSame, both, choose, menu } from "./export-menu.ts";
import { glsl, on, type Studio, studioTest, until } from "./fixture.ts";

const SHOW = glsl("o = texture(iChannel0, p / iResolution.xy); if (p.x < 4.) o = vec4(iChannelTime[0] / 2.);");
const FADE = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress); }\n";

/** Two seconds at 10 frames a second. Red is 12 times the frame's number, and green tells up from down. */
const counter = (blue = 0) => `color=s=64x42:r=10:d=2,format=rgb24,geq=r=12*N:g=4*Y:b=${blue}`;
const LOSSLESS = ["-c:v", "libvpx-vp9", "-lossless", "1", "-pix_fmt", "yuv420p", "-colorspace", "bt709"];
const BT709 = ["-vf", "scale=out_color_matrix=bt709"];

function make({ folder }: Studio, name: string, sources: string[], ...options: string[]): string {
  const inputs = sources.flatMap((source) => ["-f", "lavfi", "-i", source]);
  execFileSync("ffmpeg", ["-v", "error", ...inputs, ...options, folder.path(name)]);
  return folder.path(name);
}

const clip = (studio: Studio, name = "it's.webm", blue = 0) =>
  make(studio, name, [counter(blue), "sine=440:d=2"], ...BT709, ...LOSSLESS);

async function give(studio: Studio, path: string, channel = "iChannel0") {
  await studio.page.getByLabel(`${channel} image`).setInputFiles(path);
  await studio.page.getByRole("group", { name: channel }).getByText(path.replace(/.*\//, "")).waitFor();
  await studio.settle();
}

async function seek(studio: Studio, seconds: number) {
  await studio.page.getByLabel("Time in seconds").fill(String(seconds));
  await studio.page.keyboard.press("Enter");
  await studio.settle();
}

function probe({ folder }: Studio, name: string): string {
  const fields = ["-show_entries", "stream=codec_type,width,height,r_frame_rate,nb_read_frames", "-of", "json"];
  const { streams } = JSON.parse(
    execFileSync("ffprobe", ["-v", "error", "-count_frames", ...fields, folder.path(name)]),
  );
  const words = streams.map(({ codec_type, width, height, r_frame_rate, nb_read_frames }) =>
    codec_type === "video" ? `${nb_read_frames} of ${width}x${height} at ${r_frame_rate}` : codec_type,
  );
  return words.join(", ");
}

/** Lists each media element that is played, which the page keeps out of its document. */
const PLAYERS = `window.players = new Set(); const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () { players.add(this); return play.call(this); };`;

/** The time, the frame that is drawn and the players, all in one drawn frame at or after a time. */
function watch({ page }: Studio, from: number) {
  return page.evaluate(async (from) => {
    const view = document.querySelector("screentone-view");
    await new Promise((done) => view.addEventListener("frame", () => view.time >= from && done(null)));
    const playing = [...players].filter(({ paused }) => !paused);
    return {
      time: view.time,
      frame: Math.round(view.colourAt(99, 99)[0] / 12),
      players: playing.map(({ muted, currentTime }) => ({ muted, currentTime })),
    };
  }, from);
}

for (const [name, ...options] of [
  ["vp9.webm", ...BT709, ...LOSSLESS],
  ["prores.mov", "-c:v", "prores_ks"],
  ["moving.gif"],
  ["moving.png", "-f", "apng"],
]) {
  studioTest(
    `${name} is scrubbed frame by frame, plays and loops`,
    { ...on("a.glsl", SHOW), script: PLAYERS },
    async (studio) => {
      await give(studio, make(studio, name, [counter()], ...options));
      const matchesAt = async (seconds: string) => {
        await studio.settle();
        assert.equal(await studio.page.getByLabel("Time in seconds").inputValue(), seconds);
        await studio.matches("a.glsl", "--texture", `iChannel0=${name}`, "--time", seconds);
      };
      await matchesAt("0");
      for (const [key, seconds] of [
        ["ArrowRight", "0.1"],
        ["ArrowRight", "0.2"],
        ["End", "1.9"],
        ["ArrowLeft", "1.8"],
      ]) {
        await studio.slider("Time").press(key);
        await matchesAt(seconds);
      }
      assert.ok(Math.abs((await studio.pixel(0))[0] - 0.9 * 255) < 1, "iChannelTime is 1.8");

      await studio.button("Play shader").click();
      await until(async () => {
        const { time, frame } = await watch(studio, 2.5);
        return frame > 2 && frame < 17 && Math.abs(frame - 10 * (time % 2)) <= 2;
      }, "it is in step after its end");
      await studio.button("Pause shader").click();
      await seek(studio, 2.55);
      await matchesAt("2.55");
    },
  );
}

studioTest(
  "a clip is heard in step once it is played, unless it is muted",
  { ...on("a.glsl", SHOW), script: PLAYERS },
  async (studio) => {
    const mute = studio.page.getByLabel("Mute");
    assert.ok(await mute.isHidden());
    await give(studio, clip(studio));
    assert.equal(await studio.page.evaluate(() => players.size), 0);
    await studio.button("Play shader").click();
    await until(async () => {
      const { time, players } = await watch(studio, 0.5);
      return players.length === 1 && !players[0].muted && Math.abs(players[0].currentTime - (time % 2)) < 0.1;
    }, "it is heard in step");
    await mute.check();
    assert.deepEqual(
      (await watch(studio, 0)).players.map(({ muted }) => muted),
      [true],
    );
    await studio.button("Pause shader").click();
    assert.ok(await studio.page.evaluate(() => [...players].every(({ paused }) => paused)));
  },
);

studioTest("a clip is kept, shared with a copy, and goes with its last owner", on("a.glsl", SHOW), async (studio) => {
  const original = clip(studio);
  const bytes = readFileSync(original);
  await give(studio, original);
  await studio.page.getByLabel("iChannel0 filter").selectOption("nearest");
  await studio.hasKept("nearest");
  rmSync(original);
  const [stored, ...others] = studio.stored("footage");
  assert.deepEqual([readFileSync(studio.folder.path(stored)), others], [bytes, []]);

  await studio.restart("a.glsl");
  await studio.settle();
  await seek(studio, 1.25);
  await studio.matches("a.glsl", "--texture", `iChannel0=${stored}`, "--filter", "nearest", "--time", "1.25");

  const url = new URL(`api/footage?key=${stored.replace(/.*-/, "")}`, studio.page.url()).href;
  const part = await studio.page.request.get(url, { headers: { range: "bytes=10-19" } });
  assert.deepEqual([part.status(), await part.body()], [206, bytes.subarray(10, 20)]);
  assert.equal((await fetch(url)).status, 401);

  await studio.button("Save as…").click();
  await studio.running(() => studio.nameIt("b.glsl"));
  await until(() => studio.stored("kept").length === 2);
  await studio.button("Remove").click();
  await until(() => studio.stored("kept").length === 1);
  assert.deepEqual(studio.stored("footage"), [stored]);
  await studio.open("a.glsl");
  await studio.button("Remove").click();
  await until(() => !studio.folder.list().includes(".screentone"));
});

studioTest("an animation that was kept as an image opens as a clip", on("a.glsl", SHOW), async (studio) => {
  const { page } = studio;
  const data = readFileSync(make(studio, "old.gif", [counter()]));
  const query = "id=file:a.glsl&channel=iChannel0&name=old.gif&filter=mipmap&wrap=repeat";
  assert.ok((await page.request.put(new URL(`api/kept/image?${query}`, page.url()).href, { data })).ok());
  await page.reload();
  await studio.settle();
  await seek(studio, 1.5);
  await studio.matches("a.glsl", "--texture", "iChannel0=old.gif", "--time", "1.5");
  await until(() => studio.stored("image").length === 0 && studio.stored("footage").length === 1);
});

const BUFFERED = glsl("o = texelFetch(iChannel1, ivec2(p), 0);", '#iChannel1 "b.glsl"');
for (const [title, source] of Object.entries({
  "whose time wraps": `// @loop .7\n${SHOW}`,
  "with a buffer": BUFFERED,
})) {
  studioTest(`a shader ${title} is given the right frame`, on("a.glsl", source, { "b.glsl": SHOW }), async (studio) => {
    if (source === BUFFERED) await studio.page.getByRole("tab", { name: "b.glsl" }).click();
    await give(studio, clip(studio));
    for (const seconds of [1.595, 0.3]) {
      await seek(studio, seconds);
      await studio.matches("a.glsl", "--texture", "iChannel0=it's.webm", "--time", String(seconds));
    }
  });
}

studioTest("a bad file is refused by name, and the channel keeps its clip", on("a.glsl", SHOW), async (studio) => {
  await give(studio, clip(studio));
  await seek(studio, 1);
  const whole = readFileSync(make(studio, "whole.mp4", [counter()]));
  for (const [name, buffer, words] of [
    ["cut.mp4", whole.subarray(0, whole.length / 2), /cut\.mp4.*(cut off|damaged)/],
    ["list.m3u8", Buffer.from("#EXTM3U\nwhole.mp4\n"), "list.m3u8 is a playlist"],
    ["none.mp3", Buffer.alloc(0), "none.mp3 is empty"],
  ]) {
    await studio.page.getByLabel("iChannel0 image").setInputFiles({ name, buffer, mimeType: "video/mp4" });
    await studio.notice(words);
  }
  await studio.settle();
  await studio.matches("a.glsl", "--texture", "iChannel0=it's.webm", "--time", "1");
  assert.deepEqual([studio.stored("footage").length, studio.stored("arriving")], [1, []]);

  rmSync(studio.folder.path(studio.stored("footage")[0]));
  await studio.page.reload();
  await studio.notice("it's.webm must be dropped on iChannel0 again");
});

studioTest("a film has its clip's length, rate and sound, as its command does", on("a.glsl", SHOW), async (studio) => {
  await give(studio, clip(studio));
  await seek(studio, 0.7);
  await studio.button("Export…").click();
  await studio.button("The clip's, 64×42").click();
  assert.equal(await both(studio), "a.mp4");
  assertSame(studio, "a.mp4");
  assert.equal(probe(studio, "got/a.mp4"), "20 of 64x42 at 10/1, audio");
  for (const [form, fields, streams] of [
    ["wav", {}, "audio"],
    ["mov", { Length: "seconds", Seconds: 3, "No sound": true }, "30 of 64x42 at 10/1"],
    ["png", {}, "1 of 64x42 at 25/1"],
  ]) {
    await choose(studio, form, fields);
    await both(studio);
    assertSame(studio, `a.${form}`);
    assert.equal(probe(studio, `got/a.${form}`), streams);
  }
});

studioTest("two clips on a transition are joined", on("a.glsl", FADE), async (studio) => {
  await studio.set("progress", 0.25);
  await studio.page
    .getByLabel("Pictures", { exact: true })
    .setInputFiles([clip(studio, "one.webm"), clip(studio, "two.webm", 200)]);
  await studio.page.locator(".control[inert]").waitFor();
  for (const seconds of [0.5, 1.3, 1.85, 2.6]) {
    await seek(studio, seconds);
    await studio.matches("a.glsl", "-i", "one.webm", "-i", "two.webm", "--time", String(seconds));
  }
  await choose(studio, "mp4", { Width: 64, Height: 42 });
  await both(studio);
  assertSame(studio, "a.mp4");
  assert.equal(probe(studio, "got/a.mp4"), "30 of 64x42 at 10/1, audio");

  await studio.button("Close").click();
  await studio.button("Remove").last().click();
  assert.equal(await studio.value("progress"), 0.25);
});

studioTest("a visualiser reads a song as the CPU does, and exports with it", { path: ["bars"] }, async (studio) => {
  const song = make(studio, "song.mp3", ["aevalsrc=sin(900*t*(1+t))/2:d=3"]);
  await studio.page.locator("#wanted", { hasText: "Drop a song" }).waitFor();
  await give(studio, song);
  for (const seconds of [2.2, 0.8]) {
    await seek(studio, seconds);
    await studio.matches("bars", "-i", "song.mp3", "--time", String(seconds));
  }
  await choose(studio, "mp4", { Width: 64, Height: 36 });
  assert.equal(await menu(studio).getByLabel("Length").inputValue(), "inputs");
  await both(studio);
  assertSame(studio, "bars.mp4");
  assert.match(probe(studio, "got/bars.mp4"), /^9[012] of 64x36 at 30\/1, audio$/);
});

studioTest("a filter preset shows a test card, which only its own command has", { path: ["crt"] }, async (studio) => {
  await studio.matches("crt");
  await studio.page.locator("#wanted", { hasText: "Drop a picture or a clip" }).waitFor();
  await choose(studio, "png", { Width: 64, Height: 36 });
  await both(studio);
  assertSame(studio, "crt.png");
  await studio.button("Close").click();
  await studio.run(SHOW);
  assert.notDeepEqual(await studio.pixel(99, 199), [0, 0, 0]);
  await studio.button("Copy command").click();
  await studio.notice("Drop a picture or a clip on each input first");
});

const tab = (type: string, code: string) => ({ type, name: type, code, inputs: [], outputs: [] });
const TOY = JSON.stringify({
  info: { id: "toy", name: "Toy" },
  renderpass: [
    tab("image", glsl("o = vec4(.5);")),
    tab("sound", "vec2 mainSound(int n, float time) { return vec2(.25, -.5); }"),
  ],
});
/** Notes the last sample of each side, in each block of sound that is started. */
const BLOCKS = `window.blocks = []; const start = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (...times) {
  blocks.push([0, 1].map((side) => this.buffer.getChannelData(side).at(-1)).join());
  start.apply(this, times);
};`;

studioTest(
  "an export's Sound tab plays after a click, and is edited and exported",
  { ...on("toy.json", TOY), script: BLOCKS },
  async (studio) => {
    const { page } = studio;
    const lastBlock = () => page.evaluate(() => blocks.at(-1));
    assert.equal(await lastBlock(), undefined);
    await studio.button("Play shader").click();
    await until(async () => (await lastBlock()) === "0.25,-0.5");
    await choose(studio, "wav", { Seconds: 0.5 });
    await both(studio);
    assertSame(studio, "toy.wav");
    await studio.button("Close").click();

    await page.getByRole("tab", { name: "Sound" }).click();
    await studio.run("vec2 mainSound(int n, float time) { return vec2(.125); }");
    await page.getByLabel("Mute").check();
    await seek(studio, 0);
    await studio.button("Play shader").click();
    await until(() => page.evaluate(() => document.querySelector("screentone-view").time > 1));
    assert.equal(await lastBlock(), "0.25,-0.5");
    await page.getByLabel("Mute").uncheck();
    await until(async () => (await lastBlock()) === "0.125,0.125");

    await studio.button("Save as…").click();
    await studio.running(() => studio.nameIt("toy"));
    assert.match(studio.folder.read("toy/sound.glsl"), /\.125/);
    await page.getByRole("tab", { name: "sound.glsl" }).waitFor();
  },
);
