// Gets a bundle, and checks it before anything trusts it.

import { type Bundle, defaults, uniformsOf } from "../player/bundle.ts";
import { VERSION } from "../player/bundle-types.ts";
import { evaluator, words } from "../player/uniforms.ts";
import { upgraded } from "../player/upgrade.ts";
import { compiled } from "./material.ts";

export interface Source {
  bundle: Bundle;
  /** What the poster's URL is relative to. */
  base: string;
  warnings?: string[];
}

/** A value of the same type, a list of one shape, or an object of shapes. A name that ends in `?` may be left out. */
type Shape = string | number | [Shape] | { [name: string]: Shape };

const TEXT = "";
const NUMBER = 0;

const PASS: Shape = {
  fragment: TEXT,
  uniforms: [{ length: NUMBER }],
  channels: [{ name: TEXT }],
};

const SHAPE: Shape = {
  language: TEXT,
  controls: [
    {
      name: TEXT,
      type: TEXT,
      scalar: TEXT,
      default: [NUMBER],
      "slider?": { min: NUMBER, max: NUMBER, step: NUMBER },
      options: [TEXT],
    },
  ],
  "clock?": { kind: TEXT },
  themes: {},
  buffers: [PASS],
  image: PASS,
  images: [{}],
  start: { size: [NUMBER], rate: NUMBER, time: NUMBER, "theme?": TEXT, values: [[NUMBER]] },
  "budget?": NUMBER,
  "poster?": TEXT,
};

function fits(value: unknown, shape: Shape): boolean {
  if (typeof shape !== "object") return typeof value === typeof shape;
  if (Array.isArray(shape)) return Array.isArray(value) && value.every((item) => fits(item, shape[0]));
  if (!(typeof value === "object" && value)) return false;
  return Object.entries(shape).every(([name, inner]) => {
    const member = (value as Record<string, unknown>)[name.replace("?", "")];
    return (name.includes("?") && member == null) || fits(member, inner);
  });
}

/** `name` starts a sentence about it. */
export function checked(value: unknown, name: string): Bundle {
  let bundle = value as Bundle;
  if (!fits(value, { version: NUMBER })) throw new Error(`${name} is not a Screentone bundle.`);
  if (bundle.version > VERSION) {
    throw new Error(`${name} is of version ${bundle.version}, and this player reads ${VERSION}. Update its script.`);
  }
  try {
    if (bundle.version < VERSION) bundle = upgraded(bundle);
    if (fits(bundle, SHAPE)) {
      // This throws unless each formula can be read.
      const values = defaults(bundle);
      const theme = bundle.themes[bundle.start.theme as string];
      words(uniformsOf(bundle), values, evaluator(bundle, { ...bundle.start, date: new Date(), theme, values }));
      return bundle;
    }
  } catch {}
  throw new Error(`${name} is damaged, or is not a Screentone bundle.`);
}

export function parsed(json: string, name: string): Bundle {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new Error(`${name} is not a Screentone bundle: it is not valid JSON.`);
  }
  return checked(value, name);
}

/** The package may be newer than this script, so its bundle is checked like any other. */
export async function ofMaterial(source: string): Promise<Source> {
  const [bundle, warnings] = await compiled(source);
  return { bundle: checked(bundle, "The bundle"), base: "", warnings };
}

/** By URL, the requests under way, which elements share. Keeping answers is left to the browser's cache. */
const requests = new Map<string, Promise<Source>>();

export async function fetched(src: string, base: string): Promise<Source> {
  const { href } = new URL(src, base);
  const request = requests.get(href) ?? download(href, src).finally(() => requests.delete(href));
  requests.set(href, request);
  return request;
}

async function download(url: string, src: string): Promise<Source> {
  const name = url.startsWith("data:") ? "The bundle" : `“${src}”`;
  const unreachable = (): never => {
    const reason = url.startsWith("file:") ? "it needs a web server" : "the request failed";
    throw new Error(`${name} cannot be loaded: ${reason}.`);
  };
  const response = await fetch(url).catch(unreachable);
  if (!response.ok) throw new Error(`${name} cannot be loaded: the server answered ${response.status}.`);
  const text = await response.text().catch(unreachable);
  if (/\.tone$/i.test(new URL(url).pathname)) return ofMaterial(text);
  return { bundle: parsed(text, name), base: response.url };
}

/** The bundle or the material in a script inside the element, or `null` if there is none. */
export async function inline(element: Element): Promise<Source | null> {
  const { ownerDocument } = element;
  // Until the parser is past the element, its children may be missing or cut short.
  if (ownerDocument.readyState === "loading") {
    await new Promise((resolve) => ownerDocument.addEventListener("readystatechange", resolve));
  }
  const script = element.querySelector(':scope>script:is([type="application/json"],[type="text/screentone"])');
  if (script?.matches('[type="text/screentone"]')) return ofMaterial(script.textContent);
  return script && { bundle: parsed(script.textContent, "The inline bundle"), base: element.baseURI };
}
