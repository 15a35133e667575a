//! Each rule of scenes and bindings, at its limit and past it.

use screentone_material::Material;
use screentone_scene::{BindingsError, prepare};
use serde_json::{Value, json};

/// `{scene, bindings}`: one triangle, with one bound material that has the uniform `gain`.
fn base() -> Value {
    let line = include_str!("data/bindings.jsonl").lines().next().unwrap();
    let case: Value = serde_json::from_str(line).unwrap();
    json!({ "scene": case["scene"], "bindings": case["bindings"] })
}

/// `value` with the members of `edits` set. Their keys are JSON pointers without the first `/`.
fn edited(mut value: Value, edits: Value) -> Value {
    let Value::Object(edits) = edits else { panic!("{edits}") };
    for (pointer, new) in edits {
        let pointer = format!("/{pointer}");
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match value.pointer_mut(parent).unwrap() {
            Value::Array(items) => items[key.parse::<usize>().unwrap()] = new,
            object => object[key] = new,
        }
    }
    value
}

fn run(case: &Value) -> Result<Value, BindingsError> {
    prepare(&case["scene"], &case["bindings"]).map(|prepared| prepared.into_json())
}

/// `outcome` is `ok`, or the innermost code and then words of the message.
#[track_caller]
fn expect(case: &Value, outcome: &str) {
    let (code, words) = outcome.split_once(' ').unwrap_or((outcome, ""));
    match run(case) {
        Ok(_) => assert_eq!("ok", outcome),
        Err(error) => {
            let found = error.cause().unwrap_or(error.code());
            assert!(
                found == code && error.to_string().contains(words),
                "{found} {error}; expected {outcome}"
            );
        }
    }
}

#[track_caller]
fn scene(edits: Value, outcome: &str) {
    expect(
        &json!({ "scene": edited(base()["scene"].take(), edits), "bindings": base()["bindings"] }),
        outcome,
    );
}

/// Edits the first item of one of the scene's lists.
#[track_caller]
fn first(list: &str, edits: Value, outcome: &str) {
    scene(json!({ format!("{list}/0"): item(list, edits) }), outcome);
}

fn item(list: &str, edits: Value) -> Value {
    edited(base()["scene"][list][0].take(), edits)
}

/// The list's first item, and copies with other ids.
fn copies(original: Value, count: usize) -> Value {
    let copy = |index| edited(original.clone(), json!({ "id": format!("copy{index}") }));
    [original.clone()].into_iter().chain((1..count).map(copy)).collect()
}

fn group(id: &str, edits: Value) -> Value {
    let group = json!({
        "id": id, "type": "group", "parentId": null, "visible": true,
        "translation": [0, 0, 0], "rotationXYZW": [0, 0, 0, 1], "scale": [1, 1, 1],
    });
    edited(group, edits)
}

/// Groups, each inside the one before it.
fn chain(edits: &[Value]) -> Vec<Value> {
    let link = |(index, edits): (usize, &Value)| {
        let parent = index.checked_sub(1).map(|parent| format!("g{parent}"));
        edited(group(&format!("g{index}"), edits.clone()), json!({ "parentId": parent }))
    };
    edits.iter().enumerate().map(link).collect()
}

#[test]
fn the_result_holds_the_scene_the_bindings_and_the_lowering() {
    let case = base();
    let entry = &case["bindings"]["bindings"][0];
    let expected = json!({
        "scene": edited(case["scene"].clone(), json!({ "draws": case["scene"]["nodes"] })),
        "materialBindings": case["bindings"],
        "resolvedBindings": [
            { "materialId": "paint", "binding": { "material": entry["material"], "uniforms": { "gain": 0.5 } } },
        ],
        "loweredBindings": [
            { "materialId": "paint", "lowered": Material::from_ir(&entry["material"]).unwrap().lower_glsl() },
        ],
    });
    let prepared = prepare(&case["scene"], &case["bindings"]).unwrap();
    assert_eq!(serde_json::to_string(&prepared).unwrap(), expected.to_string());
}

