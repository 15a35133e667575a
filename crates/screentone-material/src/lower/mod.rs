//! Lowers the canonical tree to one GLSL or WGSL expression, for a host to put in its own shader.

mod extended;

use serde_json::{Value, json};

use crate::tree::{Node, Op};
use crate::{Material, Profile, number};

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone, Copy)]
enum Language {
    Glsl,
    Wgsl,
}

impl Language {
    fn vector(self) -> &'static str {
        match self {
            Self::Glsl => "vec3",
            Self::Wgsl => "vec3<f32>",
        }
    }

    fn uniform(self, index: usize) -> String {
        match self {
            Self::Glsl => format!("mat_u_{index}"),
            Self::Wgsl => format!("materialParams.slot[{}].{}", index / 4, COMPONENTS[index % 4]),
        }
    }

    fn fragment(self, material: &Material) -> String {
        let color = self.expression(material, material.root());
        let vector = self.vector();
        format!("clamp({color},{vector}(0.0),{vector}(1.0))")
    }

    fn expression(self, material: &Material, node: &Node) -> String {
        let args: Vec<String> =
            node.args.iter().map(|&arg| self.expression(material, &material.0.tree[arg])).collect();
        let spelling = node.op.spelling();
        let vector = self.vector();
        match (node.op, self) {
            (Op::Float(value), Self::Glsl) => number::glsl(value),
            (Op::Float(value), Self::Wgsl) => number::wgsl(value),
            (Op::Color(color), Self::Glsl) => {
                format!("{vector}({})", color.linear.map(number::glsl).join(","))
            }
            (Op::Color(color), Self::Wgsl) => {
                format!("{vector}({})", color.linear.map(number::wgsl).join(","))
            }
            (Op::Uniform(index), _) => self.uniform(index),
            (Op::Input(axis), Self::Glsl) => format!("v_engine_uv.{}", COMPONENTS[axis]),
            (Op::Input(axis), Self::Wgsl) => format!("engine_uv.{}", COMPONENTS[axis]),
            (Op::Plus, Self::Wgsl) => args.concat(),
            (Op::Plus | Op::Minus, _) => format!("({spelling}{})", args[0]),
            (Op::Add | Op::Sub | Op::Mul, _) => format!("({})", args.join(spelling)),
            (Op::Mix, Self::Glsl) => format!("mix({},{},clamp({},0.0,1.0))", args[0], args[1], args[2]),
            (Op::Mix, Self::Wgsl) => format!("material_mix({})", args.join(",")),
            _ => format!("{spelling}({})", args.join(",")),
        }
    }
}

impl Material {
    /// Lowers to GLSL ES 3.00. The object has `expression`, `uniformDeclarations`, `uniformLayout` and
    /// `inputDeclarations`.
    pub fn lower_glsl(&self) -> Value {
        if self.profile() == Profile::Extended {
            return extended::lower_glsl(self);
        }
        let names: Vec<String> =
            (0..self.uniforms().len()).map(|index| Language::Glsl.uniform(index)).collect();
        let declarations: Vec<String> = names.iter().map(|name| format!("uniform float {name};")).collect();
        let layout = self
            .uniforms()
            .iter()
            .zip(names)
            .map(|(uniform, name)| uniform.to_ir([("glslName", name.into())]));
        json!({
            "expression": Language::Glsl.fragment(self),
            "uniformDeclarations": declarations.join("\n"),
            "uniformLayout": layout.collect::<Value>(),
            "inputDeclarations": "in vec2 v_engine_uv;",
        })
    }

    /// Lowers to WGSL. The object has an `expression` and the `declarations` of its uniform block. The host binds
    /// that block as `materialParams`, and supplies `engine_uv` and `material_mix`.
    ///
    /// Returns `None` for the extended profile, for which that layout has no room.
    pub fn lower_wgsl(&self) -> Option<Value> {
        if self.profile() == Profile::Extended {
            return None;
        }
        let language = Language::Wgsl;
        let layout = self.uniforms().iter().enumerate().map(|(index, uniform)| {
            let access = language.uniform(index).into();
            uniform.to_ir([("index", index.into()), ("byteOffset", (4 * index).into()), ("access", access)])
        });
        Some(json!({
            "format": "barocss-gpu-engine-uv-repeating-material-wgsl",
            "version": 0,
            "profile": "engine-opaque-uv-repeating-fragment-wgsl-v0",
            "material": self.to_ir(),
            "expression": language.fragment(self),
            "declarations": "struct MaterialParams { slot: array<vec4<f32>, 4>, }",
            "uniformLayout": layout.collect::<Value>(),
            "uniformByteLength": 4 * Self::MAX_UNIFORMS,
            "input": { "name": "engine_uv", "type": "vec2<f32>", "domain": "engine-uv-repeating" },
        }))
    }
}
