// A studio on a scratch folder, and a real browser to drive it. `SCREENTONE` names the binary. The browser is
// Chromium, unless `SCREENTONE_BROWSER` is `firefox`.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type Browser, type BrowserType, chromium, type Page } from "playwright-core";
import { PNG } from "pngjs";

export const BINARY = resolve(process.env.SCREENTONE ?? "../../target/debug/screentone");
export const IS_FIREFOX = process.env.SCREENTONE_BROWSER === "firefox";

export interface Pixels {
  width: number;
  height: number;
  data: Uint8Array;
}

/** The program that a variable names, or else the first of these on PATH. */
function find(variable: string, ...names: string[]): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  if (!path) throw new Error(`Install ${names[0]}, or name it in ${variable}.`);
  return path;
}

async function launchFirefox(): Promise<Browser> {
  // This is an older Playwright, since 1.66 starts each context with a command that Firefox ESR 153 lacks.
  const firefox = (await import("playwright-bidi")).firefox as unknown as BrowserType;
  return firefox.launch({
    // This channel drives an ordinary Firefox by WebDriver BiDi, where the default needs Playwright's own build.
    channel: "moz-firefox",
    executablePath: find("FIREFOX", "firefox", "firefox-esr"),
    firefoxUserPrefs: { "network.dns.disabled": true, "webgl.force-enabled": true },
  });
}

export function launch(...flags: string[]): Promise<Browser> {
  if (IS_FIREFOX) return launchFirefox();
  const executablePath = find("CHROMIUM", "chromium", "chromium-browser", "google-chrome");
  const offline = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...offline, ...flags],
  });
}

/**
 * A script for each page. In Firefox, Playwright inserts text by changing the page's nodes, so a field sends no `change`
 * and the editor gains a line. This has the browser insert it, as a keyboard does.
 */
export const TYPING = IS_FIREFOX
  ? `Object.defineProperty(window, "__pw_bidiInsertText", {
       get: () => (text) => void document.execCommand("insertText", false, text),
       set() {},
     });`
  : "";

export class Scratch {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "screentone-")));
  /** It takes the place of the user's state folder, where the studio keeps its secret. */
  readonly state = `${this.root}-state`;
  readonly env: NodeJS.ProcessEnv = { ...process.env, XDG_STATE_HOME: this.state };

  constructor(files: Record<string, string | Uint8Array> = {}) {
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(name: string): string {
    return join(this.root, name);
  }

  write(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  /** The names of everything in a folder, at any depth. */
  list(name = ""): string[] {
    const folder = this.path(name);
    try {
      return readdirSync(folder, { recursive: true, encoding: "utf8" });
    } catch (error) {
      // The studio removes its own folder with the last file in it, which can happen in the middle of the walk.
      const { code, path } = error as NodeJS.ErrnoException;
      if (code === "ENOENT" && path?.endsWith("/.screentone") && path !== folder) return this.list(name);
      throw error;
    }
  }

  /** The standard output of the command line. */
  run(...words: string[]): Buffer {
    return execFileSync(BINARY, words, { cwd: this.root, env: this.env, maxBuffer: 1 << 30, stdio: "pipe" });
  }

  /** The CPU's picture, at the size of another. */
  render({ width, height }: Pixels, ...words: string[]): Pixels {
    return PNG.sync.read(this.run("render", ...words, "--size", `${width}x${height}`, "-o", "-"));
  }

  remove(): void {
    rmSync(this.root, { recursive: true });
    rmSync(this.state, { recursive: true, force: true });
  }
}

export interface Server {
  url: string;
  /** Gives the exit status. */
  stop(): Promise<number | null>;
}

export async function serve(folder: Scratch, ...words: string[]): Promise<Server> {
  const port = words.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(BINARY, ["studio", "--no-open", ...port, ...words], {
    cwd: folder.root,
    env: folder.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill("SIGINT");
    return (await exited)[0];
  };
  for await (const url of createInterface(child.stdout)) return { url, stop };
  throw new Error("The studio printed no URL.");
}

/** Enters as a browser does. It gives the address of the page, and the header that must go with each request. */
export async function enter({ url }: Server): Promise<{ home: URL; cookie: string }> {
  const { headers } = await fetch(url, { redirect: "manual" });
  return { home: new URL(headers.get("location") ?? "/", url), cookie: headers.get("set-cookie")?.split(";")[0] ?? "" };
}

/** Waits until the studio's status is this, and the picture has caught up. */
export async function settle(page: Page, outcome: string): Promise<void> {
  await page.locator(`#status[data-outcome="${outcome}"]`).waitFor();
  await page.evaluate(async () => {
    const view = document.querySelector("screentone-view");
    if (!view?.bundle || view.isPlaying) return;
    view.time += 0;
    await new Promise((done) => view.addEventListener("frame", ({ detail }) => detail.isFinal && done(null)));
  });
}

export async function type(page: Page, source: string): Promise<void> {
  await page.getByRole("textbox", { name: "Shader source" }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

export async function canvas(page: Page): Promise<Pixels> {
  const url = await page
    .locator("canvas")
    .last()
    .evaluate((element: HTMLCanvasElement) => element.toDataURL());
  return PNG.sync.read(Buffer.from(url.replace(/^.*?,/, ""), "base64"));
}

/** The share of pixels within `levels` in each channel, and the greatest gap between the means of a channel. */
export function compare(a: Pixels, b: Pixels, levels = 2): { share: number; meanGap: number } {
  if (a.data.length !== b.data.length) throw new Error("The pictures differ in size.");
  const count = a.width * a.height;
  let close = 0;
  let sums = [0, 0, 0];
  for (let at = 0; at < 4 * count; at += 4) {
    const gaps = sums.map((_, channel) => (a.data[at + channel] ?? 0) - (b.data[at + channel] ?? 0));
    if (gaps.every((gap) => Math.abs(gap) <= levels)) close++;
    sums = sums.map((sum, channel) => sum + (gaps[channel] ?? 0));
  }
  return { share: close / count, meanGap: Math.max(...sums.map(Math.abs)) / count };
}
