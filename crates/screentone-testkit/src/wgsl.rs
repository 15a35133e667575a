//! Validating WGSL without a GPU.

use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Requires naga to parse and validate a module, with no optional capability.
#[track_caller]
pub fn assert_valid_wgsl(wgsl: &str) {
    let module = match naga::front::wgsl::parse_str(wgsl) {
        Ok(module) => module,
        Err(error) => panic!("{}", error.emit_to_string(wgsl)),
    };
    if let Err(error) = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module) {
        panic!("{}", error.emit_to_string(wgsl));
    }
}
