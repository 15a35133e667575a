//! The form that every shader takes between a front end and a back end.
//!
//! This crate is internal to Screentone and may change in any release; use the `screentone` crate.
//!
//! A front end writes a [`Program`] with a [`FunctionBuilder`]. [`Program::validate`] checks it once,
//! and back ends take only the resulting [`Valid`] program. [`graph`] is the optimiser.

#![forbid(unsafe_code)]

mod block;
mod builder;
mod control;
mod diagnostic;
pub mod graph;
mod note;
mod op;
mod pipeline;
mod print;
mod program;
mod show;
mod texture;
mod validate;

pub use block::{Block, Item};
pub use builder::FunctionBuilder;
pub use control::{Control, Slider};
pub use diagnostic::{Code, Diagnostic, Label, Severity, Span, nearest_name};
pub use note::{Assignment, AssignmentKind, Home, Note, Number, Operand, Symbol};
pub use op::Op;
pub use pipeline::{Buffer, Channel, Pass, Pipeline, Precision, Source};
pub use program::*;
pub use show::{Line, NotShown};
pub use texture::{Blend, Filter, Halving, Original, RowReader, Shape, Texels, Texture, Wrap};
pub use validate::{Invalid, Valid};
