//! Variables, pointers into them, loads and stores.

use std::rc::Rc;

use screentone_ir::{
    AssignmentKind, Element, Expr, Invalid, Note, Op, Stmt, Table, TableId, Type, Valid, Variable, VariableId,
};

use super::function::Translation;
use super::layout::{Layout, Shape, Slot};
use super::naming::own_name;
use super::notes::Selector;
use super::scalar::{Scalar, Scalars};
use super::{Id, Reader, Result, ensure, unexpected};
use crate::names;

/// What a variable has become. Both kinds have an entry for each column of its [`Layout`].
#[derive(Clone)]
pub enum Storage {
    Variables(Rc<[VariableId]>),
    /// It never changes, so it is just its value. This is what turns constant arrays into tables.
    Fixed(Rc<[Column]>),
}

/// One column of a variable that never changes, and its table once a run-time index has needed one.
pub struct Column {
    pub elements: Vec<Scalar>,
    table: std::cell::Cell<Option<TableId>>,
}

impl Storage {
    pub fn fixed(layout: &Layout, scalars: &[Scalar]) -> Self {
        let mut columns = vec![Vec::new(); layout.columns];
        for (slot, &scalar) in layout.slots().iter().zip(scalars) {
            columns[slot.column].push(scalar);
        }
        Self::Fixed(columns.into_iter().map(|elements| Column { elements, table: None.into() }).collect())
    }
}

/// Which of the arrays' elements a pointer is in.
#[derive(Clone, Copy)]
enum Index {
    At(usize),
    /// It has yet to be clamped below this length.
    Chosen(Scalar, usize),
}

/// A variable, or the part of one that an access chain leads to.
#[derive(Clone)]
pub struct Pointer {
    variable: Id,
    layout: Rc<Layout>,
    /// The indices that lead to it. There are none if it is the whole variable.
    path: Vec<Selector>,
    index: Index,
    /// Its first column; after a run-time index into a vector or matrix, each that it may be.
    columns: Vec<usize>,
    /// If there are several, when each is the one.
    conditions: Vec<Scalar>,
}

impl Pointer {
    /// How many scalars it points at.
    pub fn scalars(&self) -> usize {
        self.layout.scalars
    }
}

impl Reader<'_> {
    /// Makes a variable of the program for each column of one of SPIR-V's. Whoever makes them for a function sets their
    /// owner.
    fn allocate(&mut self, variable: Id) -> Result<Rc<[VariableId]>> {
        let layout = self.module.layout(variable)?;
        let firsts: Vec<Slot> = layout.slots().into_iter().filter(|slot| slot.element == 0).collect();
        self.array_bytes +=
            firsts.iter().filter(|slot| slot.len > 1).map(|slot| 4 * slot.len as u64).sum::<u64>();
        if self.array_bytes > Valid::MAX_ARRAY_BYTES {
            return Err(Invalid::ArraysTooLarge(self.array_bytes));
        }
        self.spend(layout.scalars)?;
        let first = self.program.variables.len() as u32;
        let mut names = self.column_names(variable, layout).into_iter();
        let variables = &mut self.program.variables;
        variables.extend(firsts.iter().map(|slot| Variable {
            name: names.next().unwrap_or_default(),
            ty: slot.leaf.held_as(),
            len: slot.len as u32,
            owner: None,
        }));
        Ok((first..variables.len() as u32).map(VariableId).collect())
    }
}

impl Translation<'_, '_> {
    fn pointer(&self, id: Id) -> Result<Pointer> {
        if let Some(pointer) = self.pointers.get(&id) {
            return Ok(pointer.clone());
        }
        let layout = self.module.layout(id)?.clone();
        Ok(Pointer {
            variable: id,
            layout,
            path: Vec::new(),
            index: Index::At(0),
            columns: vec![0],
            conditions: Vec::new(),
        })
    }

    /// Follows indices from a pointer to one of its parts. An index into an array moves along the columns, and any
    /// other picks among them.
    pub fn access_chain(&mut self, base: Id, indices: impl Iterator<Item = Id>) -> Result<Pointer> {
        let mut pointer = self.pointer(base)?;
        for index in indices {
            let index = self.scalar(index)?;
            let layout = pointer.layout.clone();
            let known = match index {
                Scalar::Const(Type::I32, bits) => Some((bits as i32).max(0) as usize),
                Scalar::Const(_, bits) => Some(bits as usize),
                _ => None,
            };
            let (part, _, columns_before) =
                layout.part(known.unwrap_or(0)).ok_or_else(|| unexpected(base))?;
            if let Shape::Array(_, len) | Shape::Row(_, len) = layout.shape {
                self.note_index(index, len);
            }
            pointer.path.push((layout.clone(), index));
            match (&layout.shape, known) {
                (&Shape::Array(_, len), _) => {
                    let inner = known.map_or(Index::Chosen(index, len), |at| Index::At(at.min(len - 1)));
                    pointer.index = self.nest(pointer.index, len, inner);
                }
                (&Shape::Row(_, count), None) => {
                    let positions = self.positions(index, count);
                    let earlier = std::mem::take(&mut pointer.conditions);
                    pointer.conditions = if earlier.is_empty() {
                        positions
                    } else {
                        earlier
                            .iter()
                            .flat_map(|&outer| self.each(Op::And, &[&[outer], &positions]))
                            .collect()
                    };
                    let spread = |&first| (0..count).map(move |at| first + at * part.columns);
                    pointer.columns = pointer.columns.iter().flat_map(spread).collect();
                }
                _ => {
                    for column in &mut pointer.columns {
                        *column += columns_before;
                    }
                }
            }
            pointer.layout = part.clone();
        }
        Ok(pointer)
    }

