//! Making any program that links this crate a worker, with no call in its `main`.
//!
//! The system runs a list of initialisers before `main`. Ours looks whether the process was started as a worker, and
//! if so serves and exits, so `main` never runs. That is why it also works in a test harness, whose `main` is not the
//! user's to edit.
//!
//! glslang has initialisers of its own, which fill its tables of keywords, and it cannot run before they have. The
//! linker puts them after ours, and on Unix offers no way to ask for the last place. So there a worker calls the rest
//! of the list itself. Each still runs once and in order, since the worker never returns to the system's loop.

#![expect(unsafe_code, reason = "only the linker and the C library know about initialisers")]

use std::path::PathBuf;

use super::child;

type Initialiser = unsafe extern "C" fn(Word, Word, Word, Word, Word);
/// Systems give an initialiser up to five arguments, of which the first three are those of C's `main`.
type Word = *const u8;

// Microsoft's run-time library sorts its sections by name, and C++'s initialisers are in `.CRT$XCU`.
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCV"))]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(all(unix, not(target_vendor = "apple")), unsafe(link_section = ".init_array"))]
#[used]
static HOOK: Initialiser = before_main;

unsafe extern "C" fn before_main(first: Word, second: Word, third: Word, fourth: Word, fifth: Word) {
    if !child::is_asked() || !system::is_in_executable() {
        return;
    }
    for initialiser in system::later_initialisers() {
        // SAFETY: The system was about to call this function, with these arguments, and now never will.
        unsafe { initialiser(first, second, third, fourth, fifth) };
    }
    child::serve()
}

/// The path that starts another copy of this program or, from a shared library, its worker; or why there is neither.
pub fn own_program() -> Result<PathBuf, String> {
    if !system::is_in_executable() {
        return super::beside::worker();
    }
    match std::env::current_exe() {
        // An upgrade may have replaced the file. This link still leads to the program that is running.
        Ok(path) if cfg!(target_os = "linux") && !path.exists() => Ok("/proc/self/exe".into()),
        found => found.map_err(|error| format!("this program cannot find its own file ({error})")),
    }
}

/// The part of a list that follows our own initialiser.
#[cfg(unix)]
fn after_hook(list: impl IntoIterator<Item = Initialiser>) -> Vec<Initialiser> {
    list.into_iter().skip_while(|&entry| !std::ptr::fn_addr_eq(entry, HOOK)).skip(1).collect()
}

#[cfg(all(unix, not(target_vendor = "apple")))]
mod system {
    use std::ffi::c_void;

    use super::{HOOK, Initialiser};

    unsafe extern "C" {
        /// The linker defines these two at the ends of the list.
        static __init_array_start: [Initialiser; 0];
        static __init_array_end: [Initialiser; 0];
    }

    pub fn later_initialisers() -> Vec<Initialiser> {
        let start = (&raw const __init_array_start).expose_provenance();
        let end = (&raw const __init_array_end).addr();
        let entry = |address: usize| {
            // SAFETY: Each word between the two symbols is a pointer to an initialiser, and none is ever written.
            unsafe { std::ptr::with_exposed_provenance::<Initialiser>(address).read() }
        };
        super::after_hook((start..end).step_by(size_of::<Initialiser>()).map(entry))
    }

    /// The first object that the loader lists is the program, so it is asked whether a segment of that holds the hook.
    pub fn is_in_executable() -> bool {
        unsafe extern "C" fn holds_hook(
            object: *mut libc::dl_phdr_info,
            _: usize,
            _: *mut c_void,
        ) -> libc::c_int {
            // SAFETY: The loader passes a valid description, whose headers number `dlpi_phnum`.
            let object = unsafe { &*object };
            // SAFETY: As above.
            let segments = unsafe { std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
            let base = object.dlpi_addr as usize;
            let offset = (&raw const HOOK).addr().wrapping_sub(base);
            let mut loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
            let holds = loaded
                .any(|segment| offset.wrapping_sub(segment.p_vaddr as usize) < segment.p_memsz as usize);
            // Any answer but 0 ends the walk.
            if holds { 1 } else { -1 }
        }
        // SAFETY: The callback only reads what it is given.
        unsafe { libc::dl_iterate_phdr(Some(holds_hook), std::ptr::null_mut()) == 1 }
    }
}

#[cfg(target_vendor = "apple")]
mod system {
    use std::ffi::{CStr, c_char, c_ulong};

    use super::{HOOK, Initialiser};

    unsafe extern "C" {
        safe fn _NSGetMachExecuteHeader() -> *const u8;
        fn getsectiondata(
            header: *const u8,
            segment: *const c_char,
            name: *const c_char,
            size: *mut c_ulong,
        ) -> *const u8;
    }

    /// # Safety
    /// If the program has the section, that must be an array of `T`.
    unsafe fn section<T>(segment: &CStr, name: &CStr) -> &'static [T] {
        let mut bytes = 0;
        // SAFETY: The header is the program's, which stays mapped, and the caller vouches for the type.
        unsafe {
            let start =
                getsectiondata(_NSGetMachExecuteHeader(), segment.as_ptr(), name.as_ptr(), &raw mut bytes);
            if start.is_null() {
                &[]
            } else {
                std::slice::from_raw_parts(start.cast(), bytes as usize / size_of::<T>())
            }
        }
    }

    /// Newer linkers store the program's list as offsets from its header, and older ones as pointers.
    fn initialisers() -> Vec<Initialiser> {
        // SAFETY: Mach-O defines these sections as such lists.
        unsafe {
            let at = |&offset: &u32| {
                std::mem::transmute::<*const u8, Initialiser>(_NSGetMachExecuteHeader().add(offset as usize))
            };
            let mut list: Vec<Initialiser> = section(c"__TEXT", c"__init_offsets").iter().map(at).collect();
            list.extend(section::<Initialiser>(c"__DATA_CONST", c"__mod_init_func"));
            list.extend(section::<Initialiser>(c"__DATA", c"__mod_init_func"));
            list
        }
    }

    pub fn later_initialisers() -> Vec<Initialiser> {
        super::after_hook(initialisers())
    }

    pub fn is_in_executable() -> bool {
        initialisers().into_iter().any(|entry| std::ptr::fn_addr_eq(entry, HOOK))
    }
}

#[cfg(windows)]
mod system {
    use super::Initialiser;

    unsafe extern "C" {
        /// The linker puts this at the start of the program or the library that it makes.
        static __ImageBase: u8;
        /// MinGW patches the program's references to data in libraries here, after Microsoft's sections have run.
        #[cfg(target_env = "gnu")]
        fn _pei386_runtime_relocator(
            first: super::Word,
            second: super::Word,
            third: super::Word,
            fourth: super::Word,
            fifth: super::Word,
        );
        /// MinGW runs C++'s initialisers from here, once, after those of Microsoft's sections.
        #[cfg(target_env = "gnu")]
        fn __main(
            first: super::Word,
            second: super::Word,
            third: super::Word,
            fourth: super::Word,
            fifth: super::Word,
        );
    }

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleW(name: *const u16) -> *const u8;
    }

    pub fn later_initialisers() -> Vec<Initialiser> {
        #[cfg(target_env = "gnu")]
        return vec![_pei386_runtime_relocator, __main];
        #[cfg(not(target_env = "gnu"))]
        Vec::new()
    }

    pub fn is_in_executable() -> bool {
        // SAFETY: With no name, it only returns where the program is.
        std::ptr::eq(unsafe { GetModuleHandleW(std::ptr::null()) }, &raw const __ImageBase)
    }
}
