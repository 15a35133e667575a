//! Statements that do not change which lanes run.

use screentone_ir::graph::{Range, Rate};
use screentone_ir::{Element, Expr, Input, Level, Lookup, Op, SamplerId, Type, Value, VariableId};

use super::claims::Site;
use super::detail::{Detail, is_separable};
use super::image::Image;
use super::lane::Lane;
use super::ops::{self, Argument};
use super::{Lowering, MAX_SELECTED_ELEMENTS, Storage, zero};
use crate::Frame;
use crate::kernel::Leaf;

impl<'k> Lowering<'k> {
    /// Sets a value. A product that is fused is left for the sum that uses it to work out.
    pub(super) fn define(&mut self, value: Value, expr: &Expr) {
        if self.analysis.function(self.call.function).fused[value.index()].is_none() {
            self.call.values[value.index()] = self.evaluate(expr, self.type_of(value));
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.program.functions[self.call.function.index()].types[value.index()]
    }

    fn evaluate(&self, expr: &Expr, ty: Type) -> Lane<'k> {
        let builder = self.builder;
        match *expr {
            Expr::Const(bits) if ty == Type::Bool => builder.lane(bits != 0),
            Expr::Const(bits) => builder.lane(bits),
            Expr::Input(input) => {
                // A helper beyond an odd edge lies one pixel outside.
                let position = Range::floats(0.0, (Frame::MAX_SIDE + 1) as f32, false);
                let side = Range::floats(1.0, Frame::MAX_SIDE as f32, false);
                match input {
                    Input::X => builder.word(Leaf::X, Rate::Column, position),
                    Input::Y => builder.word(Leaf::Y, Rate::Row, position),
                    Input::Width => builder.word(Leaf::Word(0), Rate::Frame, side),
                    Input::Height => builder.word(Leaf::Word(1), Rate::Frame, side),
                }
            }
            Expr::Uniform(id, component) => {
                let bounds = self.program.uniforms[id.index()].bounds;
                let range = bounds.map_or(Range::ANY, |(low, high)| Range::floats(low, high, false));
                let word = Leaf::Word(self.uniform_words[id.index()] + component);
                from_word(builder.word(word, Rate::Frame, range), ty)
            }
            Expr::Load(variable, element) => self.load(variable, element),
            Expr::Table(table, index) => {
                let words = &self.program.tables[table.index()].words;
                let index = self.clamped(index, words.len() as u32);
                let word = if words.len() <= 16 {
                    index.pick_among(words)
                } else {
                    index.gather(&self.tables[table.index()])
                };
                from_word(word, ty)
            }
            Expr::TextureSide(sampler, axis, level) => self.texture_side(sampler, axis.into(), level),
            Expr::Op(op, ref operands) => self.operate(op, operands),
        }
    }

