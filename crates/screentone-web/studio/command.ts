// The `screentone` command that makes a picture or an export again, for a POSIX shell.

import type { Picture } from "./api.ts";

export interface Origin {
  /** What names the source on a command line, if it is saved as it is. */
  shader: string | null;
  /** Where its includes and fonts are, if it names any. */
  folder: string | null;
}

function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A control character could end a terminal's paste early, so each becomes the break or the space that it is drawn as. */
function asDrawn(text: string): string {
  return text.replace(/\r\n|[\r\v\f\u0085]/g, "\n").replace(/[^\P{Cc}\n]/gu, " ");
}

/** `verb` is `render` or `export`. */
export function shellCommand(
  picture: Omit<Picture, "images">,
  [verb = "render", ...options]: string[],
  origin: Origin,
  output: string,
): string {
  const words = [
    ...["screentone", verb, origin.shader ?? "-", "--size", picture.size.join("x")],
    ...picture.values.flatMap(([name, numbers]) => ["--set", `${name}=${numbers}`]),
    ...picture.texts.flatMap(([name, text]) => ["--set", `${name}=${asDrawn(text)}`]),
    ...(picture.map === null ? [] : ["--map", picture.map]),
    ...(picture.time === 0 ? [] : ["--time", String(picture.time)]),
    ...(picture.theme === "amber" ? [] : ["--theme", picture.theme]),
    ...(picture.date === null ? [] : ["--date", picture.date]),
    ...(picture.mouse.length === 0 ? [] : ["--values", "/dev/fd/3"]),
    ...options,
    ...(origin.shader === null && origin.folder !== null ? ["-I", origin.folder] : []),
    ...["-o", output.startsWith("-") ? `./${output}` : output],
  ];
  // Each text that the command holds has the redirection that reads it, and then its lines.
  const texts: [string, string][] = [];
  if (picture.mouse.length > 0) {
    // A terminal limits the length of a line, so each point has its own.
    const points = picture.mouse.map((point) => JSON.stringify(point)).join(",\n");
    texts.push(["3<<'VALUES'", `{"$mouse": [\n${points}\n]}\nVALUES`]);
  }
  if (origin.shader === null) {
    let end = "SHADER";
    while (picture.source.includes(end)) end += "_";
    // A control character could end a terminal's paste early. It can only be in a comment or a text.
    const source = picture.source.replace(/[^\P{Cc}\n\t]/gu, " ").replace(/\n$/, "");
    texts.push([`<<'${end}'`, `${source}\n${end}`]);
  }
  const line = [...words.map(quote), ...texts.map(([redirection]) => redirection)].join(" ");
  return [line, ...texts.map(([, lines]) => lines)].join("\n");
}
