//! SPIR-V types, seen as lists of scalars.

use std::rc::Rc;

use screentone_ir::Type;

/// The type of one scalar of a flattened value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Number(Type),
    /// A sampler, with its type as GLSL spells it.
    Sampler(&'static str),
}

impl Leaf {
    /// A sampler that is not known until run time is held as its index.
    pub fn held_as(self) -> Type {
        if let Self::Number(ty) = self { ty } else { Type::I32 }
    }
}

#[derive(Debug)]
pub enum Shape {
    Leaf(Leaf),
    /// A vector of scalars, or a matrix of column vectors.
    Row(Rc<Layout>, usize),
    Array(Rc<Layout>, usize),
    /// `void` is one with no members.
    Struct(Vec<(String, Rc<Layout>)>),
}

/// A value is its scalars, in the order of the source. A variable is a set of *columns*: one for each
/// scalar that can be named without an array index, as long as the arrays around that scalar together.
/// So an array of `vec3` is three arrays of floats, and one index serves them all.
#[derive(Debug)]
pub struct Layout {
    pub shape: Shape,
    /// How many scalars it has. This and `columns` saturate, since a type can be far too large to use.
    pub scalars: usize,
    pub columns: usize,
    /// How deeply arrays and structs nest in it.
    pub depth: u32,
}

impl Layout {
    pub fn new(shape: Shape) -> Rc<Self> {
        let (scalars, columns, depth) = match &shape {
            Shape::Leaf(_) => (1, 1, 0),
            Shape::Row(part, count) => (part.scalars * count, part.columns * count, part.depth),
            Shape::Array(part, len) => (part.scalars.saturating_mul(*len), part.columns, part.depth + 1),
            Shape::Struct(members) => {
                let parts = || members.iter().map(|(_, part)| part);
                let scalars = parts().map(|part| part.scalars).fold(0, usize::saturating_add);
                let columns = parts().map(|part| part.columns).fold(0, usize::saturating_add);
                let depth = parts().map(|part| part.depth + 1).max().unwrap_or(0);
                (scalars, columns, depth)
            }
        };
        Rc::new(Self { shape, scalars, columns, depth })
    }

    /// Returns a part, with how many scalars and columns come before it. An index past the end means the last.
    pub fn part(&self, index: usize) -> Option<(&Rc<Layout>, usize, usize)> {
        match &self.shape {
            Shape::Leaf(_) => None,
            Shape::Row(part, count) => {
                Some((part, index.min(count - 1) * part.scalars, index.min(count - 1) * part.columns))
            }
            Shape::Array(part, len) => Some((part, index.min(len - 1) * part.scalars, 0)),
            Shape::Struct(members) => {
                let earlier = members.get(..index)?.iter().map(|(_, part)| part);
                let scalars = earlier.clone().map(|part| part.scalars).sum();
                Some((&members.get(index)?.1, scalars, earlier.map(|part| part.columns).sum()))
            }
        }
    }

    /// Where each scalar lies among the columns, in order.
    pub fn slots(&self) -> Vec<Slot> {
        let mut slots = Vec::with_capacity(self.scalars);
        self.add_slots(0, 0, 1, &mut slots);
        slots
    }

    fn add_slots(&self, mut column: usize, element: usize, len: usize, slots: &mut Vec<Slot>) {
        let mut in_turn = |part: &Layout| {
            part.add_slots(column, element, len, slots);
            column += part.columns;
        };
        match &self.shape {
            Shape::Row(part, count) => {
                for _ in 0..*count {
                    in_turn(part);
                }
            }
            Shape::Struct(members) => {
                for (_, part) in members {
                    in_turn(part);
                }
            }
            Shape::Array(part, count) => {
                for at in 0..*count {
                    part.add_slots(column, element * count + at, len * count, slots);
                }
            }
            Shape::Leaf(leaf) => slots.push(Slot { leaf: *leaf, column, element, len }),
        }
    }

    /// The type of the first scalar.
    pub fn leaf(&self) -> Option<Leaf> {
        match self.shape {
            Shape::Leaf(leaf) => Some(leaf),
            _ => self.part(0)?.0.leaf(),
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Leaf(Leaf::Number(_)))
    }

    pub fn is_vector(&self) -> bool {
        matches!(&self.shape, Shape::Row(part, _) if part.is_number())
    }

    /// Counts the rows of a matrix, or the components of a vector.
    pub fn rows(&self) -> usize {
        match &self.shape {
            Shape::Row(column, _) if column.scalars > 1 => column.scalars,
            _ => self.scalars,
        }
    }

    /// The type as GLSL spells it. It is `None` if it holds a struct or a sampler.
    pub fn plain_name(&self) -> Option<String> {
        let Leaf::Number(ty) = self.leaf()? else { return None };
        let (scalar, prefix) = match ty {
            Type::F32 => ("float", ""),
            Type::I32 => ("int", "i"),
            Type::U32 => ("uint", "u"),
            Type::Bool => ("bool", "b"),
        };
        Some(match &self.shape {
            Shape::Leaf(_) => scalar.to_owned(),
            Shape::Row(part, count) if part.scalars == 1 => format!("{prefix}vec{count}"),
            Shape::Row(part, count) if part.scalars == *count => format!("mat{count}"),
            Shape::Row(part, count) => format!("mat{count}x{}", part.scalars),
            Shape::Array(part, len) => format!("{}[{len}]", part.plain_name()?),
            Shape::Struct(_) => return None,
        })
    }
}

/// The place of a scalar in a variable.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub leaf: Leaf,
    pub column: usize,
    pub element: usize,
    /// The length of its column.
    pub len: usize,
}
