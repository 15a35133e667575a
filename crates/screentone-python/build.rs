//! Links the extension module as Python needs it.

fn main() {
    // On macOS, the interpreter provides Python's symbols.
    pyo3_build_config::add_extension_module_link_args();

    // Before 3.14, Python ends a daemon thread at exit by unwinding it with the system's libgcc_s. That crashes in
    // frames which use the unwinder that Zig brings, so a build with Zig names the system's, and it is linked first.
    println!("cargo::rerun-if-env-changed=SCREENTONE_UNWINDER");
    if let Ok(library) = std::env::var("SCREENTONE_UNWINDER") {
        println!("cargo::rustc-cdylib-link-arg={library}");
    }
}
