//! Reads numbers, and formats them for messages and for shader code.

/// Reads a finite decimal number. It goes by way of JSON, since Rust's own reader would be a second one in the npm
/// package, with 10 kB of tables.
pub fn read(text: &str) -> Option<f64> {
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // JSON wants a digit on each side of the point, and no other leading zero.
    let whole = whole.trim_start_matches('0');
    let json = format!("{sign}{whole:0>1}.{fraction:0<1}e{exponent}");
    serde_json::from_slice::<serde_json::Value>(json.as_bytes()).ok()?.as_f64()
}

/// Returns the shortest text that reads back as `value`.
pub fn exact(value: f64) -> String {
    let value = value + 0.0;
    if value == 0.0 || (1e-6..1e16).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// Formats `value` to about five digits.
pub fn short(value: f64) -> String {
    short_beside(value, &[])
}

/// Formats like [`short`], but with as many more digits as keep the text on the same side of each of `bounds`.
pub fn short_beside(value: f64, bounds: &[f64]) -> String {
    let least = if value.abs() >= 1e5 { 7 } else { 5 };
    let faithful =
        |near: &f64| bounds.iter().all(|bound| near.partial_cmp(bound) == value.partial_cmp(bound));
    let shortest = (least..17).map(|digits| round(value, digits)).find(faithful);
    exact(shortest.unwrap_or(value))
}

fn round(value: f64, digits: usize) -> f64 {
    read(&format!("{value:.*e}", digits - 1)).unwrap_or(value)
}

/// Writes a GLSL literal, as JavaScript's `toPrecision(17)` does for a magnitude under 1e16.
pub fn glsl(value: f64) -> String {
    let (sign, digits, exponent) = significant(value, 17);
    match exponent {
        ..-6 => format!("{sign}{}.{}e{exponent}", &digits[..1], &digits[1..]),
        -6..0 => format!("{sign}0.{}{digits}", "0".repeat(exponent.unsigned_abs() as usize - 1)),
        0.. => {
            let (whole, fraction) = digits.split_at(exponent as usize + 1);
            format!("{sign}{whole}.{fraction}")
        }
    }
}

/// Writes a WGSL literal: the nearest `f32`, formatted as by JavaScript's `toExponential(8)`.
pub fn wgsl(value: f64) -> String {
    let (sign, digits, exponent) = significant(f64::from(value as f32), 9);
    format!("{sign}{}.{}e{exponent:+}f", &digits[..1], &digits[1..])
}

/// Returns the sign, the first `count` digits, and the power of ten of the first digit.
///
/// JavaScript rounds an exact half away from zero and Rust to even, so the last digit is rounded here.
fn significant(value: f64, count: usize) -> (&'static str, String, i32) {
    let long = format!("{:.60e}", value.abs());
    let (mantissa, exponent) = long.split_once('e').expect("the exponent form has an `e`");
    let exponent: i32 = exponent.parse().expect("an exponent is a whole number");
    let leading = mantissa.bytes().filter(u8::is_ascii_digit).take(count + 1);
    let with_guard_digit = leading.fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
    let rounded = (with_guard_digit + 5) / 10;
    let mut digits = format!("{rounded:0count$}");
    let carried = digits.len() > count;
    digits.truncate(count);
    let sign = if value < 0.0 { "-" } else { "" };
    (sign, digits, exponent + i32::from(carried))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_as_rust_reads_it() {
        let odd =
            ". e5 1e - --1 1.2.3 0x1 nan inf 1e999 1e-999 0e99999999999 007 .5 5. +.5E+1 -0 9007199254740993";
        let mut texts = Vec::from_iter(odd.split(' ').map(str::to_owned));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut digits = |most| String::from_iter((0..random.usize(..most)).map(|_| random.digit(10)));
            texts.push(format!("{}.{}e-{}", digits(22), digits(40), digits(4)));
        }
        for text in texts {
            let expected = text.parse().ok().filter(|number: &f64| number.is_finite());
            assert_eq!(read(&text).map(f64::to_bits), expected.map(f64::to_bits), "{text}");
        }
    }

    #[test]
    fn messages_round_but_never_onto_a_bound() {
        assert_eq!(short(0.1 + 0.2), "0.3");
        assert_eq!(short(-75.39822368615503), "-75.398");
        assert_eq!(short(999_999.0), "999999");
        assert_eq!(short(-0.0), "0");
        assert_eq!(short(-1e-30), "-1e-30");
        assert_eq!(short_beside(1.0 + 1e-9, &[0.0, 1.0]), "1.000000001");
        assert_eq!(short_beside(1.0 + f64::EPSILON, &[1.0]), "1.0000000000000002");
    }

    #[test]
    fn literals_are_what_javascript_writes() {
        for (value, in_glsl, in_wgsl) in [
            (0.0, "0.0000000000000000", "0.00000000e+0f"),
            (0.1, "0.10000000000000001", "1.00000001e-1f"),
            (1000.0, "1000.0000000000000", "1.00000000e+3f"),
            (-0.5, "-0.50000000000000000", "-5.00000000e-1f"),
            (1e-7, "9.9999999999999995e-8", "1.00000001e-7f"),
            (2e-6, "0.0000019999999999999999", "1.99999999e-6f"),
            // Exact halves in the last place.
            (1.0 / 8192.0, "0.00012207031250000000", "1.22070313e-4f"),
            (1.0 / 33_554_432.0, "2.9802322387695313e-8", "2.98023224e-8f"),
            // Rounding carries into a new first digit.
            (1e-14, "1.0000000000000000e-14", "9.99999982e-15f"),
        ] {
            assert_eq!((glsl(value).as_str(), wgsl(value).as_str()), (in_glsl, in_wgsl));
        }
    }
}
