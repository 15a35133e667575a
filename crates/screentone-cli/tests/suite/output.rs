//! Writing files and pipes, and failing to.

use std::io::{self, Read};

use crate::support::{FADE, Folder, HOT, Run, decode_png, has_player};

/// A render that no machine finishes before the test stops it.
const ENDLESS: &str = "render caustics --size 65536x65536 --backend portable --threads 1";

#[test]
fn folders_are_made_and_an_old_file_is_replaced() {
    let folder = Folder::new();
    for side in [9, 2] {
        folder.run(&format!("render woven --size {side}x{side} -o a/b/c.png")).ok();
        assert_eq!(decode_png(&folder.read("a/b/c.png")).0, (side, side));
    }
    assert_eq!(std::fs::read_dir(folder.path("a/b")).unwrap().count(), 1);
}

#[test]
fn every_failure_leaves_the_old_file_whole_and_nothing_beside_it() {
    let folder = Folder::new().with("hot.tone", HOT).with("bad.json", "{").with("old.png", "old");
    for (line, words) in [
        ("render hot.tone", "error[RANGE]"),
        ("render gone.tone", "cannot read `gone.tone`"),
        ("render wovn", "did you mean `woven`?"),
        ("render woven --set gap=9", "must be within [0, 0.8]"),
        ("render woven --set gapp=0", "did you mean `gap`?"),
        ("render woven --values bad.json", "`bad.json` is not valid JSON"),
        ("render woven --values gone.json", "cannot read `gone.json`"),
        ("render woven --time inf", "finite"),
        ("render woven --size 0x1", "from 1 to 65536"),
        ("render woven --size 65537x1", "error[BUDGET]"),
        ("render woven --size 1x99999999999999999999", "error[BUDGET]"),
        ("render woven --threads 1025", "from 1 to 1024"),
        (&format!("{ENDLESS} --timeout 0.05"), "error[TIMEOUT]"),
        ("export hot.tone --to ir", "error[RANGE]"),
    ] {
        assert_eq!(folder.run(&format!("{line} -o old.png")).exits(1).says(words).text(), "");
        assert_eq!(folder.read("old.png"), b"old", "{line}");
        assert_eq!(folder.names(), ["bad.json", "hot.tone", "old.png"], "{line}");
    }
}

#[test]
fn an_input_is_never_written_over() {
    let folder = Folder::new().with("fade", FADE).with("values", "{}");
    for line in
        ["render fade -o ./fade", "export fade --to ir -o fade", "render fade --values values -o values"]
    {
        folder.run(line).exits(1).says("is an input of this command");
    }
    assert_eq!([folder.read("fade"), folder.read("values")], [FADE.as_bytes(), b"{}"]);
}

#[test]
fn a_folder_and_a_file_are_not_mistaken_for_each_other() {
    let folder = Folder::new().with("art/notes", "").with("-/notes", "");
    for output in ["art", "art/", "new/"] {
        folder.run(&format!("render woven -o {output}")).exits(1).says("is a folder; name a file in it");
    }
    folder.run("render woven -o art/notes/a/b.png").exits(1).says("notes` is a file, not a folder");
    if has_player() {
        folder
            .run("export woven --to bundle --size 9x9 -o art/notes")
            .exits(1)
            .says("is a file, not a folder");
    }
    assert_eq!(folder.pixels("woven --size 1x1").len(), 4);
    assert_eq!(folder.names(), ["-", "art"]);
}

#[test]
fn a_closed_pipe_is_quiet_and_hides_no_refusal() {
    let folder = Folder::new().with("hot.tone", HOT);
    for (line, status) in [
        ("render woven -o -", 0),
        ("export woven --to ir", 0),
        ("eval woven --uv 0,0", 0),
        ("check woven", 0),
        ("bench woven --size 1x1", 0),
        ("presets", 0),
        ("completions bash", 0),
        ("--help", 0),
        ("check woven hot.tone", 1),
        ("eval hot.tone --uv 0,0", 1),
    ] {
        let closed = || io::pipe().unwrap().1;
        let run = Run::of(folder.command(line).stdout(closed())).exits(status);
        assert_eq!(run.stderr.is_empty(), status == 0, "{line}: {}", run.stderr);
        Run::of(folder.command(line).stdout(closed()).stderr(closed())).exits(status);
    }
}

#[test]
fn a_render_stops_when_its_reader_does() {
    let folder = Folder::new();
    let mut child = folder.command(&format!("{ENDLESS} -o -")).spawn().unwrap();
    let mut start = [0; 4];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    assert_eq!(&start, b"\x89PNG");
    Run::ended(ENDLESS, child.wait_with_output().unwrap()).ok();
}

#[cfg(unix)]
#[test]
fn an_interruption_leaves_the_old_file_whole_and_nothing_beside_it() {
    crate::support::hear_hang_ups();
    for signal in ["INT", "TERM", "HUP", "USR1"] {
        let folder = Folder::new().with("old.png", "old");
        let mut child = folder.command(&format!("{ENDLESS} --timeout 60 -o old.png")).spawn().unwrap();
        while folder.names().len() == 1 {
            assert!(child.try_wait().unwrap().is_none(), "it ended before it wrote anything");
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        // The shell's own `kill`, as the program of that name is not always installed.
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        Run::ended(&kill, child.wait_with_output().unwrap()).exits(1).says("interrupted");
        assert_eq!(folder.read("old.png"), b"old");
        assert_eq!(folder.names(), ["old.png"]);
    }
}

#[cfg(unix)]
#[test]
fn a_hang_up_is_ignored_under_nohup() {
    let folder = Folder::new();
    let line = format!("trap '' HUP; exec \"$0\" {ENDLESS} --timeout 2 -o a.png");
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &line, env!("CARGO_BIN_EXE_screentone")]).current_dir(folder.path(""));
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    while folder.names().is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    let kill = format!("kill -HUP {}", child.id());
    std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
    Run::ended(&kill, child.wait_with_output().unwrap()).exits(1).says("TIMEOUT");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new().with("real.png", "old").with("plain", "");
    let mode = |name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777;
    fs::set_permissions(folder.path("real.png"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.png", folder.path("link.png")).unwrap();
    folder.run("render woven --size 3x2 -o link.png").ok();
    assert!(folder.path("link.png").is_symlink());
    assert_eq!((decode_png(&folder.read("real.png")).0, mode("real.png")), ((3, 2), 0o640));
    folder.run("render woven --size 3x2 -o new.png").ok();
    assert_eq!(mode("new.png"), mode("plain"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(folder.command("render woven --size 3x2 -o -").stdout(full))
        .exits(1)
        .says("cannot write to standard output");
}
