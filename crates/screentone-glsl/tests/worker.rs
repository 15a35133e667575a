//! The life of worker processes. Each test starts this program as its worker through a script, which lists the starts.

#![cfg(target_os = "linux")]
#![expect(unsafe_code, reason = "the tests fork and send signals")]

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use screentone_glsl::{File, Options, Worker};
use screentone_ir::Code;

const SMALL: &str = "void mainImage(out vec4 o, vec2 p) { o = sin(p.xyxy); }";
const INCLUDING: &str = "#include \"small\"";

/// The pool belongs to the process, so the tests take turns.
static TURN: Mutex<()> = Mutex::new(());

struct Script {
    folder: tempfile::TempDir,
    worker: Worker,
    _turn: MutexGuard<'static, ()>,
}

impl Script {
    fn new() -> Self {
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = tempfile::tempdir().unwrap();
        let starts = folder.path().join("starts");
        let program = std::env::current_exe().unwrap();
        // Descriptor 7 stands for one that the parent lets its children inherit.
        let text = format!("#!/bin/sh\nexec 7>>{starts:?}\necho $$ >&7\nexec {program:?} \"$@\"\n");
        let mut write = Command::new("sh");
        write.args(["-c", "printf %s \"$0\" > worker && chmod +x worker", &text]).current_dir(&folder);
        assert!(write.status().unwrap().success());
        Self { worker: Worker::Program(folder.path().join("worker")), folder, _turn: turn }
    }

    /// The process number of each worker that has been started.
    fn starts(&self) -> Vec<i32> {
        let list = std::fs::read_to_string(self.folder.path().join("starts")).unwrap();
        list.lines().map(|line| line.parse().unwrap()).collect()
    }

    /// Compiles a small shader, and calls `meanwhile` while the worker waits for an include.
    fn compile(&self, meanwhile: impl FnMut()) -> Result<String, String> {
        compile(&self.worker, INCLUDING, meanwhile)
    }
}

/// Returns the program or the errors, as text.
fn compile(worker: &Worker, source: &str, mut meanwhile: impl FnMut()) -> Result<String, String> {
    let mut files = vec![File { name: "test.glsl".into(), text: source.into() }];
    let include = &mut |path: &str, _: &str| {
        meanwhile();
        let file = (path == "small").then(|| File { name: path.into(), text: SMALL.into() });
        file.ok_or((Code::Input, "there is no such file".to_owned()))
    };
    let options = Options {
        defines: &[],
        interface: Default::default(),
        conventions: Default::default(),
        worker,
        include,
    };
    match screentone_glsl::compile(&mut files, options) {
        Ok(shader) => Ok(format!("{}", *shader.program)),
        Err(errors) => Err(format!("{errors:?}")),
    }
}

fn proc(process: i32, entry: &str) -> PathBuf {
    format!("/proc/{process}/{entry}").into()
}

/// The state and the parent of a process, if it is there.
fn status(process: i32) -> Option<(String, i32)> {
    let stat = std::fs::read_to_string(proc(process, "stat")).ok()?;
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace();
    Some((fields.next()?.to_owned(), fields.next()?.parse().ok()?))
}

fn is_running(process: i32) -> bool {
    status(process).is_some_and(|(state, _)| state != "Z")
}

/// The copy of a worker that is doing its job.
fn job_of(worker: i32) -> i32 {
    let listed = std::fs::read_dir("/proc").unwrap().flatten();
    let mut processes = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    processes.find(|&process| status(process).is_some_and(|(_, parent)| parent == worker)).unwrap()
}

fn signal(process: i32, signal: i32) {
    // SAFETY: The call takes no memory.
    assert_eq!(unsafe { libc::kill(process, signal) }, 0);
}

#[track_caller]
fn await_end(process: i32) {
    let has_ended = (0..6000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        !is_running(process)
    });
    assert!(has_ended, "process {process} is still running");
}

/// Runs `work` in a forked copy of this process, which exits with 0 unless that panics.
fn fork(work: impl FnOnce()) -> i32 {
    // SAFETY: The other tests are waiting for their turn, and the C library's allocator may be used after a fork.
    let copy = unsafe { libc::fork() };
    if copy == 0 {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        // SAFETY: No other thread is there to race with the exit handlers.
        unsafe { libc::exit(outcome.is_err().into()) }
    }
    assert!(copy > 0);
    copy
}

fn wait(copy: i32) -> i32 {
    let mut status = -1;
    // SAFETY: It only writes the status.
    unsafe { libc::waitpid(copy, &raw mut status, 0) };
    status
}

