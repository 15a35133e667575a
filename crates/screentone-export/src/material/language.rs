//! How each target spells a material's types, builtins and declarations.

use screentone_material::syntax::Type;

use crate::{Engine, reserved};

pub struct Language {
    pub float: &'static str,
    pub int: &'static str,
    pub uint: &'static str,
    pub vec2: &'static str,
    pub vec3: &'static str,
    pub vec4: &'static str,
    /// What comes before the name of a global constant.
    constant: &'static str,
    /// The builtins that the target has under another name. The rest keep their names and their meanings.
    renamed: &'static [(&'static str, &'static str)],
    /// Whether declarations and conditional expressions have WGSL's syntax. Every other target has C's.
    is_wgsl: bool,
    /// The suffix that gives a literal a concrete type. naga refuses some builtins whose arguments are all abstract.
    pub exact_suffix: &'static str,
    pub indent: &'static str,
    pub is_reserved: fn(&str) -> bool,
}

const GLSL: Language = Language {
    float: "float",
    int: "int",
    uint: "uint",
    vec2: "vec2",
    vec3: "vec3",
    vec4: "vec4",
    constant: "const float",
    renamed: &[("atan2", "atan")],
    is_wgsl: false,
    exact_suffix: "",
    indent: "  ",
    is_reserved: reserved::glsl,
};

impl Language {
    pub fn for_engine(engine: Engine) -> Self {
        match engine {
            Engine::Glsl | Engine::Shadertoy => GLSL,
            Engine::Isf => Self { is_reserved: reserved::isf, ..GLSL },
            Engine::Three => Self { is_reserved: reserved::three, ..GLSL },
            Engine::Godot => Self { indent: "\t", is_reserved: reserved::godot, ..GLSL },
            Engine::Hlsl => Self {
                vec2: "float2",
                vec3: "float3",
                vec4: "float4",
                constant: "static const float",
                renamed: &[("fract", "frac"), ("mix", "lerp")],
                is_reserved: reserved::hlsl,
                ..GLSL
            },
            Engine::Wgsl => Self {
                float: "f32",
                int: "i32",
                uint: "u32",
                vec2: "vec2f",
                vec3: "vec3f",
                vec4: "vec4f",
                constant: "const",
                renamed: &[],
                is_wgsl: true,
                exact_suffix: "f",
                is_reserved: reserved::wgsl,
                ..GLSL
            },
        }
    }

    pub fn type_name(&self, ty: Type) -> &'static str {
        match ty {
            Type::Float => self.float,
            Type::Vec2 => self.vec2,
            Type::Vec3 | Type::Color => self.vec3,
        }
    }

    /// Writes a float, or a vector with that float in each component.
    pub fn literal(&self, ty: Type, value: f64) -> String {
        let number = crate::text::float(value);
        if ty == Type::Float {
            return number;
        }
        format!("{}({})", self.type_name(ty), vec![number; ty.components()].join(", "))
    }

    /// Writes what comes before the `=` of a global constant.
    pub fn constant(&self, name: &str) -> String {
        format!("{} {name}", self.constant)
    }

    pub fn builtin<'a>(&self, name: &'a str) -> &'a str {
        self.renamed.iter().find(|(ours, _)| *ours == name).map_or(name, |(_, theirs)| theirs)
    }

    pub fn select(&self, condition: &str, then: &str, otherwise: &str) -> String {
        if self.is_wgsl {
            format!("select({otherwise}, {then}, {condition})")
        } else {
            format!("{condition} ? {then} : {otherwise}")
        }
    }

    /// Writes what comes before the `=` of a local value.
    pub fn local(&self, ty: &str, name: &str) -> String {
        if self.is_wgsl { format!("let {name}") } else { format!("{ty} {name}") }
    }

    /// Writes a function. Each of `parameters` is a type and a name, and `body` is whole lines.
    pub fn function(&self, result: &str, name: &str, parameters: &[(&str, &str)], body: &str) -> String {
        let parameter = |(ty, name): &(&str, &str)| {
            if self.is_wgsl { format!("{name}: {ty}") } else { format!("{ty} {name}") }
        };
        let parameters = parameters.iter().map(parameter).collect::<Vec<_>>().join(", ");
        if self.is_wgsl {
            format!("fn {name}({parameters}) -> {result} {{\n{body}}}")
        } else {
            format!("{result} {name}({parameters}) {{\n{body}}}")
        }
    }

    /// Writes a function that only returns this expression.
    pub fn expression_function(
        &self,
        result: &str,
        name: &str,
        parameters: &[(&str, &str)],
        value: &str,
    ) -> String {
        self.function(result, name, parameters, &format!("{}return {value};\n", self.indent))
    }
}