#[test]
fn entries_are_checked_in_order() {
    // Each edit is made on top of those before it, and must win over them.
    let mut case = base();
    for (edits, outcome) in [
        (json!({ "materialId": "pain" }), "REFERENCE did you mean \"paint\"?"),
        (
            json!({ "uniforms/gain": 2 }),
            "UNIFORM in `bindings.bindings[0]`, `gain` is 2, but must be within [0, 1]",
        ),
        (json!({ "material/shaderId": "x" }), "IR `material.shaderId`"),
        (json!({ "uniforms/__proto__": 0 }), "INPUT `__proto__`"),
        (json!({ "uniforms": {}, "material/uniforms/0/name": "__proto__" }), "INPUT `__proto__`"),
        (json!({ "material/expression": vec![0; 257] }), "BUDGET `bindings.bindings[0].material.expression`"),
        (json!({ "material/uniforms": vec![0; 17] }), "BUDGET 17 uniforms"),
        (json!({ "uniforms": [] }), "INPUT must be an object"),
        (json!({ "material/source": 1 }), "INPUT must be a string"),
        (json!({ "material/note": 1 }), "INPUT unknown key `note`"),
        (json!({ "materialId": "" }), "INPUT an id"),
    ] {
        case["bindings"]["bindings"][0] = edited(case["bindings"]["bindings"][0].take(), edits);
        expect(&case, outcome);
    }
}

#[test]
fn the_deepest_material_can_be_bound() {
    let color = (1..16).fold("#123".to_owned(), |inner, _| format!("mix({inner}, #456, .5)"));
    let material =
        Material::compile(&format!("@shader #deep {{ @fragment {{ color: {color}; }} }}")).unwrap();
    expect(&edited(base(), json!({ "bindings/bindings/0/material": material.to_ir() })), "ok");
}

#[test]
fn the_parts_of_a_scene_are_checked_in_order() {
    let mut case = base();
    for (edits, outcome) in [
        (json!({ "nodes/0/translation/1": 1000 }), "GEOMETRY `scene.nodes[0]` places vertex 2"),
        (json!({ "geometries/0/winding": "cw" }), "VERSION `scene.geometries[0].winding` must be \"ccw\""),
        (json!({ "camera/near": 0 }), "CAMERA `scene.camera.near`"),
        (json!({ "background": [0, 0] }), "INPUT `scene.background`"),
        (json!({ "nodes/0/materialId": "none" }), "REFERENCE no such material"),
        (
            json!({ "nodes/0/scale/2": 0 }),
            "TRANSFORM `scene.nodes[0].scale[2]` must be within [0.01, 100], but is 0",
        ),
        (json!({ "materials/0/colorSpace": "srgb" }), "VERSION colorSpace"),
        (json!({ "geometries/0/uvs": null }), "INPUT uvs"),
        (json!({ "nodes": vec![0; 65] }), "BUDGET 65 nodes"),
        (json!({ "id": "two words" }), "INPUT `scene.id`"),
        (json!({ "coordinateSystem": "z-up" }), "VERSION coordinateSystem"),
        (json!({ "lights": [] }), "INPUT unknown key `lights`"),
    ] {
        case["scene"] = edited(case["scene"].take(), edits);
        expect(&case, outcome);
    }
}

#[test]
fn ids_are_well_formed_and_unique() {
    first("nodes", json!({ "id": format!("_a.b:c-{}", "9".repeat(57)) }), "ok");
    for id in [json!("a".repeat(65)), json!("é"), json!("a/b"), json!("-a"), json!(1)] {
        first("nodes", json!({ "id": id }), "INPUT an id");
    }
    for list in ["geometries", "materials", "nodes"] {
        scene(
            json!({ list: vec![item(list, json!({})); 2] }),
            &format!("REFERENCE `scene.{list}[1].id` repeats"),
        );
    }
}

#[test]
fn lists_have_limits() {
    for (list, original, limit) in [
        ("geometries", item("geometries", json!({})), 16),
        ("materials", item("materials", json!({})), 32),
        ("nodes", item("nodes", json!({})), 32),
        ("nodes", group("g", json!({})), 64),
    ] {
        scene(json!({ list: copies(original.clone(), limit) }), "ok");
        scene(json!({ list: copies(original, limit + 1) }), &format!("BUDGET the limit is {limit}"));
    }
}

