//! `page` on several lessons: their links, what may be published, and what may be replaced.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{FADE, Folder, Run, has_player};

const SECRET: &str = "hunter2";
const SAMPLES: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }\n";

fn fence(options: &str, source: &str) -> String {
    format!("```shader size=4x4 {options}\n{source}```\n")
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

/// The addresses in a page's `main`, in order.
fn addresses(folder: &Folder, page: &str) -> Vec<String> {
    let html = text(folder, page);
    let main = html.split_once("<main>").unwrap().1.split_once("</main>").unwrap().0;
    let pieces: Vec<&str> = main.split('"').collect();
    let pairs = pieces.windows(2).filter(|pair| pair[0].ends_with(" href=") || pair[0].ends_with(" src="));
    pairs.map(|pair| pair[1].to_owned()).filter(|url| !url.starts_with("data:")).collect()
}

/// The files of a site, at any depth, without our record of them.
fn published(folder: &Folder, site: &str) -> Vec<String> {
    fn gather(top: &Path, folder: &Path, names: &mut BTreeSet<String>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                gather(top, &path, names);
            } else {
                names.insert(path.strip_prefix(top).unwrap().to_string_lossy().replace('\\', "/"));
            }
        }
    }
    let mut names = BTreeSet::new();
    gather(&folder.path(site), &folder.path(site), &mut names);
    names.into_iter().filter(|name| name != ".screentone.outputs").collect()
}

#[test]
fn a_folder_becomes_a_site_whose_lessons_link_to_each_other() {
    let folder = Folder::new()
        .with("c/2 é.md", "# Two\n[a](10.md#end) [b](deep/) [c](<./10>) [d](files/a%20b.pdf?x#page=2) [e](/10.html)")
        .with("c/10.md", "# Ten\n## End\n<A class=x HREF='deep/README.org#own'>a</A> <video poster=files/p.png>")
        .with(
            "c/deep/README.org",
            "#+title: Deep\n[[file:../10.md::*End]] [[../2 é.md][b]] [[id:7]] [[./../files/p.png]] [[*Own words]]\n\
             * Own words\n:PROPERTIES:\n:CUSTOM_ID: own\n:END:\n",
        )
        .with("c/deep/z.org", "* Z\n:PROPERTIES:\n:ID: 7\n:END:\n[[file:README.org::*Own words]] [[https://example.org/a.md]]")
        .with("c/files/a b.pdf", "paper")
        .with("c/files/p.png", "picture")
        .with("c/files/unlinked.txt", "")
        .with("c/.drafts/a.md", "")
        .with("c/node_modules/a/README.md", "");
    for _ in 0..2 {
        folder.run("page c -o c/out").ok();
    }
    assert_eq!(
        published(&folder, "c/out"),
        [
            "10.html",
            "2 é.html",
            "deep/index.html",
            "deep/z.html",
            "files/a b.pdf",
            "files/p.png",
            "index.html"
        ]
    );
    let two = "2%20%C3%A9.html";
    assert_eq!(addresses(&folder, "c/out/index.html"), [two, "10.html", "deep/index.html", "deep/z.html"]);
    assert_eq!(
        addresses(&folder, "c/out/2 é.html"),
        [
            "index.html",
            "10.html#end",
            "deep/index.html",
            "10.html",
            "files/a%20b.pdf?x#page=2",
            "10.html",
            "10.html"
        ]
    );
    assert_eq!(
        addresses(&folder, "c/out/10.html"),
        ["index.html", "deep/index.html#own", two, "deep/index.html"]
    );
    assert_eq!(
        addresses(&folder, "c/out/deep/index.html")[1..6],
        ["../10.html#end", &format!("../{two}"), "z.html#z", "../files/p.png", "#own"]
    );
    assert_eq!(addresses(&folder, "c/out/deep/z.html")[1..3], ["index.html#own", "https://example.org/a.md"]);
    assert_eq!(folder.read("c/out/files/a b.pdf"), b"paper");
}

