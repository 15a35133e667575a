// Whether the server answers. What is said about its absence lasts only as long as that does.

/** The request never reached this page's studio, so it can be made again later. */
export class ServerAway extends Error {}

const news = new EventTarget();
let isAway = false;

/** Gives the error to throw. */
export function lostServer(message: string): ServerAway {
  if (!isAway) news.dispatchEvent(new Event("away"));
  isAway = true;
  return new ServerAway(message);
}

export function foundServer(): void {
  const wasAway = isAway;
  isAway = false;
  if (wasAway) news.dispatchEvent(new Event("back"));
}

export function onServer(event: "away" | "back", listener: () => void): void {
  news.addEventListener(event, listener);
}
