//! What must hold on every system: the same bytes, with or without machine code, and a compiler that is capped.

use sha2::{Digest, Sha256};

use crate::support::Folder;

/// Between them these draw a material, loops, text, a texture, feedback and sound, and write each kind of image.
const RENDERS: [(&str, &str); 9] = [
    ("caustics --time 1.5 --format rgba", "7d6387ae2b498534"),
    ("woven --format png", "9ddb93dc3aafdc43"),
    ("raymarch --time 2 --format exr", "ad9545476e6a29e4"),
    ("hello_world --time 1 --format png --depth 16", "10b8ea3c5a65e6b1"),
    ("crt -i in.png --format jpg", "97d5ed10f930c98b"),
    ("bloom -i in.png --format webp", "ec3c386e2b45029e"),
    ("trail.glsl --time 0.2 --samples 4 --format rgba", "c5d500206909ff76"),
    ("bars --time 1 --format rgba", "ef1f5456da35f2a6"),
    ("rings --frames 0..3 --format gif", "43f262be1b1eb9bb"),
];

const TRAIL: &str = "\
#iChannel0 \"self\"
void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / 70.) * .8 + sin(p.xyyx * iTime) * .3; }
";

fn sources() -> Folder {
    let folder = Folder::new().with("trail.glsl", TRAIL);
    folder.run("render terrazzo --size 50x40 -o in.png").ok();
    folder
}

fn line(arguments: &str) -> String {
    format!("render {arguments} --size 67x35 -o -")
}

fn digest(file: &[u8]) -> String {
    format!("{:.16x}", Sha256::digest(file))
}

/// The digests are of the files that Linux writes on x86-64. After a change that is meant to alter them, take them from
/// there again.
#[test]
fn files_have_the_same_bytes_on_every_system() {
    let folder = sources();
    for backend in ["auto", "portable"] {
        let render = |arguments| folder.run(&format!("{} --backend {backend}", line(arguments))).exits(0);
        let written = RENDERS.map(|(arguments, _)| digest(&render(arguments).stdout));
        assert_eq!(written, RENDERS.map(|(_, digest)| digest), "{backend}");
    }
}

#[test]
fn the_compiler_is_held_to_its_processor_time() {
    let macros: String = (1..=60).map(|this| format!("#define M{this} M{0} M{0}\n", this - 1)).collect();
    let source = format!("#define M0\n{macros}void mainImage(out vec4 o, vec2 p) {{ M60 o++; }}");
    Folder::new().with("a.glsl", source).run("check a.glsl").exits(1).says("[BUDGET]").says("more than 5 s");
}

#[test]
fn a_file_is_replaced_at_the_end_of_a_long_path() {
    let name = format!("{}a.png", "a-long-name/".repeat(25));
    let folder = Folder::new().with(&name, "old");
    folder.run(&format!("render woven --size 2x2 -o {name}")).ok();
    assert!(folder.read(&name).starts_with(b"\x89PNG"));
}

#[cfg(windows)]
#[test]
fn a_device_of_windows_is_written_to() {
    let folder = Folder::new();
    folder.run("render woven --size 2x2 --format png -o NUL").ok();
    assert_eq!(folder.names(), [""; 0]);
}

/// A server's share would be refused in the same way, and a device stands in for one so that none is called.
#[cfg(windows)]
#[test]
fn a_sandbox_refuses_what_is_on_no_drive_without_following_it() {
    use screentone::{Denial, Sandbox};

    let folder = Folder::new().with("a.glsl", "");
    let sandbox = Sandbox::new([folder.path("")]);
    assert!(sandbox.file(&folder.path("a.glsl")).is_ok());
    assert!(matches!(sandbox.file(&folder.path("b.glsl")), Err(Denial::Missing(_))));
    for path in [r"\\.\no-such-device\a.glsl", "//./no-such-device/a.glsl", r"\\?\no-such-device\a.glsl"] {
        assert!(matches!(sandbox.file(path.as_ref()), Err(Denial::Outside)), "{path}");
    }
}

#[cfg(target_os = "linux")]
mod without_machine_code {
    #![expect(unsafe_code, reason = "the standard library cannot take a right from a child")]

    use std::io;
    use std::os::unix::process::CommandExt;

    use screentone_testkit::needs;

    use super::{RENDERS, digest, line, sources};
    use crate::support::{Folder, Run, backends};

    /// Runs the command as systemd's `MemoryDenyWriteExecute` does: no memory of its may become executable.
    fn run(folder: &Folder, line: &str) -> io::Result<Run> {
        let deny = || {
            let flags = libc::c_ulong::from(libc::PR_MDWE_REFUSE_EXEC_GAIN);
            let unused: libc::c_ulong = 0;
            // SAFETY: The call takes no memory.
            let status = unsafe { libc::prctl(libc::PR_SET_MDWE, flags, unused, unused, unused) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        };
        let mut command = folder.command(line);
        // SAFETY: One system call may be made between a fork and an exec.
        let output = unsafe { command.pre_exec(deny) }.output()?;
        Ok(Run::ended(line, output))
    }

    #[test]
    fn the_interpreter_draws_the_same_bytes() {
        let folder = sources();
        if run(&folder, "--version").is_err() {
            return needs::report_skip("drawing without executable memory, which needs Linux 6.3");
        }
        let denied = |line: &str| run(&folder, line).unwrap();
        for (arguments, expected) in RENDERS {
            assert_eq!(digest(&denied(&line(arguments)).exits(0).stdout), expected, "{arguments}");
        }
        assert!(denied("check truchet --tile").ok().text().contains("seamless (sampled)"));
        assert!(denied("bench woven --size 8x8").exits(0).text().contains("portable"));
        for backend in backends().into_iter().filter(|name| !["portable", "gpu"].contains(name)) {
            denied(&format!("render woven --backend {backend}")).exits(1).says("does not allow machine code");
        }
    }
}
