//! `eval`, `export`, `bind`, `bench`, `presets` and `completions`.

use serde_json::{Value, json};

use crate::support::{FADE, Folder, HOT, Run, keys};

const BINDING_CASES: &str = include_str!("../../../screentone-scene/tests/data/bindings.jsonl");

fn folder() -> Folder {
    Folder::new().with("fade.tone", FADE).with("hot.tone", HOT)
}

#[track_caller]
fn require_refusal(run: Run, code: &str, cause: Option<&str>) {
    let refusal = run.json();
    assert_eq!(keys(&refusal), ["ok", "code", "cause", "message"]);
    assert_eq!(json!([refusal["ok"], refusal["code"], refusal["cause"]]), json!([false, code, cause]));
    assert_ne!(refusal["message"].as_str().unwrap(), "");
    run.exits(1).says("error[");
}

#[test]
fn eval_prints_a_sample() {
    let folder = folder();
    let expected = json!({
        "format": "barocss-gpu-authored-material-sample", "version": 0, "profile": "binary64-linear-rgb-v0",
        "colorSpace": "linear-rgb", "uvUnit": "dimensionless", "source": FADE,
        "material": folder.run("export fade.tone --to ir").ok().json(),
        "uniforms": {"gain": 0.25}, "uv": [-0.25, 0], "linearRGB": [0.1875, 0.1875, 0.1875],
    });
    assert_eq!(folder.run("eval fade.tone --uv -0.25,0 --set gain=.25").ok().json_lines(), [expected]);
    assert_eq!(folder.run("eval woven --uv 0,0 --time 2.5").ok().json()["uniforms"]["phase"], 2);
}

#[test]
fn eval_refuses_in_json() {
    let folder = folder();
    let ir = folder.run("export fade.tone --to ir").ok();
    folder.write("edited.json", ir.text().replace("\"fract\"", "\"sin\""));
    folder.write("other.json", ir.text().replace("-fragment-v0", "-fragment-v9"));
    for (arguments, code, cause) in [
        ("fade.tone --uv 1001,0", "UV", None),
        ("fade.tone --uv 1001,0 --set gain=2", "UV", None),
        ("fade.tone --uv 0,0 --set gain=2", "UNIFORM", Some("UNIFORM")),
        ("fade.tone --uv 0,0 --set loss=0", "UNIFORM", Some("UNIFORM")),
        ("fade.tone --uv 0,0 --set __proto__=0", "UNIFORM", None),
        ("edited.json --uv 0,0", "MATERIAL", Some("IR")),
        ("other.json --uv 0,0", "PROFILE", None),
        ("hot.tone --uv 0,0", "RANGE", None),
        ("gone.tone --uv 0,0", "INPUT", None),
    ] {
        require_refusal(folder.run(&format!("eval {arguments}")), code, cause);
    }
}

#[test]
fn an_exported_ir_opens_again() {
    let folder = folder();
    assert_eq!(folder.run("export fade.tone --to ir -o ir/fade.json").ok().text(), "");
    let printed = folder.run("export ir/fade.json --to ir").ok();
    assert_eq!(printed.stdout, folder.read("ir/fade.json"));
    assert_eq!(printed.json()["source"], FADE);
    assert_eq!(folder.pixels("ir/fade.json --size 9x2"), folder.pixels("fade.tone --size 9x2"));
}

#[test]
fn export_lowers_to_glsl_and_wgsl() {
    for (target, uniform) in [("lowered", "mat_u_0"), ("lowered-wgsl", "materialParams.slot")] {
        let lowered = folder().run(&format!("export fade.tone --to {target}")).ok().json();
        assert!(lowered["expression"].as_str().unwrap().contains(uniform), "{lowered}");
        assert_eq!(lowered["uniformLayout"][0]["name"], "gain");
    }
}

#[test]
fn bind_answers_each_conformance_case() {
    let folder = Folder::new();
    for line in BINDING_CASES.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        folder.write("scene.json", format!("\u{feff}{:#}", case["scene"]).replace('\n', "\r\n"));
        folder.write("bindings.json", case["bindings"].to_string());
        let run = folder.run("bind scene.json bindings.json");
        if case["ok"] == true {
            let prepared = run.ok().json();
            assert_eq!(keys(&prepared), ["scene", "materialBindings", "resolvedBindings", "loweredBindings"]);
            assert_eq!(prepared["materialBindings"], case["bindings"]);
        } else {
            require_refusal(run, case["code"].as_str().unwrap(), case["cause"].as_str());
        }
    }
    require_refusal(folder.run("bind scene.json gone.json").says("`gone.json`"), "INPUT", None);
}

#[test]
fn bench_reports_times() {
    let line = "bench woven --size 64x48 --runs 3 --backend portable --threads 1 --set gap=0";
    let folder = Folder::new();
    let report = folder.run(&format!("{line} --json")).ok().json();
    assert_eq!(keys(&report), ["backend", "compile_ms", "min_ms", "median_ms"]);
    assert_eq!(report["backend"], "portable");
    let [compile, least, median] =
        ["compile_ms", "min_ms", "median_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(compile > 0.0 && least > 0.0 && least <= median, "{report}");
    assert!(folder.run(line).ok().text().starts_with("64x48 on portable: compile "));
    assert_ne!(folder.run("bench woven --size 1x1 --json").ok().json()["backend"], "auto");
    assert!(folder.names().is_empty());
}

#[test]
fn presets_are_listed_and_printed() {
    let folder = Folder::new();
    let list = folder.run("presets").ok();
    assert_eq!(list.text().lines().count(), screentone::presets().count());
    for (line, preset) in list.text().lines().zip(screentone::presets()) {
        assert!(line.starts_with(preset.name()) && line.ends_with(preset.description()), "{line}");
        assert_eq!(folder.run(&format!("presets {}", preset.name())).ok().text(), preset.source());
    }
    folder.run("presets caustic").exits(1).says("did you mean `caustics`?");
}

#[test]
fn completions_help_and_version_are_results() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).ok().text().contains("backend"), "{shell}");
    }
    assert!(folder.run("render --help").ok().text().contains("--values <FILE.json>"));
    assert_eq!(folder.run("--version").ok().text(), format!("screentone {}\n", env!("CARGO_PKG_VERSION")));
}
