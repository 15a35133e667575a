//! Tracks the values of variables under if-conversion, where only some lanes of a vector are running.
//!
//! A cell has two values. `active` is right in the lanes that are running now; reads use it, so a loop
//! counter stays a plain constant or a plain sum. `full` is right in every lane that entered the
//! innermost scope, and takes over where lanes come together again. Most `full` values are never used,
//! and vanish as dead code.

use super::flow::MAX_TARGETS;
use super::lane::Lane;

/// The index of a cell, which holds one scalar variable.
pub type Cell = usize;

/// The value in a cell. `None` stands for a value that no lane will read, which saves selecting it.
pub type Content<'k> = Option<Lane<'k>>;

#[derive(Clone, Copy)]
pub struct State<'k> {
    pub active: Content<'k>,
    pub full: Content<'k>,
}

#[derive(Clone, Copy)]
struct Entry<'k> {
    state: State<'k>,
    /// How many scopes were open when it was last written.
    depth: usize,
}

struct Scope<'k> {
    /// The lanes that entered the scope. It is `None` for a loop, whose later iterations run fewer lanes than entered.
    lanes: Option<Lane<'k>>,
    /// The state that each written cell had before the scope.
    saved: Vec<(Cell, Entry<'k>)>,
}

/// The cells and the stack of open scopes. Closing a scope takes time in proportion to what it wrote, not to the
/// number of cells.
#[derive(Default)]
pub struct Cells<'k> {
    entries: Vec<Entry<'k>>,
    scopes: Vec<Scope<'k>>,
}

impl<'k> Cells<'k> {
    /// Adds `count` cells and returns the first.
    pub fn add(&mut self, count: usize, content: Content<'k>) -> Cell {
        let first = self.entries.len();
        self.entries
            .resize(first + count, Entry { state: State { active: content, full: content }, depth: 0 });
        first
    }

    pub fn read(&self, cell: Cell) -> Content<'k> {
        self.entries[cell].state.active
    }

    pub fn open(&mut self, lanes: Option<Lane<'k>>) {
        self.scopes.push(Scope { lanes, saved: Vec::new() });
    }

    /// Undoes the scope's writes and returns them, in order of cell.
    pub fn close(&mut self) -> Vec<(Cell, State<'k>)> {
        let mut saved = self.scopes.pop().expect("close follows open").saved;
        saved.sort_unstable_by_key(|&(cell, _)| cell);
        let restore =
            |(cell, before)| (cell, std::mem::replace::<Entry>(&mut self.entries[cell], before).state);
        saved.into_iter().map(restore).collect()
    }

    /// Gives `lanes` the value `new.full`, and the lanes that go on running `new.active`.
    pub fn update(&mut self, cell: Cell, lanes: Lane<'k>, new: State<'k>) {
        let all = self.scopes.last().and_then(|scope| scope.lanes).is_some_and(|all| all.is(lanes));
        let state = self.touch(cell);
        let full = match (new.full, state.active, state.full) {
            _ if all => new.full,
            // A running lane has not left, so its flag is clear.
            (Some(left), _, Some(before)) if cell < MAX_TARGETS => Some(before | (lanes & left)),
            // The two values agree in the running lanes. So if only some of those change, one select does.
            (Some(new), Some(active), Some(full)) if let Some((changed, value)) = new.change_from(active) => {
                Some((lanes & changed).select(value, full))
            }
            _ => choose(lanes, new.full, state.full),
        };
        *state = State { active: new.active, full };
    }

    pub fn write(&mut self, cell: Cell, lanes: Lane<'k>, content: Content<'k>) {
        self.update(cell, lanes, State { active: content, full: content });
    }

    /// Returns a cell's state for writing. At its first write in the innermost scope, the old state is saved.
    pub fn touch(&mut self, cell: Cell) -> &mut State<'k> {
        let depth = self.scopes.len();
        let entry = &mut self.entries[cell];
        if entry.depth != depth
            && let Some(scope) = self.scopes.last_mut()
        {
            scope.saved.push((cell, *entry));
            entry.depth = depth;
            entry.state.full = entry.state.active;
        }
        &mut entry.state
    }
}

/// Selects between two contents. If no lane will read one of them, the other serves for every lane.
pub fn choose<'k>(mask: Lane<'k>, yes: Content<'k>, no: Content<'k>) -> Content<'k> {
    match (yes, no) {
        (Some(yes), Some(no)) => Some(mask.select(yes, no)),
        _ => yes.or(no),
    }
}
