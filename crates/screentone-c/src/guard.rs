//! The boundary: arguments are checked on their way in, and errors and panics stop on their way out.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use screentone::{Error, ErrorKind};

/// The last failure on a thread.
#[derive(Default)]
pub struct Failure {
    pub code: CString,
    pub message: CString,
}

thread_local! {
    static LAST: RefCell<Failure> = RefCell::default();
}

/// Does the work of a call. If that fails or panics, it records why and gives nothing.
pub fn guard<T>(work: impl FnOnce() -> Result<T, Error>) -> Option<T> {
    let (code, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(error)) => (error.code(), describe(&error)),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            ("INTERNAL", format!("Screentone has a fault of its own: {}", text.unwrap_or("it panicked")))
        }
    };
    // A thread that is ending has nowhere left to keep it.
    let _ = LAST.try_with(|last| last.replace(Failure { code: c_string(code), message: c_string(&message) }));
    None
}

/// One part of the last failure. It stays where it is until the next.
pub fn last(part: fn(&Failure) -> &CString) -> *const c_char {
    LAST.try_with(|last| part(&last.borrow()).as_ptr()).unwrap_or(c"".as_ptr())
}

fn describe(error: &Error) -> String {
    let mut lines = String::new();
    for diagnostic in error.diagnostics() {
        let _ = writeln!(lines, "{diagnostic}");
        for hint in diagnostic.hints() {
            let _ = writeln!(lines, "  help: {hint}");
        }
    }
    if lines.is_empty() { error.to_string() } else { lines.trim_end().to_owned() }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub fn input(message: String) -> Error {
    Error::new(ErrorKind::Input, message)
}

pub fn null(argument: &str) -> Error {
    input(format!("`{argument}` is null"))
}

/// # Safety
/// The pointer is null, or to bytes that end with a zero and outlive `'a`.
unsafe fn bytes<'a>(argument: &str, pointer: *const c_char) -> Result<&'a CStr, Error> {
    if pointer.is_null() {
        return Err(null(argument));
    }
    // SAFETY: The caller vouches for it.
    Ok(unsafe { CStr::from_ptr(pointer) })
}

/// # Safety
/// As for [`bytes`].
pub unsafe fn text<'a>(argument: &str, pointer: *const c_char) -> Result<&'a str, Error> {
    // SAFETY: The caller vouches for it.
    unsafe { bytes(argument, pointer) }?.to_str().map_err(|_| input(format!("`{argument}` is not UTF-8")))
}

/// A path on Unix is any bytes.
///
/// # Safety
/// As for [`bytes`].
pub unsafe fn path<'a>(argument: &str, pointer: *const c_char) -> Result<&'a std::path::Path, Error> {
    #[cfg(unix)]
    // SAFETY: The caller vouches for it.
    let path: &std::ffi::OsStr =
        std::os::unix::ffi::OsStrExt::from_bytes(unsafe { bytes(argument, pointer) }?.to_bytes());
    #[cfg(not(unix))]
    // SAFETY: The caller vouches for it.
    let path = unsafe { text(argument, pointer) }?;
    Ok(path.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(guard::<()>(|| panic!("at {}", 7)), None);
        LAST.with_borrow(|last| {
            assert_eq!(last.code, c"INTERNAL");
            assert_eq!(last.message, c"Screentone has a fault of its own: at 7");
        });
    }
}
