//! The worker of a shared library, which is a program in the library's own folder.

#![expect(unsafe_code, reason = "only the system's loader knows which file holds this code")]

use std::path::PathBuf;
use std::sync::atomic::AtomicU8;

/// Its address lies inside whichever file this crate is linked into.
static ANCHOR: AtomicU8 = AtomicU8::new(0);

/// The path of the worker, or why there is none.
pub fn worker() -> Result<PathBuf, String> {
    let library = own_library().ok_or("Screentone's library cannot find its own file")?;
    let name = format!("screentone-worker{}", std::env::consts::EXE_SUFFIX);
    // A folder of links, as some package managers make, may have the worker beside either end.
    let places = [library.canonicalize().ok(), Some(library.clone())];
    let found =
        places.into_iter().flatten().map(|library| library.with_file_name(&name)).find(|path| path.is_file());
    found.ok_or_else(|| format!("`{name}` is not beside `{}`", library.display()))
}

/// The loader may have been given a relative path, and the program may have changed its folder since. Linux has the
/// whole path of each mapping.
#[cfg(unix)]
fn own_library() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: All zeros are a valid description, and the call only fills it in.
    let object = unsafe {
        let mut object: libc::Dl_info = std::mem::zeroed();
        libc::dladdr((&raw const ANCHOR).cast(), &raw mut object);
        object
    };
    if object.dli_fname.is_null() {
        return None;
    }
    // SAFETY: The loader keeps the name for as long as this code is loaded.
    let name = unsafe { CStr::from_ptr(object.dli_fname) };
    let path = PathBuf::from(OsStr::from_bytes(name.to_bytes()));
    if path.is_absolute() || !cfg!(target_os = "linux") {
        return Some(path);
    }
    let start = format!("{:x}-", object.dli_fbase.addr());
    let mappings = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
    let mapping = mappings.lines().find(|line| line.trim_start_matches('0').starts_with(&start));
    Some(mapping.and_then(|line| Some(line[line.find('/')?..].into())).unwrap_or(path))
}

#[cfg(windows)]
fn own_library() -> Option<PathBuf> {
    use std::ffi::{OsString, c_void};
    use std::os::windows::ffi::OsStringExt;

    const FROM_ADDRESS: u32 = 4;
    const UNCHANGED_COUNT: u32 = 2;
    const LONGEST_PATH: u32 = 1 << 15;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const u16, module: *mut *mut c_void) -> i32;
        fn GetModuleFileNameW(module: *mut c_void, name: *mut u16, capacity: u32) -> u32;
    }

    let mut module = std::ptr::null_mut();
    let mut name = vec![0; LONGEST_PATH as usize];
    // SAFETY: The first call only compares the address, and the second writes no more than the capacity.
    let length = unsafe {
        if GetModuleHandleExW(FROM_ADDRESS | UNCHANGED_COUNT, (&raw const ANCHOR).cast(), &raw mut module)
            == 0
        {
            return None;
        }
        GetModuleFileNameW(module, name.as_mut_ptr(), LONGEST_PATH)
    };
    (length > 0).then(|| OsString::from_wide(&name[..length as usize]).into())
}
