//! The functions that an export defines for the builtins which its target lacks, or has with another meaning.

use std::collections::HashMap;
use std::f64::consts::PI;

use screentone_material::syntax::{
    self, Declared, Expr, Form, HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_POSITIVE, LEAST_WIDTH, Type,
};

use super::Writer;
use super::language::Language;
use super::layout::Asides;
use crate::text::{comments, float};

const GUARDED: &str = "Rounding may take x just below the range that is proved for it.";

/// A definition, and what it is called.
pub struct Helper {
    /// The name that it would like.
    pub wanted: String,
    pub name: String,
    pub text: String,
}

impl Writer<'_> {
    /// The name of a helper, which `define` writes from that name at its first use. Those that it uses come first.
    pub(super) fn helper(&mut self, wanted: &str, define: impl FnOnce(&mut Self, &str) -> String) -> String {
        if let Some(known) = self.helpers.iter().find(|helper| helper.wanted == wanted) {
            return known.name.clone();
        }
        let name = self.names.fresh(wanted);
        let text = define(self, &name);
        self.helpers.push(Helper { wanted: wanted.to_owned(), name: name.clone(), text });
        name
    }

    /// Helpers share these names among themselves. In Godot a parameter may not hide a uniform.
    fn parameter(&mut self, wanted: &str) -> String {
        self.parameters.entry(wanted.to_owned()).or_insert_with(|| self.names.fresh(wanted)).clone()
    }

    /// A helper that only returns what `value` makes of the names of its parameters.
    fn formula<const N: usize>(
        &mut self,
        (wanted, note): (&str, &str),
        result: &str,
        parameters: [(&str, &str); N],
        value: impl FnOnce(&Language, &[String; N]) -> String,
    ) -> String {
        self.helper(wanted, |writer, name| {
            let names = parameters.map(|(_, name)| writer.parameter(name));
            let typed: Vec<_> =
                parameters.iter().zip(&names).map(|(&(ty, _), name)| (ty, name.as_str())).collect();
            let note = if note.is_empty() { String::new() } else { comments(note) };
            note + &writer.language.formula(result, name, &typed, &value(&writer.language, &names))
        })
    }

    pub(super) fn hex_color(&mut self) -> String {
        let Language { float, int, vec3, .. } = self.language;
        self.formula(("hex_color", "From 0xRRGGBB to linear light."), vec3, [(int, "hex")], |_, [hex]| {
            let bytes = format!("{float}({hex} >> 16), {float}(({hex} >> 8) & 255), {float}({hex} & 255)");
            format!("pow({vec3}({bytes}) / 255.0, {vec3}(2.2, 2.2, 2.2))")
        })
    }

    pub(super) fn linear_color(&mut self) -> String {
        let Language { float, vec3, .. } = self.language;
        let channels = ["red", "green", "blue"].map(|name| (float, name));
        self.formula(
            ("linear_color", "From a display's numbers to linear light."),
            vec3,
            channels,
            |_, channels| format!("pow({vec3}({}), {vec3}(2.2, 2.2, 2.2))", channels.join(", ")),
        )
    }

    /// From a colour in linear light with alpha to what a display takes.
    pub(super) fn displayed(&mut self) -> String {
        let Language { vec3, vec4, .. } = self.language;
        self.formula(("displayed", ""), vec4, [(vec4, "light")], |_, [light]| {
            format!(
                "{vec4}(pow(max({light}.rgb, {vec3}(0.0, 0.0, 0.0)), {vec3}(1.0, 1.0, 1.0) / 2.2), {light}.a)"
            )
        })
    }

    pub(super) fn constant(&mut self, wanted: &str, value: f64) -> String {
        self.helper(wanted, |writer, name| format!("{} = {};", writer.language.constant(name), float(value)))
    }

    pub(super) fn splat(&mut self) -> String {
        let Language { float, vec2, .. } = self.language;
        self.formula(("both", ""), vec2, [(float, "x")], |_, [x]| format!("{vec2}({x}, {x})"))
    }

    /// What to call for a builtin, the arguments to give it, and the type that each must have.
    pub(super) fn builtin<'e>(&mut self, name: &str, call: &'e Expr) -> (String, &'e [Expr], Vec<Type>) {
        let arguments = &call.parts[..];
        let ty = self.language.type_name(call.ty);
        let Language { float: scalar, vec3, .. } = self.language;
        // Few targets overload functions.
        let own =
            |name: &str| if call.ty == Type::Float { name.to_owned() } else { format!("{name}_{}", call.ty) };
        let mut types = vec![call.ty; arguments.len()];
        let function = match (name, arguments) {
            ("pow", [base, Expr { form: Form::Number(whole @ 2.0..=8.0), .. }]) if whole.fract() == 0.0 => {
                let about = (&*own(&format!("pow{whole}")), "Unlike pow, this takes a negative base.");
                let function = self.formula(about, ty, [(ty, "base")], |_, [base]| {
                    vec![base.as_str(); *whole as usize].join(" * ")
                });
                return (function, std::slice::from_ref(base), types);
            }
            ("round", _) => self.formula((&own("nearest"), "Halves go up."), ty, [(ty, "x")], |_, [x]| {
                format!("floor({x} + 0.5)")
            }),
            ("mod", _) => self.formula(
                (&own("modulo"), "It is not negative."),
                ty,
                [(ty, "x"), (ty, "y")],
                |language, [x, y]| {
                    format!("clamp({x} - {y} * floor({x} / {y}), {}, {y})", language.filled(call.ty, 0.0))
                },
            ),
            ("sqrt" | "log", _) => {
                let (wanted, least) =
                    if name == "log" { ("logarithm", LEAST_POSITIVE) } else { ("root", 0.0) };
                self.formula((&own(wanted), GUARDED), ty, [(ty, "x")], |language, [x]| {
                    format!("{name}(max({x}, {}))", language.filled(call.ty, least))
                })
            }
            ("pow", _) => {
                self.formula((&own("power"), GUARDED), ty, [(ty, "x"), (ty, "y")], |language, [x, y]| {
                    format!("pow(max({x}, {}), {y})", language.filled(call.ty, 0.0))
                })
            }
            ("aastep", _) => {
                let [least, zero, one] =
                    [LEAST_WIDTH, 0.0, 1.0].map(|value| self.language.filled(call.ty, value));
                self.formula(
                    (&own("aastep"), "A step that fades over one pixel."),
                    ty,
                    [(ty, "edge"), (ty, "x")],
                    |_, [edge, x]| {
                        format!(
                            "clamp(0.5 + ({x} - {edge}) / max(fwidth({x} - {edge}), {least}), {zero}, {one})"
                        )
                    },
                )
            }
            ("select", _) => {
                types[..2].fill(Type::Float);
                let parameters = [(scalar, "x"), (scalar, "edge"), (ty, "below"), (ty, "otherwise")];
                self.formula((&own("choose"), ""), ty, parameters, |language, [x, edge, below, otherwise]| {
                    language.select(&format!("{x} < {edge}"), below, otherwise)
                })
            }
            ("atan2", _) => self.formula(
                ("angle_of", "It is 0 at the origin, and the sign of a zero does not count."),
                ty,
                [(ty, "y"), (ty, "x")],
                |language, [y, x]| {
                    language.select(
                        &format!("{y} == 0.0"),
                        &format!("({})", language.select(&format!("{x} < 0.0"), &float(PI), "0.0")),
                        &format!("{}({y}, {x})", language.builtin("atan2")),
                    )
                },
            ),
            ("ramp", [_, stops @ ..]) => self.ramp(stops.len()),
            ("hash_cell", _) => self.hash_cell(),
            ("light", _) => vec3.to_owned(),
            ("vec2", _) => {
                types.fill(Type::Float);
                ty.to_owned()
            }
            ("length" | "dot", _) => {
                types.fill(Type::Vec2);
                name.to_owned()
            }
            _ if let Some((function, parameters)) = self.prelude_function(name) => {
                return (function, arguments, parameters);
            }
            _ => self.language.builtin(name).to_owned(),
        };
        (function, arguments, types)
    }

    fn ramp(&mut self, stops: usize) -> String {
        self.helper(&format!("ramp{stops}"), |writer, name| {
            let place = writer.parameter("t");
            let colours =
                (0..stops).map(|index| writer.parameter(&format!("stop{index}"))).collect::<Vec<_>>();
            let language = &writer.language;
            let spans = float((stops - 1) as f64);
            let value =
                colours[1..].iter().zip(0..).fold(colours[0].clone(), |so_far, (stop, index): (_, u32)| {
                    format!(
                        "{}({so_far}, {stop}, clamp({place} * {spans} - {index}.0, 0.0, 1.0))",
                        language.builtin("mix")
                    )
                });
            let typed = colours.iter().map(|stop| (language.vec3, stop.as_str()));
            language.formula(
                language.vec3,
                name,
                &[(language.float, place.as_str())].into_iter().chain(typed).collect::<Vec<_>>(),
                &value,
            )
        })
    }

    fn hash_cell(&mut self) -> String {
        self.helper("hash_cell", |writer, name| {
            let [x, y, seed, once, twice] =
                ["x", "y", "seed", "once", "twice"].map(|name| writer.parameter(name));
            let language @ Language { float: scalar, uint, indent, .. } = &writer.language;
            let [across, up, first, second] = HASH_FACTORS;
            let round = |bits: &str, factor| format!("({bits} ^ ({bits} >> {uint}(15))) * {uint}({factor})");
            let steps = [
                (
                    &seed,
                    format!(
                        "{uint}({x}) * {uint}({across}) + {uint}({y}) * {uint}({up}) + {uint}({HASH_OFFSET})"
                    ),
                ),
                (&once, round(&seed, first)),
                (&twice, round(&once, second)),
            ];
            let steps = steps
                .map(|(name, value)| format!("{indent}{} = {value};\n", language.local(uint, name)))
                .concat();
            let body =
                format!("{steps}{indent}return {scalar}({twice} >> {uint}(8)) / {};\n", float(HASH_RANGE));
            comments("Integer arithmetic gives the same numbers on every device.")
                + &language.function(scalar, name, &[(scalar, &x), (scalar, &y)], &body)
        })
    }

    /// The name of a function of the prelude, and the types of its parameters.
    pub(super) fn prelude_function(&mut self, wanted: &str) -> Option<(String, Vec<Type>)> {
        let (parameters, result, body) =
            syntax::prelude().iter().find_map(|declaration| match &declaration.declared {
                Declared::Function { name, parameters, result, body } if name == wanted => {
                    Some((parameters, *result, body))
                }
                _ => None,
            })?;
        let name = self.helper(wanted, |writer, name| {
            let scope: HashMap<_, _> =
                parameters.iter().map(|(name, _)| (name.clone(), writer.parameter(name))).collect();
            let outer = (
                writer.prelude_scope.replace(scope.clone()),
                std::mem::replace(&mut writer.asides, Asides(&[])),
                std::mem::take(&mut writer.suffix),
            );
            let mut value = String::new();
            writer.expression(body, 1, &mut value);
            (writer.prelude_scope, writer.asides, writer.suffix) = outer;
            let language = &writer.language;
            let typed: Vec<_> =
                parameters.iter().map(|(name, ty)| (language.type_name(*ty), scope[name].as_str())).collect();
            language.formula(language.type_name(result), name, &typed, &value)
        });
        Some((name, parameters.iter().map(|&(_, ty)| ty).collect()))
    }
}