    /// Computes the index `outer * len + inner`, with each clamped to its own array.
    fn nest(&mut self, outer: Index, len: usize, inner: Index) -> Index {
        let mut clamped = |index| match index {
            Index::At(at) => Scalar::from(at as i32),
            Index::Chosen(index, len) => self.clamp_index(index, len),
        };
        match (outer, inner) {
            (Index::At(outer), Index::At(inner)) => Index::At(outer * len + inner),
            (Index::At(0), _) => inner,
            (_, Index::At(_)) if len == 1 => outer,
            _ => {
                let outer = clamped(outer);
                let inner = clamped(inner);
                let start = self.binary(Op::Mul, outer, len as i32);
                Index::Chosen(self.binary(Op::Add, start, inner), i32::MAX as usize)
            }
        }
    }

    /// The program clamps an index to its column, which may be longer than the array that it is for.
    fn element(&mut self, index: Index, column_len: usize) -> Element {
        match index {
            Index::At(at) => Element::At(at as u32),
            Index::Chosen(index, len) => {
                let index = if len < column_len { self.clamp_index(index, len) } else { index };
                Element::Indexed(self.value(index))
            }
        }
    }

    /// Returns what a variable has become, and allocates it on its first use.
    fn storage(&mut self, variable: Id) -> Result<Storage> {
        if let Some(storage) = self.locals.get(&variable).or_else(|| self.reader.globals.get(&variable)) {
            return Ok(storage.clone());
        }
        let variables = self.reader.allocate(variable)?;
        let storage = Storage::Variables(variables.clone());
        if self.reader.private.contains(&variable) {
            self.reader.globals.insert(variable, storage.clone());
        } else {
            self.owned.extend_from_slice(&variables);
            self.locals.insert(variable, storage.clone());
        }
        Ok(storage)
    }

    fn read(&mut self, storage: &Storage, column: usize, index: Index) -> Scalar {
        match (storage, index) {
            (Storage::Variables(variables), _) => {
                let Variable { ty, len, .. } = self.reader.program.variables[variables[column].index()];
                let element = self.element(index, len as usize);
                Scalar::Value(self.builder.define(ty, Expr::Load(variables[column], element)))
            }
            (Storage::Fixed(columns), Index::At(at)) => columns[column].elements[at],
            (Storage::Fixed(columns), Index::Chosen(chosen, len)) => {
                let elements = &columns[column].elements;
                match (self.table(&columns[column]), self.element(index, elements.len())) {
                    (Some(table), Element::Indexed(index)) => Scalar::Value(
                        self.builder.define(self.type_of(elements[0]), Expr::Table(table, index)),
                    ),
                    _ => {
                        let positions = self.positions(chosen, len.min(elements.len()));
                        self.choose(&positions, elements)
                    }
                }
            }
        }
    }

    /// Returns the table of a column, unless some element of it is not a constant.
    fn table(&mut self, column: &Column) -> Option<TableId> {
        if column.table.get().is_none() {
            let word = |scalar: &Scalar| if let Scalar::Const(_, bits) = scalar { Some(*bits) } else { None };
            let words = column.elements.iter().map(word).collect::<Option<_>>()?;
            let table = Table { ty: self.type_of(column.elements[0]), words };
            column.table.set(Some(TableId(self.reader.program.tables.len() as u32)));
            self.reader.program.tables.push(table);
        }
        column.table.get()
    }

    pub fn load(&mut self, id: Id) -> Result<Scalars> {
        let pointer = self.pointer(id)?;
        if names::is_unset(self.module.name(id)) || self.module.is_argument(id) {
            return Ok(self.values.get(&id).cloned().unwrap_or_else(|| Scalar::zeros(&pointer.layout)));
        }
        let storage = self.storage(pointer.variable)?;
        let load = |slot: Slot| {
            let index = self.nest(pointer.index, slot.len, Index::At(slot.element));
            let choices: Vec<_> =
                pointer.columns.iter().map(|first| self.read(&storage, first + slot.column, index)).collect();
            // A run-time index into what is not a table takes operations for every element, for each scalar.
            self.reader.spend(0)?;
            Ok(self.choose(&pointer.conditions, &choices))
        };
        pointer.layout.slots().into_iter().map(load).collect()
    }

