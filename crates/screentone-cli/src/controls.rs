//! A shader's controls, in words.

use screentone::Control;

/// Its type, its default and the values that it takes.
pub fn describe(control: &Control) -> String {
    let default = control.default().iter().map(f64::to_string).collect::<Vec<_>>().join(",");
    let values = match (control.range().zip(control.step()), control.options()) {
        (_, options @ [_, ..]) => format!(", one of {}", options.join(" ")),
        (Some((range, step)), _) => {
            format!(", from {} to {} in steps of {step}", range.start(), range.end())
        }
        (None, _) => String::new(),
    };
    format!("{} = {default}{values}", control.type_name())
}
