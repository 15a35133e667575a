//! Checks and compiles a shader as one version, and settles what only its types can tell.

use super::glslang::{self, LoggedError, Outcome};
use super::unit::Unit;

/// Why a unit has no SPIR-V.
pub struct Failure {
    pub errors: Vec<LoggedError>,
    /// Whether it is valid ES, so that no other version is worth a try.
    pub is_final: bool,
}

/// Compiles a unit. One of ES is first checked as WebGL would, since only desktop GLSL compiles to SPIR-V.
pub fn compile(unit: &mut Unit) -> Result<Vec<u32>, Failure> {
    if unit.is_desktop() {
        let outcome = mending(unit, |unit| glslang::compile_desktop(&unit.text_to_compile()));
        return outcome.map_err(|errors| Failure { errors, is_final: false });
    }
    mending(unit, |unit| glslang::check(&unit.text_to_check()))
        .map_err(|errors| Failure { errors, is_final: false })?;
    glslang::compile(&unit.text_to_compile()).map_err(|errors| Failure { errors, is_final: true })
}

/// Runs glslang. A call that fits no overload may be mended, and then it runs again.
fn mending<T>(unit: &mut Unit, run: fn(&Unit) -> Outcome<T>) -> Outcome<T> {
    let mut outcome = run(unit);
    while let Err(errors) = &outcome
        && errors[0].is_about_overloads()
        && let Some(call) = errors[0].token()
    {
        if fall_back_on_built_ins(unit, errors) {
            outcome = run(unit);
        } else if let Some(retyped) = retype_channel(unit, call, run) {
            outcome = retyped;
        } else {
            break;
        }
    }
    outcome
}

/// A call that fits none of the shader's own overloads of a built-in function goes to the built-in one.
/// Says whether there was any.
fn fall_back_on_built_ins(unit: &mut Unit, errors: &[LoggedError]) -> bool {
    let known = unit.built_in_calls.len();
    let mut last_failure = 0;
    for error in errors {
        let Some(close) = error.token() else { continue };
        let name = unit.tokens.partner(close).saturating_sub(1);
        // An error among the arguments leaves their types unknown.
        if error.is_about_overloads() && last_failure < name && unit.overloads_built_in(name) {
            unit.built_in_calls.insert(name);
        }
        last_failure = close;
    }
    unit.built_in_calls.len() > known
}

/// Shadertoy types a channel by what is wired to it. Here one becomes a cube map or a volume if it is used as one, in
/// the call that ends at `call`. Returns the outcome with the type that helped, if any did.
fn retype_channel<T>(unit: &mut Unit, call: usize, run: fn(&Unit) -> Outcome<T>) -> Option<Outcome<T>> {
    let channels = unit.channel_types_in_call(call);
    for at in channels {
        for ty in ["samplerCube", "sampler3D"] {
            let earlier = std::mem::replace(&mut unit.tokens.list[at].text, ty);
            let retried = run(unit);
            let gets_further = retried.as_ref().err().is_none_or(|errors| errors[0].token() > Some(call));
            if gets_further {
                return Some(retried);
            }
            unit.tokens.list[at].text = earlier;
        }
    }
    None
}
