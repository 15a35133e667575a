//! What the player is told of each uniform.

use screentone_load::{Project, Timeline, bundle};
use serde_json::{Value, json};

use crate::{load, shader};

/// The bundle that starts at 2 s, at 10 steps a second, with these provided uniforms set.
fn bundle_of(project: &Project, set: &[(&str, &[f64])]) -> Value {
    let mut timeline = Timeline::new(project);
    timeline.rate = 10.0;
    for (name, numbers) in set {
        let uniform = project.settable.iter().find(|uniform| uniform.declared.name == *name).unwrap();
        timeline.set_provided(uniform.provided().unwrap(), None, numbers).unwrap();
    }
    json!(bundle::write(&timeline.at(project, 2.0), &|_| panic!("there are no images")).unwrap())
}

fn formulas(name: &str, set: &[(&str, &[f64])]) -> Value {
    let project = load(&[("a.glsl", &shader("", name))]);
    bundle_of(&project, set)["image"]["uniforms"][0]["formulas"].take()
}

#[test]
fn the_rate_is_folded_and_the_time_is_left_to_the_player() {
    let step = json!(["floor", ["+", ["*", ["time", 0], 10.0], 0.500_001]]);
    assert_eq!(formulas("iTimeDelta", &[]), json!([0.1]));
    assert_eq!(formulas("iTimeDelta", &[("iFrameRate", &[4.0])]), json!([0.25]));
    assert_eq!(formulas("iFrame", &[]), json!([step]));

    // What follows the clock moves on from the value that it was set to.
    assert_eq!(formulas("iFrame", &[("iFrame", &[100.0])]), json!([["+", step, 80.0]]));
    let date = json!([2026.0, 0.0, 31.0, ["+", ["time", 0], 58.0]]);
    assert_eq!(formulas("iDate", &[("iDate", &[2026.0, 0.0, 31.0, 60.0])]), date);
    assert_eq!(formulas("iSampleRate", &[("iSampleRate", &[8.0])]), json!([8.0]));
}

#[test]
fn a_mouse_that_is_set_is_only_where_the_pointer_starts() {
    let project =
        load(&[("a.glsl", &shader("uniform vec2 u_mouse; uniform float gain, idle;", "u_mouse, gain, 1"))]);
    let bundle = bundle_of(&project, &[("iMouse", &[1.0, 2.0, 3.0, 4.0])]);
    assert_eq!(bundle["start"]["mouse"], json!([1.0, 2.0, 3.0, 4.0]));
    let uniforms = bundle["image"]["uniforms"].as_array().unwrap();
    let described =
        Vec::from_iter(uniforms.iter().map(|uniform| json!([uniform["formulas"], uniform["hovers"]])));
    let mouse = json!([["mouse", 0], ["mouse", 1]]);
    assert_eq!(described, [json!([mouse, true]), json!([null, false]), json!([[], false])]);
}
