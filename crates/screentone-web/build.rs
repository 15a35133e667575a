//! Builds the TypeScript inside `OUT_DIR`. If that cannot be done the build fails, unless it was told to go without.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 7] =
    ["package.json", "package-lock.json", "build.mjs", "player", "reader", "element", "studio"];
/// Setting this variable to 1 leaves out the studio and the web player.
const OPT_OUT: &str = "SCREENTONE_WITHOUT_WEB";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_assets)");
    println!("cargo::rerun-if-env-changed={OPT_OUT}");
    // docs.rs has no network, and needs only the signatures.
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var_os(OPT_OUT).is_some_and(|value| value == "1") || env::var_os("DOCS_RS").is_some() {
        return;
    }
    SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    match build(&out) {
        Ok(()) => println!("cargo::rustc-cfg=has_assets"),
        Err(error) => {
            let message = format!(
                "cannot build the studio and the web player: {error}\n\
                They need Node.js 20 or later, with npm. To build Screentone without them, set {OPT_OUT}=1."
            );
            message.lines().for_each(|line| println!("cargo::error={line}"));
        }
    }
}

fn build(out: &Path) -> io::Result<()> {
    for source in SOURCES {
        let copy = out.join(source);
        let _ = fs::remove_dir_all(&copy).or_else(|_| fs::remove_file(&copy));
        copy_dir::copy_dir(source, copy)?.into_iter().try_for_each(Err)?;
    }
    let lock = fs::read("package-lock.json")?;
    let installed = out.join("node_modules/.installed");
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        run(out, npm, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    run(out, "node", &["build.mjs"])
}

fn run(folder: &Path, program: &str, arguments: &[&str]) -> io::Result<()> {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.map_err(|error| io::Error::other(format!("cannot run {program}: {error}")))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&output.stderr)))
    }
}
