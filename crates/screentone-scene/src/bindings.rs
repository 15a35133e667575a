//! Validates bindings, which say which material of a scene each IR replaces, and with what uniform values.

use screentone_material::json::{RESERVED_NAME, guard_size};
use screentone_material::{Evaluator, Material};
use serde::Serialize;
use serde_json::{Value, json};

use crate::BindingsError;
use crate::error::{Code, ValidationError};
use crate::field::Field;
use crate::scene::Scene;

const FORMAT: &str = "barocss-gpu-engine-uv-repeating-material-bindings";
/// The most entries in a list of bindings.
pub const MAX_ENTRIES: usize = 8;

/// A valid scene and its bindings: `{scene, materialBindings, resolvedBindings, loweredBindings}`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Prepared(Value);

impl Prepared {
    /// Returns the JSON that it serialises as.
    pub fn into_json(self) -> Value {
        self.0
    }
}

/// The `materialId` of each entry of valid bindings, and its material with a value for every uniform.
pub(crate) type Entries<'s> = Vec<(&'s str, Evaluator)>;

/// Checks a scene and its bindings, and resolves their uniforms.
pub(crate) fn check<'s>(
    scene: &'s Value,
    bindings: &Value,
) -> Result<(Scene<'s>, Entries<'s>), BindingsError> {
    let root = Field::root("bindings", bindings);
    let list = root.get("bindings");
    check_root(&root)?;
    check_shapes(&list)?;
    check_values(&list)?;
    let mut evaluators: Vec<Evaluator> = Vec::new();
    for (index, entry) in list.items()?.enumerate() {
        let in_entry = |source| BindingsError::Material { index, source };
        let material = Material::from_ir(&entry.value["material"]).map_err(in_entry)?;
        evaluators.push(material.evaluator_from_json(&entry.value["uniforms"]).map_err(in_entry)?);
    }
    let valid = Scene::read(&Field::root("scene", scene)).map_err(BindingsError::Scene)?;
    let ids = check_references(&root, &valid)?;
    Ok((valid, ids.into_iter().zip(evaluators).collect()))
}

/// Checks a scene and its bindings, resolves their uniforms, and lowers each material to GLSL.
pub fn prepare(scene: &Value, bindings: &Value) -> Result<Prepared, BindingsError> {
    let (valid, entries) = check(scene, bindings)?;
    let mut prepared_scene = scene.clone();
    prepared_scene["draws"] = valid.draws.iter().map(|&index| scene["nodes"][index].clone()).collect();
    let mut resolved = Vec::new();
    let mut lowered = Vec::new();
    for (id, evaluator) in entries {
        let binding =
            json!({ "material": evaluator.material().to_ir(), "uniforms": evaluator.values_to_json() });
        resolved.push(json!({ "materialId": id, "binding": binding }));
        let mut glsl = evaluator.material().lower_glsl();
        if valid.repeats(id, evaluator.material()) {
            wrap_uvs(&mut glsl);
        }
        lowered.push(json!({ "materialId": id, "lowered": glsl }));
    }
    // The object is not built with `json!`, which would copy the scene a second time.
    Ok(Prepared(Value::from_iter([
        ("scene", prepared_scene),
        ("materialBindings", bindings.clone()),
        ("resolvedBindings", resolved.into()),
        ("loweredBindings", lowered.into()),
    ])))
}

/// Makes each expression of an extended material's lowering read it at the fractions of the UVs.
fn wrap_uvs(lowered: &mut Value) {
    match lowered {
        Value::String(text) => *text = text.replace("(v_engine_uv)", "(fract(v_engine_uv))"),
        Value::Object(members) => members.values_mut().for_each(wrap_uvs),
        _ => {}
    }
}

fn check_root(root: &Field) -> Result<(), ValidationError> {
    root.keys(&["format", "version", "sceneId", "bindings"])?;
    root.format(FORMAT)?;
    root.get("sceneId").id()?;
    let list = root.get("bindings");
    list.at_most(list.items()?.len(), MAX_ENTRIES, "entries")
}

fn check_shapes(list: &Field) -> Result<(), ValidationError> {
    let mut source_bytes = 0;
    for entry in list.items()? {
        entry.keys(&["materialId", "material", "uniforms"])?;
        entry.get("materialId").id()?;
        let ir = entry.get("material");
        let overrides = entry.get("uniforms");
        ir.keys(&Material::IR_KEYS)?;
        source_bytes += ir.get("source").text()?.len();
        let declared = ir.get("uniforms").items()?.len();
        let supplied = overrides.object()?.len();
        ir.at_most(declared, Material::MAX_UNIFORMS, "uniforms")?;
        overrides.at_most(supplied, Material::MAX_UNIFORMS, "values")?;
    }
    if source_bytes > Material::MAX_SOURCE_BYTES {
        let predicate =
            format_args!("passes its limit of {} bytes of source in all", Material::MAX_SOURCE_BYTES);
        return Err(list.error(Code::Budget, predicate));
    }
    Ok(())
}

fn check_values(list: &Field) -> Result<(), ValidationError> {
    for entry in list.items()? {
        guard_size(entry.value, &entry.path)
            .map_err(|excess| ValidationError { code: Code::Budget, message: excess.to_string() })?;
    }
    for entry in list.items()? {
        let ir = entry.get("material");
        let overrides = entry.get("uniforms");
        let declared = ir.value["uniforms"].as_array().into_iter().flatten();
        for name in overrides.object()?.keys() {
            // The extended profile has other types, such as colours, whose values the material checks itself.
            let has_other_type = |uniform: &Value| uniform["name"] == **name && uniform["type"] != "float";
            if ir.value["profile"] != Material::IR_PROFILE && declared.clone().any(has_other_type) {
                continue;
            }
            let value = overrides.get(name);
            if value.number()?.is_nan() {
                return Err(value.must_be(Code::Input, "a number"));
            }
        }
        let declares_reserved =
            ir.get("uniforms").items()?.any(|uniform| uniform.value["name"] == RESERVED_NAME);
        if declares_reserved || overrides.object()?.contains_key(RESERVED_NAME) {
            let predicate =
                format_args!("has a uniform named `{RESERVED_NAME}`, which JavaScript hosts reserve");
            return Err(entry.error(Code::Input, predicate));
        }
    }
    Ok(())
}

/// Checks that the bindings name this scene and distinct materials of it. Returns each entry's `materialId`.
fn check_references<'s>(root: &Field, scene: &Scene<'s>) -> Result<Vec<&'s str>, ValidationError> {
    let scene_id = root.get("sceneId");
    if scene_id.id()? != scene.id {
        return Err(scene_id.must_be(Code::Reference, format_args!("the scene's id, \"{}\"", scene.id)));
    }
    let mut ids = Vec::new();
    for entry in root.get("bindings").items()? {
        let id = entry.get("materialId");
        let index = id.find("material", scene.material_ids.iter().copied())?;
        id.unique(ids.iter().copied())?;
        ids.push(scene.material_ids[index]);
    }
    Ok(ids)
}