#[test]
fn several_files_keep_their_order_and_an_index_of_their_own() {
    let folder =
        Folder::new().with("a.md", "# A").with("b.org", "* B").with("index.md", "# Course\n[b](b.org)");
    folder.run("page b.org a.md ./a.md -o one").ok();
    assert_eq!(addresses(&folder, "one/index.html"), ["b.html", "a.html"]);
    folder.run("page b.org index.md -o two").ok();
    assert_eq!(published(&folder, "two"), ["b.html", "index.html"]);
    assert!(text(&folder, "two/b.html").contains("<a href=\"index.html\">Course</a>"));

    folder.write("a.org", "");
    folder.run("page . -o three").exits(1).says("`a.md` and `a.org` would both be `a.html`");
    folder.write("empty/a.txt", "");
    folder.run("page empty -o three").exits(1).says("`empty` has no file that ends in .md or .org");
    folder.run("page a.md gone.md -o three").exits(1).says("cannot read `gone.md`");
    assert!(!folder.path("three").exists());
}

#[test]
fn each_dead_link_is_reported_once() {
    let dead = ["gone.md", "gone.pdf", "b.org#nowhere", "#nowhere", "other.md", "art", "file:///tmp/a.png"];
    let links: String = dead.iter().map(|url| format!("[a]({url}) [b]({url})\n")).collect();
    let folder = Folder::new()
        .with(
            "a.md",
            links
                + "[top](#) [mail](mailto:a@example.org) `[code](no.md)`\n<script>'<a href=no.md>'</script>",
        )
        .with("b.org", "[[*No heading]] [[no name]] [[file:a.md::*None]] [[id:1]]")
        .with("other.md", SECRET)
        .with("art/a.png", "");
    let run = folder.run("page a.md b.org -o out").exits(0);
    assert_eq!(run.stderr.matches("dead link").count(), dead.len() + 4, "{}", run.stderr);
    dead.iter()
        .fold(run, |run, url| run.says(&format!("a.md: dead link: `{url}`")))
        .says("b.org: dead link: `no name`");
    assert_eq!(published(&folder, "out"), ["a.html", "b.html", "index.html"]);
}

#[test]
fn a_changeset_is_from_its_own_lesson_first_and_then_from_any_other() {
    if !has_player() {
        return;
    }
    let red = FADE.replace("#fff", "#f00");
    let folder = Folder::new()
        .with("a.md", fence("id=hello", FADE) + &fence("id=only", FADE))
        .with("b.md", fence("id=hello", &red) + &fence("from=hello", &red) + &fence("from=only", &red));
    folder.run("page . -o out").ok();
    assert_eq!(addresses(&folder, "out/b.html")[1..3], ["#shader-hello", "a.html#shader-only"]);
    assert!(text(&folder, "out/b.html").contains("The source is the same."));
    folder.write("c.md", fence("from=hello", FADE));
    folder.run("page . -o out").exits(1).says("c.md:1: both a.md and b.md have the id `hello`");
}

/// A folder of lessons, `doc`, with secrets beside it and hidden in it, and with links to those.
#[cfg(unix)]
fn with_secrets(ending: &str, contents: &[u8]) -> (Folder, Vec<String>) {
    use std::os::unix::fs::symlink;

    let folder = Folder::new();
    for name in ["private/key", "doc/.key", "doc/.git/key", "doc/open"] {
        folder.write(format!("{name}.{ending}"), contents);
    }
    symlink(format!("../private/key.{ending}"), folder.path(format!("doc/out.{ending}"))).unwrap();
    symlink(format!(".key.{ending}"), folder.path(format!("doc/shy.{ending}"))).unwrap();
    symlink(format!("open.{ending}"), folder.path(format!("doc/alias.{ending}"))).unwrap();
    symlink("../private", folder.path("doc/door")).unwrap();
    let absolute = folder.path("private/key").display().to_string();
    let routes = ["../private/key", ".key", ".git/key", "out", "shy", "door/key", &absolute];
    let routes = routes.map(|route| format!("{route}.{ending}")).into();
    (folder, routes)
}

