//! What lowering needs to know about a program before it walks it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use screentone_ir::{
    Element, Expr, Function, FunctionId, Level, Lookup, Op, SamplerId, Stmt, Type, Valid, Value, VariableId,
    walk,
};

use super::bits::Bits;

/// What running some statements may do.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// The variables that they write, other than the locals of the functions that they call.
    pub stores: BTreeSet<VariableId>,
    pub returns: bool,
    pub discards: bool,
    /// About how many primitives they come to, once calls are inlined.
    pub size: u64,
}

#[derive(Debug)]
pub struct FunctionFacts {
    /// For a product that is fused into the one sum that uses it, its factors.
    pub fused: Vec<Option<[Value; 2]>>,
    /// For a float constant, its value.
    pub written: Vec<Option<f32>>,
    pub locals: Vec<VariableId>,
    /// The effects of calling it.
    effects: Effects,
}

impl FunctionFacts {
    /// If a product is fused into the operation that has these operands, this says whether it is the first of them, and
    /// gives its two factors and then the other operand.
    pub fn fusion(&self, operands: &[Value]) -> Option<(bool, [Value; 3])> {
        let &[left, right] = operands else { return None };
        match (self.fused[left.index()], self.fused[right.index()]) {
            (Some([a, b]), _) => Some((true, [a, b, right])),
            (_, Some([a, b])) => Some((false, [a, b, left])),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Analysis<'p> {
    program: &'p Valid,
    pub functions: Vec<FunctionFacts>,
    pub globals: Vec<VariableId>,
    /// The variables of which an element is ever chosen by a value.
    pub indexed: BTreeSet<VariableId>,
    /// Whether any pixel reads its neighbours.
    pub derives: bool,
    /// The number of each statement that samples, by its function and its first result.
    pub sites: FxHashMap<(FunctionId, Value), usize>,
    pub bits: Bits,
}

impl<'p> Analysis<'p> {
    /// `needs_detail` says whether a sampler needs a level of detail.
    pub fn new(program: &'p Valid, bits: Bits, needs_detail: impl Fn(SamplerId) -> bool) -> Self {
        let indexed = BTreeSet::new();
        let sites = FxHashMap::default();
        let mut analysis = Self {
            program,
            functions: Vec::new(),
            globals: Vec::new(),
            indexed,
            derives: false,
            sites,
            bits,
        };
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            let mut effects = analysis.effects(&function.body);
            effects.stores.retain(|variable| program.variables[variable.index()].owner.is_none());
            let mut written = vec![None; function.types.len()];
            walk(&function.body, &mut |stmt| match stmt {
                Stmt::Let(value, Expr::Const(bits)) => written[value.index()] = Some(f32::from_bits(*bits)),
                Stmt::Let(_, Expr::Load(variable, Element::Indexed(_)))
                | Stmt::Store { variable, element: Element::Indexed(_), .. } => {
                    analysis.indexed.insert(*variable);
                }
                Stmt::Let(_, Expr::Op(Op::DerivativeX | Op::DerivativeY, _)) => analysis.derives = true,
                Stmt::Sample { sampler, lookup, results } => {
                    analysis.sites.insert((id, results[0]), analysis.sites.len());
                    let implicit = matches!(**lookup, Lookup::Filtered { level: Level::Implicit { .. }, .. });
                    analysis.derives |= implicit && needs_detail(*sampler);
                }
                _ => {}
            });
            analysis.functions.push(FunctionFacts {
                fused: fuse(function),
                written,
                locals: Vec::new(),
                effects,
            });
        }
        for (index, variable) in program.variables.iter().enumerate() {
            let id = VariableId(index as u32);
            match variable.owner {
                Some(owner) => analysis.functions[owner.index()].locals.push(id),
                None => analysis.globals.push(id),
            }
        }
        analysis
    }

    pub fn function(&self, function: FunctionId) -> &FunctionFacts {
        &self.functions[function.index()]
    }

    pub fn effects<'s>(&self, statements: impl IntoIterator<Item = &'s Stmt>) -> Effects {
        let mut effects = Effects::default();
        for stmt in statements {
            walk(std::slice::from_ref(stmt), &mut |stmt| {
                effects.size = effects.size.saturating_add(self.cost(stmt));
                match stmt {
                    Stmt::Store { variable, .. } => {
                        effects.stores.insert(*variable);
                    }
                    Stmt::Return(_) => effects.returns = true,
                    Stmt::Discard => effects.discards = true,
                    Stmt::Call { function, .. } => {
                        effects.stores.extend(&self.function(*function).effects.stores);
                        effects.discards |= self.function(*function).effects.discards;
                    }
                    _ => {}
                }
            });
        }
        effects
    }

