//! One statement, lowered by itself for the [tracer](crate::trace).
//!
//! It goes through the same expansions as it would in a whole kernel, and so gives the same bits. Its operands, and the
//! mask of the lanes that run it, are [`Leaf::Unknown`]s.

use screentone_ir::graph::{Facts, Range, Rate};
use screentone_ir::{Lookup, Op, Type, Value};

use super::claims::{Claims, Ledger, Site};
use super::image::Image;
use super::lane::{Builder, Lane};
use super::ops::{self, Argument};
use super::values::{look_up, multiply_and_add};
use crate::kernel::{Kernel, Leaf};

/// The number of the unknown that is the mask of running lanes. The others are numbered as the operands are.
pub const ACTIVE: u32 = u32::MAX;

fn unknown(builder: &Builder, number: u32, is_mask: bool) -> Lane<'_> {
    builder.leaf(Leaf::Unknown(number), Facts { is_mask, rate: Rate::Pixel, range: Range::ANY })
}

fn kernel(results: impl FnOnce(&Builder) -> Vec<Lane<'_>>) -> Kernel {
    let builder = Builder::new(true);
    let outputs = results(&builder).iter().map(|lane| lane.node).collect();
    Kernel { outputs, ..builder.finish() }
}

/// Each operand has its type, and its bits if the source gives it as a constant.
pub fn operation(op: Op, operands: &[(Type, Option<u32>)]) -> Kernel {
    kernel(|builder| {
        let arguments = std::array::from_fn(|position| {
            let position = position.min(operands.len() - 1);
            let (ty, written) = operands[position];
            let lane = match written {
                Some(bits) if ty != Type::Bool => builder.lane(bits),
                _ => unknown(builder, position as u32, ty == Type::Bool),
            };
            Argument { lane, written: written.map(f32::from_bits) }
        });
        vec![ops::expand(op, operands[0].0, arguments, unknown(builder, ACTIVE, true))]
    })
}

/// A sum or a difference with a product fused into it. Its operands are the two factors, and then the other term.
pub fn fused(op: Op, is_product_first: bool) -> Kernel {
    kernel(|builder| {
        let operands = [0, 1, 2].map(|position| unknown(builder, position, false));
        vec![multiply_and_add(op, is_product_first, operands)]
    })
}

/// Its one operand, with any NaN made the canonical one.
pub fn visible_bits() -> Kernel {
    kernel(|builder| vec![unknown(builder, 0, false).visible_bits()])
}

/// The width, the height or the depth of the mip level that is its one operand.
pub fn side(image: Option<&Image>, axis: usize) -> Kernel {
    kernel(|builder| {
        vec![image.map_or(builder.lane(1), |image| image.side(axis, unknown(builder, 0, false)))]
    })
}

/// Its operands are [those of the lookup](Lookup::operands).
pub fn sample(image: Option<&Image>, lookup: &Lookup) -> Kernel {
    let operands = lookup.operands();
    kernel(|builder| {
        let Some(image) = image else {
            return [0.0, 0.0, 0.0, 1_f32].map(|channel| builder.lane(channel)).into();
        };
        let ledger = Ledger::new(builder, Claims::none(), 1, 1);
        let lane = |value: Value| {
            let position = operands.iter().position(|&operand| operand == value).expect("it is an operand");
            unknown(builder, position as u32, false)
        };
        look_up(image, Site { ledger: &ledger, number: 0 }, lookup, lane, unknown(builder, ACTIVE, true))
            .into()
    })
}
