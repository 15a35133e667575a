//! The material API as WebAssembly, for the npm package. `scripts/build-npm` builds it with the TypeScript in `js/`.
//!
//! This crate is internal to Screentone and may change in any release.
//!
//! A call is one JSON text in and one out, so the module imports nothing and needs no generated glue.
//! `js/engine.ts` is the other side.

mod error;
mod operations;

use std::cell::RefCell;

thread_local! {
    /// The request, and then its answer.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for a request of `length` bytes, and says where.
#[expect(unsafe_code, reason = "only to name the export; the name is ours alone")]
#[unsafe(no_mangle)]
pub extern "C" fn screentone_reserve(length: usize) -> *mut u8 {
    BUFFER.set(vec![0; length]);
    BUFFER.with_borrow_mut(Vec::as_mut_ptr)
}

/// Replaces the request with its answer, and gives that answer's length.
#[expect(unsafe_code, reason = "only to name the export; the name is ours alone")]
#[unsafe(no_mangle)]
pub extern "C" fn screentone_call() -> usize {
    BUFFER.set(operations::answer(&BUFFER.take()).into_bytes());
    BUFFER.with_borrow(Vec::len)
}

/// Where the answer is.
#[expect(unsafe_code, reason = "only to name the export; the name is ours alone")]
#[unsafe(no_mangle)]
pub extern "C" fn screentone_answer() -> *const u8 {
    BUFFER.with_borrow(Vec::as_ptr)
}
