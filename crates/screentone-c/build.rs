//! Gives the library the name that it is installed under, and keeps it loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let family = std::env::var("CARGO_CFG_TARGET_FAMILY").unwrap_or_default();
    if std::env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        // macOS never unloads a library that has thread-local variables.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libscreentone.dylib");
    } else if family == "unix" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libscreentone.so");
        // Its idle threads outlive a `dlclose`, which ffmpeg calls for each filter that it frees.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
