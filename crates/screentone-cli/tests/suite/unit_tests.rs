//! `test`, of GLSL functions.

use crate::readers::glsl;
use crate::support::{Folder, Run};

/// Each function's line of `--json`, in short.
fn verdicts(run: &Run) -> Vec<String> {
    let lines = run.json_lines().into_iter().filter(|line| line["kind"] == "function");
    let words = |line: serde_json::Value| {
        format!("{} {}:{} {}", line["status"], line["file"], line["line"], line["name"]).replace('"', "")
    };
    lines.map(words).collect()
}

const LIBRARY: &str = "#ifndef LIBRARY
#define LIBRARY
#define TEST(name, holds) bool test_##name() { return holds; }
bool test_later(void);
bool test_elsewhere();
// bool test_comment() { return false; }
/* bool test_block() { return false; } */
#if 0
bool test_off() { return false; }
bool test_twice() { return true; }
#else
bool test_twice() { return false; }
#endif
bool test_near(float a, float b) { return abs(a - b) < 1e-4; }
TEST(made, test_near(sin(0.), 0.))
TEST(wrong, false)
int count = 0;
bool test_once() { return ++count == 1; }
bool test_once_more() { return ++count == 1; }
bool
test_endless()
{
    for (;;) count++;
    return true;
}
highp float test_level(vec2 at) { return at.x; }
bool test_later(void) { return test_twice() || test_level(vec2(1)) == 1.; }
bool test_discards() { discard; return true; }
#endif
";

#[test]
fn tests_are_those_that_the_preprocessor_leaves() {
    for source in [LIBRARY.to_owned(), format!("\u{feff}{}", LIBRARY.replace('\n', "\r\n"))] {
        let run = Folder::new().with("lib.glsl", source).run("test --json").exits(1);
        let wanted = [
            "passed lib.glsl:27 test_later",
            "failed lib.glsl:12 test_twice",
            "passed lib.glsl:15 test_made",
            "failed lib.glsl:16 test_wrong",
            "passed lib.glsl:18 test_once",
            "passed lib.glsl:19 test_once_more",
            "failed lib.glsl:21 test_endless",
            "failed lib.glsl:28 test_discards",
        ];
        assert_eq!(verdicts(&run), wanted);
        assert_eq!(run.json_lines().len(), wanted.len());
    }
    let folder = Folder::new().with("lib.glsl", LIBRARY);
    let run = folder
        .run("test --update")
        .exits(1)
        .says("`test_twice` returned false")
        .says("this loop had not ended");
    assert!(
        run.text().contains("FAILED   lib.glsl:12: test_twice\n")
            && run.text().ends_with("4 passed, 4 failed\n")
    );
    assert_eq!(folder.names(), ["lib.glsl"]);
}

#[test]
fn a_shader_for_any_host_may_have_tests() {
    let tests = "bool test_yes() { return true; } bool test_no() { return false; }\n";
    for source in [
        tests.to_owned() + &glsl("st_assert(true); o = vec4(1);"),
        format!(
            "#version 300 es\nprecision highp float; out vec4 colour;\n{tests}void main() {{ colour = vec4(1); }}"
        ),
        format!(
            "#version 330 core\nin vec2 uv; out vec4 colour;\n{tests}void main() {{ colour = uv.xyxy; }}"
        ),
        format!("#version 100\nprecision mediump float;\n{tests}void main() {{ gl_FragData[0] = vec4(1); }}"),
        format!("{tests}#define mainImage(o, p) o = vec4(1)"),
        format!("{tests}vec4 transition(vec2 uv) {{ return getToColor(uv); }}"),
        format!("/*{{\"INPUTS\": []}}*/{tests}void main() {{ gl_FragColor = vec4(TIME); }}"),
        format!("#iChannel0 \"self\"\n{tests}{}", glsl("o = texture(iChannel0, p) + .1;")),
    ] {
        let run = Folder::new().with("a.fs", &source).run("test --update --json --size 2x2").exits(1);
        let statuses: Vec<_> = run.json_lines().iter().map(|line| line["status"].clone()).collect();
        assert_eq!(statuses, ["recorded", "passed", "failed"], "{source}\n{}", run.text());
    }
}

#[test]
fn an_included_test_is_told_once_for_each_verdict() {
    let folder = Folder::new()
        .with("a.glsl", "#define SIZE 2\n#include \"sized.glsl\"\n#include \"whole.glsl\"")
        .with("b.glsl", "#define SIZE 3\n#include \"sized.glsl\"\n#include \"whole.glsl\"")
        .with("sized.glsl", "bool test_even() { return SIZE % 2 == 0; }")
        .with("whole.glsl", "bool test_whole() { return true; }");
    let wanted =
        ["passed whole.glsl:1 test_whole", "passed sized.glsl:1 test_even", "failed sized.glsl:1 test_even"];
    assert_eq!(verdicts(&folder.run("test --json").exits(1)), wanted);
    assert!(folder.run("test").text().contains("as `b.glsl` includes it"));
    folder.run("test sized.glsl -D SIZE=4").ok();
    folder.run("test sized.glsl").exits(1).says("SIZE");
}

#[test]
fn a_function_that_cannot_be_a_test_is_not_passed_over_in_silence() {
    let folder = Folder::new()
        .with("a.glsl", "bool test_a() { return true; }\nvoid test_b() {}\nfloat test_c() { return 0.; }");
    folder.run("test").exits(0).says("`test_b` is not run").says("a.glsl:3:7");
    folder.run("test --deny-warnings").exits(1).says("refuses 2 warnings");
    folder.write(
        "a.glsl",
        "bool test_a() { return true; }\nbool absent();\nbool test_b() { return absent(); }",
    );
    assert_eq!(
        verdicts(&folder.run("test --json").exits(1)),
        ["passed a.glsl:1 test_a", "failed a.glsl:3 test_b"]
    );
    folder.write("a.glsl", "bool test_a() { st_assert(false); return true; }");
    assert_eq!(verdicts(&folder.run("test --json").exits(1)), ["failed a.glsl:1 test_a"]);
    folder.write("a.glsl", "bool test_a() { return tru; }");
    folder.run("test").exits(1).says("a.glsl:1:24");
}
