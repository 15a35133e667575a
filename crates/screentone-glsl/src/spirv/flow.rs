//! From blocks and branches back to `if`, `loop` and `switch`, by following the merge instructions.

use rspirv::dr::{self, Instruction};
use rspirv::spirv::Op as Spirv;
use screentone_ir::{Block, Invalid, Location, Loop, Op, Stmt, Type, Valid};

use super::function::Translation;
use super::module::{first_ids, ids, literals};
use super::scalar::Scalar;
use super::{Id, Result, ensure, unexpected};

/// The labels that `break` and `continue` branch to.
#[derive(Clone, Copy, Default)]
pub struct Exits {
    merge: Option<Id>,
    step: Option<Id>,
}

/// How a walk ended.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// It reached the label that it was to stop at.
    Arrived,
    /// It jumped to somewhere else.
    Left,
    /// It reached a loop's test, which goes on to this label if the condition holds.
    Test(Scalar, Id),
}

/// Returns a block's merge instruction, if it has one, and its last instruction.
fn ending(block: &dr::Block) -> Result<(Option<&Instruction>, &Instruction)> {
    let (last, rest) = block.instructions.split_last().ok_or_else(|| unexpected(block))?;
    let is_merge =
        |merge: &&Instruction| matches!(merge.class.opcode, Spirv::SelectionMerge | Spirv::LoopMerge);
    Ok((rest.last().filter(is_merge), last))
}

