// A Shadertoy export that is pasted or dropped anywhere on the page goes into the folder, and is opened.

import * as api from "./api.ts";
import { attempt, tell } from "./notices.ts";

/** The server's limit. */
const MAX_BYTES = 64 << 20;

function exportIn(transfer: DataTransfer | null): File | string | null {
  const file = transfer?.files[0];
  if (file && /\.json$/i.test(file.name)) return file;
  const text = transfer?.getData("text/plain") ?? "";
  return /^\s*[[{]/.test(text) && text.includes('"renderpass"') ? text : null;
}

export function acceptExports(open: (id: string) => Promise<void>): void {
  const take = (event: Event, transfer: DataTransfer | null) => {
    const found = exportIn(transfer);
    if (!found || document.querySelector("dialog[open]")) return;
    // Neither the editor nor a channel may have it too.
    event.preventDefault();
    event.stopPropagation();
    for (const target of document.querySelectorAll(".dragged-over")) target.classList.remove("dragged-over");
    void attempt(async () => {
      const json = new Blob([found]);
      if (json.size > MAX_BYTES) throw new Error("The export is larger than the limit of 64 MiB.");
      const name = await api.adoptExport(json, found instanceof File ? found.name : null);
      await open(`file:${name}`);
      tell("action", `The export is in the folder as \`${name}\`.`);
    });
  };
  addEventListener("paste", (event) => take(event, event.clipboardData), { capture: true });
  addEventListener("drop", (event) => take(event, event.dataTransfer), { capture: true });
}
