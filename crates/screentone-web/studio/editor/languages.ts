// Highlighting, completion and hover for both languages.

import { type Completion, type CompletionSource, snippetCompletion } from "@codemirror/autocomplete";
import { StreamLanguage, type StreamParser, syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { Language } from "../../player/bundle.ts";
import { make, prose } from "../dom.ts";
import { GLSL, MATERIAL, type Word } from "./vocabulary.ts";

/** The class that highlights each kind of word. The others are told by their marks. */
const CLASSES: Partial<Record<Word["kind"], string>> = {
  keyword: "keyword",
  type: "typeName",
  value: "variableName.special",
  uniform: "variableName.special",
  function: "variableName.standard",
};

/**
 * A material may have names of its own that are spelt as these words are, so each has its class only after what
 * leads up to it.
 */
const CONTEXTUAL = [
  { words: ["int", "choice", "image"], before: /@uniform\s+\w+\s*:\s*$/, className: "typeName" },
  { words: ["return"], before: /(^|[{;])\s*$/, className: "keyword" },
];

const DECLARERS = "(?:float|u?int|bool|void|[iub]?vec[234]|mat[234x]+|define|let|fn)";
const COMMENTS = /\/\/.*|\/\*[\s\S]*?\*\//g;

function parser(language: Language, words: Word[]): StreamParser<{ inComment: boolean; depth: number }> {
  const known = new Map(words.map(({ name, kind }) => [name, CLASSES[kind]]));
  const contextual = language === "material" ? CONTEXTUAL : [];
  const directives = words.filter(({ kind }) => kind === "directive").map(({ name }) => name);
  const directive = new RegExp(`^//\\s*(${directives.join("|")})\\b.*`);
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
      if (stream.match(directive)) return "meta";
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match(/^"[^"]*"?/)) return "string";
      if (stream.match(/^#\s*\w*/)) return language === "glsl" ? "meta" : "string";
      if (stream.match(/^@\w*/)) return "keyword";
      if (stream.match(/^(0x[\da-f]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)[uf]?/i)) return "number";
      if (stream.match(/^\w+/)) {
        const inContext = contextual.find(
          ({ words, before }) => words.includes(stream.current()) && before.test(stream.string.slice(0, stream.start)),
        );
        return inContext?.className ?? known.get(stream.current()) ?? "variableName";
      }
      const mark = stream.next() ?? "";
      if ("{(".includes(mark)) state.depth++;
      if ("})".includes(mark)) state.depth = Math.max(0, state.depth - 1);
      return "punctuation";
    },
    indent: (state, after, context) => context.unit * Math.max(0, state.depth - Number(/^[})]/.test(after))),
    languageData: { commentTokens: { line: "//", block: { open: "/*", close: "*/" } }, indentOnInput: /^\s*[})]$/ },
  };
}

function describe({ signatures, meaning }: Word): HTMLElement {
  const lines = signatures.map((signature) => make("code", {}, signature));
  return make("div", { className: "word" }, ...lines, make("p", {}, ...prose(meaning)));
}

function option(word: Word): Completion {
  const { name, kind, signatures, template } = word;
  const [before = "", ...rest] = (signatures[0] ?? "").split(new RegExp(`(?<!\\w)${name}\\b`));
  // A function shows its parameters, and a value its type.
  const detail = (rest.join(name) || before).trim();
  const completion = { label: name, detail, type: kind, info: () => describe(word) };
  return template ? snippetCompletion(template, completion) : completion;
}

function completions(words: Word[]): CompletionSource {
  const of = (...kinds: Word["kind"][]) => words.filter(({ kind }) => kinds.includes(kind)).map(option);
  const builtIn = of("keyword", "type", "value", "function", "declaration");
  const directives = of("directive");
  const hashLines = of("preprocessor");
  const declarable = of("uniform");
  const taken = new Set(builtIn.map(({ label }) => label));
  return (context) => {
    const directive = context.matchBefore(/\/\/\s*@\w*/);
    if (directive) return { from: directive.from + directive.text.indexOf("@"), options: directives };
    const hashLine = context.matchBefore(/^\s*#\w*/);
    if (hashLine) return { from: hashLine.from + hashLine.text.indexOf("#"), options: hashLines };
    const word = context.matchBefore(/[@#.]?\w*/);
    const isProse = /comment|meta|string/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name);
    if (!word || isProse || /^[#.\d]/.test(word.text) || (!word.text && !context.explicit)) return null;
    const { doc } = context.state;
    const code = `${doc.sliceString(0, word.from)} ${doc.sliceString(word.to)}`.replace(COMMENTS, "");
    const own = [...new Set(code.match(/(?<![\w@#.])[a-z_]\w*/gi))].filter((label) => !taken.has(label));
    const provided = context.matchBefore(/^\s*uniform\s.*/) ? declarable : [];
    const options = [...own.map((label) => ({ label, type: "variable", boost: 1 })), ...provided, ...builtIn];
    return { from: word.from, options, validFor: /^@?\w*$/ };
  };
}

/** Whether a source has something of its own by this name, as `float length` is. A host's uniform is still the host's. */
function isDeclared(name: string, source: string): boolean {
  const declarations = source
    .replace(COMMENTS, "")
    .matchAll(new RegExp(`(uniform [\\w ]{0,16})?\\b${DECLARERS} +${name}\\b`, "g"));
  return [...declarations].some(([, uniform]) => !uniform);
}

function hover(words: Word[]): Extension {
  const byName = new Map(words.filter(({ kind }) => kind !== "keyword").map((word) => [word.name, word]));
  return hoverTooltip(({ state }, position, side) => {
    const at = side < 0 ? position - 1 : position;
    const line = state.doc.lineAt(at);
    const found = [...line.text.matchAll(/[@#.]?\w+/g)].findLast(({ index }) => line.from + index <= at);
    const word = found && byName.get(found[0]);
    if (!found || !word) return null;
    const pos = line.from + found.index;
    const end = pos + word.name.length;
    const isProse = /comment|string/.test(syntaxTree(state).resolveInner(at, 1).name);
    const isShadowed = CLASSES[word.kind] !== undefined && isDeclared(word.name, state.doc.toString());
    if (at >= end || isProse || isShadowed) return null;
    return { pos, end, above: true, create: () => ({ dom: describe(word) }) };
  });
}

function support(name: Language, words: Word[]): Extension {
  const language = StreamLanguage.define(parser(name, words));
  return [language, language.data.of({ autocomplete: completions(words) }), hover(words)];
}

export const LANGUAGES: Record<Language, Extension> = {
  material: support("material", MATERIAL),
  glsl: support("glsl", GLSL),
};
