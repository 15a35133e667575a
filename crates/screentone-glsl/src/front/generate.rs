//! Generating SPIR-V that has `OpLine` instructions.
//!
//! The `glslang` crate has no way to ask for those, and keeps its handles to itself, so this file makes the same calls
//! through `glslang-sys`.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use glslang::limits::DEFAULT_LIMITS;
use glslang::{Compiler, ShaderMessage, ShaderOptions};
use glslang_sys as sys;

const STAGE: sys::glslang_stage_t = sys::glslang_stage_t::Fragment;

/// Owns a shader that `glslang_shader_create` made.
struct Shader(*mut sys::glslang_shader_t);

impl Drop for Shader {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its only owner.
        unsafe { sys::glslang_shader_delete(self.0) }
    }
}

/// Owns a program that `glslang_program_create` made.
struct Program(*mut sys::glslang_program_t);

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and this is its only owner.
        unsafe { sys::glslang_program_delete(self.0) }
    }
}

/// Compiles a fragment shader, or returns glslang's log.
pub fn spirv(source: &str) -> Result<Vec<u32>, String> {
    Compiler::acquire().ok_or("glslang did not start")?;
    // glslang keeps pointers into these three, and a program keeps one to its shader. Locals are dropped in the
    // reverse of their order, so each outlives whatever points to it.
    let source = CString::new(source).map_err(|error| error.to_string())?;
    let limits = DEFAULT_LIMITS;
    // `ResourceLimits` is a transparent wrapper of `glslang_resource_t`.
    let input = input(&source, ptr::from_ref(&limits).cast());

    // SAFETY: glslang has been initialised, and `input` points to a C string and to limits. The call returns null only
    // if it is given null.
    let shader = Shader(unsafe { sys::glslang_shader_create(&input) });
    let options = ShaderOptions::AUTO_MAP_BINDINGS | ShaderOptions::AUTO_MAP_LOCATIONS;
    // SAFETY: the shader is live and was made from this input, whose include callbacks may be null. Its log is a C
    // string that lasts until the shader is next used.
    unsafe {
        sys::glslang_shader_set_options(shader.0, options.0);
        if sys::glslang_shader_preprocess(shader.0, &input) == 0
            || sys::glslang_shader_parse(shader.0, &input) == 0
        {
            return Err(copied(sys::glslang_shader_get_info_log(shader.0)));
        }
    }

    // SAFETY: it takes no arguments, and never returns null.
    let program = Program(unsafe { sys::glslang_program_create() });
    let rules = sys::glslang_messages_t::VULKAN_RULES | sys::glslang_messages_t::SPV_RULES;
    // SAFETY: both handles are live, and the shader has been parsed. The log is a C string as above.
    unsafe {
        sys::glslang_program_add_shader(program.0, shader.0);
        if sys::glslang_program_link(program.0, rules.0) == 0 {
            return Err(copied(sys::glslang_program_get_info_log(program.0)));
        }
    }

    let mut options = generator_options();
    // SAFETY: the program has been linked with a shader of this stage, whose target is SPIR-V. `words` has the length
    // that glslang reports, which is as many as it copies.
    unsafe {
        sys::glslang_program_SPIRV_generate_with_options(program.0, STAGE, &mut options);
        let mut words = vec![0; sys::glslang_program_SPIRV_get_size(program.0)];
        sys::glslang_program_SPIRV_get(program.0, words.as_mut_ptr());
        Ok(words)
    }
}

/// # Safety
/// `text` must point to a C string.
unsafe fn copied(text: *const c_char) -> String {
    // SAFETY: the caller promises it.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

fn input(source: &CStr, limits: *const sys::glslang_resource_t) -> sys::glslang_input_t {
    sys::glslang_input_t {
        language: sys::glslang_source_t::GLSL,
        stage: STAGE,
        // With no client, the rules of neither Vulkan nor OpenGL are imposed, and the client's version is not read.
        client: sys::glslang_client_t::None,
        client_version: sys::glslang_target_client_version_t::OpenGL450,
        target_language: sys::glslang_target_language_t::SPIRV,
        target_language_version: sys::glslang_target_language_version_t::SPIRV1_0,
        code: source.as_ptr(),
        default_version: 100,
        default_profile: sys::glslang_profile_t::None,
        force_default_version_and_profile: 0,
        forward_compatible: 0,
        messages: (ShaderMessage::RELAXED_ERRORS
            | ShaderMessage::SUPPRESS_WARNINGS
            | ShaderMessage::CASCADING_ERRORS)
            .into(),
        resource: limits,
        callbacks: sys::glsl_include_callbacks_t {
            include_system: None,
            include_local: None,
            free_include_result: None,
        },
        callbacks_ctx: ptr::null_mut(),
    }
}

fn generator_options() -> sys::glslang_spv_options_s {
    sys::glslang_spv_options_s {
        generate_debug_info: true,
        strip_debug_info: false,
        disable_optimizer: true,
        optimize_size: false,
        optimize_performance: false,
        disassemble: false,
        validate: false,
        emit_nonsemantic_shader_debug_info: false,
        emit_nonsemantic_shader_debug_source: false,
        compile_only: false,
        optimize_allow_expanded_id_bound: false,
        compiler_signature: ptr::null(),
        command_line_arguments: ptr::null(),
        current_working_directory: ptr::null(),
    }
}