    /// Whether `block` costs at least `enough` primitives. It looks no further than it must.
    pub fn costs(&self, block: &[Stmt], enough: u64) -> bool {
        fn spend(analysis: &Analysis, block: &[Stmt], left: &mut u64) -> bool {
            block.iter().any(|stmt| {
                *left = left.saturating_sub(analysis.cost(stmt));
                *left == 0
                    || matches!(stmt, Stmt::Loop(_))
                    || stmt.blocks().any(|inner| spend(analysis, inner, left))
            })
        }
        spend(self, block, &mut { enough })
    }

    /// About how many primitives the statement itself becomes.
    fn cost(&self, stmt: &Stmt) -> u64 {
        use Op::*;
        match stmt {
            Stmt::Let(_, Expr::Op(Sin | Cos | Exp | Exp2 | Log | Log2, _) | Expr::Table(..)) => 14,
            Stmt::Let(_, Expr::Op(Tan | Asin | Acos | Atan | Atan2 | Pow | Sinh | Cosh | Tanh, _)) => 24,
            Stmt::Let(_, Expr::Op(Asinh | Acosh | Atanh, _)) => 24,
            Stmt::Let(_, Expr::Op(Div | Mod | Sqrt | InverseSqrt | SmoothStep, _)) => 5,
            // Unrolling often makes the index a constant.
            Stmt::Let(_, Expr::Load(_, Element::Indexed(_)))
            | Stmt::Store { element: Element::Indexed(_), .. } => 2,
            Stmt::Let(_, Expr::Op(..)) | Stmt::If { .. } => 1,
            Stmt::Loop(_) => 20,
            Stmt::Sample { .. } => 100,
            // Lowering walks the callee's loads and stores too, though they become nothing.
            Stmt::Call { function, .. } => {
                self.function(*function).effects.size.max(self.program.inlined_size(*function) / 16)
            }
            _ => 0,
        }
    }
}

/// Whether `block` has a `Break` for the construct whose block it is.
pub fn breaks(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Break => true,
        Stmt::If { then, otherwise, .. } => breaks(then) || breaks(otherwise),
        _ => false,
    })
}

/// Chooses the products to fuse from the function as written, so that the choice, and with it the
/// picture, does not depend on the optimiser or the instruction set.
fn fuse(function: &Function) -> Vec<Option<[Value; 2]>> {
    let mut uses = vec![0u32; function.types.len()];
    walk(&function.body, &mut |stmt| stmt.for_each_operand(|value| uses[value.index()] += 1));
    let mut products = vec![None; function.types.len()];
    let mut fused = products.clone();
    walk(&function.body, &mut |stmt| {
        let Stmt::Let(value, Expr::Op(op, operands)) = stmt else { return };
        match (op, &operands[..], function.types[value.index()]) {
            (Op::Mul, &[a, b], Type::F32) if uses[value.index()] == 1 => {
                products[value.index()] = Some([a, b])
            }
            // The right operand is tried first, so that a long sum becomes a chain.
            (Op::Add | Op::Sub, &[a, b], Type::F32) => {
                if let Some(product) = [b, a].into_iter().find(|operand| products[operand.index()].is_some())
                {
                    fused[product.index()] = products[product.index()];
                }
            }
            _ => {}
        }
    });
    fused
}
