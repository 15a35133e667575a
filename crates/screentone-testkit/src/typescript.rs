//! TypeScript declarations of Rust types, for the files that the web crate reads them from.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

/// Collects the declaration of each type that is added, and of every type that those name.
pub struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl Default for Declarations {
    fn default() -> Self {
        // `JSON.parse` makes no `bigint`.
        Self { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() }
    }
}

impl Declarations {
    /// Writes them in the order of their names, each after an empty line.
    pub fn text(&self) -> String {
        let lines = self.by_name.values().flat_map(|declaration| [""].into_iter().chain(declaration.lines()));
        lines.map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // A type that TypeScript has built in, such as a number or an array, has no file of its own.
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&self.config);
        let declaration = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.by_name.insert(name.clone(), declaration.clone()) {
            Some(earlier) => assert_eq!(earlier, declaration, "two types are named {name}; rename one"),
            None => T::visit_dependencies(self),
        }
    }
}
