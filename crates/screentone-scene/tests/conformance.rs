//! Agreement with the reference implementation.

use std::error::Error;

use screentone_material::MaterialError;
use screentone_scene::{ValidationError, prepare};
use serde_json::{Value, json};

#[test]
fn every_case_has_the_reference_result() {
    let lines: Vec<&str> = include_str!("data/bindings.jsonl").lines().collect();
    assert_eq!(lines.len(), 44);
    for line in lines {
        let mut case: Value = serde_json::from_str(line).unwrap();
        let [name, scene, bindings] =
            ["name", "scene", "bindings"].map(|key| case.as_object_mut().unwrap().remove(key).unwrap());
        let result = match prepare(&scene, &bindings) {
            Ok(prepared) => {
                let prepared = prepared.into_json();
                let each = |list: &Value, pointer| -> Value {
                    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).cloned()).collect()
                };
                let uniforms = each(&prepared["resolvedBindings"], "/binding/uniforms");
                json!({ "ok": true, "uniforms": uniforms, "draws": each(&prepared["scene"]["draws"], "/id") })
            }
            Err(error) => {
                let nested = error.source().map(|source| match source.downcast_ref::<MaterialError>() {
                    Some(material) => material.code(),
                    None => source.downcast_ref::<ValidationError>().unwrap().code(),
                });
                assert_eq!(nested, error.cause(), "{name}");
                json!({ "ok": false, "code": error.code(), "cause": error.cause() })
            }
        };
        assert_eq!(result, case, "{name}");
    }
}