#[test]
fn vertices_and_triangles_have_limits() {
    let sized = |vertices: usize, triangles: usize| {
        let mut positions = vec![0; 3 * vertices];
        (positions[3], positions[7]) = (1, 1);
        let arrays = json!({
            "positions": positions, "normals": ([0, 0, 1].repeat(vertices)), "uvs": vec![0; 2 * vertices],
            "indices": ([0, 1, 2].repeat(triangles)),
        });
        item("geometries", arrays)
    };
    let check = |geometries: Vec<Value>, meshes, outcome| {
        let mut case = base();
        case["scene"]["nodes"] = copies(item("nodes", json!({})), meshes);
        case["scene"]["geometries"] = geometries.into();
        for (index, geometry) in
            case["scene"]["geometries"].as_array_mut().unwrap().iter_mut().enumerate().skip(1)
        {
            geometry["id"] = format!("other{index}").into();
        }
        expect(&case, outcome);
    };
    let most = 131_072;
    check(vec![sized(most, 1), sized(most, 1)], 4, "ok");
    check(vec![sized(3, most), sized(3, most)], 1, "ok");
    check(vec![sized(most, 1)], 5, "BUDGET the limit is 524288");
    check(vec![sized(most + 1, 1)], 1, "BUDGET 131073 vertices");
    check(vec![sized(3, most + 1)], 1, "BUDGET 131073 triangles");
    check(vec![sized(most, 1), sized(most - 2, 1), sized(3, 1)], 1, "BUDGET 262145 vertices");
    check(vec![sized(3, most), sized(3, most), sized(3, 1)], 1, "BUDGET 262145 triangles");
}

#[test]
fn nodes_have_a_shape_and_a_bounded_transform() {
    for (edits, outcome) in [
        (json!({ "type": "light" }), "INPUT \"group\" or \"mesh\""),
        (json!({ "type": "group" }), "INPUT unknown key `geometryId`"),
        (json!({ "visible": 1 }), "INPUT true or false"),
        (json!({ "parentId": 0 }), "INPUT an id"),
        (json!({ "geometryId": null }), "INPUT an id"),
        (json!({ "scale": [1, 1] }), "INPUT an array of 3 numbers"),
        (json!({ "translation/0": "0" }), "INPUT a number"),
        (json!({ "translation/0": -1000 }), "ok"),
        (json!({ "translation/0": -1000.1 }), "TRANSFORM translation[0]"),
        (json!({ "scale": [0.01, 100, 1] }), "ok"),
        (json!({ "scale/1": 100.1 }), "TRANSFORM scale[1]"),
        (json!({ "rotationXYZW/3": 1.0 - 9e-10 }), "ok"),
        (json!({ "rotationXYZW/3": 1.0 - 2e-9 }), "TRANSFORM length"),
        (json!({ "rotationXYZW/3": 0.5 }), "TRANSFORM the same turn is [0.0, 0.0, 0.0, 1.0]"),
        (json!({ "rotationXYZW/3": 1.0 + 1e-10 }), "TRANSFORM within [-1, 1]"),
        (json!({ "parentId": "none" }), "REFERENCE no such node"),
    ] {
        first("nodes", edits, outcome);
    }
    scene(json!({ "nodes": [group("g", json!({ "parentId": "g" }))] }), "REFERENCE its own ancestor");
    let mut ring = chain(&vec![json!({}); 20]);
    ring[0]["parentId"] = json!("g19");
    scene(json!({ "nodes": ring }), "REFERENCE its own ancestor");
}

#[test]
fn draws_are_the_shown_meshes_in_list_order() {
    let mesh =
        |id, parent, visible| item("nodes", json!({ "id": id, "parentId": parent, "visible": visible }));
    let mut nodes =
        vec![mesh("a", "g0", true), mesh("b", "g2", true), mesh("c", "g0", false), mesh("d", "g0", true)];
    nodes.extend(chain(&[json!({}), json!({ "visible": false }), json!({})]));
    let prepared = run(&edited(base(), json!({ "scene/nodes": nodes }))).unwrap();
    assert_eq!(prepared["scene"]["draws"], json!([nodes[0], nodes[3]]));
}

