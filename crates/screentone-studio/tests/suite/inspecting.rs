//! The routes that see inside a shader.

use serde_json::{Value, json};

use crate::client::{FADE, Studio};

const MAIN: &str = "#include \"root.glsl\"
void mainImage(out vec4 o, vec2 p) {
    float shade = root(p.x - 2.);
    o = vec4(clamp(shade, 0., 1.));
}
";
const ROOT: &str = "float root(float x) {\n    return sqrt(x);\n}\n";

/// A picture of 8×4 pixels.
fn picture(studio: &Studio, id: &str, source: &str) -> Value {
    let revision = &studio.check(id, source).json()["revision"];
    json!({
        "id": id, "source": source, "revision": revision, "values": [], "time": 0, "size": [8, 4],
        "theme": "amber", "images": [],
    })
}

fn probe(studio: &Studio, picture: &Value, spot: &Value) -> Value {
    studio.send("POST", "probe", json!({"picture": picture, "spot": spot})).json()
}

#[test]
fn a_hazard_is_in_its_tab_and_its_spot_meets_it_again() {
    let studio = Studio::new(&[("a.glsl", MAIN), ("root.glsl", ROOT)]);
    let picture = picture(&studio, "file:a.glsl", MAIN);
    let hazards = studio.send("POST", "hazards", picture.clone()).json();
    let [hazard] = &hazards.as_array().unwrap()[..] else { panic!("{hazards}") };
    assert_eq!(hazard["tab"], "file:root.glsl");
    assert!(hazard["place"].as_str().unwrap().starts_with("root.glsl:2:"), "{hazard}");
    let probed = probe(&studio, &picture, &hazard["spot"]);
    assert_eq!(probed["trace"]["first_nan"]["message"], hazard["message"]);
    assert_eq!(probed["tabs"][1], json!([probed["trace"]["first_nan"]["file"], "file:root.glsl"]));
}

#[test]
fn a_spot_counts_from_the_bottom_and_is_kept_inside_the_picture() {
    let studio = Studio::new(&[("a.tone", FADE)]);
    let picture = picture(&studio, "file:a.tone", FADE);
    for (uv, pixel) in [([0.3, 0.1], [2, 3]), ([1.0, 1.0], [7, 0]), ([-5.0, 1e30], [0, 0])] {
        let spot = json!({"pass": "one that is gone", "uv": uv});
        assert_eq!(probe(&studio, &picture, &spot)["trace"]["at"], json!(pixel));
    }
}

#[test]
fn the_cost_of_an_include_is_in_its_tab_and_in_the_total_of_its_call() {
    let studio = Studio::new(&[("a.glsl", MAIN), ("root.glsl", ROOT)]);
    let cost = studio.send("POST", "cost", picture(&studio, "file:a.glsl", MAIN)).json();
    let of = |tab: &str, number: u32, field: &str| {
        let mut lines = cost["lines"].as_array().unwrap().iter();
        lines.find(|line| line["tab"] == tab && line["line"] == number).unwrap()[field].as_f64().unwrap()
    };
    let called = of("file:a.glsl", 3, "total") - of("file:a.glsl", 3, "share");
    let function = of("file:root.glsl", 1, "share") + of("file:root.glsl", 2, "share");
    assert!(called > 0.0 && (called - function).abs() < 1e-9, "{cost}");
}

#[test]
fn a_variable_that_is_not_there_is_refused_by_name() {
    let studio = Studio::new(&[("a.glsl", MAIN), ("root.glsl", ROOT)]);
    let picture = picture(&studio, "file:a.glsl", MAIN);
    let request = json!({"picture": picture, "name": "shad", "file": "a.glsl", "line": 3});
    studio.send("POST", "show", request).says(422, "did you mean `shade`?");
}
