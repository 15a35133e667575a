//! Org's prose: what each construct becomes, and that none is slow when it is never closed.

use crate::support::{FADE, Folder, has_player};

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
        ("a src_c[:x 1]{f{}}", "a <code>f{}</code>"),
        // Org 9.5 writes these two in just this way.
        ("/usr/bin/env and \"/quoted/\",", "<i>usr/bin/env and \"/quoted</i>\","),
        ("'/a/' and \\/b/ and /c/\\\\\nx", "'<i>a</i>' and \\/b/ and <i>c</i><br>x"),
        (
            "<https://a.b/c d> <b:c> <http",
            "<a href=\"https://a.b/c d\">https://a.b/c d</a> &lt;b:c&gt; &lt;http",
        ),
        (
            "[[w:a b][c]] [[x::d]]\n#+LINK: w https://a.b/%h/\n#+link: x https://e.f/",
            "<a href=\"https://a.b/a%20b/\">c</a> <a href=\"https://e.f/d\">https://e.f/d</a>",
        ),
        (
            "#+ATTR_HTML: :width 120 :alt a \"<b>\n[[./a.png]] [[./b.png]]",
            "<img src=\"./a.png\" width=\"120\" alt=\"a &quot;&lt;b&gt;\"> <img src=\"./b.png\">",
        ),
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
        (
            "| | <c> | <r5> |\n|---|\n| ! | x | y |\n| # | a | b |",
            "<table><tbody><tr><td style=\"text-align: center\">a</td><td style=\"text-align: right\">b</td></tr></tbody></table>",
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

#[test]
fn a_title_has_markup_on_the_page_and_none_in_the_tab() {
    let folder = Folder::new().with("a.org", "#+TITLE: From /iDate/ & on\n* A :noexport:\n#+title: hidden");
    folder.run("page a.org -o out").ok();
    let html = String::from_utf8(folder.read("out/index.html")).unwrap();
    assert!(html.contains("<title>From iDate &amp; on</title>"), "{html}");
    assert!(html.contains("<h1>From <i>iDate</i> &amp; on</h1>"), "{html}");
}

#[test]
fn only_the_footnotes_that_published_text_refers_to_are_published_and_they_are_numbered() {
    let org = "a[fn:why][fn:: /b/][fn:why]\n* Answers :noexport:\nhidden[fn:key]\n[fn:deep] e\n* Footnotes\n\
               [fn:key] hidden[fn:more]\n\nhidden\n- hidden\n[fn:more] hidden\n[fn:why] c[fn:deep]\n\nd";
    let mark = |label: &str, number: u32| format!("<sup><a href=\"#fn-{label}\">{number}</a></sup>");
    let why = mark("why", 1);
    assert_eq!(
        prose(org),
        format!(
            "<p>a{why}{}{why}</p><hr><p id=\"fn-why\"><sup>1</sup> c{}</p><p>d</p>\
             <p id=\"fn-inline.2\"><sup>2</sup> <i>b</i></p><p id=\"fn-deep\"><sup>3</sup> e</p>",
            mark("inline.2", 2),
            mark("deep", 3)
        )
    );
}

#[test]
fn every_way_in_which_org_hides_text_hides_that_and_no_more() {
    let cases = [
        "[fn:a] hidden\n\n\nshown",
        "#+OPTIONS: f:nil\nshown[fn::hidden][fn:a]\n[fn:a] hidden",
        "#+caption: hidden\n#+begin_src c -n :exports none\nhidden\n#+end_src\n\n#+RESULTS:\n: hidden\nshown",
        "#+begin_src c :exports results\nhidden\n#+end_src\n#+RESULTS:\n: shown",
        "#+begin_src c :exports both\nshown\n#+end_src\n#+RESULTS:\n: shown",
        "#+begin_src dot :file a.png\nshown\n#+end_src\n#+RESULTS:\n: shown",
        "#+begin_src c\nshown\n#+end_src\n#+caption: hidden\n#+RESULTS[(2026-01-02 10:00:00) 1f]:\n| hidden |\nshown",
        "#+begin_src c\nshown\n#+end_src\n#+RESULTS:\n- hidden\n  hidden\n\n- hidden\n\nshown",
        "#+begin_src c\nshown\n#+end_src\n#+RESULTS:\n\nshown",
        "#+RESULTS: a\n#+begin_example\nhidden\n#+end_example\n* A :noexport:\n#+name: a\n#+begin_src c\n#+end_src",
        "#+CALL: a() :exports none\n#+RESULTS:\n: hidden\n#+CALL: a()\n#+RESULTS:\n: shown",
        "#+HEADER: :exports none\n#+begin_src c :exports code\nhidden\n#+end_src",
        "#+begin_src c\nhidden\n#+end_src\n#+begin_src c :exports code\nshown\n#+end_src\n\
         #+PROPERTY: header-args :exports none\n#+PROPERTY: header-args+ :eval no",
        "* A\n:PROPERTIES:\n:header-args:c: :exports none\n:END:\n** B\n#+begin_src C\nhidden\n#+end_src\n\
         src_c{hidden}\n#+begin_src d\nshown\n#+end_src\n* C\n#+begin_src c\nshown\n#+end_src",
        "src_c[:exports none]{hidden} {{{results(=hidden=)}}} shown",
        "#+EXCLUDE_TAGS: a b\n* hidden :c:b:\n** hidden\n* hidden :noexport:\n* shown :ab:",
        "#+FILETAGS: :noexport:\nshown\n* hidden",
        "#+begin_example\n#+EXCLUDE_TAGS: a\n#+end_example\n* A :a:\nshown",
        "#+title: shown\nhidden\n* A\nshown\n** hidden\n** B :export:\n*** C\nshown\n*** hidden :noexport:\n* hidden",
        "#+SELECT_TAGS: a\n* hidden :export:\n* B :a:\nshown",
        "* shown :ARCHIVE:\nhidden\n** hidden\n* B\nshown",
        "#+OPTIONS: arch:nil tasks:done\n* hidden :ARCHIVE:\n* TODO hidden\n* DONE A\nshown",
        "#+TODO: NEXT(n) | OVER\n* NEXT COMMENT hidden\n* OVER A\nshown",
    ];
    for org in cases {
        let html = prose(org);
        assert!(!html.contains("hidden"), "{org}\n{html}");
        let count = |text: &str| text.matches("shown").count();
        // The id of a heading repeats its words.
        assert_eq!(count(&html) - html.matches("id=\"shown").count(), count(org), "{org}\n{html}");
    }
    let folder = Folder::new().with("a.org", "\n#+begin_src c :exports (if a b)\n#+end_src");
    folder.run("page a.org -o out").exits(1).says("a.org:2: this block's `:exports` must be");
}

#[test]
fn a_shader_exports_its_picture_as_its_results() {
    if !has_player() {
        return;
    }
    let parts = |opening: &str, source: &str| {
        let html = prose(&format!("{opening} :size 4x4 :eval no\n{source}#+end_src"));
        [html.contains("<screentone-view"), html.contains("class=\"st-source\"")]
    };
    assert_eq!(parts("#+begin_src shader", FADE), [true, true]);
    assert_eq!(parts("#+begin_src shader :exports both", FADE), [true, true]);
    assert_eq!(parts("#+begin_src shader :exports results", FADE), [true, false]);
    assert_eq!(parts("#+begin_src shader :exports code", "float part;\n"), [false, true]);
    assert_eq!(parts("#+header: :exports none\n#+begin_src shader", "a draft\n"), [false, false]);
}

#[test]
fn an_attachment_is_found_by_the_id_or_the_folder_of_its_heading() {
    let org = "[[attachment:gone.png]]\n* A\n:PROPERTIES:\n:ID: abcd\n:END:\n[[attachment:x.png]]\n\
               * B\n:PROPERTIES:\n:DIR: art\n:END:\n[[attachment:y.txt][y]]";
    let folder = Folder::new().with("a.org", org).with("data/ab/cd/x.png", "x").with("art/y.txt", "y");
    folder.run("page a.org -o out").exits(0).says("dead link: `gone.png` is missing");
    assert_eq!(folder.read("out/data/ab/cd/x.png"), b"x");
    assert_eq!(folder.read("out/art/y.txt"), b"y");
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
        "<http:",
        "[fn:a] [fn:a]\n",
        "#+call: a\n#+name: a\n",
        "#+begin_src c\n#+end_src\n#+results:\n- a\n",
        "src_a[:exports none]{} {{{results(",
        "* a :export:\n:PROPERTIES:\n:header-args: :exports none\n:END:\n",
        "#+attr_html: :a b\n",
    ];
    let mut texts: Vec<String> = unclosed.iter().map(|part| part.repeat(BYTES / part.len())).collect();
    for (opening, closing) in [("*/", "/*"), ("a_{", "}"), ("[fn::", "]"), ("[[a ", "]]"), ("*a ", "\n\na*")]
    {
        let count = BYTES / (opening.len() + closing.len());
        texts.push(format!("{}a{}", opening.repeat(count), closing.repeat(count)));
    }
    let names = 0..BYTES / 30;
    let chain: String = names.clone().map(|name| format!("[fn:{name}] [fn:{}]\n", name + 1)).collect();
    texts.push(format!("a[fn:0]\n{chain}"));
    let openings = names.clone().map(|name| format!("#+begin_a{name}\n"));
    texts.push(openings.chain(names.rev().map(|name| format!("#+end_a{name}\n"))).collect());
    texts.push((0..1000).map(|indent| format!("{}- a\n", " ".repeat(indent))).collect());
    if has_player() {
        texts.push(format!(
            "#+attr_shader: :label \"{}\n#+begin_shader :size 1x1\n{}#+end_shader",
            "a ".repeat(BYTES / 2),
            FADE
        ));
    }

    for text in texts {
        let folder = Folder::new().with("a.org", &text);
        let mut command = std::process::Command::new("sh");
        let line = "ulimit -t 5 && exec \"$0\" page a.org -o out";
        command.args(["-c", line, env!("CARGO_BIN_EXE_screentone"), &text[..20]]);
        Run::of(command.current_dir(folder.path(""))).exits(0);
    }
}