    fn operate(&self, op: Op, operands: &[Value]) -> Lane<'k> {
        let facts = self.analysis.function(self.call.function);
        if let Some((is_product_first, terms)) = facts.fusion(operands) {
            return multiply_and_add(op, is_product_first, terms.map(|term| self.value(term)));
        }
        let arguments: [Argument; 3] = std::array::from_fn(|i| {
            let operand = operands[i.min(operands.len() - 1)];
            Argument { lane: self.value(operand), written: facts.written[operand.index()] }
        });
        ops::expand(op, self.type_of(operands[0]), arguments, self.mask)
    }

    fn clamped(&self, index: Value, len: u32) -> Lane<'k> {
        let natural = if self.type_of(index) == Type::I32 {
            self.value(index).max_signed(0)
        } else {
            self.value(index)
        };
        natural.min_unsigned(len - 1)
    }

    fn position(&self, variable: VariableId, element: Element) -> Lane<'k> {
        match element {
            Element::At(at) => self.builder.lane(at),
            Element::Indexed(index) => self.clamped(index, self.program.variables[variable.index()].len),
        }
    }

    fn load(&self, id: VariableId, element: Element) -> Lane<'k> {
        let variable = &self.program.variables[id.index()];
        let index = self.position(id, element);
        match (self.storage[id.index()], index.bits()) {
            (Storage::Memory(array), _) => from_word(self.builder.access(array, index, None), variable.ty),
            (Storage::Cells(first), Some(at)) => self.read(first + at as usize),
            (Storage::Cells(first), None) => {
                let elements: Vec<Lane> =
                    (first..).take(variable.len as usize).map(|cell| self.read(cell)).collect();
                let is_fixed = |lane: &Lane| lane.facts().rate == Rate::Frame;
                let is_shared = elements.iter().all(is_fixed);
                // A chain of selects is short enough, or else is run only once a frame.
                if variable.len <= MAX_SELECTED_ELEMENTS || (is_shared && is_fixed(&index)) {
                    let later = (1u32..).zip(&elements[1..]);
                    return later
                        .fold(elements[0], |found, (at, &element)| index.int_eq(at).select(element, found));
                }
                if is_shared {
                    let words: Vec<Lane> =
                        elements.iter().map(|&element| to_word(element, variable.ty)).collect();
                    return from_word(index.gather_list(&words), variable.ty);
                }
                // The program is lowered again with this array in memory.
                self.misplaced.borrow_mut().insert(id);
                self.builder.unknown(elements[0], Rate::Pixel)
            }
        }
    }

    pub(super) fn store(&mut self, id: VariableId, element: Element, value: Lane<'k>) {
        let variable = &self.program.variables[id.index()];
        let index = self.position(id, element);
        match (self.storage[id.index()], index.bits()) {
            (Storage::Memory(array), _) => {
                let word = to_word(value, variable.ty);
                let kept = self.builder.access(array, index, None);
                self.builder.access(array, index, Some(self.mask.select(word, kept)));
            }
            (Storage::Cells(first), Some(at)) => self.write(first + at as usize, value),
            (Storage::Cells(_), None) if variable.len > MAX_SELECTED_ELEMENTS => {
                self.misplaced.get_mut().insert(id);
            }
            (Storage::Cells(first), None) => {
                for at in 0..variable.len {
                    let cell = first + at as usize;
                    self.write(cell, index.int_eq(at).select(value, self.read(cell)));
                }
            }
        }
    }

    /// Zeroes a variable as its life begins. One in cells is zero already: its scope undid every write.
    pub(super) fn clear(&mut self, id: VariableId) {
        if let Storage::Memory(array) = self.storage[id.index()] {
            for at in 0..=array.last {
                self.builder.access(array, self.builder.lane(at), Some(zero(self.builder, Type::U32)));
            }
        }
    }

    fn texture_side(&self, sampler: SamplerId, axis: usize, level: Value) -> Lane<'k> {
        let image = self.images[sampler.index()].as_ref();
        image.map_or(self.builder.lane(1), |image| image.side(axis, self.value(level)))
    }

    /// `first_result` tells the statement from the others that sample.
    pub(super) fn sample(&self, sampler: SamplerId, lookup: &Lookup, first_result: Value) -> [Lane<'k>; 4] {
        let Some(image) = &self.images[sampler.index()] else {
            return [0.0, 0.0, 0.0, 1.0].map(|channel: f32| self.builder.lane(channel));
        };
        let site =
            Site { ledger: &self.ledger, number: self.analysis.sites[&(self.call.function, first_result)] };
        look_up(image, site, lookup, |value| self.value(value), self.mask)
    }
}

/// Adds the product of the first two terms to the third, or subtracts one from the other, and rounds once.
pub fn multiply_and_add(op: Op, is_product_first: bool, [a, b, other]: [Lane<'_>; 3]) -> Lane<'_> {
    match op {
        Op::Add => a.mul_add(b, other),
        _ if is_product_first => a.mul_sub(b, other),
        _ => a.neg_mul_add(b, other),
    }
}

/// Reads an image in the `active` lanes. `lane` gives each of the lookup's operands.
pub fn look_up<'k>(
    image: &Image,
    site: Site<'_, 'k>,
    lookup: &Lookup,
    lane: impl Fn(Value) -> Lane<'k>,
    active: Lane<'k>,
) -> [Lane<'k>; 4] {
    let lanes = |values: &[Value]| values.iter().map(|&value| lane(value)).collect::<Vec<_>>();
    let (Lookup::Texel { xy: coordinates, .. } | Lookup::Filtered { uv: coordinates, .. }) = lookup;
    let uv = lanes(coordinates);
    site.ledger.samples.update(|count| count + u32::from(is_separable(&uv)));
    match lookup {
        Lookup::Texel { level, .. } => image.fetch(site, &uv, lane(*level), active),
        Lookup::Filtered { level, offset, .. } => {
            let detail = image.filter.needs_detail().then(|| match level {
                Level::Exact(level) => Detail::exactly(lane(*level)),
                Level::Gradient { dx, dy } => image.detail(&uv, [lanes(dx), lanes(dy)]),
                Level::Implicit { bias: None } => image.implicit_detail(&uv, active),
                Level::Implicit { bias: Some(bias) } => {
                    image.implicit_detail(&uv, active).biased(lane(*bias))
                }
            });
            image.sample(site, &uv, detail, *offset, active)
        }
    }
}

fn to_word(value: Lane, ty: Type) -> Lane {
    if ty == Type::Bool { value.select(1, 0) } else { value }
}

fn from_word(word: Lane, ty: Type) -> Lane {
    if ty == Type::Bool { !word.int_eq(0) } else { word }
}
