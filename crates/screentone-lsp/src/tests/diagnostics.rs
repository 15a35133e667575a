use super::{Editor, assert_starts, export};

const MAIN: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(shade(p)); }\n";
const SHADE: &str = "float shade(vec2 p) { return p.x * GAIN; }\n";

#[test]
fn every_preset_is_clean() {
    for preset in screentone::presets() {
        assert_starts(&Editor::new(&[]).diagnostics(preset.file_name(), preset.source()), &[]);
    }
}

#[test]
fn a_place_counts_utf16_units_whatever_ends_a_line() {
    for (start, end) in [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")] {
        let glsl = format!("{start}void main() {{{end}/* é😀 */ gl_FragColor = oops;{end}}}");
        assert_starts(&Editor::new(&[]).diagnostics("a.frag", &glsl), &["a.frag:2:26 [oops] Error"]);
        let material = format!("{start}@shader #a {{{end}/* é😀 */ @fragment {{ color: oops; }} }}");
        assert_starts(&Editor::new(&[]).diagnostics("a.tone", &material), &["a.tone:2:30 [oops] Error"]);
    }
}

#[test]
fn each_host_has_its_own_names() {
    for source in [
        "/*{\"INPUTS\":[{\"NAME\":\"k\",\"TYPE\":\"float\"}]}*/ void main() { gl_FragColor = vec4(k * TIME * OOPS); }",
        "vec4 transition(vec2 uv) { return getToColor(uv) * progress * OOPS; }",
        "o.rg = FC.xy / r * OOPS;",
        "void mainImage(out vec4 c, vec2 p) { c = iCurrentCursor * texture(iChannel0, p) * OOPS; }",
        "uniform float fGlobalTime; out vec4 c; void main() { c = vec4(fGlobalTime * OOPS); }",
        "uniform sampler2D u_image0; in vec2 v_texCoord; out vec4 c; void main() { c = texture(u_image0, v_texCoord) * OOPS; }",
        "uniform sampler2D tex0; varying vec2 vTexCoord; void main() { gl_FragColor = texture2D(tex0, vTexCoord) * OOPS; }",
        "uniform float time; void main() { gl_FragColor = vec4(time * OOPS); }",
        "uniform float u_time; void main() { gl_FragColor = vec4(u_time * OOPS); }",
    ] {
        let mut editor = Editor::new(&[]);
        assert_starts(&editor.diagnostics("a.fs", &source.replace("OOPS", "1.")), &[]);
        let place = format!("a.fs:1:{} [OOPS] Error", source.find("OOPS").unwrap() + 1);
        assert_starts(&editor.diagnostics("a.fs", source), &[&place]);
    }
}

#[test]
fn an_error_in_an_include_or_a_pass_is_shown_there_and_where_it_is_named() {
    let mut editor = Editor::new(&[
        ("lib/outer.glsl", "#include \"../inner one.glsl\"\n"),
        ("inner one.glsl", &format!("\u{feff}{SHADE}")),
        ("buffer.glsl", "void main() { gl_FragColor = oops; }"),
    ]);
    assert_starts(
        &editor.diagnostics("a.glsl", &format!("\n#include \"lib/outer.glsl\"\n{MAIN}")),
        &[
            "a.glsl:2:11 [lib/outer.glsl] Error: in `inner one.glsl`, line 1",
            "inner one.glsl:1:36 [GAIN] Error",
        ],
    );
    assert_starts(
        &editor.diagnostics("b.glsl", "#iChannel0 \"file://buffer.glsl\"\nvoid main() {}"),
        &["b.glsl:1:13 [file://buffer.glsl] Error", "buffer.glsl:1:30 [oops] Error"],
    );
}

#[test]
fn unsaved_text_takes_the_place_of_the_disk() {
    let main = format!("#include \"saved.glsl\"\n#include \"new.glsl\"\n{MAIN}");
    let mut editor = Editor::new(&[("saved.glsl", "broken")]);
    editor.open("saved.glsl", "#define GAIN 2.\n");
    editor.open("new.glsl", SHADE);
    assert_starts(&editor.diagnostics("a.glsl", &main), &[]);
}

#[test]
fn an_include_is_checked_as_part_of_a_shader_that_is_not_open() {
    let main = format!("#define GAIN 2.\n#include \"../lib/all.glsl\"\n{MAIN}");
    let files =
        [("scenes/a.frag", &*main), ("lib/all.glsl", "#include \"shade.glsl\""), ("lib/shade.glsl", SHADE)];
    let mut editor = Editor::new(&files);
    assert_starts(&editor.diagnostics("lib/shade.glsl", SHADE), &[]);
    assert_starts(
        &editor.diagnostics("lib/shade.glsl", &SHADE.replace("GAIN", "GIAN")),
        &["shade.glsl:1:36 [GIAN] Error"],
    );
}

#[test]
fn a_pass_takes_a_default_from_the_shader_that_reads_it() {
    let pass = "uniform float fade; void mainImage(out vec4 c, vec2 p) { c = vec4(fade); }";
    let main = "#iChannel0 \"pass.glsl\"\n#iUniform float fade = .5
        void mainImage(out vec4 c, vec2 p) { c = fade * texture(iChannel0, p); }";
    assert_starts(&Editor::new(&[("a.glsl", main)]).diagnostics("pass.glsl", pass), &[]);
    assert_starts(&Editor::new(&[]).diagnostics("pass.glsl", pass), &["pass.glsl:1:15 [fade] Warning"]);
}