#[test]
fn one_worker_gives_every_shader_the_result_that_it_has_without_one() {
    let script = Script::new();
    let mut sources = vec![
        SMALL.to_owned(),
        "void main() { gl_FragColor = vec4(gl_DepthRange.far); }".to_owned(),
        "void mainImage(out vec4 o, vec2 p) { o = vec4(inverse(mat2(p, p.yx))); }".to_owned(),
        "#version 460\nout vec4 o; void main() { o = vec4(bitCount(int(gl_FragCoord.x))); }".to_owned(),
    ];
    assert!(sources.iter().all(|source| compile(&Worker::None, source, || ()).is_ok()));
    for name in ["sources", "statements", "strict"] {
        let text = std::fs::read_to_string(format!("tests/diagnostics/{name}.glsl")).unwrap();
        let cases = text.split("\n--- ").filter_map(|case| case.split_once('\n'));
        sources.extend(cases.map(|(_, source)| source.to_owned()));
    }
    for source in sources.iter().chain(sources.iter().rev()) {
        assert_eq!(compile(&script.worker, source, || ()), compile(&Worker::None, source, || ()), "{source}");
    }
    assert_eq!(script.starts().len(), 1);
}

#[test]
fn each_job_has_a_process_and_caps_of_its_own() {
    let script = Script::new();
    let mut jobs = Vec::new();
    for _ in 0..2 {
        let look = || {
            let job = job_of(script.starts()[0]);
            let limits = std::fs::read_to_string(proc(job, "limits")).unwrap();
            let limits = limits.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(limits.contains("cpu time 5 6") && limits.contains("data size 1073741824"), "{limits}");
            jobs.push(job);
        };
        script.compile(look).unwrap();
    }
    assert_ne!(jobs[0], jobs[1]);
}

#[test]
fn a_job_that_dies_is_an_error_and_the_next_gets_a_new_worker() {
    let script = Script::new();
    for (cause, words) in [(libc::SIGXCPU, "more than 5 s"), (libc::SIGKILL, "the compiler crashed")] {
        script.compile(|| ()).unwrap();
        let worker = *script.starts().last().unwrap();
        let error = script.compile(|| signal(job_of(worker), cause)).unwrap_err();
        assert!(error.contains(words), "{error}");
        assert_eq!(status(worker), None);
    }
    script.compile(|| ()).unwrap();
    assert_eq!(script.starts().len(), 3);
}

#[test]
fn a_worker_that_dies_while_idle_is_replaced() {
    let script = Script::new();
    for round in 0..10 {
        script.compile(|| ()).unwrap();
        signal(script.starts()[round], libc::SIGKILL);
    }
}

#[test]
fn threads_compile_at_once_and_four_workers_are_kept() {
    let script = Script::new();
    let worker = &script.worker;
    let all_are_busy = Barrier::new(7);
    std::thread::scope(|scope| {
        for _ in 0..7 {
            scope.spawn(|| compile(worker, INCLUDING, || _ = all_are_busy.wait()).unwrap());
        }
    });
    assert_eq!(script.starts().len(), 7);
    assert_eq!(script.starts().into_iter().filter_map(status).count(), 4);
}

#[test]
fn an_idle_worker_holds_nothing_of_its_parents() {
    let script = Script::new();
    script.compile(|| ()).unwrap();
    let worker = script.starts()[0];
    assert_eq!(proc(worker, "cwd").read_link().unwrap(), PathBuf::from("/"));
    assert_eq!(proc(worker, "fd/2").read_link().unwrap(), PathBuf::from("/dev/null"));
    assert_ne!(
        proc(worker, "fd/1").read_link().unwrap(),
        PathBuf::from("/proc/self/fd/1").read_link().unwrap()
    );
    assert!(proc(worker, "fd/7").read_link().is_err());
}

#[test]
fn a_forked_copy_has_its_own_worker_and_reaps_only_that() {
    let script = Script::new();
    script.compile(|| ()).unwrap();
    let copy = fork(|| (0..2).for_each(|_| drop(script.compile(|| ()).unwrap())));
    assert_eq!(wait(copy), 0);
    script.compile(|| ()).unwrap();
    let [ours, its] = script.starts()[..] else { panic!("{:?}", script.starts()) };
    assert!(is_running(ours));
    assert_eq!(status(its), None);
}

/// The parent has a forked copy, which keeps the worker's pipes open.
#[test]
fn a_worker_ends_when_its_parent_is_killed() {
    for is_busy in [false, true] {
        let script = Script::new();
        let (mut told, mut tell) = std::io::pipe().unwrap();
        let parent = fork(|| {
            let mut fork_and_sleep = || {
                let sleep = || std::thread::sleep(Duration::from_secs(100));
                tell.write_all(&fork(sleep).to_ne_bytes()).unwrap();
                sleep();
            };
            if is_busy {
                script.compile(fork_and_sleep).unwrap();
            } else {
                script.compile(|| ()).unwrap();
                fork_and_sleep();
            }
        });
        drop(tell);
        let mut number = [0; 4];
        told.read_exact(&mut number).unwrap();
        let worker = script.starts()[0];
        let job = is_busy.then(|| job_of(worker));
        signal(parent, libc::SIGKILL);
        wait(parent);
        [worker].into_iter().chain(job).for_each(await_end);
        signal(i32::from_ne_bytes(number), libc::SIGKILL);
    }
}
