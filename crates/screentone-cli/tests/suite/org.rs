//! Org's prose: what each construct becomes, and that none is slow when it is never closed.

use crate::support::Folder;

/// What is in the page's `main`, on one line.
fn prose(org: &str) -> String {
    let folder = Folder::new().with("a.org", org);
    folder.run("page a.org -o out").exits(0);
    let html = String::from_utf8(folder.read("out/index.html")).unwrap();
    html.split_once("<main>").unwrap().1.split_once("</main>").unwrap().0.replace('\n', "")
}

#[test]
fn what_stands_within_a_paragraph_is_marked_up_only_if_it_is_closed() {
    for (org, html) in [
        (
            "*a /b/* _c_, +d+ =*e*= (~<f>~)",
            "<b>a <i>b</i></b> <u>c</u>, <s>d</s> <code>*e*</code> (<code>&lt;f&gt;</code>)",
        ),
        ("2*3*4, a/b/c, * a*, *a * and é*é*", "2*3*4, a/b/c, * a*, <b>a * and é*é</b>"),
        ("*a\nb* /a\nb\nc/", "<b>ab</b> /abc/"),
        ("x_{i^{2}} uv_u y^{ z", "x<sub>i<sup>2</sup></sub> uv_u y^{ z"),
        ("\\alpha{}s \\to \\nothing a\\\\\nb", "&alpha;s &rarr; \\nothing a<br>b"),
        (
            "$a *b* c$, \\[ /d/ \\] {{{m( *e* )}}} $5 *f* $6",
            "$a *b* c$, \\[ /d/ \\] {{{m( *e* )}}} $5 <b>f</b> $6",
        ),
        ("@@html:<kbd>@@a@@latex:b@@ <<<radio>>> a << b >> c", "<kbd>a radio a &lt;&lt; b &gt;&gt; c"),
        ("a[fn:: /b/ [c]] src_c[:x 1]{f{}}", "a (<i>b</i> [c]) <code>f{}</code>"),
        (
            "[[a [[https://a.b/\"c][*d* https://e.f]]",
            "[[a <a href=\"https://a.b/&quot;c\"><b>d</b> https://e.f</a>",
        ),
        (
            "[[https://a.b][file:c.png]] [[file:d.JPG]]",
            "<a href=\"https://a.b\"><img src=\"c.png\"></a> <img src=\"d.JPG\">",
        ),
    ] {
        assert_eq!(prose(org), format!("<p>{html}</p>"));
    }
}

#[test]
fn lists_tables_and_blocks_end_where_org_ends_them() {
    for (org, html) in [
        (
            "- a\n  b\n  1. [@3] c\n\n  d\n\n- e\n\n\n  f",
            "<ul><li><p>ab</p><ol><li value=\"3\"><p>c</p></li></ol><p>d</p></li><li><p>e</p></li></ul><p>f</p>",
        ),
        ("- a :: b: c\n- d ::\n  e", "<dl><dt>a</dt><dd><p>b: c</p></dd><dt>d</dt><dd><p>e</p></dd></dl>"),
        (
            "- a\n  #+begin_example\nb\n  #+end_example\n- c",
            "<ul><li><p>a</p><pre><code>b</code></pre></li><li><p>c</p></li></ul>",
        ),
        (
            "| a | *b* |\n|---+---|\n|   | c\n#+TBLFM: x",
            "<table><thead><tr><th>a</th><th><b>b</b></th></tr></thead><tbody><tr><td></td><td>c</td></tr></tbody></table>",
        ),
        (
            "#+begin_quote\n#+begin_center\na\n#+end_center\n#+end_quote\n-----\n: b\n:  c",
            "<blockquote><div class=\"center\"><p>a</p></div></blockquote><hr><pre><code>b c</code></pre>",
        ),
        ("#+begin_quote\n* A\n#+end_quote", "<p>#+begin_quote</p><h1 id=\"a\">A</h1><p>#+end_quote</p>"),
        ("#+begin_verse\na\n  /b/\n#+end_verse", "<p class=\"verse\">a  <i>b</i></p>"),
        (
            "\\begin{x}\na<b\n\\end{x}\n:LOG:\nb\n:END:\n:OPEN:",
            "<pre>\\begin{x}a&lt;b\\end{x}</pre><p>:OPEN:</p>",
        ),
        (
            "* DONE [#A] B :c:\nCLOSED: [2026-01-02]\n** COMMENT d\n*** e\n** f\n#+begin_comment\ng\n#+end_comment",
            "<h1 id=\"b\">DONE B</h1><h2 id=\"f\">f</h2>",
        ),
    ] {
        assert_eq!(prose(org), html);
    }
}

/// Each text is half a megabyte, on which a quadratic reader needs minutes. The cap is on processor time, so a busy
/// machine does not count.
#[cfg(target_os = "linux")]
#[test]
fn no_repeated_or_nested_construct_is_slow() {
    use crate::support::Run;

    const BYTES: usize = 512 << 10;
    let unclosed = [
        "#+begin_quote\n",
        "#+begin_src c\n",
        ":A:\n",
        "\\begin{a}\n",
        "#+name: a\n",
        "#+title: a\n",
        "[fn:a\n",
        "- a\n",
        "|a\n",
        "* a\n",
        "[[a ",
        "[[a][",
        "*a ",
        "=a ",
        "a_{",
        "[fn::",
        "<<a",
        "<<<a",
        "@@a:",
        "src_a{",
        " src_a[",
        "-src_",
        "{{{a(",
        "\\(",
        "\\[",
        "$a ",
        "\\a",
        "http://(",
        "[[*a]]",
        "<2026-01-02 ",
    ];
    let mut texts: Vec<String> = unclosed.iter().map(|part| part.repeat(BYTES / part.len())).collect();
    for (opening, closing) in [("*/", "/*"), ("a_{", "}"), ("[fn::", "]"), ("[[a ", "]]"), ("*a ", "\n\na*")]
    {
        let count = BYTES / (opening.len() + closing.len());
        texts.push(format!("{}a{}", opening.repeat(count), closing.repeat(count)));
    }
    let names = 0..BYTES / 30;
    let openings = names.clone().map(|name| format!("#+begin_a{name}\n"));
    texts.push(openings.chain(names.rev().map(|name| format!("#+end_a{name}\n"))).collect());
    texts.push((0..1000).map(|indent| format!("{}- a\n", " ".repeat(indent))).collect());
    texts.push(format!(
        "#+attr_shader: :label \"{}\n#+begin_shader :size 1x1\n{}#+end_shader",
        "a ".repeat(BYTES / 2),
        crate::support::FADE
    ));

    for text in texts {
        let folder = Folder::new().with("a.org", &text);
        let mut command = std::process::Command::new("sh");
        let line = "ulimit -t 5 && exec \"$0\" page a.org -o out";
        command.args(["-c", line, env!("CARGO_BIN_EXE_screentone"), &text[..20]]);
        Run::of(command.current_dir(folder.path(""))).exits(0);
    }
}
