// Drives the studio's Export menu, and runs the command that it gives.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Studio } from "./fixture.ts";
import { BINARY } from "./support.ts";

export const menu = (studio: Studio) => studio.page.getByRole("dialog", { name: "Export" });
export const outcome = (studio: Studio) => menu(studio).getByRole("status");

export async function choose(studio: Studio, form: string, fields = {}) {
  if (!(await menu(studio).isVisible())) await studio.button("Export…").click();
  await menu(studio).getByLabel("Format").selectOption(form);
  for (const [label, value] of Object.entries(fields)) {
    const field = menu(studio).getByLabel(label, { exact: true });
    if (typeof value === "boolean") await field.setChecked(value);
    else if (typeof value === "string") await field.selectOption(value);
    else await field.fill(String(value));
  }
}

/** Saves the download in `got`, and runs the copied command in `run`. */
export async function both(studio: Studio): Promise<string> {
  const { page, folder } = studio;
  const [download] = await Promise.all([page.waitForEvent("download"), studio.button("Export").click()]);
  const name = download.suggestedFilename();
  await download.saveAs(folder.path(`got/${name}`));
  if (name.endsWith(".zip")) execFileSync("python3", ["-m", "zipfile", "-e", name, "."], { cwd: folder.path("got") });
  await studio.button("Copy its command").click();
  await outcome(studio).getByText("Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const env = { PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  execFileSync("sh", ["-c", `mkdir -p run; cd run; ${command}`], { cwd: folder.root, env, stdio: "pipe" });
  return name;
}

export function assertSame({ folder }: Studio, name: string, theirs = name) {
  assert.ok(readFileSync(folder.path(`got/${name}`)).equals(readFileSync(folder.path(`run/${theirs}`))), name);
}
