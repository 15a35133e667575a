//! Memory that holds new machine code.

use std::io;

pub use system::Executable;

/// Whether the system lets this process make code, which a sandbox or a hardened program's signature may forbid.
///
/// The answer is not kept, since a process can give that right up at any time.
pub fn is_allowed() -> bool {
    // A render holds several kernels at once, and macOS may allow a hardened program only one region for code.
    let regions = [Executable::new(&[0]), Executable::new(&[0])];
    regions.iter().all(Result::is_ok)
}

/// Makes the processor see code that has just been written. Arm's instruction cache does not watch for that.
#[cfg(all(target_arch = "aarch64", any(target_os = "linux", target_os = "macos", target_os = "windows")))]
fn publish(code: &[u8]) -> io::Result<()> {
    let written = code.as_ptr_range();
    // SAFETY: The range is one live mapping.
    let is_cleared = unsafe { clear_cache::clear_cache(written.start, written.end) };
    if is_cleared { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(all(
    target_arch = "aarch64",
    any(target_os = "linux", target_os = "macos", target_os = "windows")
)))]
fn publish(_: &[u8]) -> io::Result<()> {
    Ok(())
}

#[cfg(not(target_os = "macos"))]
mod system {
    use std::io;

    use memmap2::{Mmap, MmapMut};

    pub struct Executable(Mmap);

    impl Executable {
        pub fn new(code: &[u8]) -> io::Result<Self> {
            let mut pages = MmapMut::map_anon(code.len())?;
            pages.copy_from_slice(code);
            super::publish(&pages)?;
            pages.make_exec().map(Self)
        }

        pub fn bytes(&self) -> &[u8] {
            &self.0
        }
    }
}

/// The hardened runtime, which notarising requires, kills a program that runs unsigned code from anywhere but a
/// `MAP_JIT` region. Without the entitlement `com.apple.security.cs.allow-jit` it refuses to map one, which is an
/// error that we can act on.
#[cfg(target_os = "macos")]
mod system {
    use std::{io, ptr, slice};

    pub struct Executable {
        start: *mut u8,
        len: usize,
    }

    // SAFETY: It owns the mapping, which is never written after `new`.
    unsafe impl Send for Executable {}
    // SAFETY: As above.
    unsafe impl Sync for Executable {}

    impl Executable {
        pub fn new(code: &[u8]) -> io::Result<Self> {
            let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
            // SAFETY: The system chooses the address, so no other mapping is disturbed.
            let start = unsafe { libc::mmap(ptr::null_mut(), code.len(), protection, flags, -1, 0) };
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let region = Self { start: start.cast(), len: code.len() };
            // SAFETY: The region is as long as the code, and nothing else refers to it. On Apple silicon each thread
            // may either write all such regions or run them, and this one runs none while it writes.
            unsafe {
                #[cfg(target_arch = "aarch64")]
                libc::pthread_jit_write_protect_np(0);
                region.start.copy_from_nonoverlapping(code.as_ptr(), code.len());
                #[cfg(target_arch = "aarch64")]
                libc::pthread_jit_write_protect_np(1);
            }
            super::publish(region.bytes())?;
            Ok(region)
        }

        pub fn bytes(&self) -> &[u8] {
            // SAFETY: The mapping is readable for as long as this lives.
            unsafe { slice::from_raw_parts(self.start, self.len) }
        }
    }

    impl Drop for Executable {
        fn drop(&mut self) {
            // SAFETY: The mapping is this value's own, and whatever runs its code borrows the value.
            unsafe { libc::munmap(self.start.cast(), self.len) };
        }
    }
}
