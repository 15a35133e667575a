//! The optimiser against plain evaluation, on random expressions.

use screentone_ir::graph::{Def, Facts, Graph, Node, Prim, Range, Rate};

const INPUTS: usize = 3;

fn word(rng: &mut fastrand::Rng) -> u32 {
    let floats =
        [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 0.1, 1e-40, 1e30, f32::MAX, f32::INFINITY, -f32::INFINITY];
    let integers = [1, 2, 7, 31, 33, 255, u32::MAX, 1 << 31];
    match rng.u8(..6) {
        0 => rng.choice(integers).unwrap(),
        1 => (rng.f32() * 8.0 - 4.0).to_bits(),
        _ => rng.choice(floats).unwrap().to_bits(),
    }
}

fn same(a: u32, b: u32) -> bool {
    a == b || (f32::from_bits(a).is_nan() && f32::from_bits(b).is_nan())
}

/// Which NaN a float operation gives is not defined, so an expression that goes on to read its bits has
/// no one right value.
fn reads_bits(prim: Prim) -> bool {
    use Prim::*;
    matches!(prim, ToFloat | IntAdd | IntSub | IntMul | And | Or | Xor | Shl | ShrSigned | ShrUnsigned)
        || matches!(prim, MinSigned | MaxSigned | MinUnsigned | MaxUnsigned | IntEq | IntLt)
        || matches!(prim, OddBytes | DotHalves)
}

#[test]
fn rewrites_keep_values_and_ranges_hold() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut added = 0;
    let mut kept = 0;
    for _ in 0..20_000 {
        let mut graph = Graph::<usize>::new(true);
        let inputs: [u32; INPUTS] = std::array::from_fn(|_| word(&mut rng));
        // Each entry is a node and the value that plain evaluation gives it.
        let mut words = Vec::new();
        let mut masks = vec![(Node::FALSE, 0), (Node::TRUE, !0)];
        for (index, &bits) in inputs.iter().enumerate() {
            let around = Range::exactly(bits).hull(Range::exactly(word(&mut rng)));
            let range = if rng.bool() { around } else { Range::ANY };
            words.push((graph.opaque(index, Facts { is_mask: false, rate: Rate::Pixel, range }), bits));
            let bits = word(&mut rng);
            words.push((graph.constant(bits), bits));
        }
        let mut values = Vec::new();
        for _ in 0..40 {
            let prim = *rng.choice(Prim::ALL).unwrap();
            let args: [(Node, u32); 3] = std::array::from_fn(|i| {
                let wants_mask = prim.combines_masks() || (prim == Prim::Select && i == 0);
                *rng.choice(if wants_mask { &masks } else { &words }).unwrap()
            });
            if reads_bits(prim) && args.iter().any(|&(_, bits)| f32::from_bits(bits).is_nan()) {
                continue;
            }
            let expected = prim.apply(args[0].1, args[1].1, args[2].1);
            let end = graph.end();
            let node = graph.prim(prim, &args.map(|arg| arg.0)[..prim.arity()]);
            (added, kept) = (added + 1, kept + usize::from(node >= end && graph.bits(node).is_none()));

            for index in values.len() as u32..graph.end().0 {
                values.push(match graph.def(Node(index)) {
                    Def::Const(bits) => bits,
                    Def::Opaque(input) => inputs[input],
                    Def::Prim(prim, [a, b, c]) => {
                        prim.apply(values[a.index()], values[b.index()], values[c.index()])
                    }
                });
            }
            let found = values[node.index()];
            let facts = graph.facts(node);
            assert!(same(found, expected), "{prim:?} of {args:x?} gave {found:x}, not {expected:x}");
            assert!(facts.range.contains(found), "{prim:?} of {args:x?} gave {found:x}, outside {facts:?}");
            if facts.is_mask { &mut masks } else { &mut words }.push((node, expected));
        }
    }
    assert!(kept > added / 4 && kept < added * 3 / 4, "{kept} of {added} kept: both paths must be exercised");
}