#[cfg(unix)]
#[test]
fn no_link_or_image_publishes_a_file_that_is_hidden_or_outside() {
    let (folder, mut routes) = with_secrets("png", SECRET.as_bytes());
    routes.extend(["%2ekey.png", "%2e%2e%2fprivate/key.png", "pipe.png"].map(String::from));
    Run::of(std::process::Command::new("mkfifo").arg(folder.path("doc/pipe.png"))).ok();
    let forms = [
        ("a.md", "![](URL)\n"),
        ("b.md", "[a](URL)\n"),
        ("c.md", "<img src=URL>\n"),
        ("d.md", "<img srcset='URL 2x'>\n"),
        ("e.org", "[[file:URL]]\n"),
        ("f.org", "#+html: <object data=\"URL\"></object>\n"),
    ];
    for (name, form) in forms {
        let all = routes.iter().map(String::as_str).chain(["alias.png"]);
        folder.write(format!("doc/{name}"), all.map(|route| form.replace("URL", route)).collect::<String>());
        let run = folder.run(&format!("page doc/{name} -o site-{name}")).exits(0);
        assert_eq!(run.stderr.matches("dead link").count(), routes.len(), "{}", run.stderr);
        run.says("is hidden").says("is outside").says("is not an ordinary file");
        assert_eq!(published(&folder, &format!("site-{name}")), ["alias.png", "index.html"]);
    }
}

#[cfg(unix)]
#[test]
fn a_folder_gives_no_lesson_that_is_hidden_or_outside() {
    let (folder, _) = with_secrets("md", SECRET.as_bytes());
    folder.run("page doc -o out").exits(0).says("`doc/out.md` is outside").says("`doc/shy.md` is hidden");
    assert_eq!(published(&folder, "out"), ["alias.html", "index.html", "open.html"]);
}

#[cfg(unix)]
#[test]
fn no_shader_of_a_page_or_a_book_reads_a_file_that_is_hidden_or_outside() {
    if !has_player() {
        return;
    }
    let png = Folder::new().run("render rings --size 2x2 -o -").ok().stdout;
    let plain = b"void mainImage(out vec4 o, vec2 p) { o++; }\n";
    let cases: [(&str, &[u8], String); 6] = [
        ("glsl", plain, fence("file=PATH", "")),
        ("glsl", plain, fence("", "#include \"PATH\"\n")),
        ("glsl", plain, fence("", &format!("#iChannel0 \"file://PATH\"\n{SAMPLES}"))),
        ("png", &png, fence("texture=iChannel0=PATH", SAMPLES)),
        ("png", &png, fence("", &format!("#iChannel0 \"file://PATH\"\n{SAMPLES}"))),
        (
            "ttf",
            dejavu::sans::regular(),
            fence(
                "",
                &format!(
                    "// @glyph a \"A\" font=PATH\nuniform sampler2D a;\n{}",
                    SAMPLES.replace("iChannel0", "a")
                ),
            ),
        ),
    ];
    for (ending, contents, block) in cases {
        let (folder, routes) = with_secrets(ending, contents);
        let lesson: String = routes.iter().map(|route| block.replace("PATH", route)).collect();
        let book = |chapter: &str| {
            let context = json!({"root": "doc", "config": {"book": {"src": "."}}});
            let items = json!([{"Chapter": {"content": chapter, "path": "a.md"}}]);
            folder.run_with_input("mdbook", json!([context, {"items": items}]).to_string())
        };
        folder.write("doc/a.md", &lesson);
        for run in [folder.run("page doc/a.md -o site"), book(&lesson)] {
            let run = run.exits(1);
            let refusals =
                ["is hidden", "is outside the folder"].map(|words| run.stderr.matches(words).count());
            assert_eq!(refusals, [3, 4], "{block}\n{}", run.stderr);
        }
        assert!(!folder.path("site").exists());

        let lesson = block.replace("PATH", &format!("alias.{ending}"));
        folder.write("doc/a.md", &lesson);
        folder.run("page doc/a.md -o site").ok();
        book(&lesson).ok();
    }
}

