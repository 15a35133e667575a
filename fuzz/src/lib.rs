//! What must hold of the results of several parsers.

use screentone_ir::{Control, Diagnostic, Slider, Span, Type};
use serde_json::Value;

/// A message is one line.
pub fn check_message(message: &str) {
    assert!(!message.is_empty(), "a message is empty");
    assert!(!message.contains(['\n', '\r']), "a message has several lines: {message:?}");
}

/// A diagnostic's places are whole characters of its source.
pub fn check_diagnostic(diagnostic: &Diagnostic, source: &str) {
    check_message(&diagnostic.message);
    for span in diagnostic.labels.iter().map(|label| label.span).chain([diagnostic.span]) {
        let whole = Span::of_bytes(source, span.bytes(source));
        // The material language defines the place of a foreign character as one UTF-16 unit, even if that is half of it.
        let is_half = span == Span { end: whole.start + 1, ..whole } && whole.end == whole.start + 2;
        assert!(span == whole || is_half, "a place is not whole characters: {diagnostic:?}");
    }
}

/// The same for the GLSL compiler's places. They are read in the form that crosses the worker's pipe, because showing
/// one rounds it to whole characters, which would hide a wrong one.
pub fn check_places(json: &Value, source: &str) {
    match json {
        Value::Object(members) if let Some(bytes) = members.get("Bytes") => {
            let bytes: std::ops::Range<usize> = serde_json::from_value(bytes.clone()).expect("it is a range");
            assert!(source.get(bytes.clone()).is_some(), "a place is not whole characters: {bytes:?}");
        }
        Value::Object(members) => members.values().for_each(|member| check_places(member, source)),
        Value::Array(items) => items.iter().for_each(|item| check_places(item, source)),
        _ => {}
    }
}

/// A control starts with a value that it may be set to.
pub fn check_control(control: &Control) {
    for &number in &control.default {
        assert_eq!(control.nearest(number), Some(number), "its type cannot hold its default: {control:?}");
    }
    if let Some(Slider { min, max, step }) = control.slider {
        let is_inside = |number: &f64| (min..=max).contains(number);
        assert!(control.default.iter().all(is_inside), "its default is outside its range: {control:?}");
        assert!(step > 0.0 && step.is_finite(), "its slider cannot move: {control:?}");
    }
    assert_eq!(control.options.len(), control.option_values.len(), "an option has no value: {control:?}");
    if !control.options.is_empty() {
        assert_eq!(control.scalar, Type::I32);
        assert!(control.option_values.contains(&control.default[0]), "its default is no option: {control:?}");
    }
}
