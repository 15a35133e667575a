//! A list of statements, and where each came from.

use std::ops::{Deref, DerefMut};

use crate::{Expr, Location, Note, Stmt};

/// Statements that run in order. It derefs to a slice of them.
///
/// Their locations and notes are kept beside them, not in them, so a pass that has no use for those never sees one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block(Box<Lists>);

/// The first two lists have the same length. They are boxed because an `if` has two blocks, and would otherwise double the
/// size of every statement.
#[derive(Clone, Debug, Default, PartialEq)]
struct Lists {
    statements: Vec<Stmt>,
    locations: Vec<Option<Location>>,
    /// Each has the number of statements that come before it.
    notes: Vec<(usize, Note, Location)>,
}

/// One of the things in a block.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Item<'a> {
    Stmt(&'a Stmt),
    Note(&'a Note),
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

    /// Appends a note.
    pub fn note(&mut self, note: Note, location: Location) {
        self.0.notes.push((self.0.statements.len(), note, location));
    }

    /// The note that was appended last, if it has this location.
    pub fn last_note_at(&mut self, location: Location) -> Option<&mut Note> {
        self.0.notes.last_mut().filter(|(.., own)| *own == location).map(|(_, note, _)| note)
    }

    /// Its statements and its notes, in order, each with its location.
    pub fn items(&self) -> impl Iterator<Item = (Item<'_>, Option<Location>)> {
        let mut notes = self.0.notes.iter().peekable();
        let mut statements = self.located().enumerate().peekable();
        std::iter::from_fn(move || {
            let next = statements.peek().map_or(usize::MAX, |&(index, _)| index);
            match notes.next_if(|&&(before, ..)| before <= next) {
                Some((_, note, location)) => Some((Item::Note(note), Some(*location))),
                None => statements.next().map(|(_, (stmt, location))| (Item::Stmt(stmt), location)),
            }
        })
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
        let Lists { statements, locations, .. } = *self.0;
        statements.into_iter().zip(locations)
    }

    /// Lets `rewrite` change the expression of each [`Stmt::Let`], at any depth. It is also given what comes before that
    /// statement in its block, and may add to it. The notes are dropped.
    pub fn rewrite_lets(&mut self, rewrite: &mut impl FnMut(&mut Expr, &mut Self)) {
        for (mut stmt, location) in std::mem::take(self).into_located() {
            match &mut stmt {
                Stmt::Let(_, expr) => rewrite(expr, self),
                Stmt::If { then, otherwise, .. } => {
                    then.rewrite_lets(rewrite);
                    otherwise.rewrite_lets(rewrite);
                }
                Stmt::Loop(repeat) => {
                    for inner in [&mut repeat.test, &mut repeat.body, &mut repeat.step] {
                        inner.rewrite_lets(rewrite);
                    }
                }
                Stmt::Breakable(inner) => inner.rewrite_lets(rewrite),
                _ => {}
            }
            self.push(stmt, location);
        }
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
        Self(Box::new(Lists { statements, locations, notes: Vec::new() }))
    }
}

impl FromIterator<(Stmt, Option<Location>)> for Block {
    fn from_iter<I: IntoIterator<Item = (Stmt, Option<Location>)>>(located: I) -> Self {
        let (statements, locations) = located.into_iter().unzip();
        Self(Box::new(Lists { statements, locations, notes: Vec::new() }))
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