#[test]
fn a_wider_root_opens_what_is_beside_the_lessons_but_nothing_hidden() {
    if !has_player() {
        return;
    }
    let folder = Folder::new().with("lib/fade.tone", FADE).with("lib/a.png", "picture").with(".env", SECRET);
    let lesson = fence("file=../lib/fade.tone", "");
    folder.write("doc/a.md", format!("{lesson}![](../lib/a.png) [a](../.env)"));
    folder.run("page doc/a.md -o out").exits(1).says("name a wider one with `--root`");
    folder.run("page doc/a.md --root . -o out").exits(0).says("`../.env` is hidden");
    assert_eq!(published(&folder, "out"), ["index.html", "lib/a.png"]);
    assert_eq!(addresses(&folder, "out/index.html")[0], "lib/a.png");

    let context = json!({"root": "doc", "config": {"book": {"src": "."}, "preprocessor": {"screentone": {"root": ".."}}}});
    let items = json!([{"Chapter": {"content": lesson, "path": "a.md"}}]);
    folder.run_with_input("mdbook", json!([context, {"items": items}]).to_string()).ok();
}

#[test]
fn a_site_replaces_only_its_own_files_and_never_an_input() {
    if !has_player() {
        return;
    }
    let folder = Folder::new().with("c/a.md", "![](a.png)").with("c/a.png", "one").with("d/a.md", "");
    for name in ["index.html", "a.html", "a.png"] {
        let site = format!("site-{name}");
        folder.write(format!("{site}/{name}"), "by hand");
        folder.run(&format!("page c -o {site}")).exits(1).says(name).says("--force");
        assert_eq!(published(&folder, &site), [name]);
        folder.run(&format!("page c -o {site} --force")).ok();
    }
    folder.run("page c -o out").ok();
    folder.write("c/a.png", "two");
    folder.write("c/b.md", "# New");
    folder.run("page c -o out").ok();
    assert_eq!(folder.read("out/a.png"), b"two");
    folder.run("page d -o out").exits(1).says("was made from another source");

    // The page of `a.md` would be the shader that it shows.
    folder.write("e/a.html", FADE);
    folder.write("e/a.md", fence("file=a.html", ""));
    folder.run("page e -o e --force").exits(1).says("is an input");
    assert_eq!(text(&folder, "e/a.html"), FADE);
}

#[test]
fn an_index_passes_between_a_folder_and_its_own_lessons() {
    let folder = Folder::new().with("c/a.md", "# A").with("c/b.md", "# B").with("c/d/README.md", "");
    folder.run("page c/a.md -o out").ok();
    folder.run("page c/b.md -o out").exits(1).says("was made from another source");
    folder.run("page c -o out").ok();
    folder.run("page c/b.md -o out").exits(1).says("was made from another source");
    folder.write("c/d/index.md", "");
    for name in ["c/index.md", "c/README.md"] {
        folder.write(name, "# Welcome");
        folder.run("page c -o out").ok();
        assert!(text(&folder, "out/index.html").contains("<title>Welcome"));
        fs::remove_file(folder.path(name)).unwrap();
        folder.run("page c -o out").ok();
        assert!(text(&folder, "out/index.html").contains("<title>Contents"));
    }
    folder.write("out/index.html", "by hand");
    folder.write("c/index.md", "");
    folder.run("page c -o out").exits(1).says("has been changed");
    assert_eq!(text(&folder, "out/index.html"), "by hand");
}

