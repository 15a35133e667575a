// The element's inputs: a video, an audio, a canvas or a camera, from its attribute or from a script.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { glsl, until } from "./fixture.ts";
import { EAR, load, loudness, PROBE, SCRIPTS, showsColour, tone, wav, withMusic, writeClip } from "./media.ts";
import { pair, SCRIPT, type Site, siteTest } from "./site.ts";

const RED = [255, 0, 0];
const GREEN = [0, 255, 0];
const BLUE = [0, 0, 255];
const TOP = [0.25, 0.2];
const BOTTOM = [0.25, 0.8];
const FACTS = [0.75, 0.5];

/** The left half is the input, and the right half its size and its position. It reads no clock. */
const SHOW = glsl(`vec2 uv = p / iResolution.xy;
  o = uv.x < .5 ? texture(iChannel0, uv) : vec4(iChannelResolution[0].xy / 255., iChannelTime[0] / 5., 1);`);
const files = { "show.glsl": SHOW };

const PAINT = `window.painted = (top, width = 40, height = 20, canvas = document.createElement("canvas")) => {
  const pen = Object.assign(canvas, { width, height }).getContext("2d");
  pen.fillStyle = "#00f";
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = top;
  pen.fillRect(0, 0, width, height / 2);
  return canvas;
};
navigator.mediaDevices.getUserMedia = () => { throw new Error("The element asked for the camera."); };`;

async function open(site: Site, attributes = "", rest = "", shader = "show.glsl") {
  site.bundle(shader, "--size", "64x32");
  const src = shader.replace(/\..*/, ".json");
  await site.open(`<screentone-view id="a" src="${src}" ${attributes}></screentone-view>${rest}`, SCRIPTS);
  await site.ready();
}

siteTest("a video that the attribute names is upright, with its size and its position", { files }, async (site) => {
  writeClip(site, "clip.webm");
  site.bundle("show.glsl", "--size", "64x32");
  await site.open(
    `${pair('src="show.json" inputs="iChannel0=clip"')}<video id="clip" muted loop hidden></video>`,
    SCRIPTS,
  );
  await site.ready(2);
  await load(site, "clip", "clip.webm");
  for (const id of ["a", "b"]) {
    await showsColour(site, TOP, RED, id);
    await showsColour(site, BOTTOM, BLUE, id);
    await showsColour(site, FACTS, [64, 32, 0], id);
  }
  await site.staysStill();

  await site.page.evaluate(() => (clip.currentTime = 3));
  await showsColour(site, TOP, GREEN, "b");
  await showsColour(site, FACTS, [64, 32, 153], "b");

  await site.page.evaluate(() => clip.play());
  await showsColour(site, TOP, RED, "a");
  await site.keepsDrawing();
  await site.page.evaluate(() => clip.pause());
  await site.staysStill();
  assert.deepEqual(await site.events("error"), []);
});

siteTest("a canvas from a script is followed, and can be taken back", { files, script: PAINT }, async (site) => {
  await open(site);
  await site.staysStill();
  for (const isOffscreen of [false, true]) {
    await site.page.evaluate((isOffscreen) => {
      window.source = painted("#f00", 40, 20, isOffscreen ? new OffscreenCanvas(1, 1) : undefined);
      a.inputs = { iChannel0: source };
    }, isOffscreen);
    await showsColour(site, TOP, RED);
    await showsColour(site, BOTTOM, BLUE);
    await site.page.evaluate(() => void painted("#0f0", 100, 50, source));
    await showsColour(site, TOP, GREEN);
    await showsColour(site, FACTS, [100, 50, 0]);
  }
  await site.page.locator("#a").hover();
  await site.page.getByRole("button", { name: "Pause" }).click();
  await site.staysStill();
  await site.page.evaluate(() => (a.inputs = null));
  await site.matches("a", "show.glsl");
});

siteTest("a camera's stream may be given before the scripts have run", { files, script: PAINT }, async (site) => {
  const start = `<script>
    const source = painted("#f00");
    window.colour = "#f00";
    setInterval(() => painted(colour, 40, 20, source), 30);
    window.stream = source.captureStream();
    a.inputs = { iChannel0: stream };
  </script>`;
  await open(site, "", start);
  await showsColour(site, TOP, RED);
  await site.page.evaluate(() => (window.colour = "#0f0"));
  await showsColour(site, TOP, GREEN);
  await site.page.evaluate(() => {
    window.removed = a;
    a.remove();
  });
  await site.staysStill();
  assert.equal(await site.page.evaluate(() => stream.active), true);
  await site.page.evaluate(() => {
    window.colour = "#f00";
    document.body.append(removed);
  });
  await site.ready(2);
  await showsColour(site, TOP, RED);
});

