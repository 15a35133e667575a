//! Warning of the uniforms that are read and that nothing sets, which would otherwise be 0 unnoticed.

use std::collections::HashSet;

use screentone_glsl as compiler;
use screentone_glsl::names::OURS;
use screentone_ir::{Code, nearest_name};

use super::locate;
use super::pass::Compiled;
use crate::project::MAX_WARNINGS;
use crate::{Diagnostic, hosts};

/// One warning for each such uniform, in the first pass that reads it. Passes share their uniforms by name.
pub fn warnings<'p>(passes: impl Iterator<Item = &'p Compiled> + Clone) -> Vec<Diagnostic> {
    let uniforms = passes.clone().flat_map(|pass| &pass.uniforms);
    let mut settled: HashSet<&str> =
        uniforms.filter(|uniform| uniform.has_default).map(|uniform| &*uniform.control.name).collect();
    let mut warnings = Vec::new();
    for pass in passes {
        for (uniform, is_read) in pass.uniforms.iter().zip(screentone_emit::uniforms_read(&pass.code.program))
        {
            let name = uniform.control.name.as_str();
            let is_unset = is_read && uniform.provided.is_none() && !name.starts_with(OURS);
            if is_unset && warnings.len() < MAX_WARNINGS && settled.insert(name) {
                let message = format!("no host or default sets `{name}`, so it starts at 0");
                let warning = compiler::Diagnostic::warning(Code::Input, uniform.place.clone(), message);
                let advice = format!(
                    "`--set {name}=VALUE` sets it, and an initialiser or a `@slider` gives it a default"
                );
                let warning = warning.hints(guess(name, pass.source.host)).hints([advice]);
                warnings.push(locate(warning, pass.files()).about_unset_uniform(name));
            }
        }
    }
    warnings
}

/// What the author may have meant: a name that the shader's own host provides, or else one of another host's.
fn guess(name: &str, own_host: &hosts::Host) -> Option<String> {
    let given: Vec<_> = (own_host.uniforms)().into_iter().chain(hosts::uniforms()).collect();
    if let Some(twin) = given.iter().find(|provided| provided.name == name) {
        return Some(format!("{} provides `{name}` as a {}", own_host.title, twin.type_name));
    }
    let of_others: Vec<_> = hosts::RECOGNISED
        .iter()
        .flat_map(|host| (host.uniforms)().into_iter().map(move |uniform| (host, uniform)))
        .collect();
    let names = given
        .iter()
        .chain(of_others.iter().map(|(_, uniform)| uniform))
        .map(|provided| provided.name.as_str());
    let nearest = nearest_name(name, given.iter().map(|provided| provided.name.as_str()))
        .or_else(|| nearest_name(name, names.filter(|other| other.len() > 1)))
        .or_else(|| {
            given
                .iter()
                .map(|provided| provided.name.as_str())
                .find(|known| core(known).eq_ignore_ascii_case(core(name)))
        })?;
    Some(match of_others.iter().find(|(_, uniform)| uniform.name == nearest) {
        Some((host, _)) if given.iter().all(|provided| provided.name != nearest) => {
            format!(
                "{} provides `{nearest}`, and `--host {}` reads the shader as one of its",
                host.title, host.name
            )
        }
        _ => format!("did you mean `{nearest}`?"),
    })
}

/// A name without the prefix that hosts tell theirs by, as in `u_time`, `uTime` and `iTime`.
fn core(name: &str) -> &str {
    let rest = name
        .strip_prefix(['u', 'i', 'f'])
        .filter(|rest| rest.starts_with(|next: char| next == '_' || next.is_ascii_uppercase()));
    rest.unwrap_or(name).trim_start_matches('_')
}
