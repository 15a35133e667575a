//! `page` and `mdbook`: what is built, and what is refused. The web crate's tests read the pages in a browser.

use serde_json::json;

use crate::support::{FADE, Folder, HOT, has_player};

fn fence(options: &str, source: &str) -> String {
    format!("```shader {options}\n{source}```\n")
}

#[track_caller]
fn page(name: &str, text: impl AsRef<[u8]>) -> String {
    let folder = Folder::new().with(name, text).with("lib/fade.tone", FADE);
    folder.run(&format!("page {name} -o out")).ok();
    String::from_utf8(folder.read("out/index.html")).unwrap()
}

fn figures(html: &str) -> Vec<&str> {
    html.split("<figure").skip(1).map(|rest| rest.split("</figure>").next().unwrap()).collect()
}

#[test]
fn markdown_and_org_give_the_same_figures_however_they_were_saved() {
    if !has_player() {
        return;
    }
    let red = FADE.replace("#fff", "#f00");
    let markdown = fence("id=a size=8x8 file=lib/fade.tone", "")
        + &fence("id=b from=a label=\"In :red, it's\" context=1 size=8x8 set=gain=1", &red);
    let indented: String = red.lines().map(|line| format!("  {line}\n")).collect();
    let org = format!(
        "#+name: a\n#+BEGIN_shader :size 8x8 :file lib/fade.tone\n#+end_SHADER\n* Next\n#+Name: b\n\
         #+attr_diff: :from a :label \"In :red, it's\" :CONTEXT 1\n#+ATTR_shader: :size 8x8\n#+begin_shader :set gain=1\n{indented}#+end_shader\n"
    );
    let clean = page("a.md", &markdown);
    assert_eq!(figures(&clean).len(), 2);
    assert!(
        figures(&clean)[1].contains("@@ -3,3 +3,3 @@") && figures(&clean)[1].contains("<b>In :red, it's</b>")
    );
    assert!(figures(&clean) == figures(&page("a.ORG", &org)));
    for (name, text) in [("a.md", &markdown), ("a.org", &org)] {
        let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        assert!(page(name, saved) == page(name, text), "{name}");
    }
}

#[test]
fn a_fence_is_found_wherever_markdown_has_one_and_nowhere_else() {
    if !has_player() {
        return;
    }
    let block = fence("size=4x4", FADE);
    let within = |first: &str, margin: &str| {
        first.to_owned() + &block.trim_end().replace('\n', &format!("\n{margin}"))
    };
    let text = format!(
        "# One\n{block}*after*\n\n{}\n  *inside*\n- second\n\n{}\n> *quoted*\n\n~~~SHADER,size=4x4\n{FADE}~~~\n\n````md\n{block}````\n\n<!--\n{block}-->\n",
        within("- ", "  "),
        within("> ", "> ")
    );
    let html = page("a.md", text);
    assert_eq!(figures(&html).len(), 4);
    let after: Vec<String> = html
        .split("</figure>")
        .skip(1)
        .map(|rest| rest.replace('\n', "").chars().take(34).collect())
        .collect();
    assert_eq!(
        after[..3],
        [
            "<p><em>after</em></p><ul><li><figu",
            "<p><em>inside</em></p></li><li><p>",
            "<p><em>quoted</em></p></blockquote"
        ]
    );
    assert!(
        html.contains("<title>One</title>")
            && html.contains("<h1 id=\"one\">")
            && html.contains("```shader size=4x4")
    );
}