const SAMPLED = {
  "tiled.glsl": `#iChannel0 "dot.png"\n#iChannel0::WrapMode "Repeat"\n#iChannel0::MinFilter "LinearMipMapLinear"
${glsl("vec2 uv = p / iResolution.xy; o = textureLod(iChannel0, uv + vec2(0, 1), uv.x < .5 ? 0. : 9.);")}`,
};

siteTest(
  "an input has its channel's sampling, and outlasts a lost context",
  { files: SAMPLED, script: PAINT },
  async (site) => {
    site.folder.run("render", "rings", "--size", "4x4", "-o", "dot.png");
    await open(site, "", "", "tiled.glsl");
    await site.page.evaluate(() => {
      window.source = painted("#f00", 32, 32);
      a.inputs = { iChannel0: source };
    });
    await showsColour(site, BOTTOM, BLUE);
    await showsColour(site, FACTS, [128, 0, 128]);
    await site.page.evaluate(() => {
      painted("#0f0", 32, 32, source);
      [...spy.contexts][0].getExtension("WEBGL_lose_context").loseContext();
    });
    await site.ready(2);
    await showsColour(site, TOP, GREEN);
  },
);

siteTest("a wrong name, id or kind is an error, and the rest plays", { files, script: PAINT }, async (site) => {
  await open(site, 'inputs="iChanel0=art, oops"', '<canvas id="art"></canvas><p id="words"></p>');
  await site.page.evaluate(() => {
    for (const inputs of ["iChannel0=absent", "iChannel0 = #words"]) {
      a.setAttribute("inputs", inputs);
      a.play();
    }
    a.removeAttribute("inputs");
    a.inputs = art;
    a.inputs = { iChannel0: painted("#f00"), other: art };
  });
  await showsColour(site, TOP, RED);
  assert.deepEqual(await site.events("error"), [
    "a error inputs cannot hold “oops”. Write a sampler's name and an element's id, as in iChannel0=clip.",
    "a error The shader has no input iChanel0; it has iChannel0.",
    "a error The input of iChannel0 cannot be found: no element has the id “absent”.",
    "a error The input of iChannel0 must be a video, an audio, a canvas or a MediaStream.",
    "a error inputs must name the sampler, as in { iChannel0: video }.",
    "a error The shader has no input other; it has iChannel0.",
  ]);
});

const SONG = { "probe.glsl": PROBE, "song.wav": wav(3, (time) => [0.02 * tone(64, time), 0.02 * tone(64, time)]) };

siteTest(
  "a source from another origin, or a broken one, is an error",
  { files: { ...files, ...SONG } },
  async (site) => {
    writeClip(site, "clip.webm");
    await open(
      site,
      "",
      '<video id="clip"></video><audio id="song"></audio><canvas id="art"></canvas><video id="bad"></video>',
    );
    // The site's own server, by another name, is another origin.
    const other = site.url.replace("127.0.0.1", "localhost");
    await site.page.evaluate(async (other) => {
      const image = Object.assign(new Image(), { src: `${other}/show.poster.png` });
      await image.decode();
      art.getContext("2d").drawImage(image, 0, 0);
      song.src = `${other}/song.wav`;
      clip.src = `${other}/clip.webm`;
      bad.src = "show.glsl";
    }, other);
    for (const [at, id] of ["art", "song", "bad", "clip"].entries()) {
      await site.page.evaluate((id) => a.setAttribute("inputs", `iChannel0=${id}`), id);
      await until(async () => (await site.events("error")).length > at, id);
      const reason =
        id === "bad"
          ? /iChannel0 cannot be read: the browser cannot load or play it/
          : /iChannel0.*another origin.*CORS/;
      assert.match((await site.events("error"))[at], reason);
    }
    await site.staysStill();
    await load(site, "clip", "clip.webm");
    await showsColour(site, TOP, RED);
    assert.equal((await site.events("error")).length, 4);
  },
);

/** The byte of the tone's bin: a Blackman window leaves 0.21 of its amplitude there. */
const PEAK = Math.floor((255 * (20 * Math.log10(0.21 * 0.02) + 100)) / 70);
const BIN = glsl("o = vec4(texelFetch(iChannel0, ivec2(p.y < iResolution.y / 2. ? 200 : 64, 0), 0).rgb, 1);");

siteTest(
  "an audio is analysed, and stays audible",
  { files: { ...SONG, "bin.glsl": BIN }, script: EAR },
  async (site) => {
    const player = '<audio id="song" src="song.wav" loop></audio><button onclick="song.play()">Listen</button>';
    await open(site, 'inputs="iChannel0=song"', player, "bin.glsl");
    await site.staysStill();
    await site.page.getByRole("button", { name: "Listen" }).click();
    await showsColour(site, TOP, [PEAK, 0, 0]);
    await showsColour(site, BOTTOM, [0, 0, 0]);
    await until(async () => Math.abs((await loudness(site)) - 0.02) < 0.001, "it is heard, and only once");
    await site.page.evaluate(() => a.remove());
    await site.staysStill();
    await until(async () => Math.abs((await loudness(site)) - 0.02) < 0.001, "it is still heard");
  },
);

