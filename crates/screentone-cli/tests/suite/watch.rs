//! `render --watch`.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crate::readers::glsl;
use crate::support::{Folder, decode_png};

/// Only a test that has already failed waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watch<'f> {
    folder: &'f Folder,
    child: Child,
    lines: Receiver<String>,
}

impl<'f> Watch<'f> {
    fn start(folder: &'f Folder, arguments: &str) -> Self {
        let mut child = folder.command(&format!("render --watch {arguments}")).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || stderr.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { folder, child, lines }
    }

    #[track_caller]
    fn says(&self, words: &str) {
        let mut said = Vec::new();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            if line.contains(words) {
                return;
            }
            said.push(line);
        }
        panic!("it did not say {words:?}, but {said:#?}");
    }

    /// Waits until a render leaves this red in the file.
    #[track_caller]
    fn draws(&self, name: &str, level: u8) {
        self.says("Wrote");
        while red(self.folder, name) != level {
            self.says("Wrote");
        }
    }

    /// Waits until a file is being written.
    fn is_drawing(&self) {
        let start = Instant::now();
        while !has_unfinished_file(self.folder) {
            assert!(start.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn has_unfinished_file(folder: &Folder) -> bool {
    folder.names().iter().any(|name| name.starts_with(".screentone-"))
}

fn red(folder: &Folder, name: &str) -> u8 {
    decode_png(&folder.read(name)).1[0]
}

fn grey(level: u8) -> String {
    glsl(&format!("o = vec4({level}. / 255.);"))
}

fn save_picture(folder: &Folder, name: &str, level: u8) {
    folder.run_with_input(&format!("render - --size 2x2 -o {name}"), grey(level)).ok();
}

#[test]
fn it_outlives_errors_and_follows_every_source() {
    let folder = Folder::new();
    let watch = Watch::start(&folder, "a.glsl --size 2x2 --values values.json -I lib");
    watch.says("cannot read `a.glsl`");
    let head = "#include \"new/level.glsl\"\n#iChannel0 \"buffer.glsl\"\nuniform float gain;\n";
    folder.write("a.glsl", head.to_owned() + &glsl("o = (LEVEL + gain) / 255. + texture(iChannel0, p);"));
    watch.says("cannot find `new/level.glsl`");
    folder.write("lib/new/level.glsl", "#define LEVEL 1.");
    watch.says("cannot find `buffer.glsl`");
    folder.write("buffer.glsl", grey(10));
    watch.says("cannot read `values.json`");
    folder.write("values.json", r#"{"gain": 100}"#);
    watch.draws("a.png", 111);

    for level in [20, 30] {
        folder.write("saved", grey(level));
        std::fs::rename(folder.path("saved"), folder.path("buffer.glsl")).unwrap();
        watch.draws("a.png", 101 + level);
    }
    folder.write("lib/new/level.glsl", "#define LEVEL oops");
    watch.says("The render failed");
    assert_eq!(red(&folder, "a.png"), 131);
    // This one is found before the one in the include folder.
    folder.write("new/level.glsl", "#define LEVEL 2.");
    watch.draws("a.png", 132);
}

#[test]
fn it_follows_pictures_frames_and_rows() {
    let folder = Folder::new()
        .with("a.glsl", glsl("o = texture(iChannel0, p);"))
        .with("rows.csv", "iChannel0\none.png\n");
    save_picture(&folder, "photos/a.png", 1);
    save_picture(&folder, "in/2.png", 1);
    for (arguments, output, changed) in [
        ("-i photos", "a.png", "photos/a.png"),
        ("--texture iChannel0=late.png", "a.png", "late.png"),
        ("-i in/%d.png -o in/out.png", "in/out.png", "in/1.png"),
        ("--each rows.csv", "a-1.png", "one.png"),
    ] {
        let watch = Watch::start(&folder, &format!("a.glsl --size 2x2 {arguments}"));
        watch.says("Watching");
        save_picture(&folder, changed, 7);
        watch.draws(output, 7);
    }
    save_picture(&folder, "two.png", 9);
    let watch = Watch::start(&folder, "a.glsl --size 2x2 --each rows.csv");
    watch.says("Watching");
    folder.write("rows.csv", "iChannel0\ntwo.png\n");
    watch.draws("a-1.png", 9);
}

#[test]
fn its_own_output_and_other_files_start_no_render() {
    let folder = Folder::new().with("a.glsl", glsl("o = texture(iChannel0, p);"));
    save_picture(&folder, "1.png", 7);
    let watch = Watch::start(&folder, "a.glsl -i %d.png -o out.png");
    watch.draws("out.png", 7);
    folder.write("notes.txt", "");
    assert_eq!(watch.lines.recv_timeout(Duration::from_secs(1)).ok(), None);
}

/// A shader that would take hours.
fn slow() -> String {
    glsl("for (int i = 0; i < 900000; i++) o = sin(o + p.xyxy);")
}

#[test]
fn a_save_cancels_the_render() {
    let folder = Folder::new().with("a.glsl", slow());
    let watch = Watch::start(&folder, "a.glsl --threads 1");
    watch.is_drawing();
    folder.write("a.glsl", grey(5));
    watch.says("Starting again");
    watch.draws("a.png", 5);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_cleanly() {
    let folder = Folder::new().with("a.glsl", slow()).with("a.png", "old");
    for arguments in ["a.glsl --threads 1", "gone.glsl"] {
        let mut watch = Watch::start(&folder, arguments);
        if arguments == "gone.glsl" {
            watch.says("Watching")
        } else {
            watch.is_drawing()
        }
        folder.tool("sh", &["-c", &format!("kill -INT {}", watch.child.id())]).ok();
        assert_eq!(watch.child.wait().unwrap().code(), Some(0));
        assert_eq!(watch.lines.iter().next(), None);
        assert!(!has_unfinished_file(&folder) && folder.read("a.png") == b"old");
    }
}

#[test]
fn what_cannot_be_watched_is_refused() {
    for (arguments, status, words) in [
        ("-", 1, "--watch cannot read standard input"),
        ("crt -i -", 1, "--watch cannot read standard input"),
        ("card --each -", 1, "--watch cannot read standard input"),
        ("woven -o -", 1, "name a file with -o"),
        ("woven -o a.xyz", 1, "xyz"),
        ("woven --skip-existing", 2, "cannot be used with"),
    ] {
        Folder::new().run(&format!("render --watch {arguments}")).exits(status).says(words);
    }
}
