//! Checks a shader as WebGL would, and settles what only its types can tell.

use super::glslang::{self, Complaint, Outcome};
use super::unit::Unit;
use crate::names::Version;

/// Finds a version that the shader is valid in. Failing that, the one that it gets further in is blamed.
pub fn check(unit: &mut Unit, stated: Option<Version>) -> Outcome<Version> {
    let Err(first) = check_as(unit, stated.unwrap_or(Version::Es300)) else {
        return Ok(stated.unwrap_or(Version::Es300));
    };
    let reach = |complaints: &[Complaint]| complaints.iter().map(Complaint::token).min();
    // glslang finds a literal such as `1.0f` before it parses anything.
    let is_for_later = |complaints: &[Complaint]| complaints[0].reason.contains("for this version");
    match stated.is_none().then(|| check_as(unit, Version::Es100)) {
        Some(Ok(())) => Ok(Version::Es100),
        Some(Err(second)) if reach(&second) > reach(&first) && !is_for_later(&second) => Err(second),
        _ => Err(first),
    }
}

fn check_as(unit: &mut Unit, version: Version) -> Outcome<()> {
    unit.built_in_calls.clear();
    let mut outcome = glslang::check(&unit.text_to_check(version));
    while let Err(complaints) = &outcome
        && complaints[0].is_about_overloads()
        && let Some(call) = complaints[0].token()
    {
        if fall_back_on_built_ins(unit, complaints, version) {
            outcome = glslang::check(&unit.text_to_check(version));
        } else if let Some(retyped) = retype_channel(unit, call, version) {
            outcome = retyped;
        } else {
            break;
        }
    }
    outcome
}

/// A call that fits none of the shader's own overloads of a built-in function goes to the built-in one.
/// Says whether there was any.
fn fall_back_on_built_ins(unit: &mut Unit, complaints: &[Complaint], version: Version) -> bool {
    let known = unit.built_in_calls.len();
    let mut last_failure = 0;
    for complaint in complaints {
        let Some(close) = complaint.token() else { continue };
        let name = unit.tokens.partner(close).saturating_sub(1);
        // A fault among the arguments leaves their types unknown.
        if complaint.is_about_overloads() && last_failure < name && unit.overloads_built_in(name, version) {
            unit.built_in_calls.insert(name);
        }
        last_failure = close;
    }
    unit.built_in_calls.len() > known
}

/// Shadertoy types a channel by what is wired to it. Here one becomes a cube map if it is used as one, in
/// the call that ends at `call`.
fn retype_channel(unit: &mut Unit, call: usize, version: Version) -> Option<Outcome<()>> {
    let channels = unit.channel_types_in_call(call);
    channels.into_iter().flat_map(|at| ["samplerCube", "sampler3D"].map(|ty| (at, ty))).find_map(
        |(at, ty)| {
            let earlier = std::mem::replace(&mut unit.tokens.list[at].text, ty);
            let retried = glslang::check(&unit.text_to_check(version));
            let gets_further = retried.as_ref().err().is_none_or(|all| all[0].token() > Some(call));
            if !gets_further {
                unit.tokens.list[at].text = earlier;
            }
            gets_further.then_some(retried)
        },
    )
}
