//! The notes and the symbols by which a pixel is explained in the terms of its source.

use std::rc::Rc;

use screentone_ir::{Assignment, AssignmentKind, FunctionId, Home, Location, Note, Operand, Symbol};

use super::function::Translation;
use super::layout::{Layout, Shape};
use super::memory::Storage;
use super::naming::own_name;
use super::scalar::Scalar;
use super::{Id, Reader};
use crate::names;

const LETTERS: [&str; 4] = ["x", "y", "z", "w"];

/// One index of an access chain, and the layout that it indexes.
pub type Selector = (Rc<Layout>, Scalar);

impl Scalar {
    fn operand(self) -> Option<Operand> {
        match self {
            Self::Const(ty, bits) => Some(Operand::Const(ty, bits)),
            Self::Input(input) => Some(Operand::Input(input)),
            Self::Uniform(id, component) => Some(Operand::Uniform(id, component)),
            Self::Value(value) => Some(Operand::Value(value)),
            Self::Sampler(_) => None,
        }
    }
}

impl Translation<'_, '_> {
    /// Notes an index, unless it is a constant that is in range.
    pub fn note_index(&mut self, index: Scalar, len: usize) {
        let is_inside = matches!(index, Scalar::Const(_, bits) if (bits as usize) < len);
        if let Some(index) = index.operand().filter(|_| !is_inside) {
            self.builder.note(Note::Index { index, len: len as u32 });
        }
    }

    /// Notes a store to a variable, or to the part of it that `path` selects.
    pub fn note_store(&mut self, variable: Id, path: &[Selector], layout: &Layout, scalars: &[Scalar]) {
        let written = self.module.name(variable);
        let is_colour = names::original(written) == names::COLOUR;
        let Some(name) = own_name(written).or(is_colour.then_some("gl_FragColor")) else { return };
        let mut name = name.to_owned();
        let mut indices = Vec::new();
        for (whole, index) in path {
            match (&whole.shape, *index) {
                (Shape::Struct(members), Scalar::Const(_, at)) => {
                    name.extend([
                        ".",
                        members.get(at as usize).map_or("", |(member, _)| names::original(member)),
                    ]);
                }
                (_, Scalar::Const(_, at)) if whole.is_vector() && at < 4 => {
                    if self.extend_swizzle(&name, LETTERS[at as usize], scalars) {
                        return;
                    }
                    name.extend([".", LETTERS[at as usize]]);
                }
                _ => {
                    name += "[]";
                    indices.extend(index.operand());
                }
            }
        }
        self.note_value(AssignmentKind::Store, &name, &indices, layout, scalars);
    }

    /// glslang stores to a swizzle a component at a time. This adds one to the note of those before it, if there is one.
    fn extend_swizzle(&mut self, vector: &str, letter: &str, scalars: &[Scalar]) -> bool {
        let Some(Note::Assign(last)) = self.builder.last_note() else { return false };
        let letters = last.name.strip_prefix(vector).and_then(|rest| rest.strip_prefix('.'));
        let follows = letters.is_some_and(|letters| !letters.contains(letter));
        if follows {
            last.name += letter;
            last.parts.extend(scalars.iter().filter_map(|scalar| scalar.operand()));
        }
        follows
    }

    /// Notes a value. Each member of a struct has a note of its own.
    pub fn note_value(
        &mut self,
        kind: AssignmentKind,
        name: &str,
        indices: &[Operand],
        layout: &Layout,
        mut scalars: &[Scalar],
    ) {
        if self.builder.location().is_none() || !self.reader.can_afford(name) {
            return;
        }
        if let Shape::Struct(members) = &layout.shape {
            for (member, part) in members {
                let Some(own) = scalars.split_off(..part.scalars) else { return };
                self.note_value(kind, &[name, ".", names::original(member)].concat(), indices, part, own);
            }
            return;
        }
        let parts = scalars.iter().take(Assignment::MAX_PARTS).map(|scalar| scalar.operand()).collect();
        if let Some(parts) = parts {
            self.builder.note(Note::Assign(Assignment {
                kind,
                name: name.to_owned(),
                indices: indices.to_vec(),
                parts,
            }));
        }
    }
}

impl Reader<'_> {
    /// Adds the symbols of some variables, in the order of their ids, and leaves out those that the source does not have.
    pub fn add_symbols(
        &mut self,
        owner: Option<FunctionId>,
        mut variables: Vec<(Id, Storage, Option<Location>)>,
    ) {
        variables.sort_by_key(|&(id, ..)| id);
        for (id, storage, declared) in variables {
            let Some((name, layout)) = own_name(self.module.name(id)).zip(self.module.layout(id).ok()) else {
                continue;
            };
            let homes: Option<Vec<Home>> = match storage {
                Storage::Variables(variables) => {
                    Some(variables.iter().copied().map(Home::Variable).collect())
                }
                // Many functions may each have a copy of a large table.
                Storage::Fixed(_) if layout.scalars > Assignment::MAX_PARTS => None,
                Storage::Fixed(columns) => {
                    let operands = |elements: &[Scalar]| {
                        elements.iter().map(|scalar| scalar.operand()).collect::<Option<_>>()
                    };
                    columns.iter().map(|column| operands(&column.elements).map(Home::Fixed)).collect()
                }
            };
            if let Some(homes) = homes {
                let columns = self.column_names(id, layout).into_iter().zip(homes).collect();
                self.program.symbols.push(Symbol { name: name.to_owned(), owner, declared, columns });
            }
        }
    }
}
