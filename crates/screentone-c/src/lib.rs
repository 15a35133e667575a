//! The C API. `include/screentone.h` is generated from this crate, and each comment here is a comment there.

#![expect(unsafe_code, reason = "C passes raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "the header's first comment has the rules for every call")]

mod guard;
mod pixels;
mod state;

use std::ffi::c_char;

use screentone::{Error, Loader, Setting, Shader};

use guard::{guard, input, null, path, text};
pub use pixels::{ScreentoneDepth, ScreentonePixels};
pub use state::ScreentoneShader;

/// A value that a shader lets you set. Its pointers last as long as the shader.
#[repr(C)]
pub struct ScreentoneControl {
    /// The name of the uniform.
    pub name: *const c_char,
    /// How many numbers it has.
    pub count: usize,
    /// Those that it starts with.
    pub defaults: *const f64,
    /// The least that each may be, or minus infinity.
    pub min: f64,
    /// The greatest that each may be, or infinity.
    pub max: f64,
    /// Whether it takes only whole numbers.
    pub is_whole: bool,
}

/// Does the work of a call on a shader.
///
/// # Safety
/// The pointer is null, or to a shader that has not been freed.
unsafe fn with<T>(
    shader: *const ScreentoneShader,
    work: impl FnOnce(&ScreentoneShader) -> Result<T, Error>,
) -> Option<T> {
    // SAFETY: The caller vouches for it.
    guard(|| work(unsafe { shader.as_ref() }.ok_or_else(|| null("shader"))?))
}

fn handle(load: impl FnOnce() -> Result<Shader, Error>) -> *mut ScreentoneShader {
    guard(|| Ok(Box::into_raw(Box::new(ScreentoneShader::new(load()?))))).unwrap_or_default()
}

/// The release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn screentone_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why this thread's last failed call failed. A refused source has a line for each error, with its file, line and
/// column. The text lasts until the next failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn screentone_error() -> *const c_char {
    guard::last(|failure| &failure.message)
}

/// The kind of that failure, such as "SYNTAX", "UNIFORM" or "CANCELLED".
#[unsafe(no_mangle)]
pub extern "C" fn screentone_error_code() -> *const c_char {
    guard::last(|failure| &failure.code)
}

/// Compiles the file of this name or, if there is none, the preset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_open(name: *const c_char) -> *mut ScreentoneShader {
    // SAFETY: The header asks for valid pointers.
    handle(|| Loader::new().file_or_preset(unsafe { path("name", name) }?))
}

/// Compiles a source. Errors call it `name`, and its includes are found beside that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_compile(
    name: *const c_char,
    source: *const c_char,
) -> *mut ScreentoneShader {
    // SAFETY: The header asks for valid pointers.
    handle(|| unsafe { Shader::compile(text("name", name)?, text("source", source)?) })
}

/// Frees a shader. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_free(shader: *mut ScreentoneShader) {
    if !shader.is_null() {
        // SAFETY: `handle` made it from a box.
        let shader = unsafe { Box::from_raw(shader) };
        guard(|| {
            drop(shader);
            Ok(())
        });
    }
}

/// Describes the control of this index. It fails past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_control(
    shader: *const ScreentoneShader,
    index: usize,
    out: *mut ScreentoneControl,
) -> bool {
    let describe = |shader: &ScreentoneShader| {
        let control = shader.shader.controls().get(index);
        let control = control.ok_or_else(|| input(format!("no control has the index {index}")))?;
        let range = control.range().unwrap_or(f64::NEG_INFINITY..=f64::INFINITY);
        let is_float = ["float", "vec", "mat"].iter().any(|kind| control.type_name().starts_with(kind));
        let described = ScreentoneControl {
            name: shader.control_names[index].as_ptr(),
            count: control.default().len(),
            defaults: control.default().as_ptr(),
            min: *range.start(),
            max: *range.end(),
            is_whole: !is_float,
        };
        // SAFETY: The header asks for valid pointers.
        unsafe { std::ptr::NonNull::new(out).ok_or_else(|| null("out"))?.write(described) };
        Ok(())
    };
    // SAFETY: As above.
    unsafe { with(shader, describe) }.is_some()
}

/// Sets a uniform or a text as the command's `--set` does: "0.5", "1,0,0", "#ff8800", "true" or any words.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_set(
    shader: *mut ScreentoneShader,
    name: *const c_char,
    value: *const c_char,
) -> bool {
    // SAFETY: The header asks for valid pointers.
    unsafe {
        with(shader, |shader| {
            shader.set(vec![(text("name", name)?.to_owned(), text("value", value)?.into())])
        })
    }
    .is_some()
}

