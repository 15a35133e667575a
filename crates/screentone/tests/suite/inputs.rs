//! Sizes, times and values, as programs and files give them.

use screentone::{Inputs, Setting};

use crate::support::grey;

fn inputs() -> Inputs {
    grey("// @step gain .25\n @uniform gain: float(-2, 8, 1); @uniform bias: float(0, 1, 0);", "bias")
        .inputs()
}

#[test]
fn controls_come_in_order_with_their_steps() {
    let shader = grey("// @step b .25\n @uniform b: float(-2, 8, 1); @uniform a: float(0, 1, 0);", "a");
    let controls = shader.controls().iter();
    let found: Vec<_> =
        controls.map(|c| (c.name(), c.type_name(), c.default()[0], c.range(), c.step())).collect();
    assert_eq!(
        found,
        [("b", "float", 1.0, Some(-2.0..=8.0), Some(0.25)), ("a", "float", 0.0, Some(0.0..=1.0), Some(0.01))]
    );
    assert_eq!((shader.inputs().size(), shader.inputs().time()), ((1024, 1024), 0.0));
}

#[test]
fn a_number_is_taken_in_any_form_and_off_its_steps() {
    let texts = [("8", 8.0), ("-2", -2.0), (".3", 0.3), (" +1.5\t", 1.5), ("1e-3", 0.001), ("2.", 2.0)];
    let numbers = [(Setting::from(3), 3.0), (0.1.into(), 0.1), ([4.0].into(), 4.0)];
    for (setting, expected) in texts.map(|(text, number)| (text.into(), number)).into_iter().chain(numbers) {
        assert_eq!(inputs().set("gain", setting).unwrap().get("gain").unwrap(), [expected]);
    }
}

#[test]
fn a_bad_value_is_refused_with_its_cause_and_changes_nothing() {
    for (name, setting, message) in [
        ("gain", Setting::from(8.5), "`gain` is 8.5, but must be within [-2, 8]"),
        ("gain", "-2.0001".into(), "`gain` is -2.0001, but must be within [-2, 8]"),
        ("gain", f64::NAN.into(), "`gain` is NaN, but must be within [-2, 8]"),
        ("gain", "1e999".into(), "`gain` is inf, but must be within [-2, 8]"),
        ("gain", "".into(), "`gain` cannot be ``; write a number"),
        ("gain", true.into(), "`gain` cannot be `true`; write a number"),
        ("gain", "#FF8800".into(), "`gain` cannot be `#FF8800`; write a number"),
        ("gain", "–1".into(), "`gain` cannot be `–1`; write a plain minus sign, not a long dash"),
        ("gain", "“1”".into(), "`gain` cannot be `“1”`; write a straight quote, not a curly quote"),
        ("gain", [1.0, 2.0].into(), "`gain` is of type float and takes one number, not 2"),
        (
            "gain",
            "1,5".into(),
            "`gain` is of type float and takes one number, not 2; write a decimal point, not a decimal comma",
        ),
        ("gian", 1.into(), "the shader has no uniform `gian`; did you mean `gain`?"),
        ("saturation", 1.into(), "the shader has no uniform `saturation`; the choices are gain, bias"),
    ] {
        let mut inputs = inputs();
        let error = inputs.set(name, setting).unwrap_err();
        assert_eq!(error.to_string(), message);
        assert_eq!((error.code(), error.cause_code()), ("UNIFORM", Some("UNIFORM")));
        assert_eq!(inputs.get("gain").unwrap(), [1.0]);
    }
}

#[test]
fn the_reserved_name_is_refused_with_no_cause() {
    let error = inputs().set("__proto__", 1).unwrap_err();
    assert_eq!((error.code(), error.cause_code()), ("UNIFORM", None));
}

#[test]
fn sizes_times_and_points_have_limits() {
    let mut inputs = inputs();
    inputs.set_size(65_536, 1).unwrap().set_time(-2.0).unwrap();
    for (width, height, code) in
        [(0, 1, "INPUT"), (1, 0, "INPUT"), (65_537, 1, "BUDGET"), (1, u32::MAX, "BUDGET")]
    {
        assert_eq!(inputs.set_size(width, height).unwrap_err().code(), code);
    }
    for seconds in [f64::NAN, f64::INFINITY] {
        assert_eq!(inputs.set_time(seconds).unwrap_err().code(), "INPUT");
    }
    assert_eq!((inputs.size(), inputs.time()), ((65_536, 1), -2.0));
    assert!(inputs.evaluate(-1000.0, 1000.0).is_ok());
    for (u, v) in [(1000.5, 0.0), (0.0, f64::NAN)] {
        assert_eq!(inputs.evaluate(u, v).unwrap_err().code(), "UV");
    }
}

#[test]
fn a_values_file_gives_settings_in_order() {
    let expected =
        [("z", Setting::from(2)), ("a", [1.0, 0.5].into()), ("on", true.into()), ("tint", "#F80".into())];
    let members = r##""z": 2, "a": [1, 0.5], "on": true, "tint": "#F80""##;
    for json in [
        format!("{{{members}}}"),
        format!("\u{feff}{{\r\n\t{members}\r\n}}\r\n"),
        format!(r#"{{"$version": 1, {members}}}"#),
        format!(r#"{{{members}, "$version": 1.0}}"#),
    ] {
        let expected = expected.clone().map(|(name, setting)| (name.to_owned(), setting));
        assert_eq!(Setting::from_json(&json).unwrap(), expected, "{json}");
    }
}

#[test]
fn a_bad_values_file_is_refused_with_its_cause() {
    for (json, code, cause) in [
        ("[1]", "INPUT", "must hold a JSON object"),
        (r#"{"$version": 2}"#, "VERSION", "is of version 2; this release reads 1"),
        (r#"{"a": null}"#, "UNIFORM", "`a` must be a number"),
        (r#"{"a": [1, "2"]}"#, "UNIFORM", "`a` must be a number"),
        (r#"{"é": 0,5}"#, "INPUT", "decimal comma"),
        (r#"{"a": –1}"#, "INPUT", "long dash"),
        ("{“a”: 1}", "INPUT", "curly quote"),
        ("{'a': 1}", "INPUT", "double quotes"),
        (r#"{"a": 1,}"#, "INPUT", "trailing comma"),
        ("{\r\n\"a\": 1 // one\r\n}", "INPUT", "line 2 column 8; JSON has no comments"),
        ("```json\n{}\n```", "INPUT", "Markdown fence"),
        (r#"{"a": NaN}"#, "INPUT", "must be finite"),
        (r#"{"a": -Infinity}"#, "INPUT", "must be finite"),
        ("\n", "INPUT", "it is empty"),
    ] {
        let error = Setting::from_json(json).unwrap_err();
        assert!(error.code() == code && error.to_string().contains(cause), "{json}: {error:?}");
    }
}

#[test]
fn an_f32_is_taken_as_the_decimal_that_it_prints_as() {
    let mut inputs = crate::support::grey("@uniform gain: float(0, .1, 0);", "gain").inputs();
    assert_eq!(inputs.set("gain", 0.1_f32).unwrap().get("gain"), Some(&[0.1][..]));
    assert_eq!(inputs.set("gain", [0.03_f32]).unwrap().get("gain"), Some(&[0.03][..]));
    assert!(inputs.set("gain", f32::NAN).is_err());
}
