// `iDate` on a page: the reader's own clock, unless the export has set it.

import assert from "node:assert/strict";
import { glsl, until } from "./fixture.ts";
import { asVersion2 } from "./projects.ts";
import { pair, siteTest } from "./site.ts";

// The left half has the year from 2000, the month and the day. The right half has hours, minutes and seconds.
const CLOCK = glsl(
  `int s = int(iDate.w);
   o = vec4(p.x < iResolution.x / 2. ? iDate.xyz - vec3(2000, 0, 0) : vec3(s / 3600, s / 60 % 60, s % 60), 255) / 255.;`,
  "// @loop 2",
);
// Its day is not that of Greenwich at the moments below, and its offset is not a whole hour.
const options = { files: { "clock.glsl": CLOCK }, timezoneId: "Asia/Kathmandu" };

function reads(site, wanted) {
  return until(async () => {
    const seen = [];
    for (const id of ["a", "b"]) {
      const { data } = await site.canvas(id);
      seen.push(`${[...data.subarray(0, 3), ...data.subarray(-4, -1)]}`);
    }
    return seen.every((parts) => parts === wanted);
  }, `it reads ${wanted}`);
}

const each = (site, method) =>
  site.page.locator("screentone-view").evaluateAll((views, method) => views.map((view) => view[method]()), method);

siteTest("iDate is the reader's local time, through a loop and after a pause", options, async (site) => {
  site.bundle("clock.glsl", "--size", "16x9", "--time", "1.5", "--date", "2010-05-06T07:08:09");
  await site.page.clock.setFixedTime("2031-03-31T20:09:07Z");
  await site.open(pair('src="clock.json"'));
  await reads(site, "31,3,1,1,54,7");
  await each(site, "pause");
  await site.staysStill();
  await site.page.clock.setFixedTime("2031-12-31T18:14:59Z");
  await each(site, "play");
  await reads(site, "31,11,31,23,59,59");
});

siteTest("a date that the export has set wins, whichever it is", options, async (site) => {
  for (const [date, wanted] of [
    ["2020,9,20,3725", "20,9,20,1,2,5"],
    ["2000,0,1,0", "0,0,1,0,0,0"],
  ]) {
    site.bundle("clock.glsl", "--size", "16x9", "--set", `iDate=${date}`);
    await site.open(pair('src="clock.json" paused'));
    await site.ready(2);
    await reads(site, wanted);
  }
});

siteTest("a bundle of version 2 gets the reader's time too, unless its date was set", options, async (site) => {
  site.bundle("clock.glsl", "--size", "16x9");
  const stored = asVersion2(site.folder.read("clock.json"));
  site.folder.write("old.json", stored);
  site.folder.write("set.json", stored.replace("[2000,0,1,0]", "[2020,9,20,3725]"));
  await site.page.clock.setFixedTime("2031-03-31T20:09:07Z");
  await site.open(pair('src="old.json" paused'));
  await reads(site, "31,3,1,1,54,7");
  await site.open(pair('src="set.json" paused'));
  await reads(site, "20,9,20,1,2,5");
  assert.deepEqual(await site.events("error"), []);
});