impl<'m> Translation<'_, 'm> {
    fn block_at(&self, label: Id) -> Result<&'m dr::Block> {
        self.blocks.get(&label).copied().ok_or_else(|| unexpected(label))
    }

    /// Translates blocks from `label` on, stopping before `until`.
    pub fn walk(&mut self, label: Id, until: Option<Id>) -> Result<End> {
        self.reader.nesting += 1;
        if self.reader.nesting > Valid::MAX_NESTING {
            return Err(Invalid::TooDeep);
        }
        let end = self.follow(label, until)?;
        self.reader.nesting -= 1;
        Ok(end)
    }

    fn follow(&mut self, mut label: Id, until: Option<Id>) -> Result<End> {
        while Some(label) != until {
            if [self.exits.merge, self.exits.step].contains(&Some(label)) {
                self.builder.push(if Some(label) == self.exits.merge { Stmt::Break } else { Stmt::Continue });
                return Ok(End::Left);
            }
            ensure(self.visited.insert(label), label)?;
            let block = self.block_at(label)?;
            let (merge, last) = ending(block)?;
            let locations = self.module.locations(label)?;
            let plain = block.instructions.len() - 1 - usize::from(merge.is_some());
            for (instruction, &location) in block.instructions[..plain].iter().zip(locations) {
                self.builder.set_location(location);
                self.instruction(instruction)?;
            }
            // The statement that ends the block is where its merge instruction is, or else where its branch is.
            let location = locations[plain];
            self.builder.set_location(location);
            label = match (last.class.opcode, merge) {
                (Spirv::Branch, None) => self.edge(label, first_ids::<1>(last)?[0])?,
                (Spirv::Branch, Some(merge)) => {
                    self.repeat(label, first_ids::<1>(last)?[0], first_ids(merge)?, location)?
                }
                (Spirv::BranchConditional, Some(merge)) => {
                    self.branch(label, first_ids(last)?, first_ids::<1>(merge)?[0], location)?
                }
                (Spirv::BranchConditional, None) => {
                    let [condition, next] = first_ids(last)?;
                    return Ok(End::Test(self.scalar(condition)?, next));
                }
                (Spirv::Switch, Some(merge)) => self.switch(last, first_ids::<1>(merge)?[0], location)?,
                (Spirv::Return | Spirv::ReturnValue, _) => {
                    self.leave(ids(last).next())?;
                    return Ok(End::Left);
                }
                (Spirv::Kill, _) => {
                    self.discard()?;
                    return Ok(End::Left);
                }
                (Spirv::Unreachable, _) => return Ok(End::Left),
                _ => return Err(unexpected(last)),
            };
        }
        Ok(End::Arrived)
    }

    /// Gives the phis of `to` their values for the way from `from`. Each phi is a variable.
    fn edge(&mut self, from: Id, to: Id) -> Result<Id> {
        for phi in self.block_at(to)?.instructions.iter().take_while(|phi| phi.class.opcode == Spirv::Phi) {
            let operands: Vec<Id> = ids(phi).collect();
            let source = operands.as_chunks().0.iter().find(|[_, parent]| *parent == from);
            if let (Some(id), Some(&[value, _])) = (phi.result_id, source) {
                self.store(id, self.operand(value)?)?;
            }
        }
        Ok(to)
    }

    /// Runs `body` to write a block of its own. `is_whole_scope` says whether the block holds all of a scope of the
    /// source, so that no variable declared in it is used after it.
    fn inner<T>(
        &mut self,
        is_whole_scope: bool,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Block, T)> {
        let was_unconditional = std::mem::replace(&mut self.is_unconditional, false);
        let did_outlast = std::mem::replace(&mut self.values_outlast_scope, is_whole_scope);
        self.builder.open();
        let result = body(self)?;
        self.is_unconditional = was_unconditional;
        self.values_outlast_scope = did_outlast;
        Ok((self.builder.close(), result))
    }

    /// Writes an `if`, and returns the label that follows it.
    fn branch(
        &mut self,
        header: Id,
        [condition, yes, no]: [Id; 3],
        merge: Id,
        location: Option<Location>,
    ) -> Result<Id> {
        let condition = self.value(self.scalar(condition)?);
        let mut arm = |first| {
            let walk = |this: &mut Self| {
                this.edge(header, first)?;
                this.walk(first, Some(merge))
            };
            self.inner(true, walk).map(|(block, _)| block)
        };
        let then = arm(yes)?;
        let otherwise = arm(no)?;
        self.builder.set_location(location);
        self.builder.push(Stmt::If { condition, then, otherwise });
        Ok(merge)
    }

    /// Whether the blocks from `label` on are a loop's test, rather than its body.
    fn is_test(&self, mut label: Id) -> Result<bool> {
        // A longer way than this would go round for ever.
        for _ in 0..self.blocks.len() {
            match ending(self.block_at(label)?)? {
                (Some(merge), _) if merge.class.opcode == Spirv::SelectionMerge => {
                    [label] = first_ids(merge)?
                }
                (merge, last) => return Ok(merge.is_none() && last.class.opcode == Spirv::BranchConditional),
            }
        }
        Err(unexpected(label))
    }

    /// Writes a loop, and returns the label that follows it.
    fn repeat(
        &mut self,
        header: Id,
        mut first: Id,
        [merge, step]: [Id; 2],
        location: Option<Location>,
    ) -> Result<Id> {
        let outer = std::mem::replace(&mut self.exits, Exits { merge: Some(merge), step: Some(step) });
        self.loops += 1;
        let mut repeat = Loop::default();
        if self.is_test(first)? {
            let (test, (condition, body)) = self.inner(false, |this| match this.walk(first, None)? {
                End::Test(condition, body) => Ok((this.value(condition), body)),
                _ => Err(unexpected(header)),
            })?;
            repeat.test = test;
            repeat.condition = Some(condition);
            first = body;
        }
        let (body, _) = self.inner(true, |this| this.walk(first, Some(step)))?;
        repeat.body = body;
        self.exits.step = None;
        let (step, ()) = self.inner(true, |this| {
            // A `do` loop has its test here.
            if let End::Test(condition, _) = this.walk(step, Some(header))? {
                let condition = this.value(condition);
                let otherwise = Block::from_iter([(Stmt::Break, location)]);
                this.builder.set_location(location);
                this.builder.push(Stmt::If { condition, then: Block::new(), otherwise });
            }
            Ok(())
        })?;
        repeat.step = step;
        self.loops -= 1;
        self.exits = outer;
        self.builder.set_location(location);
        self.builder.push(Stmt::Loop(Box::new(repeat)));
        Ok(merge)
    }

    /// Writes one `if` for each case, side by side, so that a long `switch` does not nest.
    fn switch(&mut self, switch: &Instruction, merge: Id, location: Option<Location>) -> Result<Id> {
        let [selector, default] = first_ids(switch)?;
        let selector = self.scalar(selector)?;
        let ty = self.type_of(selector);
        let mut matches: Vec<(Id, Scalar)> = (ids(switch).skip(2).zip(literals(switch)))
            .map(|(label, literal)| (label, self.binary(Op::Eq, selector, Scalar::Const(ty, literal))))
            .collect();
        if default != merge {
            let any: Vec<Scalar> = matches.iter().map(|&(_, matches)| matches).collect();
            let any = if any.is_empty() { Scalar::Const(Type::Bool, 0) } else { self.fold(Op::Or, &any) };
            matches.push((default, self.unary(Op::Not, any)));
        }
        // glslang numbers the cases in the order of the source, which is the order that they fall through in.
        matches.sort_by_key(|&(label, _)| label);
        let cases: Vec<_> = matches.chunk_by(|a, b| a.0 == b.0).collect();

        self.reader.spend(cases.len())?;

        let outer = self.exits.merge.replace(merge);
        self.builder.open();
        // This holds the condition of the last case, if that case can fall through into the next.
        let mut falling = None;
        for (index, case) in cases.iter().enumerate() {
            let entering: Vec<Scalar> = case.iter().map(|&(_, matches)| matches).chain(falling).collect();
            let entering = self.fold(Op::Or, &entering);
            let next = cases.get(index + 1).map(|next| next[0].0);
            let (mut then, end) = self.inner(false, |this| this.walk(case[0].0, next))?;
            falling = if end == End::Arrived { Some(entering) } else { None };
            if then.last() == Some(&Stmt::Break) {
                then.pop();
            }
            self.builder.set_location(location);
            let condition = self.value(entering);
            self.builder.push(Stmt::If { condition, then, otherwise: Block::new() });
        }
        let cases = self.builder.close();
        self.builder.push(Stmt::Breakable(cases));
        self.exits.merge = outer;
        Ok(merge)
    }
}
