//! Reads and writes a material's IR, which is its form as JSON.
//!
//! The source inside an IR is the authority. Everything else in it must be what that source compiles to.

use serde_json::{Map, Value, json};

use crate::json::{self, Path, describe, number};
use crate::tree::{INPUTS, Node, Op};
use crate::{Field, Material, MaterialError, Profile, Uniform};

/// `pow` differs by an ulp between maths libraries, so an IR made elsewhere has other last digits.
const LINEAR_TOLERANCE: f64 = 1e-15;

impl Material {
    /// The IR's `format`.
    pub const IR_FORMAT: &str = "barocss-gpu-engine-uv-repeating-material";
    /// The IR's `profile`.
    pub const IR_PROFILE: &str = "engine-opaque-uv-repeating-fragment-v0";
    /// The IR's keys.
    pub const IR_KEYS: [&str; 7] =
        ["format", "version", "profile", "source", "shaderId", "uniforms", "expression"];

    /// Returns the IR, with each shared subtree written out at every use. An extended material's IR has no nodes,
    /// because they would tie every stored IR to the way that builtins expand today.
    pub fn to_ir(&self) -> Value {
        let [format, profile] = self.profile().ir_names();
        let expression = match self.profile() {
            Profile::Base => self.node_to_ir(self.root()),
            Profile::Extended => {
                json!({
                    "kind": "source",
                    "type": "color",
                    "alpha": self.0.outputs.get(Field::Alpha).is_some(),
                    "period": self.period().map(number),
                })
            }
        };
        json!({
            "format": format,
            "version": 0,
            "profile": profile,
            "source": self.source(),
            "shaderId": self.id(),
            "uniforms": self.uniforms().iter().map(|uniform| uniform.to_ir([])).collect::<Value>(),
            "expression": expression,
        })
    }

    /// Compiles an IR's `source` again, and refuses the IR if anything else in it was edited.
    pub fn from_ir(ir: &Value) -> Result<Self, MaterialError> {
        let path = Path::Root("material");
        json::guard_size(ir, &path)?;
        json::object(ir, &path, &Self::IR_KEYS, &[]).map_err(MaterialError::Ir)?;
        let source = ir["source"].as_str().ok_or_else(|| {
            MaterialError::Ir(format!("`{path}.source` must be a string, but is {}", describe(&ir["source"])))
        })?;
        let material = Self::compile(source).map_err(|error| MaterialError::Source(Box::new(error)))?;
        compare(ir, &material.to_ir(), &path, 0.0).map_err(|difference| {
            MaterialError::Ir(format!("the IR is not what its source compiles to: {difference}"))
        })?;
        Ok(material)
    }

    fn node_to_ir(&self, node: &Node) -> Value {
        let ty = node.op.ty().name();
        let spelling = node.op.spelling();
        let mut args = node.args.iter().map(|&arg| self.node_to_ir(&self.0.tree[arg]));
        let object = |kind: &str, fields: Vec<(&str, Value)>| {
            Value::from_iter([("kind", kind.into()), ("type", ty.into())].into_iter().chain(fields))
        };
        match node.op {
            Op::Float(value) => object("float", vec![("value", number(value))]),
            Op::Color(color) => {
                let [r, g, b] = color.bytes;
                let linear = color.linear.into_iter().map(number).collect();
                object("color", vec![("hex", format!("#{r:02X}{g:02X}{b:02X}").into()), ("linear", linear)])
            }
            Op::Uniform(index) => {
                object("uniform", vec![("name", self.uniforms()[index].name.as_str().into())])
            }
            Op::Input(axis) => object("input", vec![("name", INPUTS[axis].into())]),
            Op::Plus | Op::Minus => {
                object("unary", vec![("operator", spelling.into()), ("value", args.next().into())])
            }
            Op::Add | Op::Sub | Op::Mul => object(
                "binary",
                vec![
                    ("operator", spelling.into()),
                    ("left", args.next().into()),
                    ("right", args.next().into()),
                ],
            ),
            _ => object("call", vec![("name", spelling.into()), ("args", args.collect())]),
        }
    }
}

impl Uniform {
    /// Writes a value of this uniform as JSON: one number, or an array of three for a colour.
    pub(crate) fn to_json(&self, numbers: &[f64]) -> Value {
        if self.is_color() { numbers.iter().copied().map(number).collect() } else { number(numbers[0]) }
    }

    /// Returns the uniform's fields in the IR, followed by the fields in `more`.
    pub(crate) fn to_ir<const N: usize>(&self, more: [(&str, Value); N]) -> Value {
        let fields = [
            ("name", self.name.as_str().into()),
            ("type", self.kind.name().into()),
            ("min", number(self.min)),
            ("max", number(self.max)),
            ("default", self.to_json(&self.defaults())),
        ];
        let options = (!self.options().is_empty()).then(|| ("options", self.options().into()));
        fields.into_iter().chain(options).chain(more).collect()
    }
}

/// Describes the first difference, in the order of `expected`.
fn compare(given: &Value, expected: &Value, path: &Path, tolerance: f64) -> Result<(), String> {
    let same = match (given, expected) {
        (_, Value::Object(expected)) if let Some(given) = json::members(given) => {
            return compare_objects(given, expected, path);
        }
        (Value::Array(given), Value::Array(expected)) if given.len() == expected.len() => {
            for (at, (given, expected)) in given.iter().zip(expected).enumerate() {
                compare(given, expected, &path.item(at), tolerance)?;
            }
            return Ok(());
        }
        _ => match (given.as_f64(), expected.as_f64()) {
            (Some(given), Some(expected)) => (given - expected).abs() <= tolerance,
            _ => given == expected,
        },
    };
    if same { Ok(()) } else { Err(format!("`{path}` is {}, not {}", describe(given), describe(expected))) }
}

fn compare_objects(
    given: &Map<String, Value>,
    expected: &Map<String, Value>,
    path: &Path,
) -> Result<(), String> {
    for (key, expected) in expected {
        let path = path.key(key);
        let given = given.get(key).ok_or_else(|| format!("`{path}` is missing"))?;
        compare(given, expected, &path, if key == "linear" { LINEAR_TOLERANCE } else { 0.0 })?;
    }
    match given.keys().find(|key| !expected.contains_key(*key)) {
        Some(foreign) => Err(format!("`{}` was added", path.key(foreign))),
        None => Ok(()),
    }
}
