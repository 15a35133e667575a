//! The tests that every back end must pass, the GPU's too.
//!
//! A back end's suite describes it as a [`Subject`], and declares the tests with
//! [`conformance_tests!`](crate::conformance_tests). A new test takes the subject, and is added to that macro's list.

#![allow(missing_docs, reason = "the name of a test says what it checks")]

pub mod binding;
pub mod blame;
pub mod buffers;
pub mod functions;
pub mod outputs;
pub mod programs;
pub mod random;
mod reference;
pub mod rendering;
pub mod sampling;

use std::sync::Arc;

use screentone_cpu::{Error, Format, Frame};
use screentone_ir::{Channel, FunctionBuilder, Pass, Pipeline, Program, Stmt, Type, Value};

/// Declares a `#[test]` for each test of the suite, which runs it on the [`Subject`] that is named.
#[macro_export]
macro_rules! conformance_tests {
    ($subject:path) => {
        $crate::conformance_tests!($subject, binding: [
            a_texture_of_another_size_or_content_compiles_nothing,
            the_frames_of_a_film_are_each_read_as_if_alone,
            a_sampler_can_be_bound_unbound_and_given_another_type_filter_or_wrap,
            every_level_of_a_large_texture_can_be_read,
            each_of_many_textures_is_read_from_its_own_memory,
            binding_leaves_the_buffers_alone,
        ]);
        $crate::conformance_tests!($subject, buffers: [
            each_buffer_has_its_own_size,
            a_byte_buffer_clamps_and_rounds_and_a_float_buffer_does_not,
            a_byte_buffer_rounds_its_mip_levels_and_keeps_discarded_pixels,
        ]);
        $crate::conformance_tests!($subject, functions: [
            finite_edge_cases_are_as_defined,
            elementary_functions_are_accurate,
            shifts_by_whole_bytes_match_rust,
            conversions_match_rust,
            integer_division_is_exact,
            half_floats_round_trip,
            linear_light_is_encoded_to_the_nearest_byte,
        ]);
        $crate::conformance_tests!($subject, blame: [
            the_loop_that_does_not_end_is_blamed,
            a_loop_is_blamed_through_a_call,
            each_pixel_of_a_quad_is_blamed_for_its_own_loop,
        ]);
        $crate::conformance_tests!($subject, outputs: [
            any_output_can_be_drawn_as_the_colour,
        ]);
        $crate::conformance_tests!($subject, programs: [
            control_flow_and_integers_match_a_plain_interpreter,
            the_step_budget_is_exact,
        ]);
        $crate::conformance_tests!($subject, rendering: [
            every_size_has_its_origin_and_its_quads_at_the_bottom_left,
            discarded_pixels_still_help_with_derivatives,
            only_pixels_of_the_picture_can_run_out_of_steps,
        ]);
        $crate::conformance_tests!($subject, sampling: [
            nearest_and_linear_follow_each_wrap,
            mipmaps_blend_the_levels_around_the_detail,
            a_fetch_outside_is_zero_and_an_unbound_sampler_is_black,
        ]);
    };
    ($subject:path, $module:ident: [$($test:ident,)*]) => {
        mod $module {
            $(#[test]
            fn $test() {
                if ($subject.can_run)() {
                    $crate::conformance::$module::$test(&$subject);
                }
            })*
        }
    };
}

/// What came of drawing a frame: its bytes, or why there are none.
pub type Attempt = Result<Vec<u8>, Error>;

/// A back end under test.
pub struct Subject {
    /// Whether this machine has it.
    pub can_run: fn() -> bool,
    pub tolerance: Tolerance,
    /// How many random programs it is given, unless `SCREENTONE_TEST_ROUNDS` is set.
    pub random_programs: u64,
    /// Draws a frame with a budget of loop steps, once in each of its configurations.
    pub attempts: fn(&Pass, Format, Frame, u32) -> Vec<Attempt>,
    /// Draws a frame, and requires the same bytes of each configuration. The text names the case in a failure.
    pub agreed: fn(&Pass, Format, Frame, &str) -> Vec<u8>,
    /// Compiles a pipeline that has no uniforms, once in each of its configurations.
    pub engines: fn(&Pipeline) -> Vec<Box<dyn Engine>>,
}

/// A pipeline that is compiled for a back end.
pub trait Engine {
    fn reset(&mut self, sizes: &[[u32; 2]]);
    fn bind(&mut self, pipeline: &Pipeline);
    fn kernels_compiled(&self) -> u64;
    fn draw_buffer(&mut self, buffer: usize);
    /// Draws the picture, top row first.
    fn draw(&mut self, size: [u32; 2]) -> Vec<[f32; 4]>;
}

impl Subject {
    pub fn attempts(&self, pass: &Pass, format: Format, frame: Frame, max_steps: u32) -> Vec<Attempt> {
        (self.attempts)(pass, format, frame, max_steps)
    }

    pub fn agreed(&self, pass: &Pass, format: Format, frame: Frame, what: &str) -> Vec<u8> {
        (self.agreed)(pass, format, frame, what)
    }

    pub fn agreed_floats(&self, pass: &Pass, frame: Frame, what: &str) -> Vec<[f32; 4]> {
        pixels(&self.agreed(pass, Format::Float, frame, what))
    }

    pub fn engines(&self, pipeline: &Pipeline) -> Vec<Box<dyn Engine>> {
        (self.engines)(pipeline)
    }
}

/// Reads the bytes of [`Format::Float`].
pub fn pixels(bytes: &[u8]) -> Vec<[f32; 4]> {
    let floats: Vec<f32> = bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
    floats.as_chunks().0.to_vec()
}

/// The error that a back end may have where a test's own bound is smaller. Integers and control flow have none.
pub struct Tolerance {
    /// In a built-in function: absolute below 1, and relative above.
    pub function: f64,
    /// In a filtered sample, whose channels are from 0 to 1.
    pub filter: f64,
    /// In a sample between mip levels.
    pub mipmap: f64,
    /// In a byte of the picture, from the exact value.
    pub byte: f64,
}

pub fn pass(program: Program, channels: Vec<Option<Channel>>) -> Pass {
    Pass { program: Arc::new(program.validate().unwrap()), channels }
}

/// A program of one function, whose colour `write` gives.
pub fn program(write: impl FnOnce(&mut FunctionBuilder) -> [Value; 4]) -> Program {
    let mut f = FunctionBuilder::new("main", &[], &[Type::F32; 4]);
    let colour = write(&mut f);
    f.push(Stmt::Return(colour.to_vec()));
    Program { functions: vec![f.finish()], ..Program::default() }
}

pub fn frame(width: u32, height: u32) -> Frame<'static> {
    Frame::new(width, height, &[])
}

#[cfg(test)]
mod tests {
    /// A test is public, so the compiler does not warn of one that the macro leaves out.
    #[test]
    fn the_macro_lists_every_test() {
        let this_file = include_str!("mod.rs");
        for (path, text) in crate::cases::files("src/conformance") {
            for line in text.lines() {
                if let Some(name) =
                    line.strip_prefix("pub fn ").and_then(|rest| rest.strip_suffix("(subject: &Subject) {"))
                {
                    assert!(
                        this_file.contains(&format!(" {name},")),
                        "`{name}` of {} never runs",
                        path.display()
                    );
                }
            }
        }
    }
}
