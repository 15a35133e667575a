//! `render --each`.

use crate::support::{Folder, Run, decode_png};

const CARD: &str = "\
// @sdf title \"default\" 4 box=96x32
// @slider gain 0 2000 1
uniform sampler2D title;
uniform float gain;
uniform bool lit = false;
uniform vec3 tint = vec3(0);
void mainImage(out vec4 o, vec2 p) {
  o = vec4(tint + vec3(texture(title, p / iResolution.xy).a, gain / 2., lit), 1);
}
";
const PHOTO: &str = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }";
const EACH: &str = "render card.glsl --size 96x32 -o out/{id}.png --each";

fn folder(name: &str, rows: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("card.glsl", CARD).with(name, rows)
}

fn outputs(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("out")).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// The picture of one render with these settings.
fn alone(settings: &[&str]) -> Vec<u8> {
    let folder = Folder::new().with("card.glsl", CARD);
    let mut command = folder.command("render card.glsl --size 96x32 -o -");
    Run::of(command.args(settings.iter().flat_map(|setting| ["--set", setting]))).ok().stdout
}

#[test]
fn rows_give_the_same_pictures_however_they_are_saved() {
    let first = alone(&["title=Zoë, \"a\";\nb", "gain=0.5", "lit=true"]);
    let second = alone(&["title=", "tint=#204060"]);
    let plain = "id,title,gain,lit,tint\n007,\"Zoë, \"\"a\"\";\nb\",0.5,true,\nx y,,,,#204060\n";
    let semicolons = "id;title;gain;lit;tint\n007;\"Zoë, \"\"a\"\";\nb\";0,5;TRUE;\nx y;;;;#204060";
    let tabs =
        "ID\tTitle \tgain\tlit\ttint\t\n007\t\"Zoë, \"\"a\"\";\nb\"\t0,5\ttrue\nx y\t\t\t\t#204060\t\t\n";
    let json = r##"{"id": "007", "title": "Zoë, \"a\";\nb", "gain": 0.5, "lit": true, "notes": [{}]}

{"id": "x y", "title": "", "gain": null, "tint": "#204060"}"##;
    let utf16 = |text: &str| {
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    let files: [Vec<u8>; 10] = [
        plain.into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace('\n', "\r").into(),
        format!("Our posts,,,,\n,,,,\n\n{}\n,,,,\n \n", plain.replace("\nx y", "\n\n,,,,\nx y")).into(),
        semicolons.into(),
        format!("sep=;\r\n{semicolons}").into(),
        tabs.into(),
        utf16(tabs),
        json.into(),
        format!("\u{feff}{}", json.replace('\n', "\r\n")).into(),
    ];
    for (index, rows) in files.iter().enumerate() {
        let folder = folder("rows.txt", rows);
        if index % 2 == 0 {
            folder.run(&format!("{EACH} rows.txt")).ok();
        } else {
            folder.run_with_input(&format!("{EACH} -"), rows).ok();
        }
        assert_eq!(outputs(&folder), ["007.png", "x y.png"], "{index}");
        assert!(folder.read("out/007.png") == first && folder.read("out/x y.png") == second, "{index}");
    }
}

#[test]
fn a_row_wins_over_set_and_leaves_nothing_to_the_next() {
    let rows = "{\"id\": 1, \"title\": 1.50, \"gain\": 0}\n{\"id\": 12345678901234567890}\n";
    let folder = folder("rows.jsonl", rows);
    folder.run(&format!("{EACH} rows.jsonl --set title=base --set gain=0.25")).ok();
    assert!(folder.read("out/1.png") == alone(&["title=1.50", "gain=0"]));
    assert!(folder.read("out/12345678901234567890.png") == alone(&["title=base", "gain=0.25"]));
}

#[test]
fn one_column_may_hold_commas_and_rows_are_numbered_by_default() {
    let folder = folder("rows.csv", "title\none, two; three\n\n\"four\"\n");
    folder.run("render card.glsl --size 96x32 --each rows.csv").ok();
    assert!(folder.read("card-1.png") == alone(&["title=one, two; three"]));
    assert!(folder.read("card-2.png") == alone(&["title=four"]));
}

#[test]
fn a_typed_table_may_have_spaces_after_its_commas_and_a_fence_around_it() {
    let folder = folder("rows.csv", "```csv\nid, title, gain\na, one two, 0.5\n```\n");
    folder.run(&format!("{EACH} rows.csv")).ok();
    assert_eq!(outputs(&folder), ["a.png"]);
    assert!(folder.read("out/a.png") == alone(&["title=one two", "gain=0.5"]));
}

#[test]
fn a_bad_row_is_named_by_its_line_and_the_rest_are_drawn() {
    let rows = [
        &b"id,title,gain\r\n\r\na,\"two\r\nlines\",1\r\nb,x,-1\r\nc,x,y,1\r\n\r\nd,caf\xe9,1\r\ne,x,\"1,234\"\r\n"[..],
        format!("f,{},1\r\ng,fine,1\r\nh,\"open,1\r\ni,lost,1\r\n", "x".repeat(1025)).as_bytes(),
    ]
    .concat();
    let folder = folder("rows.csv", rows);
    folder
        .run(&format!("{EACH} rows.csv"))
        .exits(1)
        .says("`rows.csv`, line 5: `gain` is -1, but must be within")
        .says("line 6: the row has 4 cells, and the header 3")
        .says("line 8: in `title`, the text is not UTF-8")
        .says("line 9: `gain` is `1,234`, which may be 1234 or 1.234")
        .says("line 10: `title` cannot be baked")
        .says("line 12: a quote is never closed")
        .says("6 of 8 rows were not drawn");
    assert_eq!(outputs(&folder), ["a.png", "g.png"]);

    folder.write(
        "rows.jsonl",
        "{\"id\": \"j\",}\n[1]\n\n{\"id\": \"k\", \"title\": []}\n{\"title\": \"x\"}\n{\"id\": \"l\"}",
    );
    let run = folder.run(&format!("{EACH} rows.jsonl")).exits(1).says("line 1: `the row` is not valid JSON");
    run.says("line 2: the row is not a JSON object").says("line 4: in `title`").says("line 5: `id` is empty");
    assert_eq!(outputs(&folder), ["a.png", "g.png", "l.png"]);
}

#[test]
fn an_open_quote_does_not_quietly_join_two_rows() {
    let folder = folder("rows.csv", "id,title\n\na,\"open\nb,\"closed\"\nc,5\" disk\n\nd,\"x\n\"\"y\"\n");
    let run = folder.run(&format!("{EACH} rows.csv")).exits(1);
    run.says("line 3: a quote is not closed, so this row runs on to line 4");
    assert_eq!(outputs(&folder), ["c.png", "d.png"]);
}

#[test]
fn a_number_that_may_have_thousands_is_read_only_where_the_file_settles_it() {
    let folder = folder("rows.csv", "id;gain\na;1,250\nb;0,5\nc;1.250\n");
    folder
        .run(&format!("{EACH} rows.csv"))
        .exits(1)
        .says("line 4: `gain` is `1.250`, which may be 1250 or 1.250");
    assert!(folder.read("out/a.png") == alone(&["gain=1.25"]));
}

#[test]
fn a_column_cannot_lead_out_of_the_folder() {
    let outside = Folder::new();
    let absolute = outside.path("x").display().to_string();
    let rows =
        format!("id,name\n..,a\n../up,a\n..\\up,a\n{absolute},a\n.,a\n,a\n\"a\nb\",a\nlink,a\nfine,..b\n");
    let folder = folder("rows.csv", rows).with("out/link", "");
    #[cfg(unix)]
    {
        std::fs::remove_file(folder.path("out/link")).unwrap();
        std::os::unix::fs::symlink(outside.path(""), folder.path("out/link")).unwrap();
    }
    let run = folder.run("render card.glsl --size 8x8 -o out/{id}/{name}.png --each rows.csv").exits(1);
    run.says("8 of 9 rows were not drawn").says("line 2: `id` makes `..`").says("line 3: `id` holds '/'");
    assert_eq!(folder.names(), ["card.glsl", "out", "rows.csv"]);
    assert_eq!(outputs(&folder), ["fine", "link"]);
    assert!(outside.names().is_empty() && folder.path("out/fine/..b.png").is_file());
}

#[test]
fn two_rows_cannot_share_an_output_on_any_file_system() {
    let folder =
        folder("rows.csv", "id,title\ncaf\u{e9},first\ncaf\u{e9},x\nCAF\u{c9},x\ncafe\u{301},x\ncafe,x\n");
    let run = folder.run(&format!("{EACH} rows.csv")).exits(1).says("3 of 5 rows");
    assert_eq!(run.stderr.matches("is also that of line 2").count(), 3);
    assert_eq!(outputs(&folder).len(), 2);
    assert!(folder.read("out/caf\u{e9}.png") == alone(&["title=first"]));
}

#[test]
fn a_column_binds_a_picture_that_no_row_may_replace() {
    let folder = Folder::new().with("photo.glsl", PHOTO);
    folder.write("data/rows.csv", "id,iChannel0\nb,a.png\nc,b.png\nd,none.png\n");
    folder.run("render woven --size 8x8 -o data/a.png").ok();
    folder.run("render lava --size 8x8 -o data/b.png").ok();
    let original = folder.read("data/b.png");
    let run = folder.run(
        "render photo.glsl --size 16x16 --each data/rows.csv -o data/{id}.png --filter iChannel0=nearest",
    );
    let run = run.exits(1).says("line 2: its output `data/b.png` is an input").says("line 4: cannot read");
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    assert!(folder.read("data/b.png") == original);
    let expected = folder.pixels("photo.glsl --size 16x16 --texture iChannel0=data/b.png --filter nearest");
    assert!(decode_png(&folder.read("data/c.png")).1 == expected);

    folder.write("own.csv", "file\nown.csv\nphoto.glsl\n");
    folder.run("render photo.glsl --each own.csv -o {file} --format png").exits(1).says("2 of 2 rows");
    assert_eq!(folder.read("photo.glsl"), PHOTO.as_bytes());
}

#[test]
fn what_is_wrong_with_every_row_is_said_once_and_nothing_is_drawn() {
    for (rows, output, words) in [
        ("id,title\na,b\n", "out/a.png", "the same file for every row"),
        ("id,title\na,b\n", "out/{id.png", "not closed"),
        (
            "name,title\na,b\n",
            "out/{nmae}.png",
            "has no column `nmae` for the output's name; did you mean `name`?",
        ),
        ("id,title\na,b\n", "out/{id}-%04d.png", "no numbered frames"),
        ("id,title\na,b\n", "out/{id}.doc", "cannot write a `.doc` file"),
        ("id,title,title\na,b,c\n", "out/{id}.png", "two columns named `title`"),
        ("id,title\n\n", "out/{id}.png", "has no rows"),
        ("", "out/{id}.png", "has no header"),
        ("PK\x03\x04", "out/{id}.png", "is a workbook"),
        (&format!("id,title\na,\"{}", "b\n".repeat(1 << 20)), "out/{id}.png", "line 2: a row is longer than"),
    ] {
        let folder = folder("rows.csv", rows);
        let run = folder.run(&format!("render card.glsl --each rows.csv -o {output}")).exits(1).says(words);
        assert_eq!((run.stderr.matches("error").count(), outputs(&folder).len()), (1, 0), "{}", run.stderr);
    }
}

#[test]
fn a_misspelt_column_gets_a_warning() {
    let folder = folder("rows.csv", "id,titel,author\na,b,c\n");
    let run =
        folder.run(&format!("{EACH} rows.csv")).exits(0).says("`titel` sets nothing; did you mean `title`?");
    assert!(!run.stderr.contains("author"));
}

#[test]
fn a_row_may_be_a_film_name_its_format_or_be_skipped() {
    let folder = folder("rows.csv", "file,gain\na.gif,0..2\nb.png,1\n").with("out/b.png", "done");
    folder
        .run("render card.glsl --size 8x8 --duration 0.2 --skip-existing --each rows.csv -o out/{file}")
        .ok();
    let film =
        folder.run("render card.glsl --size 8x8 --duration 0.2 --set gain=0..2 --format gif -o -").ok();
    assert!(folder.read("out/a.gif") == film.stdout && folder.read("out/b.png") == b"done");
}
