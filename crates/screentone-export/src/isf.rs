//! The header of a file in the Interactive Shader Format, and how that reads an image.

use screentone_ir::{Control, Filter, Slider, Wrap};
use serde_json::{Value, json};

/// The comment that lists a file's inputs, and the images that it imports by name and path.
pub fn header(category: &str, inputs: Vec<Value>, imported: &[(String, String)]) -> String {
    let mut header = json!({
        "ISFVSN": "2",
        "DESCRIPTION": "Exported by Screentone.",
        "CATEGORIES": [category],
        "INPUTS": inputs,
    });
    for (name, path) in imported {
        header["IMPORTED"][name] = json!({"PATH": path});
    }
    // A label or a path must not end the comment.
    format!("/*{}*/\n", format!("{header:#}").replace("*/", r"*\/").replace("/*", r"/\u002a"))
}

/// The input for a control that starts at these numbers, if ISF has one of its type.
pub fn input(name: &str, control: &Control, numbers: &[f64]) -> Option<Value> {
    let first = numbers[0];
    // A host clamps a float that has no range to 0 and 1, so each gets one with room on both sides of its value.
    let reach = numbers.iter().fold(1.0_f64, |reach, number| reach.max(2.0 * number.abs()));
    let least = if numbers.iter().any(|&number| number < 0.0) { -reach } else { 0.0 };
    let Slider { min, max, .. } = control.slider.unwrap_or(Slider { min: least, max: reach, step: 1.0 });
    let rest = match control.type_name.as_str() {
        "bool" if control.is_event => json!({"TYPE": "event"}),
        "bool" => json!({"TYPE": "bool", "DEFAULT": first != 0.0}),
        "float" => json!({"TYPE": "float", "DEFAULT": first, "MIN": min, "MAX": max}),
        "int" if control.options.is_empty() => {
            json!({"TYPE": "long", "DEFAULT": first as i32, "MIN": min as i32, "MAX": max as i32})
        }
        "int" => {
            let values: Vec<i32> = control.option_values.iter().map(|&value| value as i32).collect();
            json!({"TYPE": "long", "DEFAULT": first as i32, "VALUES": values, "LABELS": control.options})
        }
        "vec2" => json!({"TYPE": "point2D", "DEFAULT": numbers, "MIN": [min, min], "MAX": [max, max]}),
        "vec3" | "vec4" if numbers.iter().all(|number| (0.0..=1.0).contains(number)) => {
            json!({"TYPE": "color", "DEFAULT": numbers.iter().chain(&[1.0]).take(4).collect::<Vec<_>>()})
        }
        _ => return None,
    };
    let mut input = json!({"NAME": name});
    for (key, value) in rest.as_object().into_iter().flatten() {
        input[key] = value.clone();
    }
    Some(input)
}

/// A read of an image at a point. A host only clamps and blends, so any other wrap or filter is written out.
pub struct Lookup<'a> {
    pub image: &'a str,
    /// The name of the parameter that has the point.
    pub at: &'a str,
    pub filter: Filter,
    pub wrap: Wrap,
    /// Whether the image comes with the file, and is no input.
    pub is_imported: bool,
}

impl Lookup<'_> {
    /// The statements of a function that returns the colour. `name_for` names its variables.
    pub fn body(&self, name_for: impl FnMut(&str) -> String) -> String {
        let Self { image, at, filter, wrap, .. } = *self;
        // The host's filter cannot blend across an edge, which would leave a seam in an image that is meant to tile.
        if wrap == Wrap::Repeat && filter != Filter::NEAREST && self.is_imported {
            let [size, part, corners] = ["size", "part", "corners"].map(name_for);
            let row = |left: &str, right: &str| {
                format!(
                    "mix(IMG_NORM_PIXEL({image}, {corners}.{left}), IMG_NORM_PIXEL({image}, {corners}.{right}), {part}.x)"
                )
            };
            return format!(
                "  vec2 {size} = IMG_SIZE({image});\n  vec2 {part} = fract({at} * {size} - 0.5);\n  \
                 vec4 {corners} = fract((floor({at} * {size} - 0.5).xyxy + vec4(0.5, 0.5, 1.5, 1.5)) / {size}.xyxy);\n  \
                 return mix({},\n             {}, {part}.y);\n",
                row("xy", "zy"),
                row("xw", "zw")
            );
        }
        let mut steps = match wrap {
            Wrap::Clamp => String::new(),
            Wrap::Repeat => format!("  {at} = fract({at});\n"),
            Wrap::Mirror => format!("  {at} = 1.0 - abs(mod({at}, 2.0) - 1.0);\n"),
        };
        if filter == Filter::NEAREST {
            steps += &format!("  {at} = (floor({at} * IMG_SIZE({image})) + 0.5) / IMG_SIZE({image});\n");
        }
        format!("{steps}  return IMG_NORM_PIXEL({image}, {at});\n")
    }
}
