//! Writes the helper functions that an export needs for builtins which its target lacks, or has with another meaning.

use std::collections::HashMap;
use std::f64::consts::PI;

use screentone_material::syntax::{
    self, Declared, Expr, Form, HASH_FACTORS, HASH_OFFSET, HASH_RANGE, LEAST_LENGTH, LEAST_POSITIVE,
    LEAST_WIDTH, Type,
};

use super::Writer;
use super::language::Language;
use super::layout::Asides;
use crate::text::{comments, float};

const GUARDED: &str = "Rounding may take x just below the range that is proved for it.";

/// The definition of a helper function or constant.
pub struct Helper {
    /// The name that was asked for, by which the helper is looked up.
    pub wanted: String,
    /// The name that it got, which differs if `wanted` was taken or is reserved.
    pub name: String,
    pub text: String,
}

/// Few targets can overload functions, so a helper on vectors has its type in its name.
fn typed_name(name: &str, ty: Type) -> String {
    if ty == Type::Float { name.to_owned() } else { format!("{name}_{ty}") }
}

impl Writer<'_> {
    /// Returns the name of a helper. At its first use, `define` is called with that name to write it. Any helpers
    /// that `define` asks for are added first, so each is defined before it is used.
    pub(super) fn helper(&mut self, wanted: &str, define: impl FnOnce(&mut Self, &str) -> String) -> String {
        if let Some(known) = self.helpers.iter().find(|helper| helper.wanted == wanted) {
            return known.name.clone();
        }
        let name = self.names.fresh(wanted);
        let text = define(self, &name);
        self.helpers.push(Helper { wanted: wanted.to_owned(), name: name.clone(), text });
        name
    }

    /// Returns the name for a helper's parameter. All helpers share these names, and they differ from every other
    /// name, because in Godot a parameter may not hide a uniform.
    pub(super) fn parameter(&mut self, wanted: &str) -> String {
        self.parameters.entry(wanted.to_owned()).or_insert_with(|| self.names.fresh(wanted)).clone()
    }

    /// Defines a helper that returns one expression, which `value` builds from the names of the parameters.
    pub(super) fn expression_function<const N: usize>(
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
            note + &writer.language.expression_function(
                result,
                name,
                &typed,
                &value(&writer.language, &names),
            )
        })
    }

    pub(super) fn hex_color(&mut self) -> String {
        let Language { float, int, vec3, .. } = self.language;
        self.expression_function(
            ("hex_color", "From 0xRRGGBB to linear light."),
            vec3,
            [(int, "hex")],
            |_, [hex]| {
                let bytes =
                    format!("{float}({hex} >> 16), {float}(({hex} >> 8) & 255), {float}({hex} & 255)");
                format!("pow({vec3}({bytes}) / 255.0, {vec3}(2.2, 2.2, 2.2))")
            },
        )
    }

    pub(super) fn linear_color(&mut self) -> String {
        let Language { float, vec3, .. } = self.language;
        let channels = ["red", "green", "blue"].map(|name| (float, name));
        self.expression_function(
            ("linear_color", "From a display's numbers to linear light."),
            vec3,
            channels,
            |_, channels| format!("pow({vec3}({}), {vec3}(2.2, 2.2, 2.2))", channels.join(", ")),
        )
    }

    /// Defines the helper that converts a colour with alpha from linear light to display values.
    pub(super) fn displayed(&mut self) -> String {
        let Language { vec3, vec4, .. } = self.language;
        self.expression_function(("displayed", ""), vec4, [(vec4, "light")], |_, [light]| {
            format!(
                "{vec4}(pow(max({light}.rgb, {vec3}(0.0, 0.0, 0.0)), {vec3}(1.0, 1.0, 1.0) / 2.2), {light}.a)"
            )
        })
    }

    pub(super) fn constant(&mut self, wanted: &str, value: f64) -> String {
        self.helper(wanted, |writer, name| format!("{} = {};", writer.language.constant(name), float(value)))
    }

    /// Defines the helper that makes a vector of one float.
    pub(super) fn splat(&mut self, ty: Type) -> String {
        let vector = self.language.type_name(ty);
        let wanted = if ty == Type::Vec2 { "both" } else { "all_three" };
        self.expression_function((wanted, ""), vector, [(self.language.float, "x")], |_, [x]| {
            format!("{vector}({})", vec![x.as_str(); ty.components()].join(", "))
        })
    }

    pub(super) fn held_color(&mut self) -> String {
        let vec3 = self.language.vec3;
        let about = ("held", "A colour stays between black and white.");
        self.expression_function(about, vec3, [(vec3, "light")], |language, [light]| {
            let [black, white] = [0.0, 1.0].map(|level| language.literal(Type::Color, level));
            format!("clamp({light}, {black}, {white})")
        })
    }

    pub(super) fn falling_step(&mut self, ty: Type) -> String {
        self.helper(&typed_name("smoothstep_down", ty), |writer, name| {
            let [start, end, x, t] = ["start", "end", "x", "t"].map(|name| writer.parameter(name));
            let language @ Language { indent, .. } = &writer.language;
            let type_name = language.type_name(ty);
            let [zero, one] = [0.0, 1.0].map(|value| language.literal(ty, value));
            let body = format!(
                "{indent}{} = clamp(({x} - {start}) / ({end} - {start}), {zero}, {one});\n\
                 {indent}return {t} * {t} * (3.0 - 2.0 * {t});\n",
                language.local(type_name, &t)
            );
            let parameters = [&start, &end, &x].map(|name| (type_name, name.as_str()));
            comments("Unlike smoothstep, this takes edges that fall.")
                + &language.function(type_name, name, &parameters, &body)
        })
    }

    /// Returns the function to call for a builtin, the arguments to give it, and the type that each must have.
    pub(super) fn builtin<'e>(&mut self, name: &str, call: &'e Expr) -> (String, &'e [Expr], Vec<Type>) {
        let arguments = &call.parts[..];
        let ty = self.language.type_name(call.ty);
        let Language { float: scalar, vec3, .. } = self.language;
        let own = |name: &str| typed_name(name, call.ty);
        let mut types = vec![call.ty; arguments.len()];
        let function = match (name, arguments) {
            ("pow", [base, Expr { form: Form::Number(whole @ 2.0..=8.0), .. }]) if whole.fract() == 0.0 => {
                let about = (&*own(&format!("pow{whole}")), "Unlike pow, this takes a negative base.");
                let function = self.expression_function(about, ty, [(ty, "base")], |_, [base]| {
                    vec![base.as_str(); *whole as usize].join(" * ")
                });
                return (function, std::slice::from_ref(base), types);
            }
            ("round", _) => {
                self.expression_function((&own("nearest"), "Halves go up."), ty, [(ty, "x")], |_, [x]| {
                    format!("floor({x} + 0.5)")
                })
            }
            ("mod", _) => self.expression_function(
                (&own("modulo"), "It is not negative."),
                ty,
                [(ty, "x"), (ty, "y")],
                |language, [x, y]| {
                    format!("clamp({x} - {y} * floor({x} / {y}), {}, {y})", language.literal(call.ty, 0.0))
                },
            ),
            ("sqrt" | "log", _) => {
                let (wanted, least) =
                    if name == "log" { ("logarithm", LEAST_POSITIVE) } else { ("root", 0.0) };
                self.expression_function((&own(wanted), GUARDED), ty, [(ty, "x")], |language, [x]| {
                    format!("{name}(max({x}, {}))", language.literal(call.ty, least))
                })
            }
            ("pow", _) => self.expression_function(
                (&own("power"), GUARDED),
                ty,
                [(ty, "x"), (ty, "y")],
                |language, [x, y]| format!("pow(max({x}, {}), {y})", language.literal(call.ty, 0.0)),
            ),
            ("aastep", _) => {
                let [least, zero, one] =
                    [LEAST_WIDTH, 0.0, 1.0].map(|value| self.language.literal(call.ty, value));
                self.expression_function(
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
                self.expression_function(
                    (&own("choose"), ""),
                    ty,
                    parameters,
                    |language, [x, edge, below, otherwise]| {
                        language.select(&format!("{x} < {edge}"), below, otherwise)
                    },
                )
            }
            ("atan2", _) => self.expression_function(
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
            // A lone float is spread as any other argument is.
            ("vec2" | "vec3", [_]) => String::new(),
            ("vec2" | "vec3", _) => {
                types = arguments.iter().map(|argument| argument.ty).collect();
                ty.to_owned()
            }
            ("length" | "dot" | "distance", _) => {
                let is_spatial = arguments.iter().any(|argument| argument.ty == Type::Vec3);
                types.fill(if is_spatial { Type::Vec3 } else { Type::Vec2 });
                name.to_owned()
            }
            ("normalize", _) => {
                let about = (&*own("unit"), "Unlike normalize, this takes a vector of zeros.");
                self.expression_function(about, ty, [(ty, "p")], |_, [p]| {
                    format!("{p} / max(length({p}), {})", float(LEAST_LENGTH))
                })
            }
            ("rgb", [_]) => {
                types.fill(Type::Vec3);
                self.byte_color()
            }
            ("rgb", _) => {
                types.fill(Type::Float);
                let from_bytes = self.byte_color();
                let channels = ["red", "green", "blue"].map(|name| (scalar, name));
                self.expression_function(("rgb_color", ""), vec3, channels, |_, channels| {
                    format!("{from_bytes}({vec3}({}))", channels.join(", "))
                })
            }
            ("pick", [_, values @ ..]) => {
                types[0] = Type::Float;
                self.pick(values.len(), call.ty)
            }
            _ if let Some((function, parameters)) = self.prelude_function(name) => {
                return (function, arguments, parameters);
            }
            _ => self.language.builtin(name).to_owned(),
        };
        (function, arguments, types)
    }

    fn byte_color(&mut self) -> String {
        let vec3 = self.language.vec3;
        let about = ("byte_color", "From channels of 0 to 255 to linear light.");
        self.expression_function(about, vec3, [(vec3, "bytes")], |language, [bytes]| {
            let [black, white, power] = [0.0, 1.0, 2.2].map(|level| language.literal(Type::Color, level));
            format!("pow(clamp({bytes} / 255.0, {black}, {white}), {power})")
        })
    }

    fn pick(&mut self, count: usize, ty: Type) -> String {
        self.helper(&typed_name(&format!("pick{count}"), ty), |writer, name| {
            let index = writer.parameter("index");
            let values: Vec<_> = (0..count).map(|at| writer.parameter(&format!("value{at}"))).collect();
            let language = &writer.language;
            let mut chosen = values[count - 1].clone();
            for (at, value) in values[..count - 1].iter().enumerate().rev() {
                chosen = format!("({})", language.select(&format!("{index} < {at}.5"), value, &chosen));
            }
            let type_name = language.type_name(ty);
            let mut parameters = vec![(language.float, index.as_str())];
            parameters.extend(values.iter().map(|value| (type_name, value.as_str())));
            language.expression_function(type_name, name, &parameters, &chosen[1..chosen.len() - 1])
        })
    }

    fn ramp(&mut self, stops: usize) -> String {
        self.helper(&format!("ramp{stops}"), |writer, name| {
            let place = writer.parameter("t");
            let colours =
                (0..stops).map(|index| writer.parameter(&format!("stop{index}"))).collect::<Vec<_>>();
            let language = &writer.language;
            let spans = float((stops - 1) as f64);
            let mix = language.builtin("mix");
            let mut value = colours[0].clone();
            for (index, stop) in colours[1..].iter().enumerate() {
                value = format!("{mix}({value}, {stop}, clamp({place} * {spans} - {index}.0, 0.0, 1.0))");
            }
            let mut parameters = vec![(language.float, place.as_str())];
            parameters.extend(colours.iter().map(|stop| (language.vec3, stop.as_str())));
            language.expression_function(language.vec3, name, &parameters, &value)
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

    /// Defines a function of the prelude as a helper. Returns its name and the types of its parameters.
    pub(super) fn prelude_function(&mut self, wanted: &str) -> Option<(String, Vec<Type>)> {
        let (declared, parameters, locals) =
            syntax::prelude().iter().find_map(|declaration| match &declaration.declared {
                declared @ Declared::Function { name, parameters, locals, .. } if name == wanted => {
                    Some((declared, parameters, locals))
                }
                _ => None,
            })?;
        let name = self.helper(wanted, |writer, name| {
            let lets = locals.iter().filter_map(|local| match &local.declared {
                Declared::Let { name, .. } => Some(name),
                _ => None,
            });
            let names = parameters.iter().map(|(name, _)| name).chain(lets);
            let scope: HashMap<_, _> = names.map(|name| (name.clone(), writer.parameter(name))).collect();
            // The body comes from the prelude's text, so the material's names and comments must not leak into it.
            let outer_scope = writer.prelude_scope.replace(scope);
            let outer_asides = std::mem::replace(&mut writer.asides, Asides(&[]));
            let outer_suffix = std::mem::take(&mut writer.suffix);
            let text = writer.function(name, declared, &[]);
            writer.prelude_scope = outer_scope;
            writer.asides = outer_asides;
            writer.suffix = outer_suffix;
            text
        });
        Some((name, parameters.iter().map(|&(_, ty)| ty).collect()))
    }
}