#[test]
fn terms_are_shared_and_idle_clamps_dropped() {
    let mut graph = Graph::<u8>::new(true);
    let unit = |rate| Facts { is_mask: false, rate, range: Range::floats(0.0, 1.0, false) };
    let x = graph.opaque(0, unit(Rate::Column));
    let y = graph.opaque(1, unit(Rate::Row));
    let product = graph.prim(Prim::Mul, &[x, y]);
    assert_eq!(graph.prim(Prim::Mul, &[y, x]), product);
    assert_eq!(graph.facts(product).rate, Rate::Pixel);

    let one = graph.constant(1f32.to_bits());
    let floored = graph.prim(Prim::Greater, &[product, Node::ZERO]);
    assert_eq!(graph.prim(Prim::Lesser, &[floored, one]), product);

    let shifted = graph.prim(Prim::Add, &[x, one]);
    assert_eq!(graph.facts(shifted).rate, Rate::Column);
}

#[test]
fn neighbouring_cells_share_one_sum() {
    let mut graph = Graph::<u8>::new(true);
    let [x, y] =
        [0, 1].map(|id| graph.opaque(id, Facts { is_mask: false, rate: Rate::Pixel, range: Range::ANY }));
    let [one, two, three] = [1, 2, 3].map(|number| graph.constant(number));
    let [right, above] = [[x, one], [y, two]].map(|terms| graph.prim(Prim::IntAdd, &terms));
    let corner = graph.prim(Prim::IntAdd, &[x, y]);
    assert_eq!(graph.prim(Prim::IntAdd, &[right, above]), graph.prim(Prim::IntAdd, &[corner, three]));
}

#[test]
fn a_halved_sum_is_one_step_with_the_same_bits() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut fused = 0;
    for _ in 0..20_000 {
        let mut graph = Graph::<u8>::new(true);
        let offset = word(&mut rng);
        let factor = rng.choice([0.5f32, 0.25]).unwrap().to_bits();
        let input = graph.opaque(0, Facts { is_mask: false, rate: Rate::Pixel, range: Range::ANY });
        let constants = [offset, factor].map(|bits| graph.constant(bits));
        let sum = graph.prim(Prim::Add, &[input, constants[0]]);
        let scaled = graph.prim(Prim::Mul, &[sum, constants[1]]);
        let Def::Prim(Prim::MulAdd, args) = graph.def(scaled) else { continue };
        fused += 1;
        // The last nearly cancels the offset.
        for x in [word(&mut rng), rng.u32(..), (offset ^ 1 << 31) ^ rng.u32(..4)] {
            let [a, b, c] = args.map(|node| graph.bits(node).unwrap_or(x));
            let expected = Prim::Mul.apply(Prim::Add.apply(x, offset, 0), factor, 0);
            assert!(same(Prim::MulAdd.apply(a, b, c), expected), "{x:x} and {offset:x}");
        }
    }
    assert!(fused > 5_000);
}

#[test]
fn a_length_is_compared_without_its_root_and_turns_at_the_same_float() {
    let mut rng = fastrand::Rng::with_seed(3);
    for round in 0..4000 {
        let bound = rng.f32() * 10f32.powi(rng.i32(-6..7)) + 1e-9;
        let prim = [Prim::Lt, Prim::Le][round % 2];
        let ordered = |root: u32, bound: u32| if round % 4 < 2 { [root, bound] } else { [bound, root] };
        let mut graph = Graph::new(true);
        let facts =
            Facts { is_mask: false, rate: Rate::Pixel, range: Range::floats(0.0, f32::INFINITY, true) };
        let square = graph.opaque(0, facts);
        let operands = ordered(graph.prim(Prim::Sqrt, &[square]).0, graph.constant(bound.to_bits()).0);
        let test = graph.prim(prim, &operands.map(Node));
        let Def::Prim(simpler, [a, b, _]) = graph.def(test) else { panic!("{bound} is folded") };
        assert!([a, b].contains(&square));
        let near = (-6..=6).map(|ulps| (bound * bound).to_bits().wrapping_add_signed(ulps));
        for bits in near.chain([0.0, f32::INFINITY, f32::NAN].map(f32::to_bits)) {
            let [x, y] = ordered(Prim::Sqrt.apply(bits, 0, 0), bound.to_bits());
            let [a, b] = [a, b].map(|node| graph.bits(node).unwrap_or(bits));
            assert_eq!(simpler.apply(a, b, 0), prim.apply(x, y, 0), "{prim:?}, {bound}, {bits:x}");
        }
    }
}