#[test]
fn the_camera_must_give_a_view() {
    for (edits, outcome) in [
        (json!({ "fovY": 50 }), "CAMERA unknown key `fovY`"),
        (json!({ "eye": [0, 0] }), "CAMERA an array of 3"),
        (json!({ "target/0": 1001 }), "CAMERA target[0]"),
        (json!({ "eye/2": 1e-4 }), "ok"),
        (json!({ "eye/2": 9e-5 }), "CAMERA at least 0.0001"),
        (json!({ "up/1": 1e-6 }), "ok"),
        (json!({ "up/1": 9e-7 }), "CAMERA long"),
        (json!({ "up/1": 1e300 }), "CAMERA too long"),
        (json!({ "up": [0, 2e-6, 1] }), "ok"),
        (json!({ "up": [0, 9e-7, 1] }), "CAMERA along the view"),
        (json!({ "fovYDegrees": 10, "near": 1e-4, "far": 10_000 }), "ok"),
        (json!({ "fovYDegrees": 9.9 }), "CAMERA within [10, 100]"),
        (json!({ "far": 10_001 }), "CAMERA far"),
        (json!({ "far": 0.1 }), "CAMERA beyond `near`"),
        (json!({ "near": 1, "far": 1.000_000_01 }), "CAMERA 32-bit"),
        (json!({ "eye": vec![899.999_970_5; 3], "target": vec![900.000_029_5; 3] }), "CAMERA same as `eye`"),
        (json!({ "eye": [900, 0, 0], "target": [900.000_02, 1, 0] }), "CAMERA along the view in 32-bit"),
    ] {
        scene(json!({ "camera": edited(base()["scene"]["camera"].take(), edits) }), outcome);
    }
}

#[test]
fn a_geometry_must_be_made_of_true_triangles() {
    for (edits, outcome) in [
        (json!({ "version": 1 }), "VERSION must be 0"),
        (json!({ "positionUnit": "m" }), "VERSION positionUnit"),
        (json!({ "positions/0": null }), "INPUT positions[0]"),
        (json!({ "positions": vec![0; 6] }), "GEOMETRY at least 3 vertices"),
        (json!({ "positions": vec![0; 10] }), "GEOMETRY at least 3 vertices"),
        (json!({ "indices": [] }), "GEOMETRY at least 1 triangle"),
        (json!({ "indices": [0, 1, 2, 0] }), "GEOMETRY at least 1 triangle"),
        (json!({ "normals": [0, 0, 1] }), "GEOMETRY normals"),
        (json!({ "uvs": vec![0; 8] }), "GEOMETRY uvs"),
        (json!({ "positions/3": 1000 }), "ok"),
        (json!({ "positions/3": 1000.1 }), "GEOMETRY positions[3]"),
        (json!({ "normals/5": 1.000_000_9 }), "ok"),
        (json!({ "normals/5": 1.000_002 }), "GEOMETRY vertex 1"),
        (json!({ "indices/2": 2.0 }), "ok"),
        (json!({ "indices/2": 1.5 }), "GEOMETRY whole"),
        (json!({ "indices/2": -1 }), "GEOMETRY within [0, 2]"),
        (json!({ "indices/2": 0 }), "GEOMETRY repeats a vertex"),
        (json!({ "positions/6": 2, "positions/7": 0 }), "GEOMETRY no area"),
        (json!({ "normals/7": 1, "normals/8": 0 }), "GEOMETRY counter-clockwise"),
        (json!({ "normals/0": 1e-60 }), "REPRESENTATION `scene.geometries[0].normals[0]` becomes zero"),
        (json!({ "positions": [1, 0, 0, 1.000_000_01, 0, 0, 1, 1, 0] }), "REPRESENTATION no area"),
        (json!({ "positions/3": 1e-30, "positions/7": 1e-30 }), "REPRESENTATION no area"),
        (json!({ "uvs/0": 1e-60, "normals/8": -1 }), "GEOMETRY counter-clockwise"),
    ] {
        first("geometries", edits, outcome);
    }
    let unused = item("geometries", json!({ "id": "unused", "indices/0": 1 }));
    scene(json!({ "geometries": [item("geometries", json!({})), unused] }), "GEOMETRY `scene.geometries[1]`");
}

