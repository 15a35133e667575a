//! A shader's controls, in words.

use screentone::{Control, Language};

/// Whether any options that it has stand for 0, 1, 2 and so on.
pub fn is_counted(control: &Control) -> bool {
    control.option_values().iter().zip(0..).all(|(&value, index)| value == f64::from(index))
}

/// Its type and its default, as its language writes them.
fn declaration(control: &Control, language: Language) -> String {
    match (language, control.default()) {
        (Language::Material, channels @ [_, _, _]) => {
            let digits = channels.iter().map(|channel| format!("{:02X}", (channel * 255.0).round() as u8));
            format!("color = #{}", digits.collect::<String>())
        }
        (Language::Material, &[index]) if !control.options().is_empty() => {
            format!("choice = {}", control.options()[index as usize])
        }
        (_, numbers) => {
            let numbers: Vec<String> = numbers.iter().map(f64::to_string).collect();
            format!("{} = {}", control.type_name(), numbers.join(","))
        }
    }
}

/// Its type, its default and the values that it takes.
pub fn describe(control: &Control, language: Language) -> String {
    let options = control.options();
    let values = if control.is_event() {
        ", an event".to_owned()
    } else if !is_counted(control) || options.iter().any(|option| option.contains(' ')) {
        let named =
            options.iter().zip(control.option_values()).map(|(option, value)| format!("{option} ({value})"));
        format!(", one of {}", named.collect::<Vec<_>>().join(", "))
    } else if !options.is_empty() {
        format!(", one of {}", options.join(" "))
    } else if let Some(range) = control.range()
        && let Some(step) = control.step()
    {
        format!(", from {} to {} in steps of {step}", range.start(), range.end())
    } else {
        String::new()
    };
    declaration(control, language) + &values
}
