//! Decides which floats keep their bits when they are NaN, and which are given the canonical NaN.
//!
//! CPUs give different NaNs from arithmetic, so those become one pattern before their bits can be seen. But shaders
//! also pack integers into floats, to keep them in a buffer, and some of those are NaN. A float that is only ever
//! copied from an integer or a texel must stay as it is.

use screentone_ir::{Expr, FunctionId, Lookup, Op, SamplerId, Stmt, Type, Valid, Value, walk};

/// The result of the analysis, which runs on the program as written so that the optimiser cannot affect it.
///
/// It numbers every variable, value and function result as a *place*, and follows the copies between places.
#[derive(Debug)]
pub struct Bits {
    /// The first place of each function's values, which its results follow. Variables come before them all.
    firsts: Vec<usize>,
    /// For each place, whether a NaN in it must be made canonical.
    is_canonicalised: Vec<bool>,
    /// The places of the entry's results.
    colour: usize,
}

/// The places that are linked to each place.
type Links = Vec<Vec<usize>>;

impl Bits {
    /// Analyses a program. `copies` says whether a lookup returns a buffer's floats untouched, and `is_stored` whether
    /// the colour goes into a buffer.
    pub fn new(program: &Valid, copies: impl Fn(SamplerId, &Lookup) -> bool, is_stored: bool) -> Self {
        let mut firsts = Vec::new();
        let mut count = program.variables.len();
        for function in &program.functions {
            firsts.push(count);
            count += function.types.len() + function.results.len();
        }
        let results_of = |function: usize| firsts[function] + program.functions[function].types.len();
        let colour = results_of(program.entry().index());

        let mut onwards: Links = vec![Vec::new(); count];
        let mut back: Links = vec![Vec::new(); count];
        let mut copy = |from: usize, to: usize| {
            onwards[from].push(to);
            back[to].push(from);
        };
        let mut packed = Vec::new();
        let mut seen = Vec::new();
        if is_stored {
            seen.extend(colour..colour + 4);
        }
        for (number, function) in program.functions.iter().enumerate() {
            let place = |value: &Value| firsts[number] + value.index();
            walk(&function.body, &mut |stmt| match stmt {
                Stmt::Let(to, Expr::Op(Op::Bitcast(Type::F32), _)) => packed.push(place(to)),
                Stmt::Let(_, Expr::Op(Op::Bitcast(_), from))
                    if function.types[from[0].index()] == Type::F32 =>
                {
                    seen.push(place(&from[0]));
                }
                Stmt::Let(to, Expr::Op(Op::Select, operands)) => {
                    for from in &operands[1..] {
                        copy(place(from), place(to));
                    }
                }
                Stmt::Let(to, Expr::Load(variable, _)) => copy(variable.index(), place(to)),
                Stmt::Store { variable, value, .. } => copy(place(value), variable.index()),
                Stmt::Sample { sampler, lookup, results } if copies(*sampler, lookup) => {
                    packed.extend(results.iter().map(place));
                }
                Stmt::Call { function, arguments, results } => {
                    for (parameter, argument) in (firsts[function.index()]..).zip(arguments) {
                        copy(place(argument), parameter);
                    }
                    for (returned, result) in (results_of(function.index())..).zip(results) {
                        copy(returned, place(result));
                    }
                }
                Stmt::Return(values) => {
                    for (returned, value) in (results_of(number)..).zip(values) {
                        copy(place(value), returned);
                    }
                }
                _ => {}
            });
        }

        // The search starts where bits can be seen, and goes back through every place that may hold packed data. The
        // first places that cannot hold any are where NaNs are made canonical.
        let may_be_packed = reach(packed, &onwards, |_| true);
        let is_seen = reach(seen, &back, |place| may_be_packed[place]);
        let is_canonicalised =
            is_seen.iter().zip(&may_be_packed).map(|(&seen, &packed)| seen && !packed).collect();
        Self { firsts, is_canonicalised, colour }
    }

    /// Returns whether a NaN in this value must be made canonical. No variable needs that, only what is stored in it.
    pub fn settles(&self, function: FunctionId, value: Value) -> bool {
        self.is_canonicalised[self.firsts[function.index()] + value.index()]
    }

    /// Returns whether a NaN in this channel must be made canonical on its way into a buffer.
    pub fn settles_channel(&self, channel: usize) -> bool {
        self.is_canonicalised[self.colour + channel]
    }
}

/// Marks the places that can be reached from `pending` along `links`, going on only from those that `passes` accepts.
fn reach(mut pending: Vec<usize>, links: &Links, passes: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut is_reached = vec![false; links.len()];
    while let Some(place) = pending.pop() {
        if !std::mem::replace(&mut is_reached[place], true) && passes(place) {
            pending.extend(&links[place]);
        }
    }
    is_reached
}