#[test]
fn an_include_may_hold_the_entry() {
    let own = "float shade(vec2 p) { return 1.; }\n#include \"entry.glsl\"\n";
    let mut editor = Editor::new(&[("a.glsl", own), ("entry.glsl", MAIN)]);
    assert_starts(&editor.diagnostics("entry.glsl", MAIN), &[]);
    assert_starts(&editor.diagnostics("a.glsl", own), &[]);
}

#[test]
fn a_file_that_nothing_includes_is_checked_as_far_as_it_stands_alone() {
    let check = |text| Editor::new(&[]).diagnostics("common.glsl", text);
    for clean in [
        "",
        "// Nothing yet",
        "#define PI 3.14",
        "float map(vec3 p);\nfloat f() { return map(vec3(iTime)); }",
    ] {
        assert_starts(&check(clean), &[]);
    }
    assert_starts(&check("float f(vec2 p) { return p.z; }"), &["common.glsl:1:28 [z] Error"]);
    assert_starts(
        &check("#if !defined(GAIN)\n#error define it\n#endif"),
        &["common.glsl:1:14 [GAIN] Information"],
    );
    assert_starts(&check(SHADE), &["common.glsl:1:36 [GAIN] Information"]);
    assert_starts(&check("float f(Ray ray) { return 1.; }"), &["common.glsl:1:9 [Ray] Information"]);
    assert_starts(
        &check("#define K GAIN\nfloat f() { return K; }"),
        &["common.glsl:1:11 [GAIN] Information"],
    );
    assert_starts(&check("void mainimage(out vec4 c, vec2 p) {}"), &["common.glsl:1:6 [mainimage] Error"]);
}

#[test]
fn a_vertex_shader_is_checked_only_beside_isf() {
    let mut editor =
        Editor::new(&[("a.fs", "/*{\"ISFVSN\":\"2\"}*/ void main() { gl_FragColor = vec4(1); }")]);
    assert_starts(&editor.diagnostics("a.vs", "void main() { isf_vertShaderInit(); }"), &[]);
    assert_starts(&editor.diagnostics("a.vs", "void main() { oops; }"), &["a.vs:1:15 [oops] Error"]);
    assert_starts(&editor.diagnostics("b.vert", "void main() { gl_Position = vec4(1); }"), &[]);
}

#[test]
fn media_are_looked_for_and_never_decoded() {
    let mut editor =
        Editor::new(&[("clip.mp4", "no clip"), ("photo.png", "no picture"), ("fog.bin", "no volume")]);
    let source = "#iChannel0 \"clip.mp4\"\n#iChannel1 \"photo.png\"\n#iChannel2 \"fog.bin\"\n#iChannel3 \"/media/a/b.jpg\"
        void mainImage(out vec4 c, vec2 p) {
            c = texture(iChannel0, p) + texture(iChannel1, p) + texture(iChannel2, p.xyx) + texture(iChannel3, p);
        }";
    assert_starts(&editor.diagnostics("a.glsl", source), &[]);
    let found = editor.diagnostics("a.glsl", &source.replace("photo", "foto"));
    assert_starts(&found, &["a.glsl:2:12 [\"foto.png\"] Error: cannot find `foto.png`"]);
}

#[test]
fn a_text_is_not_baked_but_its_font_is_looked_for() {
    // Together these have more texels than a shader may bake.
    let directives =
        ["a", "b", "c", "d", "e"].map(|name| format!("// @sdf {name} \"Hello\" box=8192x8192\n"));
    let source = directives.concat()
        + "uniform sampler2D a, b, c, d, e; uniform vec2 aExtent; void main() { gl_FragColor = texture2D(a, aExtent); }";
    let mut editor = Editor::new(&[]);
    assert_starts(&editor.diagnostics("a.glsl", &source), &[]);
    let found = editor.diagnostics("a.glsl", &source.replacen("box", "font=none.ttf box", 1));
    assert!(found[0].contains("cannot find `none.ttf`"), "{found:?}");
}

#[test]
fn an_export_has_its_errors_inside_its_strings() {
    let mut editor = Editor::new(&[]);
    let json = export("// \"é\"\nfloat shade(vec2 p) { return GAIN; }", MAIN).replace('é', r"\ud83d\ude00");
    let place = format!("a.json:1:{} [GAIN] Error", json.find("GAIN").unwrap() + 1);
    assert_starts(&editor.diagnostics("a.json", &json), &[&place]);
    assert_starts(&editor.diagnostics("a.json", &json.replace("GAIN", "1.")), &[]);
    assert_starts(&editor.diagnostics("a.json", "{\n\"renderpass\": [x]}"), &["a.json:2:16 [x] Error"]);
    assert_starts(&editor.diagnostics("package.json", "{\"name\": oops}"), &[]);
}

#[test]
fn an_untitled_buffer_is_told_by_its_text_and_includes_from_the_open_folder() {
    let mut editor = Editor::new(&[("shade.glsl", SHADE)]);
    let glsl = format!("#define GAIN 2.\n#include \"shade.glsl\"\n{MAIN}float f = oops;");
    assert_starts(&editor.diagnostics("untitled:1", &glsl), &["untitled:1:4:11 [oops] Error"]);
    let material = "@shader #a { @fragment { color: oops; } }";
    assert_starts(&editor.diagnostics("untitled:2", material), &["untitled:2:1:33 [oops] Error"]);
}
