use super::{Editor, assert_starts, export};

fn definitions(marked: &str) -> Vec<String> {
    Editor::new(&[]).definitions("a.glsl", marked)
}

fn hover(marked: &str) -> String {
    Editor::new(&[]).hover("untitled:1", marked)
}

fn completions(marked: &str) -> Vec<String> {
    Editor::new(&[]).completions("untitled:1", marked)
}

/// Checks that the name at `‸` is declared at each `→`, and nowhere else.
#[track_caller]
fn assert_leads(marked: &str) {
    let bare = marked.replace('‸', "");
    let place = |(at, _)| {
        let before = bare[..at].replace('→', "");
        format!("a.glsl:{}:{} ", before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1)
    };
    let places: Vec<String> = bare.match_indices('→').map(place).collect();
    assert_starts(
        &definitions(&marked.replace('→', "")),
        &places.iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn a_name_means_its_innermost_declaration() {
    assert_leads("float x; void f(float →x) { { float x; } ‸x; }");
    assert_leads("void f(float →f) { ‸f; }");
    assert_leads("float →x; void f(float x) {} void g() { x‸; }");
    assert_leads("float →x; void f(float x); void g() { ‸x; }");
    assert_leads("float →x; void f() { float x = 2. * x‸; }");
    assert_leads("float x; void f() { float a = min(1., 2.), →x = a; ‸x; }");
    assert_leads("int i; void f() { for (int →i = 0; i < 2; i++) if (true) {} else ‸i; }");
    assert_leads("int →i; void f() { for (int i = 0; i < 2; i++) g(i); ‸i; }");
    assert_leads("int →i; void f() { for (int i = 0; i < 2; i++) { g(i); }‸i; }");
    assert_leads("void f() { float[2] →step = float[](1., 2.); ‸step; }");
    assert_leads("uniform Block { float →gain; }; void f() { ‸gain; }");
    assert_leads("#iUniform float →gain = 1.\nvoid f() { ‸gain; }");
    assert_leads("// @slider ‸gain 0 1 0\nuniform float →gain;");
    assert_leads("float x; // ‸x");
}

#[test]
fn a_call_leads_to_each_body() {
    assert_leads("float f(int a); void g() { ‸f(1); } float →f(int a) {} float →f(vec2 a) {}");
    assert_leads("float ‸f(int a); float →f(int a) {}");
    assert_leads("float →f(int a); void g() { ‸f(1); }");
}

#[test]
fn a_macro_has_parameters_and_ends() {
    assert_leads("float a;\n#define F(→a, b) \\\n (‸a + b)\n");
    assert_leads("float →a;\n#define F(a) a\nfloat b = ‸a;");
    assert_leads("#define K 1\n#undef K\n#define →K 2\nint a = ‸K;");
    assert_leads("#if A\n#define →K 1\n#else\n#define →K 2\n#endif\nint a = ‸K;");
    assert_leads("#define F ‸later\nfloat →later;");
}

#[test]
fn a_member_is_found_through_arrays_calls_and_macros() {
    let types = "struct A { vec3 at; }; struct B { float k, →at; }; struct C { A a; B b[2]; } c; C make() {}\n#define D c\n";
    for chain in ["c.b[0].‸at", "make().b[f(1)].‸at", "D.b[1].‸at", "B(1., 2.).‸at"] {
        assert_leads(&format!("{types}void f() {{ float at; {chain}; }}"));
    }
    assert_eq!(completions("struct A { vec2 at; float k; }; void f(A a) { a.‸\n int b; }"), ["at", "k"]);
    assert_eq!(completions("void f(mat2 m) { m[0].‸ }"), ["x", "y", "xy", "yx", "r", "g"]);
    assert_eq!(completions("void f(vec2 p) { normalize(p * 2.).‸ }"), ["x", "y", "xy", "yx", "r", "g"]);
    assert_eq!(hover("void main() { texture(iChannel0, iResolution.xy).r‸gb; }"), "vec3 rgb");
}

#[test]
fn a_half_written_text_keeps_its_scopes() {
    assert_leads("void f() { float →a = 1.\n float b = min(a, \n ‸a }");
    assert_leads("float →a;\nvoid f(float a) { if (a > 1.) {\nvoid g() { ‸a; }");
    assert_leads("void f(float →col) { co\n col = 1.; ‸col; }");
    assert_leads("void f(float →a) { g(((; ‸a");
    assert_eq!(
        completions("float far; void f(float near) { float nearest = 1.; sin(‸")[..4],
        ["nearest", "near", "f", "far"]
    );
}

#[test]
fn includes_are_followed_both_ways() {
    let main =
        "#define GAIN 2.\n#include \"lib/a b.glsl\"\n// @passes \"lib/a b.glsl\"\nvoid main() { shade(); }";
    let mut editor =
        Editor::new(&[("a.glsl", main), ("lib/a b.glsl", "\u{feff}float shade() { return GAIN; }")]);
    assert_eq!(editor.definitions("a.glsl", &main.replace("shade", "sh‸ade")), ["a b.glsl:1:7 [shade]"]);
    assert_eq!(editor.definitions("a.glsl", &main.replacen("lib", "l‸ib", 1)), ["a b.glsl:1:1 []"]);
    assert_eq!(editor.definitions("a.glsl", &main.replace("s \"lib", "s \"l‸ib")), ["a b.glsl:1:1 []"]);
    assert_eq!(editor.definitions("lib/a b.glsl", "float shade() { return ‸GAIN; }"), ["a.glsl:1:9 [GAIN]"]);
}

#[test]
fn hover_shows_a_declaration_with_its_comment_and_its_directive() {
    let source = "float other; // Not this.\n// How loud\n// it is.\n// @slider gain 0 1 .5\nuniform float gain;\nfloat a = ‸gain;";
    assert_eq!(hover(source), "uniform float gain\n// @slider gain 0 1 .5\n\nHow loud it is.");
    assert_eq!(hover("const vec2 a = vec2(1), b = a; // Both.\nvec2 c = ‸b;"), "const vec2 b = a\n\nBoth.");
    assert_eq!(hover("void f(float length) { ‸length; }"), "float length");
    assert!(
        hover("float a = ‸length(b);").starts_with("float length(T v)\n\nThe length of a vector. `T` is")
    );
    assert!(hover("// ‸@slider a 0 1 0").starts_with("@slider name min max default\n\nGives"));
    assert!(
        hover("uniform float u_time; void main() { ‸u_time; }")
            .ends_with("The time in seconds, wrapped by `@loop`.")
    );
}

#[test]
fn a_comment_stays_text() {
    let mut editor = Editor::new(&[]);
    let markdown = editor.at("a.glsl", "float ‸a; // ![](b) <img>", |_, cursor| {
        super::hover(cursor).unwrap().0.markup(true).value
    });
    assert_eq!(markdown, "```glsl\nfloat a\n```\n\n!\\[\\](b) \\<img\\>");
}

#[test]
fn a_shader_is_offered_the_names_of_its_own_host() {
    let offers = |marked, name: &str| completions(marked).contains(&name.to_owned());
    let isf = "/*{\"INPUTS\": [{\"NAME\": \"level\", \"TYPE\": \"float\"}]}*/\nvoid main() { ‸level; }";
    assert!(offers(isf, "RENDERSIZE") && offers(isf, "IMG_PIXEL") && offers(isf, "level"));
    assert_eq!(definitions(isf), ["a.glsl:1:25 [level]"]);
    let plain = "void mainImage(out vec4 c, vec2 p) { ‸ }";
    assert!(offers(plain, "iTime") && !offers(plain, "RENDERSIZE") && !offers(plain, "u_time"));
    assert!(offers("uniform float ‸", "u_time"));
    assert!(offers("#iKeyboard\nvoid main() { ‸ }", "Key_A"));
    assert!(offers("// @‸", "@slider") && offers("  #in‸", "#include"));
    for nowhere in ["// si‸", "/* si‸ */", "float a = 1.‸", "#include \"si‸"] {
        assert_eq!(completions(nowhere), [""; 0]);
    }
}

const MATERIAL: &str = "/* é😀 */ @shader #a {
    @uniform gain: float(0, 2, 1);
    @fn twice(x: float(-5, 5)): float(x * 2);
    @let wide: float(twice(gain) - 1);
    @fragment { color: mix(#000, #fff, wide); }
}";

#[test]
fn a_material_shows_its_ranges_though_it_is_refused() {
    let at = |text: &str, marked| hover(&MATERIAL.replace(text, marked));
    assert_eq!(at("- 1", "‸- 1"), "`twice(gain) - 1` is within [-1, 3].");
    assert_eq!(at("(gain)", "(ga‸in)"), "@uniform gain: float(0, 2, 1)\n\n`gain` is within [0, 2].");
    assert_eq!(at("x * 2", "‸x * 2"), "x: float(-5, 5)\n\n`x` is within [-5, 5].");
    assert_eq!(at("#fff", "#f‸ff"), "`#fff` is a color.");
    assert!(at("mix", "m‸ix").starts_with("mix(a, b, t)\n\nA blend"));
}

#[test]
fn a_material_sees_what_is_above_and_what_its_profile_has() {
    let at = |text: &str, marked| completions(&MATERIAL.replace(text, marked));
    assert_eq!(at("- 1", "- ‸")[..3], ["twice", "gain", "float"]);
    assert_eq!(at("x * 2", "‸")[..2], ["x", "float"]);
    assert!(at("@let", "@‸").contains(&"@let".to_owned()));
    assert!(!at("- 1", "- ‸").contains(&"noise".to_owned()));
    assert!(completions("@profile extended; @shader #a { @let b: float(‸").contains(&"noise".to_owned()));
    assert_eq!(completions("@profile extended; @shader #a { @let b: float(uv.‸"), ["x", "y"]);
    assert_eq!(
        Editor::new(&[]).definitions("a.tone", &MATERIAL.replace("wide)", "wi‸de)")),
        ["a.tone:4:10 [wide]"]
    );
}

#[test]
fn a_tab_of_an_export_sees_common() {
    let json =
        export("// \"Shared\"\nfloat shade() {}", "void mainImage(out vec4 c, vec2 p) {\n\tsh‸ade();\n}");
    let column = json.replace('‸', "").rfind("shade").unwrap() + 1;
    let mut editor = Editor::new(&[]);
    assert_eq!(editor.definitions("a.json", &json), [format!("a.json:1:{column} [shade]")]);
    assert_eq!(editor.hover("a.json", &json), "float shade()\n\n\"Shared\"");
    assert_eq!(editor.completions("a.json", "{\"name\": \"si‸\"}"), [""; 0]);
}