#[test]
fn org_prose_is_kept_and_what_org_hides_is_left_out() {
    if !has_player() {
        return;
    }
    let html = page(
        "a.org",
        "#+title: A <b>\n* Dots\n:PROPERTIES:\n:ID: hidden\n:END:\nSee uv_u, [[*Dots]] and [[one][that]].[fn:1]\n# hidden\n\
         #+begin_src org\n  #+begin_shader\n  ,* <kept>\n  #+end_shader\n#+END_SRC\n#+begin_export html\n<hr class=own>\n#+end_export\n\
         #+name: one\n#+begin_shader :file lib/fade.tone :size 4x4\n#+end_shader\n\n[fn:1] A note.\n* Draft :noexport:\n#+begin_shader\nhidden\n#+end_shader\n",
    );
    for wanted in [
        "<h1>A &lt;b&gt;</h1>",
        "<h2 id=\"dots\">Dots</h2>",
        "See uv_u, <a href=\"#dots\">Dots</a> and <a href=\"#shader-one\">that</a>.<sup><a href=\"#fn-1\">1</a></sup>",
        "<code>#+begin_shader\n* &lt;kept&gt;\n#+end_shader\n</code>",
        "<hr class=own>",
        "<p id=\"fn-1\"><sup>1</sup> A note.",
    ] {
        assert!(html.contains(wanted), "{wanted}");
    }
    let prose = html.split_once("<main>").unwrap().1.replace(figures(&html)[0], "");
    assert!(!prose.split("</main>").next().unwrap().contains("hidden"));
}

#[test]
fn nothing_is_lost_between_rules_or_to_the_org_parser() {
    if !has_player() {
        return;
    }
    let html = page(
        "a.md",
        format!(
            "---\ntitle: 'Named'\n---\nIntro\n\n---\nNext.\n\n{}\n---\n",
            fence("size=4x4 label=#1", FADE)
        ),
    );
    assert!(
        ["<title>Named</title>", "<p>Next.</p>", "<b>#1</b>"].iter().all(|part| html.contains(part))
            && !html.contains("title: '")
    );

    let html = page(
        "a.org",
        "* TODO Other [1/2]\n:PROPERTIES:\n:CUSTOM_ID: own\n:END:\n* Head\nIf \\(a<b\\) or $x<y$ on <2026-01-02>, src_glsl{a<b} <<spot>>.\n\
         [[table]] [[Head]] [[spot]] https://example.org/?a&b ~https://example.org~\n\
         #+begin_quote\n#+end_quote\n- [X] done\n#+caption: Sizes\n#+name: table\n| a |\n#+html: <hr>\n\
         #+name: late\n\n#+begin_src shader :label 12\" single :size 4x4 :file lib/fade.tone\n#+end_src\n",
    );
    for wanted in [
        "<h1 id=\"own\">TODO Other [1/2]</h1>",
        "If \\(a&lt;b\\) or $x&lt;y$ on &lt;2026-01-02&gt;, <code>a&lt;b</code> <span id=\"shader-spot\"></span>.",
        "<a href=\"#shader-table\">table</a> <a href=\"#head\">Head</a> <a href=\"#shader-spot\">spot</a>",
        "<a href=\"https://example.org/?a&amp;b\">https://example.org/?a&amp;b</a> <code>https://example.org</code>",
        "<li><input type=\"checkbox\" disabled checked>",
        "<p><b>Sizes</b></p>\n<span id=\"shader-table\"></span><table>",
        "<hr>",
        "id=\"shader-late\" style=\"--st-width: 4px\"",
        "<b>12\" single</b>",
    ] {
        assert!(html.contains(wanted), "{wanted} is not in {}", html.split("<figure").next().unwrap());
    }
}

