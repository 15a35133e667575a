//! The names that the source has for the scalars of its variables, such as `ray.origin.x`.

use screentone_ir::Variable;

use super::function::Translation;
use super::layout::{Layout, Shape};
use super::scalar::Scalar;
use super::{Id, Reader};
use crate::names::{self, OURS, RENAMED};

/// A name repeats those of the structs around it, so a short source can ask for gigabytes of them. Past this many
/// bytes, variables go without names.
const MAX_NAME_BYTES: usize = 16 << 20;

/// The name in the source, unless the variable is one that glslang or the front end added.
pub fn own_name(name: &str) -> Option<&str> {
    let is_own = name.starts_with(RENAMED) || (!name.is_empty() && names::could_be_swizzle(name));
    let original = names::original(name);
    if is_own && !original.starts_with(OURS) { Some(original) } else { None }
}

impl Reader<'_> {
    /// The names of a variable's columns, as [`Variable::name`] has them. Any that are missing are the last.
    pub fn column_names(&mut self, variable: Id, layout: &Layout) -> Vec<String> {
        let mut names = Vec::new();
        if let Some(name) = own_name(self.module.name(variable)) {
            self.add_column_names(name, layout, &mut names);
        }
        names
    }

    fn add_column_names(&mut self, path: &str, layout: &Layout, names: &mut Vec<String>) {
        if !self.can_afford(path) {
            return;
        }
        match &layout.shape {
            Shape::Leaf(_) => names.push(path.to_owned()),
            Shape::Row(part, count) => {
                let is_matrix = part.scalars > 1;
                let parts = if is_matrix { ["[0]", "[1]", "[2]", "[3]"] } else { [".x", ".y", ".z", ".w"] };
                for suffix in &parts[..*count] {
                    self.add_column_names(&[path, suffix].concat(), part, names);
                }
            }
            Shape::Array(part, _) => self.add_column_names(&[path, "[]"].concat(), part, names),
            Shape::Struct(members) => {
                for (member, part) in members {
                    self.add_column_names(&[path, ".", names::original(member)].concat(), part, names);
                }
            }
        }
    }

    /// Charges for one more name, and says whether there is room for it.
    pub fn can_afford(&mut self, name: &str) -> bool {
        self.name_bytes = self.name_bytes.saturating_add(name.len() + size_of::<String>());
        self.name_bytes <= MAX_NAME_BYTES
    }
}

impl Translation<'_, '_> {
    /// Names the values that a variable or a parameter is given. A scalar that is a constant or a uniform has no value
    /// until it is used, and so gets no name.
    pub fn name_values(&mut self, variable: Id, layout: &Layout, scalars: &[Scalar]) {
        let columns = self.reader.column_names(variable, layout);
        for (slot, scalar) in layout.slots().iter().zip(scalars) {
            let (&Scalar::Value(value), Some(column)) = (scalar, columns.get(slot.column)) else { continue };
            if !self.reader.can_afford(column) {
                return;
            }
            let name =
                if slot.len > 1 { Variable::element_name(column, slot.element) } else { column.clone() };
            self.builder.name(value, name);
        }
    }
}