#[test]
fn a_footnote_or_a_link_that_nothing_refers_to_publishes_nothing() {
    let markdown = format!(
        "a[^Used]\n\n[^key]: {SECRET} [a](key.txt)[^more]\n\n    {SECRET}\n\n    ```shader\n    {SECRET}\n    ```\n\n\
         [^more]: {SECRET}[^key]\n\n[^used]: shown[^deep]\n\n[^deep]: shown\n\n\
         > [^quoted]: {SECRET}\n>\n> shown\n\n[link]: key.txt '{SECRET}'\n"
    );
    let org = format!("shown shown shown\n* A :noexport:\na[fn:k]\n* B\n[fn:k] {SECRET} [[file:key.txt]]");
    let folder = Folder::new().with("a.md", markdown).with("b.org", org).with("key.txt", SECRET);
    folder.run("page . -o out").exits(0);
    assert_eq!(published(&folder, "out"), ["a.html", "b.html", "index.html"]);
    for page in ["out/a.html", "out/b.html"] {
        let html = text(&folder, page);
        assert!(!html.contains(SECRET), "{html}");
        assert_eq!(html.matches("shown").count(), 3, "{html}");
    }
}

/// EXIF data that turns a picture by a quarter, as we write it.
const TURNED: &[u8] = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
/// The same in the other byte order, with [`SECRET`] as its artist.
const TURNED_AND_SIGNED: &[u8] = b"II\x2a\0\x08\0\0\0\x02\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\
                                   \x3b\x01\x02\0\x08\0\0\0\x26\0\0\0\0\0\0\0hunter2\0";

/// A JPEG, a PNG and a WebP, each turned and with a colour profile. Private ones have secrets wherever they can.
fn photos(is_private: bool) -> [(&'static str, Vec<u8>); 3] {
    let exif = if is_private { TURNED_AND_SIGNED } else { TURNED };
    let secret = SECRET.as_bytes();

    let mut jpeg = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 90);
    encoder.add_app_segment(1, [b"Exif\0\0", exif].concat()).unwrap();
    encoder.add_icc_profile(b"profile").unwrap();
    if is_private {
        encoder.add_app_segment(13, secret.to_vec()).unwrap();
    }
    encoder.encode(&[9; 6], 2, 1, jpeg_encoder::ColorType::Rgb).unwrap();

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 2, 1);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(png::chunk::iCCP, b"profile").unwrap();
    writer.write_chunk(png::chunk::eXIf, exif).unwrap();
    writer.write_image_data(&[1; 4]).unwrap();
    writer.write_image_data(&[2; 4]).unwrap();
    if is_private {
        writer.write_chunk(png::chunk::tEXt, secret).unwrap();
    }
    writer.finish().unwrap();

    let chunk = |name: &[u8], content: &[u8]| {
        [name, &(content.len() as u32).to_le_bytes(), content, &vec![0; content.len() % 2]].concat()
    };
    let mut chunks = b"WEBP".to_vec();
    chunks.extend(chunk(b"VP8X", &[if is_private { 0x2e } else { 0x2a }, 0, 0, 0, 1, 0, 0, 0, 0, 0]));
    chunks.extend([chunk(b"ICCP", b"profile"), chunk(b"ANIM", &[0; 6]), chunk(b"ANMF", &[7; 16])].concat());
    chunks.extend(chunk(b"EXIF", exif));
    if is_private {
        chunks.extend(chunk(b"XMP ", secret));
    }

    let trailer = if is_private { secret } else { &[] };
    [("a.JPG", jpeg), ("b.png", png), ("c", chunk(b"RIFF", &chunks))]
        .map(|(name, file)| (name, [&file, trailer].concat()))
}

#[test]
fn a_photo_is_published_with_what_draws_it_and_nothing_private() {
    let folder = Folder::new().with("a.md", "![](a.JPG) [b](b.png) <img src=c>");
    for (name, file) in photos(true) {
        folder.write(name, file);
    }
    for output in ["out", "out", ".", "."] {
        folder.run(&format!("page a.md -o {output}")).ok();
    }
    for ((name, original), (_, public)) in photos(true).into_iter().zip(photos(false)) {
        assert_eq!(folder.read(&format!("out/{name}")), public, "{name}");
        assert_eq!(folder.read(name), original, "{name}");
    }

    folder.write("a.JPG", &folder.read("a.JPG")[..40]);
    folder.run("page a.md -o other").exits(1).says("a.JPG`: the image is damaged");
    assert!(published(&folder, "other").is_empty());
}
