// Reset example, and the one Undo that brings back all that it took.

import { button } from "./dom.ts";
import type { Host } from "./host.ts";
import { attempt, dismiss, warn } from "./notices.ts";
import type { Project } from "./project.ts";

/** `isOpen` says whether the shader is still the one on the page. Dropped images are not touched. */
export async function reset(project: Project, host: Host, isOpen: () => boolean): Promise<void> {
  const before = host.snapshot();
  const hadUnsavedPicture = !!before.text && !project.isSaved(before.text);
  const undoers: (() => Promise<void>)[] = [];
  // Only a tab in conflict can fail to revert, so those go first, while nothing else has been taken.
  for (const file of project.files.toSorted((a, b) => Number(b.isInConflict) - Number(a.isInConflict))) {
    const undoer = await file.revert();
    if (undoer) undoers.push(undoer);
  }
  await host.run("reset");

  const taken: string[] = [];
  if (undoers.length > 0 || hadUnsavedPicture) taken.push("edits");
  if (before.values.size > 0) taken.push("values");
  if (taken.length === 0 || !isOpen()) return;
  const undo = () => {
    dismiss("reset");
    return Promise.all([...undoers.map((undoer) => undoer()), host.restore(before)]);
  };
  warn(
    "reset",
    `Your ${taken.join(" and ")} are put away.`,
    button("Undo", () => attempt(undo)),
  );
}