siteTest(
  "a microphone's stream is analysed, and is not played",
  { files: { "bin.json": withMusic(BIN) }, script: EAR },
  async (site) => {
    site.folder.run("export", "bin.json", "--to", "bundle", "--size", "8x8", "-o", "site.json");
    await site.open('<screentone-view id="a" src="site.json"></screentone-view>', SCRIPTS);
    await site.page.locator("#a").click();
    await site.page.evaluate(() => {
      const context = new AudioContext({ sampleRate: 44_100 });
      const oscillator = new OscillatorNode(context, { frequency: (64 * 44_100) / 2048 });
      const microphone = context.createMediaStreamDestination();
      oscillator.connect(new GainNode(context, { gain: 0.02 })).connect(microphone);
      oscillator.start();
      a.inputs = { iChannel0: microphone.stream };
    });
    await showsColour(site, BOTTOM, [0, 0, 0]);
    await showsColour(site, TOP, [PEAK, 0, 0]);
    assert.equal(await loudness(site), 0);
  },
);

const MUSIC = {
  "music.json": withMusic(glsl("o = vec4(texture(iChannel0, p / iResolution.xy).r, iChannelTime[0] / 20., 0, 1);")),
};

siteTest(
  "music that is not given is the CPU's moving stand-in, on an exported page",
  { files: MUSIC },
  async (site) => {
    site.folder.run("export", "music.json", "--to", "html", "-o", "page.html");
    await site.page.goto(pathToFileURL(site.folder.path("page.html")).href);
    await site.ready();
    await site.keepsDrawing();
    for (const time of [0.3, 7.05]) {
      await site.page
        .locator("screentone-view")
        .evaluate((view, time) => Object.assign(view, { paused: true, time }), time);
      await site.matches("", "music.json", "--time", String(time));
    }
    assert.deepEqual(site.requests, [site.page.url()]);
  },
);

siteTest(
  "the second script goes only where it is of use, and may come late",
  { files: { ...files, ...SONG }, script: PAINT },
  async (site) => {
    const hasMedia = (name) => site.folder.read(name).includes("AudioContext");
    for (const [shader, isNeeded] of [
      ["rings", false],
      ["show.glsl", true],
      ["crt", true],
    ]) {
      assert.equal(site.bundle(shader, "--size", "8x8").includes('<script src="screentone-media.js"'), isNeeded);
      assert.equal(readdirSync(site.folder.root).includes("screentone-media.js"), isNeeded);
      site.folder.run("export", shader, "--to", "html", "--size", "8x8", "-o", "page.html");
      assert.equal(hasMedia("page.html"), isNeeded);
    }
    // Another shader's export shares it.
    site.bundle("probe.glsl", "--size", "8x8");
    assert.doesNotMatch(site.folder.read("screentone-media.js"), /<\/script|<!--|[^\n -~]/i);

    await site.open('<screentone-view id="a" src="show.json"></screentone-view>', SCRIPT);
    await site.ready();
    await site.page.evaluate(() => (a.inputs = { iChannel0: painted("#f00") }));
    await site.page.addScriptTag({ url: "screentone-media.js" });
    await showsColour(site, TOP, RED);
  },
);

siteTest(
  "without the second script, inputs give an error that names it",
  { files: { ...files, "own.glsl": glsl("o = vec4(inputs);", "uniform float inputs = 0.;") }, script: PAINT },
  async (site) => {
    site.bundle("show.glsl", "--size", "8x8");
    site.bundle("own.glsl", "--size", "8x8");
    await site.open(`
      <screentone-view id="a" src="show.json" inputs="iChannel0=clip"></screentone-view>
      <screentone-view id="b" src="show.json"></screentone-view>
      <screentone-view id="c" src="own.json" inputs="0.5" style="width: 160px"></screentone-view>`);
    await site.ready(3);
    const error = (id) => `${id} error inputs needs screentone-media.js.`;
    assert.deepEqual(await site.events("error"), [error("a")]);
    await site.page.evaluate(() => {
      b.inputs = { iChannel0: painted("#f00") };
      c.inputs += 0.25;
    });
    await site.frames();
    assert.deepEqual(await site.events("error"), [error("a"), error("b")]);
    assert.equal(await site.page.evaluate(() => c.uniforms.inputs), 0.75);
  },
);