    /// Stores the value `source`.
    pub fn assign(&mut self, id: Id, source: Id) -> Result<()> {
        // Each local has an initialiser, so the first store to one is its declaration.
        self.declarations.entry(id).or_insert(self.builder.location());
        if self.unset.contains(&source) {
            return self.leave_unset(id);
        }
        let scalars = self.operand(source)?;
        let layout = self.module.layout(id)?;
        let is_own_constant =
            self.module.constants.contains_key(&source) && Rc::ptr_eq(layout, self.module.layout(source)?);
        if !is_own_constant || !self.never_changes(id, &scalars)? {
            return self.store(id, scalars);
        }
        // glslang copies a constant array wherever it is indexed. All those copies share one table.
        let shared = self.reader.constants.entry(source).or_insert_with(|| Storage::fixed(layout, &scalars));
        let shared = shared.clone();
        self.fix(id, shared);
        self.note_store(id, &[], layout, &scalars);
        Ok(())
    }

    /// Declares a local that has no initialiser. Outside loops that runs once, and the variable is zero already.
    fn leave_unset(&mut self, id: Id) -> Result<()> {
        if self.loops == 0 {
            return Ok(());
        }
        let Storage::Variables(variables) = self.storage(id)? else { return Err(unexpected(id)) };
        self.write(id, &self.pointer(id)?, Scalar::zeros(self.module.layout(id)?))?;
        self.builder.note(Note::Unset(variables.to_vec()));
        Ok(())
    }

    pub fn store(&mut self, id: Id, scalars: Scalars) -> Result<()> {
        let pointer = self.pointer(id)?;
        self.write(id, &pointer, scalars.clone())?;
        self.note_store(pointer.variable, &pointer.path, &pointer.layout, &scalars);
        Ok(())
    }

    fn write(&mut self, id: Id, pointer: &Pointer, scalars: Scalars) -> Result<()> {
        ensure(scalars.len() == pointer.scalars(), id)?;
        self.reader.spend(scalars.len())?;
        if self.module.is_argument(id) {
            self.values.insert(id, scalars);
            return Ok(());
        }
        if self.never_changes(id, &scalars)? {
            self.name_values(id, &pointer.layout, &scalars);
            self.fix(id, Storage::fixed(&pointer.layout, &scalars));
            return Ok(());
        }
        let storage = self.storage(pointer.variable)?;
        let Storage::Variables(variables) = &storage else { return Err(unexpected(id)) };
        for (slot, &scalar) in pointer.layout.slots().into_iter().zip(scalars.iter()) {
            let index = self.nest(pointer.index, slot.len, Index::At(slot.element));
            for (choice, column) in pointer.columns.iter().map(|first| first + slot.column).enumerate() {
                let scalar = match pointer.conditions.get(choice) {
                    Some(&condition) => {
                        let kept = self.read(&storage, column, index);
                        self.op(Op::Select, &[condition, scalar, kept])
                    }
                    None => scalar,
                };
                let variable = variables[column];
                let value = self.value(scalar);
                let element =
                    self.element(index, self.reader.program.variables[variable.index()].len as usize);
                self.builder.push(Stmt::Store { variable, element, value });
            }
        }
        Ok(())
    }

    /// Whether this is the one store to a variable, and every load will come after it. Each local is
    /// given an initialiser before glslang sees it, so a lone store to a local is that.
    fn never_changes(&self, id: Id, scalars: &[Scalar]) -> Result<bool> {
        let usage = self.module.usage(id);
        let is_new = !self.locals.contains_key(&id) && !self.reader.globals.contains_key(&id);
        if usage.writes != 1 || !is_new || !self.pointer(id)?.path.is_empty() || self.module.is_argument(id) {
            return Ok(false);
        }
        let is_computed = || scalars.iter().any(|scalar| matches!(scalar, Scalar::Value(_)));
        Ok(if self.reader.private.contains(&id) {
            self.reader.nesting == super::MAIN_NESTING && self.is_unconditional && !is_computed()
        } else {
            self.values_outlast_scope && !(usage.indexed && is_computed())
        })
    }

    /// Records the storage of a variable that never changes.
    fn fix(&mut self, id: Id, storage: Storage) {
        let home =
            if self.reader.private.contains(&id) { &mut self.reader.globals } else { &mut self.locals };
        home.insert(id, storage);
    }

    /// Gives a parameter its argument.
    pub fn bind(&mut self, id: Id, scalars: Scalars) -> Result<()> {
        let usage = self.module.usage(id);
        // One that is passed by value is used with no load.
        self.values.insert(id, scalars.clone());
        self.name_values(id, self.module.layout(id)?, &scalars);
        if let Some(name) = own_name(self.module.name(id)) {
            self.note_value(AssignmentKind::Argument, name, &[], self.module.layout(id)?, &scalars);
        }
        let holds_sampler = || scalars.iter().any(|scalar| matches!(scalar, Scalar::Sampler(_)));
        if usage.writes == 0 && (!usage.indexed || holds_sampler()) {
            self.fix(id, Storage::fixed(self.module.layout(id)?, &scalars));
            return Ok(());
        }
        self.unbound(id)?;
        self.write(id, &self.pointer(id)?, scalars)
    }

    /// Starts a parameter at zero.
    pub fn unbound(&mut self, id: Id) -> Result<()> {
        self.storage(id).map(drop)
    }
}