#[test]
fn every_fault_is_reported_with_its_line_and_nothing_is_written() {
    let folder =
        Folder::new().with("hot.tone", HOT).with("bad.glsl", "\n\nnonsense").with("out/index.html", "old");
    let blocks = [
        ("id=one size=4x4", FADE, ""),
        ("", HOT, "--> a.md:12:"),
        ("id=one size=4x4", FADE, "a.md:15: the id `one` is repeated; it is first at a.md:2"),
        ("from=onw file=hot.tone", "", "a.md:22: no shader has the id `onw`; did you mean `one`?"),
        ("id=me from=me file=gone.tone", "", "a.md:24: cannot read `gone.tone`"),
        ("", "\nvoid mainImage(out vec4 o, vec2 p) { o = q; }\n", "--> a.md:28:42"),
        ("", "#include \"bad.glsl\"\nvoid main() {}\n", "a.md:30: the shader here does not compile"),
        ("form=one", "", "a.md:34: a shader block has no option `form`"),
        ("label=“a b”", "", "a.md:36: write straight quotes"),
        ("context=-1", "", "a.md:38: `context` must be a whole number"),
        ("file=hot.tone", "x\n", "a.md:40: a block that names a file must be empty"),
        ("set=gain=2", FADE, "a.md:43: `gain` is 2"),
        ("label='x' #c from=nope", "", "a.md:50: `#c` is not an option"),
        ("", "", "the source is empty"),
    ];
    folder.write(
        "a.md",
        blocks
            .iter()
            .fold("# Faults\n".to_owned(), |text, (options, source, _)| text + &fence(options, source)),
    );
    let run = folder
        .run("page a.md -o out")
        .exits(1)
        .says("--> hot.tone:3:")
        .says("a.md:24: `me` cannot be a changeset from itself");
    blocks.iter().fold(run, |run, (.., words)| run.says(words));

    folder.write("a.org", format!("* A\n#+NAME: a\n#+attr_diff: :from b\n#+begin_shader\n\n{HOT}#+end_shader\n#+begin_shader\n* 2.;\n#+end_shader\n"));
    let run = folder.run("page a.org -o out").exits(1);
    run.says("a.org:4: no shader has the id `b`")
        .says("--> a.org:8:")
        .says("a.org:11: this block has no `#+end_shader`");
    folder.write("b.org", "#+attr_diff: :from a\nWords.\n#+begin_shader\n#+begin_shader\n#+end_shader\n");
    folder
        .run("page b.org -o out")
        .exits(1)
        .says("b.org:1: no shader block follows")
        .says("b.org:3: this block has no");
    folder.write("b.md", b"caf\xe9");
    folder.run("page b.md -o out").exits(1).says("is not UTF-8");
    folder.write("c.md", "a".repeat(5 << 20));
    folder.run("page c.md -o out").exits(1).says("limit of 4 MiB");
    assert_eq!(folder.read("out/index.html"), b"old");
}

#[test]
fn images_are_copied_beside_the_page() {
    let folder = Folder::new().with("doc/art/é 1.png", "picture").with("up.png", "");
    folder.write(
        "doc/a.md",
        "![](art/%C3%A9%201.png) ![](../up.png) ![](gone.png) ![](https://example.org/a.png)",
    );
    folder
        .run("page doc/a.md -o out/site")
        .exits(0)
        .says("`../up.png` is outside")
        .says("`gone.png` is missing");
    folder.run("page doc/a.md -o doc").exits(0);
    assert_eq!([folder.read("out/site/art/é 1.png"), folder.read("doc/art/é 1.png")], [b"picture"; 2]);
    assert!(!folder.path("out/up.png").exists());
}

#[test]
fn a_book_comes_back_with_all_but_its_shaders_as_they_were() {
    if !has_player() {
        return;
    }
    let folder = Folder::new();
    let chapter = |path: &str, content: &str| json!({"Chapter": {"name": "A", "content": content, "path": path, "sub_items": [], "new": 1}});
    for key in ["items", "sections"] {
        let items = json!([{"PartTitle": "One"}, chapter("a.md", "# Plain\n"), "Separator", chapter("b.md", &fence("size=4x4", FADE))]);
        let mut book =
            folder.run_with_input("mdbook", json!([{"root": "."}, {key: items}]).to_string()).ok().json();
        assert!(book[key][3]["Chapter"]["content"].as_str().unwrap().starts_with("<figure"));
        book[key][3]["Chapter"]["content"] = fence("size=4x4", FADE).into();
        assert_eq!(book, json!({key: items}));
    }
    folder.run("mdbook supports html").ok();
    folder.run("mdbook supports epub").exits(1);
    folder.run("mdbook").exits(1).says("[preprocessor.screentone]");
}