#[test]
fn world_transforms_are_bounded() {
    let scaled = |x: f64, y: f64| json!({ "scale": [x, y, 1] });
    let turned = |degrees: f64| {
        let (sine, cosine) = (degrees / 2.0).to_radians().sin_cos();
        json!({ "rotationXYZW": [0, 0, sine, cosine] })
    };
    let moved = |x: f64| json!({ "translation": [x, 0, 0], "visible": false });
    let squashed = scaled(100.0, 0.01);
    let thin = scaled(1.0, 0.01);
    for (groups, outcome) in [
        (vec![scaled(2.0, 1.0), moved(500.0)], "ok"),
        (vec![moved(600.0), scaled(2.0, 1.0)], "ok"),
        (
            vec![scaled(2.0, 1.0), moved(600.0)],
            "TRANSFORM `scene.nodes[1]` has a world transform whose translation",
        ),
        (vec![moved(600.0), turned(90.0), moved(600.0)], "ok"),
        (vec![scaled(100.0, 1.0); 3], "ok"),
        (vec![scaled(100.0, 1.0); 4], "TRANSFORM scales an axis"),
        (vec![thin.clone(); 4], "TRANSFORM scales an axis"),
        (vec![squashed.clone(), squashed.clone(), turned(45.0)], "ok"),
        (vec![squashed.clone(), squashed, scaled(3.0, 1.0), turned(45.0)], "TRANSFORM almost flat"),
        (
            vec![thin.clone(), thin, turned(45.0), scaled(0.01, 0.01), scaled(0.5, 0.5)],
            "TRANSFORM normal matrix",
        ),
        (vec![scaled(1.0, 0.01); 3], "REPRESENTATION scales an axis"),
        (vec![moved(1e-60)], "REPRESENTATION becomes zero"),
    ] {
        scene(json!({ "nodes": chain(&groups) }), outcome);
    }
}

#[test]
fn placed_triangles_must_hold() {
    let placed = |side: f64, node: Value, outcome| {
        let edits = json!({ "geometries/0/positions/3": side, "nodes/0": item("nodes", node) });
        scene(edits, outcome);
    };
    placed(11.0, json!({ "scale/0": 100, "visible": false }), "GEOMETRY vertex 1 at [1100.0, 0.0, 0.0]");
    placed(1e-20, json!({}), "ok");
    placed(1e-20, json!({ "translation/0": 1 }), "GEOMETRY no area");
    placed(1e-6, json!({ "translation/0": 900 }), "REPRESENTATION no area");
    placed(1e-44, json!({ "scale/0": 0.01 }), "REPRESENTATION becomes zero");
    // Normals turn with their triangle.
    placed(1.0, json!({ "rotationXYZW": [0.8, 0, 0, 0.6], "scale": [1, 50, 0.02] }), "ok");
}

#[test]
fn any_value_in_any_place_is_taken_or_refused() {
    fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
        match value {
            Value::Array(items) => {
                (0..items.len()).for_each(|index| pointers(&items[index], format!("{at}/{index}"), found))
            }
            Value::Object(members) => {
                members.iter().for_each(|(key, member)| pointers(member, format!("{at}/{key}"), found))
            }
            _ => {}
        }
        found.push(at);
    }
    let base = base();
    let mut places = Vec::new();
    for document in ["scene", "bindings"] {
        pointers(&base[document], document.to_owned(), &mut places);
    }
    let strangers =
        json!([null, true, -1, 0.5, 1e308, 5e-324, "", "\n", "card", [], [[]], {}, { "type": "mesh" }]);
    for place in &places {
        let mut refusals = 0;
        for stranger in strangers.as_array().unwrap() {
            if let Err(error) = run(&edited(base.clone(), json!({ place: stranger }))) {
                let message = error.to_string();
                assert!(message.contains("`scene") || message.contains("`bindings"), "{message}");
                assert!(!message.contains('\n') && message.len() < 300, "{message}");
                refusals += 1;
            }
        }
        assert!(refusals >= 10, "{place}");
    }
}

#[test]
fn the_manual_s_scene_is_valid() {
    let (_, rest) = include_str!("../../../docs/scenes.md").split_once("```json").unwrap();
    let scene: Value = serde_json::from_str(rest.split_once("```").unwrap().0).unwrap();
    expect(&edited(base(), json!({ "scene": scene })), "ok");
}