/// Sets a uniform to `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_set_numbers(
    shader: *mut ScreentoneShader,
    name: *const c_char,
    numbers: *const f64,
    count: usize,
) -> bool {
    let set = |shader: &ScreentoneShader| {
        if numbers.is_null() {
            return Err(null("numbers"));
        }
        // SAFETY: The header asks for valid pointers.
        let (name, numbers) = unsafe { (text("name", name)?, std::slice::from_raw_parts(numbers, count)) };
        shader.set(vec![(name.to_owned(), numbers.into())])
    };
    // SAFETY: As above.
    unsafe { with(shader, set) }.is_some()
}

/// Sets every value in a values file, keyframes too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_load_values(shader: *mut ScreentoneShader, file: *const c_char) -> bool {
    // SAFETY: The header asks for valid pointers.
    unsafe { with(shader, |shader| shader.set(Setting::from_json_file(path("file", file)?)?)) }.is_some()
}

/// Gives every uniform and text its default again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_reset_values(shader: *mut ScreentoneShader) -> bool {
    let reset = |shader: &ScreentoneShader| {
        shader.reset();
        Ok(())
    };
    // SAFETY: The header asks for valid pointers.
    unsafe { with(shader, reset) }.is_some()
}

/// Says whether pictures keep the shader's alpha. By default every pixel is opaque.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_set_alpha(shader: *mut ScreentoneShader, keep: bool) -> bool {
    let set = |shader: &ScreentoneShader| {
        shader.set_alpha(keep);
        Ok(())
    };
    // SAFETY: The header asks for valid pointers.
    unsafe { with(shader, set) }.is_some()
}

/// How many pictures the shader takes: one for a filter, and two for a transition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_input_count(shader: *const ScreentoneShader) -> usize {
    // SAFETY: The header asks for valid pointers.
    unsafe { with(shader, |shader| Ok(shader.shader.free_inputs().count())) }.unwrap_or(0)
}

/// Copies a picture to one of those inputs. They are first set in order, from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_set_input(
    shader: *mut ScreentoneShader,
    index: usize,
    picture: *const ScreentonePixels,
) -> bool {
    // SAFETY: The header asks for valid pointers.
    unsafe {
        with(shader, |shader| {
            shader.set_input(index, picture.as_ref().ok_or_else(|| null("picture"))?.texture()?)
        })
    }
    .is_some()
}

/// # Safety
/// Each pointer is null or valid.
unsafe fn render(
    shader: *mut ScreentoneShader,
    seconds: f64,
    is_live: bool,
    out: *const ScreentonePixels,
) -> bool {
    let render = |shader: &ScreentoneShader| {
        // SAFETY: The caller vouches for it.
        let out = unsafe { out.as_ref() }.ok_or_else(|| null("out"))?;
        // SAFETY: As above.
        shader.draw((out.width, out.height), seconds, is_live, |renderer, inputs| unsafe {
            out.draw(renderer, inputs)
        })
    };
    // SAFETY: As above.
    unsafe { with(shader, render) }.is_some()
}

/// Draws the picture at a time, at the size of `out`, on every core. It is the same whatever was drawn before. After a
/// failure `out` may hold part of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_render(
    shader: *mut ScreentoneShader,
    seconds: f64,
    out: *const ScreentonePixels,
) -> bool {
    // SAFETY: The header asks for valid pointers.
    unsafe { render(shader, seconds, false, out) }
}

/// Draws the next frame of a live stream. Feedback then builds on the last frame, whatever inputs and values that had.
/// An earlier time, a jump of more than 1.5 s or another size starts it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_render_next(
    shader: *mut ScreentoneShader,
    seconds: f64,
    out: *const ScreentonePixels,
) -> bool {
    // SAFETY: The header asks for valid pointers.
    unsafe { render(shader, seconds, true, out) }
}

/// Draws the picture at a time to a file, in the format that its ending names. It is written whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_save(
    shader: *mut ScreentoneShader,
    seconds: f64,
    width: u32,
    height: u32,
    file: *const c_char,
) -> bool {
    let save = |shader: &ScreentoneShader| {
        // SAFETY: The header asks for valid pointers.
        let file = unsafe { path("file", file) }?;
        shader.draw((width, height), seconds, false, |renderer, inputs| renderer.save(inputs, file))
    };
    // SAFETY: As above.
    unsafe { with(shader, save) }.is_some()
}

/// Makes the drawing that another thread is doing with this shader fail promptly. Later ones are not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn screentone_cancel(shader: *const ScreentoneShader) -> bool {
    let cancel = |shader: &ScreentoneShader| {
        shader.cancel();
        Ok(())
    };
    // SAFETY: The header asks for valid pointers.
    unsafe { with(shader, cancel) }.is_some()
}
