//! A list of statements, and where each came from.

use std::ops::{Deref, DerefMut};

use crate::{Location, Stmt};

/// Statements that run in order. It derefs to a slice of them.
///
/// Their locations are kept beside them, not in them, so a pass that has no use for locations never sees one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block(Box<Lists>);

/// The two lists have the same length. They are boxed because an `if` has two blocks, and would otherwise double the
/// size of every statement.
#[derive(Clone, Debug, Default, PartialEq)]
struct Lists {
    statements: Vec<Stmt>,
    locations: Vec<Option<Location>>,
}

impl Block {
    /// An empty block.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a statement.
    pub fn push(&mut self, stmt: Stmt, location: Option<Location>) {
        self.0.statements.push(stmt);
        self.0.locations.push(location);
    }

    /// Removes the last statement.
    pub fn pop(&mut self) -> Option<Stmt> {
        self.0.locations.pop();
        self.0.statements.pop()
    }

    /// Each statement with its location. One that the front end added itself has none.
    pub fn located(&self) -> impl Iterator<Item = (&Stmt, Option<Location>)> {
        self.0.statements.iter().zip(self.0.locations.iter().copied())
    }

    /// Takes it apart into each statement with its location.
    pub fn into_located(self) -> impl Iterator<Item = (Stmt, Option<Location>)> {
        let Lists { statements, locations } = *self.0;
        statements.into_iter().zip(locations)
    }

    /// The location of the statement at an index.
    pub fn location(&self, index: usize) -> Option<Location> {
        self.0.locations[index]
    }
}

/// None of the statements has a location.
impl From<Vec<Stmt>> for Block {
    fn from(statements: Vec<Stmt>) -> Self {
        let locations = vec![None; statements.len()];
        Self(Box::new(Lists { statements, locations }))
    }
}

impl FromIterator<(Stmt, Option<Location>)> for Block {
    fn from_iter<I: IntoIterator<Item = (Stmt, Option<Location>)>>(located: I) -> Self {
        let (statements, locations) = located.into_iter().unzip();
        Self(Box::new(Lists { statements, locations }))
    }
}

impl Deref for Block {
    type Target = [Stmt];

    fn deref(&self) -> &[Stmt] {
        &self.0.statements
    }
}

impl DerefMut for Block {
    fn deref_mut(&mut self) -> &mut [Stmt] {
        &mut self.0.statements
    }
}

impl<'a> IntoIterator for &'a Block {
    type Item = &'a Stmt;
    type IntoIter = std::slice::Iter<'a, Stmt>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a> IntoIterator for &'a mut Block {
    type Item = &'a mut Stmt;
    type IntoIter = std::slice::IterMut<'a, Stmt>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
