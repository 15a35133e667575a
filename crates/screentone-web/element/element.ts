// `<screentone-view>` on a published page: it finds its bundle, and decides when the player inside it runs.
// Its members, attributes and events are promised to users, and docs/element.md lists them.

import { type Bundle, readersOf, uniformsOf } from "../player/bundle.ts";
import { messageOf } from "../player/dom.ts";
import { NoWebGl } from "../player/view.ts";
import { COMPILER, NoCompiler } from "./material.ts";
import { MEDIA, type MediaScript } from "./media-link.ts";
import { Settings } from "./settings.ts";
import { Shell } from "./shell.ts";
import { checked, fetched, inline, ofMaterial, type Source } from "./source.ts";
import { controlOf, decimal } from "./values.ts";

/** The attributes that cap the work, each with its default and its greatest value. */
const CAPS = { "max-pixel-ratio": [2, 16], "max-fps": [60, 1000], "max-steps": [65_536, 1_000_000] } as const;

/** How far the player has come. From `Warming` on it has the bundle. */
enum Stage {
  Empty,
  Failed,
  Compiling,
  /** It is drawing behind the poster. */
  Warming,
  Live,
  /** It has lost its context. */
  Lost,
}

export class ScreentoneElement extends HTMLElement {
  readonly #shell = new Shell(this, {
    toggled: () => (this.paused ? this.play() : this.pause()),
    changed: (name, numbers) => {
      const clock = this.bundle?.clock;
      if (clock?.kind === "control" && clock.name === name) this.pause();
      this.#settings.choose(name, numbers);
    },
  });
  readonly #view = this.#shell.view;
  readonly #settings = new Settings(this, {
    flush: () => this.#flush(),
    live: (name) => (this.#isCurrent ? this.#view.values.get(name) : undefined),
    changed: (name, numbers) => {
      if (this.#isCurrent) this.#view.setValue(name, numbers);
      this.#shell.showValue(name, numbers);
    },
    warn: (message) => this.#report("warning", message),
  });
  // Any attribute may name a uniform, so `observedAttributes` cannot list them.
  readonly #mutations = new MutationObserver((records) => this.#mutated(records));
  readonly #intersections = new IntersectionObserver((entries) => {
    this.#isOnScreen = entries.at(-1)?.isIntersecting ?? false;
    this.#update();
  });
  readonly #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  /** Aborted when the element leaves the page. */
  #connection?: AbortController;
  /** The bundle that a script has given. */
  #assigned: unknown = null;
  #source?: Source | null;
  /** The newest search for a bundle. `null` if one is due when the element is next on a page. */
  #search?: Promise<Source | null> | null;
  #isSearching = false;
  #stage: Stage = Stage.Empty;
  #error: unknown;
  #isOnScreen = false;
  /** What `play` or `pause` last asked for. `null` leaves it to the attribute and the reader's setting. */
  #wantsPause?: boolean | null;
  /** As the last event told it. */
  #wasPaused?: boolean;
  /** While the player is not loaded, the time that it will start from; `null` for the attribute's or the bundle's. */
  #time?: number | null;
  #inputs: unknown;
  /** Whether it has said that its inputs need the second script. */
  #hasAskedForMedia?: boolean;
  /** In the order of `CAPS`. */
  #caps: number[] = [];

  constructor() {
    super();
    this.#mutations.observe(this, { attributeOldValue: true, childList: true });
    this.#view.addEventListener("frame", ({ detail }) => {
      const clock = this.bundle?.clock;
      if (clock?.kind === "control") this.#shell.showValue(clock.name, this.#view.values.get(clock.name) ?? []);
      if (this.#stage !== Stage.Warming || !detail.isSharp) return;
      this.#enter(Stage.Live);
      this.dispatchEvent(new Event("ready"));
    });
    // A field is left alone while it is being typed in.
    this.addEventListener("focusout", () => setTimeout(() => this.#update()));
    this.#view.addEventListener("contextlost", () => this.#isLoaded && this.#enter(Stage.Lost));
    this.#view.addEventListener("contextrestored", () => this.#isLoaded && this.#enter(Stage.Warming));
  }

  connectedCallback(): void {
    // What was set before the upgrade hides the accessor of the same name.
    const members = this as Record<string, unknown>;
    for (const [name, value] of Object.entries(members)) {
      if (!Object.hasOwn(ScreentoneElement.prototype, name)) continue;
      delete members[name];
      members[name] = value;
    }
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    const motionChanged = () => {
      this.#wantsPause ||= null;
      this.#update();
    };
    this.#reducedMotion.addEventListener("change", motionChanged, { signal });
    this.ownerDocument.addEventListener("visibilitychange", () => this.#update(), { signal });
    this.ownerDocument.addEventListener("readystatechange", () => this.#update(), { signal });
    this.#intersections.observe(this.#shell.picture);
    this.#shell.adoptStyle();
    this.#flush();
    if (!this.#search) void this.#find();
    this.#update();
  }

  disconnectedCallback(): void {
    this.#connection?.abort();
    this.#intersections.disconnect();
    // An element that is only being moved keeps its program and its picture.
    setTimeout(() => {
      if (this.isConnected) return;
      this.#isOnScreen = false;
      if (this.#isCurrent) {
        this.#time = this.#view.time;
        this.#settings.values = new Map(this.#view.values);
      }
      // Drawing every frame up to that time again could keep the poster there for long.
      if (this.bundle?.feedback && !this.#isPaused) this.#time = null;
      this.#view.unload();
      if (this.#stage !== Stage.Failed) this.#enter(Stage.Empty);
    });
  }

  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(url: string | null) {
    this.#reflect("src", url);
  }

  get source(): string {
    return this.getAttribute("source") ?? "";
  }

  set source(material: string | null) {
    this.#reflect("source", material);
  }

  get theme(): string {
    const { themes = {}, start } = this.#source?.bundle ?? {};
    const name = this.getAttribute("theme");
    return name !== null && (!start || Object.hasOwn(themes, name)) ? name : (start?.theme ?? "");
  }

  set theme(name: string | null) {
    this.#reflect("theme", name);
  }

  get controls(): boolean {
    return this.hasAttribute("controls");
  }

  set controls(shows: boolean | string) {
    this.#reflect("controls", shows || shows === "" ? "" : null);
  }

  get bundle(): Bundle | null {
    return this.#source?.bundle ?? null;
  }

  /** It takes the place of `source` and `src` until one of them is next set. */
  set bundle(bundle: unknown) {
    this.#flush();
    this.#assigned = bundle ?? null;
    void this.#find();
  }

  get uniforms(): Record<string, unknown> {
    return this.#settings.byName;
  }

  /** Text goes to the attribute, since some frameworks set a property wherever there is one. */
  set uniforms(values: Record<string, unknown> | string | null) {
    if (typeof values === "string") this.#reflect("uniforms", values);
    else for (const [name, value] of Object.entries(values ?? {})) this.#settings.set(name, value);
  }

  /** The second script takes this over. Without that, it only lets the element say what is missing. */
  get inputs(): unknown {
    return this.#inputs;
  }

  set inputs(inputs: unknown) {
    this.#inputs = inputs;
    this.#update();
  }

  get time(): number {
    this.#flush();
    return this.#isCurrent ? this.#view.time : (this.#time ?? this.#startTime());
  }

  set time(seconds: number | string) {
    this.#flush();
    const time = decimal(String(seconds));
    if (!Number.isFinite(time)) this.#report("warning", `time cannot be “${String(seconds)}”. Write a number.`);
    else if (this.#isCurrent) this.#view.time = time;
    else this.#time = time;
  }

  /** Being off screen does not count. */
  get paused(): boolean {
    this.#flush();
    return this.#isPaused;
  }

  /** Unlike `play`, false does not overrule the reader's wish for reduced motion. */
  set paused(isPaused: boolean | string) {
    this.#wantsPause = null;
    this.#reflect("paused", isPaused || isPaused === "" ? "" : null);
    this.#update();
  }

  play(): void {
    this.#wish(false);
  }

  pause(): void {
    this.#wish(true);
  }

  #wish(wantsPause: boolean): void {
    this.#flush();
    this.#wantsPause = wantsPause;
    this.#update();
  }

  get #isPaused(): boolean {
    return this.#wantsPause ?? (this.hasAttribute("paused") || this.#reducedMotion.matches);
  }

  get #isLoaded(): boolean {
    return this.#stage >= Stage.Warming;
  }

  /** Whether the player has the bundle that values are meant for. */
  get #isCurrent(): boolean {
    return this.#isLoaded && !this.#isSearching;
  }

  #reflect(attribute: string, value: string | null | undefined): void {
    if (value === null || value === undefined) this.removeAttribute(attribute);
    else this.setAttribute(attribute, value);
    this.#flush();
  }

  #flush(): void {
    this.#mutated(this.#mutations.takeRecords());
  }

  #mutated(records: MutationRecord[]): void {
    for (const { attributeName: name, oldValue, addedNodes } of records) {
      if (name === null) {
        const isScript = (node: Node) => node.nodeName === "SCRIPT";
        if (!this.source && !this.src && !this.#assigned && [...addedNodes].some(isScript)) void this.#find();
      } else if (name === "src" || name === "source") {
        // Setting it again tries again after a failure.
        const isNew = oldValue !== this.getAttribute(name) || this.#stage === Stage.Failed || this.#assigned !== null;
        this.#assigned = null;
        if (isNew) void this.#find();
      } else if (name === "paused") this.#wantsPause = null;
      else if (name === "time") this.#timeChanged();
      else if (name === "theme" || Object.hasOwn(CAPS, name)) this.#readOptions(name);
      else this.#settings.attributeChanged(name, oldValue);
    }
    if (records.length > 0) this.#update();
  }

  #timeChanged(): void {
    this.#readOptions("time");
    this.#time = null;
    if (this.#isCurrent) this.#view.time = this.#startTime();
  }

  #startTime(): number {
    const time = decimal(this.getAttribute("time") ?? "");
    return Number.isFinite(time) ? time : (this.bundle?.start.time ?? 0);
  }

  /** Warns of a bad value in the attribute that has changed, or with no name, in any. */
  #readOptions(changed?: string): void {
    const { bundle } = this;
    if (!bundle) return;
    const check = (name: string, isGood: boolean, advice: string) => {
      const text = this.getAttribute(name);
      if (isGood || text === null || (changed ?? name) !== name) return;
      this.#report("warning", `${name} cannot be “${text}”. ${advice}`);
    };
    this.#caps = Object.entries(CAPS).map(([name, [usual, most]]) => {
      const number = decimal(this.getAttribute(name) ?? "");
      const isGood = number > 0 && number <= most;
      check(name, isGood, `It must be above 0 and at most ${most}.`);
      return isGood ? number : name === "max-steps" ? (bundle.budget ?? usual) : usual;
    });
    // A material has no themes, and a page may give one to all its elements.
    const themes = Object.keys(bundle.themes);
    check(
      "theme",
      !themes.length || this.theme === this.getAttribute("theme"),
      `The choices are ${themes.join(", ")}.`,
    );
    check("time", Number.isFinite(decimal(this.getAttribute("time") ?? "")), "Write a number.");
  }

  async #read(): Promise<Source | null> {
    if (this.#assigned !== null) return { bundle: checked(this.#assigned, "The bundle"), base: this.baseURI };
    if (this.source) return ofMaterial(this.source);
    return this.src ? fetched(this.src, this.baseURI) : inline(this);
  }

  /** The old shader plays on until the new one has arrived, but what is set meanwhile is kept for the new. */
  async #find(): Promise<void> {
    if (this.#source && !this.#isSearching) this.#time = null;
    this.#isSearching = true;
    this.#settings.adopt(null);
    const search = this.isConnected ? this.#read() : null;
    this.#search = search;
    const [outcome] = await Promise.allSettled([search]);
    this.#flush();
    if (!search || search !== this.#search) return;

    this.#isSearching = false;
    this.#source = (outcome as { value?: Source }).value ?? null;
    this.#stage = Stage.Empty;
    this.#view.unload();
    this.#settings.adopt(this.bundle);
    this.#readOptions();
    if ("reason" in outcome) {
      if (outcome.reason instanceof NoCompiler) {
        void customElements.whenDefined(COMPILER).then(() => (search === this.#search ? this.#find() : undefined));
      }
      return this.#fail(outcome.reason);
    }
    for (const warning of this.#source?.warnings ?? []) this.#report("warning", warning);
    this.#update();
    if (this.#source) this.dispatchEvent(new Event("load"));
  }

  async #start(bundle: Bundle): Promise<void> {
    const source = this.#source;
    this.#stage = Stage.Compiling;
    try {
      if (!(await this.#view.load(bundle)) || this.#stage !== Stage.Compiling || source !== this.#source) return;
    } catch (error) {
      if (source === this.#source) this.#fail(error);
      return;
    }
    for (const [name, numbers] of this.#settings.values) this.#view.setValue(name, numbers);
    this.#view.time = this.#time ?? this.#startTime();
    // A finger that drags across the picture is the mouse, and one that drags up or down still scrolls.
    this.#view.style.touchAction = readersOf(bundle, "mouse").length > 0 ? "pan-y pinch-zoom" : "";
    this.#enter(Stage.Warming);
  }

  #fail(error: unknown): void {
    this.#error = error;
    this.#enter(Stage.Failed);
    this.#report("error", messageOf(error));
  }

  /** The event comes later, so that a listener cannot change the element while it is changing. */
  #report(type: "error" | "warning", message: string): void {
    console.warn(`<screentone-view>: ${message}`);
    queueMicrotask(() => this.dispatchEvent(new ErrorEvent(type, { message })));
  }

  #enter(stage: Stage): void {
    this.#stage = stage;
    this.#update();
  }

  /** Brings the player and the shell into line with all the state above. */
  #update(): void {
    const view = this.#view;
    const bundle = this.bundle;
    const paused = this.#isPaused;
    const isSeen = this.isConnected && this.#isOnScreen && !this.ownerDocument.hidden;
    if (bundle && isSeen && this.#stage === Stage.Empty && !this.#isSearching) void this.#start(bundle);
    const media = customElements.get(MEDIA) as MediaScript | undefined;
    // Until the page has loaded, the second script may be on its way. A shader's own uniform may have this name too.
    if (
      !media &&
      !this.#hasAskedForMedia &&
      this.ownerDocument.readyState === "complete" &&
      (this.#inputs || this.getAttribute("inputs")) &&
      bundle &&
      !controlOf("inputs", bundle.controls)
    ) {
      this.#hasAskedForMedia = true;
      this.#report("error", "inputs needs screentone-media.js.");
    }
    const moves = media?.update(this, view, () => this.#update()) || (!!bundle && isAnimated(bundle));
    view.isSuspended = !isSeen;
    [view.maxPixelRatio = 0, view.maxFps = 0, view.budget = 0] = this.#caps;
    if (view.theme !== this.theme) view.theme = this.theme;
    if (moves && isSeen && !paused && this.#isLoaded && this.#stage !== Stage.Lost) view.play();
    else view.pause();
    this.#show(moves, paused);

    if (this.#wasPaused === !paused) queueMicrotask(() => this.dispatchEvent(new Event(paused ? "pause" : "play")));
    this.#wasPaused = paused;
  }

  #show(moves: boolean, isPaused: boolean): void {
    const { bundle } = this;
    const image = this.querySelector(":scope>img");
    const hasFailed = this.#stage === Stage.Failed;
    // A page that pauses a picture and shows no controls wants it still.
    const hasButton = moves && !hasFailed && (this.controls || !this.hasAttribute("paused") || !isPaused);
    this.#shell.show({
      bundle,
      poster: this.getAttribute("poster") || posterOf(this.#source) || (image?.getAttribute("src") ?? ""),
      label: this.ariaLabel || image?.getAttribute("alt") || "Shader",
      size: bundle?.start.size ?? ["width", "height"].map((side) => Number(image?.getAttribute(side))),
      isLive: this.#stage === Stage.Live,
      message: hasFailed ? messageOf(this.#error) : "",
      isMinor: this.#error instanceof NoWebGl,
      button: hasButton ? (isPaused ? "Play" : "Pause") : "",
      hasControls: this.controls && !hasFailed,
    });
    const values = this.#isLoaded ? this.#view.values : this.#settings.values;
    for (const [name, numbers] of values) this.#shell.showValue(name, numbers);
  }
}

function posterOf(source?: Source | null): string {
  const poster = source?.bundle.poster ?? "";
  try {
    return poster.startsWith("data:") ? poster : poster && new URL(poster, source?.base).href;
  } catch {
    return "";
  }
}

/** Whether playing can change the picture. */
function isAnimated(bundle: Bundle): boolean {
  const { clock, controls, feedback } = bundle;
  // An event needs a later frame, in which it is false again.
  if (feedback || controls.some(({ event }) => event)) return true;
  if (clock?.kind !== "control") return readersOf(bundle, "time").length + readersOf(bundle, "date").length > 0;
  const { min = 0, max = 0 } = controls.find(({ name }) => name === clock.name)?.slider ?? {};
  return min < max && uniformsOf(bundle).some(({ name, formulas }) => !formulas && name === clock.name);
}
