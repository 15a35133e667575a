// Highlighting and completion for both languages.

import { type Completion, type CompletionSource, snippetCompletion } from "@codemirror/autocomplete";
import { StreamLanguage, type StreamParser, syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import type { Language } from "../../player/bundle.ts";
import { GLSL, MATERIAL, type Vocabulary } from "./vocabulary.ts";

/** Each word's class, for highlighting. */
function classes({ keywords, types, inputs, functions }: Vocabulary): Map<string, string> {
  const all = (words: string[], name: string) => words.map((word): [string, string] => [word, name]);
  return new Map([
    ...all(keywords, "keyword"),
    ...all(types, "typeName"),
    ...all(Object.keys(inputs), "variableName.special"),
    ...all(Object.keys(functions), "variableName.standard"),
  ]);
}

function parser(language: Language, vocabulary: Vocabulary): StreamParser<{ inComment: boolean; depth: number }> {
  const known = classes(vocabulary);
  return {
    name: language,
    startState: () => ({ inComment: false, depth: 0 }),
    token(stream, state) {
      if (state.inComment || stream.match("/*")) {
        state.inComment = !stream.match(/^.*?\*\//);
        if (state.inComment) stream.skipToEnd();
        return "comment";
      }
      if (stream.eatSpace()) return null;
      if (stream.match(/^\/\/\s*@(slider|select|loop|glyph|sdf|tileset|step)\b.*/)) return "meta";
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match(/^"[^"]*"?/)) return "string";
      if (stream.match(/^#\s*\w*/)) return language === "glsl" ? "meta" : "string";
      if (stream.match(/^@\w*/)) return "keyword";
      if (stream.match(/^(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)[uf]?/i)) return "number";
      if (stream.match(/^\w+/)) return known.get(stream.current()) ?? "variableName";
      const mark = stream.next() ?? "";
      if ("{(".includes(mark)) state.depth++;
      if ("})".includes(mark)) state.depth = Math.max(0, state.depth - 1);
      return "punctuation";
    },
    indent: (state, after, context) => context.unit * Math.max(0, state.depth - Number(/^[})]/.test(after))),
    languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } }, indentOnInput: /^\s*[})]$/ },
  };
}

function completions({ keywords, types, inputs, functions, declarations, directives }: Vocabulary): CompletionSource {
  const templates = (forms: string[]) =>
    forms.map((form) => {
      const [label = "", ...rest] = form.replace(/#\{(.*?)\}/g, "$1").split(" ");
      return snippetCompletion(form, { label, detail: rest.join(" ").replace(/\s+/g, " "), type: "keyword" });
    });
  const builtIn: Completion[] = [
    ...keywords.map((label) => ({ label, type: "keyword" })),
    ...types.map((label) => ({ label, type: "type" })),
    ...Object.entries(inputs).map(([label, detail]) => ({ label, detail, type: "constant" })),
    ...Object.entries(functions).map(([label, detail]) => ({ label, detail: `(${detail})`, type: "function" })),
    ...templates(declarations),
  ];
  const taken = new Set(builtIn.map(({ label }) => label));
  return (context) => {
    const directive = context.matchBefore(/\/\/\s*@\w*/);
    if (directive) return { from: directive.from + directive.text.indexOf("@"), options: templates(directives) };
    const word = context.matchBefore(/[@#.]?\w*/);
    const isProse = /comment|meta|string/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name);
    if (!word || isProse || /^[#.\d]/.test(word.text) || (!word.text && !context.explicit)) return null;
    const { doc } = context.state;
    const code = `${doc.sliceString(0, word.from)} ${doc.sliceString(word.to)}`.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "");
    const own = [...new Set(code.match(/(?<![\w@#.])[a-z_]\w*/gi))].filter((label) => !taken.has(label));
    const options = [...own.map((label) => ({ label, type: "variable", boost: 1 })), ...builtIn];
    return { from: word.from, options, validFor: /^@?\w*$/ };
  };
}

function support(name: Language, vocabulary: Vocabulary): Extension {
  const language = StreamLanguage.define(parser(name, vocabulary));
  return [language, language.data.of({ autocomplete: completions(vocabulary) })];
}

export const LANGUAGES: Record<Language, Extension> = {
  material: support("material", MATERIAL),
  glsl: support("glsl", GLSL),
};
