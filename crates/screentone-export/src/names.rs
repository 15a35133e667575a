//! Hands out names that differ from one another, and that the target does not reserve.

use std::collections::HashSet;

pub struct Names {
    is_reserved: fn(&str) -> bool,
    taken: HashSet<String>,
    /// What every fresh name starts with.
    prefix: &'static str,
}

impl Names {
    pub fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, taken: HashSet::new(), prefix: "" }
    }

    /// For code that goes inside a large shader of the host's, whose names may change with any of its releases.
    pub fn prefixed(prefix: &'static str) -> Self {
        Self { prefix, ..Self::new(|_| false) }
    }

    /// Returns a name as the host's program knows it.
    pub fn bare<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(self.prefix).unwrap_or(name)
    }

    /// Takes the name as it is, and returns whether it was free.
    pub fn claim(&mut self, name: &str) -> bool {
        name.starts_with(self.prefix)
            && !has_reserved_form(name)
            && !(self.is_reserved)(name)
            && self.taken.insert(name.to_owned())
    }

    /// Keeps a name from being handed out, and returns whether it was new.
    #[cfg(feature = "glsl")]
    pub fn avoid(&mut self, name: &str) -> bool {
        !self.taken.contains(name) && self.taken.insert(name.to_owned())
    }

    /// Takes the free name that is nearest to `wanted`, which may be any ASCII text.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let wanted = &format!("{}{wanted}", self.prefix);
        if self.claim(wanted) {
            return wanted.to_owned();
        }
        let words: Vec<_> = wanted
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let mut plain = words.join("_");
        if !plain.starts_with(self.prefix) {
            plain = format!("{}my", self.prefix);
        }
        // Hosts keep names in capitals for their macros and built-in variables.
        if !plain.contains(char::is_lowercase) {
            plain.make_ascii_lowercase();
        }
        if has_reserved_form(&format!("{plain}_")) {
            plain = format!("my_{plain}").trim_end_matches('_').to_owned();
        }
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        let mut candidates = [plain.clone(), format!("{plain}_")].into_iter().chain(numbered);
        candidates.find(|name| self.claim(name)).expect("no target reserves every numbered name")
    }
}

/// Returns whether some target refuses every name of this form, such as one that starts with `gl_` or contains `__`.
fn has_reserved_form(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_alphabetic())
        || name.contains(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        || name.contains("__")
        || ["gl_", "GL_", "webgl_", "screentone_"].iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_never_collide_after_renaming() {
        let mut names = Names::new(|name| ["half", "PI"].contains(&name));
        let wanted = ["half_", "half", "_half", "PI", "gl_x", "gl", "gl", "_", "__", "_1", "a__b", "a-b"];
        assert_eq!(
            wanted.map(|name| names.fresh(name)),
            ["half_", "half_2", "half_3", "pi", "my_gl_x", "gl", "my_gl", "my", "my_", "my_1", "a_b", "a_b_"]
        );
    }
}
