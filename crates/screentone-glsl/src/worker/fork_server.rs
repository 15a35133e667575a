//! A worker that outlives its jobs, on Unix.
//!
//! Nearly all of a small compile goes on glslang's tables of built-in symbols. The server builds them once, and forks
//! a copy of itself for each job. It never reads a shader, so nothing that one does to glslang's memory can reach the
//! next, and each copy starts its caps afresh.

#![expect(unsafe_code, reason = "the standard library cannot fork, or wait on two pipes")]

use std::io::{self, PipeReader, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::{ExitStatusExt, parent_id};
use std::process::ExitStatus;

use rlimit::Resource;

use super::{MAX_GIB, MAX_SECONDS, Message, OUT_OF_TIME, child, send};
use crate::front::Tables;

/// How often to look whether the parent is still there. Its end usually shows at once as a closed pipe, but not if it
/// has forked, and the copy holds the pipe open.
const WATCH_MILLISECONDS: libc::c_int = 500;
/// How often to look at a job's memory on macOS. At a few GB/s, a job gets some tens of MB past its cap in this time.
const MEMORY_MILLISECONDS: libc::c_int = 10;

/// Does jobs until one crashes or passes a cap, or the parent ends.
pub fn serve() -> ! {
    exit(match serve_jobs(Parent(parent_id())) {
        Ok(failure) if failure.signal() == Some(libc::SIGXCPU) => OUT_OF_TIME,
        _ => 1,
    })
}

/// Returns the status of the first job that does not end well.
fn serve_jobs(parent: Parent) -> io::Result<ExitStatus> {
    detach()?;
    let mut wanted = Tables::USUAL;
    loop {
        // Rarer tables are built only once there is another job, which most commands never have.
        wanted.build();
        let (job, mut report) = fork_job()?;
        let watched = watch(job, report.as_raw_fd(), parent);
        if watched.is_err() {
            // SAFETY: The call takes no memory, and the number is still the child's, since nothing has waited for it.
            unsafe { libc::kill(job, libc::SIGKILL) };
        }
        let status = wait(job)?;
        if watched.is_err() || !status.success() {
            return Ok(status);
        }
        let mut used = [0];
        report.read_exact(&mut used)?;
        wanted = Tables(used[0]);

        send(io::stdout(), &Message::Idle)?;
        while !parent.wait_for(libc::STDIN_FILENO, WATCH_MILLISECONDS)? {}
        // The parent says no more until the copy is ready, so the copy inherits an empty buffer.
        io::stdin().lines().next().ok_or(io::ErrorKind::UnexpectedEof)??;
    }
}

/// Waits until a job reports or dies, and fails if the parent ends first or the job has too much memory.
///
/// macOS accepts a limit on memory and does not hold `malloc` to it, so there the server measures the job itself.
fn watch(job: libc::pid_t, report: RawFd, parent: Parent) -> io::Result<()> {
    let interval = if cfg!(target_os = "macos") { MEMORY_MILLISECONDS } else { WATCH_MILLISECONDS };
    while !parent.wait_for(report, interval)? {
        if footprint(job).is_some_and(|bytes| bytes > MAX_GIB << 30) {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
    }
    Ok(())
}

/// The bytes that a process has dirtied, including those that the system has since compressed or swapped out.
#[cfg(target_os = "macos")]
fn footprint(process: libc::pid_t) -> Option<u64> {
    let mut usage = std::mem::MaybeUninit::<libc::rusage_info_v0>::uninit();
    // SAFETY: The call is told which version of the structure it has, and fills it if it succeeds. Its parameter is
    // declared as a pointer to a pointer, but is the structure's own address.
    unsafe {
        let status = libc::proc_pid_rusage(process, libc::RUSAGE_INFO_V0, usage.as_mut_ptr().cast());
        (status == 0).then(|| usage.assume_init().ri_phys_footprint)
    }
}

/// Other systems hold a job to [`cap_resources`], so it is not measured.
#[cfg(not(target_os = "macos"))]
fn footprint(_: libc::pid_t) -> Option<u64> {
    None
}

/// Gives up what was inherited from the parent, which may want to unmount its folder or see a pipe of its own close.
fn detach() -> io::Result<()> {
    std::env::set_current_dir("/")?;
    let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> = listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: Only an initialiser can have taken ownership of it, and none of their code runs again.
        unsafe { libc::close(descriptor) };
    }
    // SAFETY: It installs no handler. If the signal stayed ignored, a job's status would be thrown away.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    Ok(())
}

/// Starts a copy of this process that does one job. The pipe gives the [`Tables`] that it used, or closes if it dies.
fn fork_job() -> io::Result<(libc::pid_t, PipeReader)> {
    let (report, mut reporter) = io::pipe()?;
    // SAFETY: The server starts no thread, so no lock of ours or of glslang's is held in the copy.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            cap_resources();
            let done = child::do_job(&mut io::stdin().lines().map_while(Result::ok));
            let reported = done.and_then(|()| reporter.write_all(&[Tables::used().0]));
            exit(if reported.is_ok() { 0 } else { 1 })
        }
        job => Ok((job, report)),
    }
}

/// Caps memory and processor time, where the system allows. Running out is an expected end, so it leaves no core dump.
fn cap_resources() {
    // At the soft limit on time the system sends SIGXCPU, by which the server knows what ran out.
    let caps = [
        (Resource::DATA, MAX_GIB << 30, MAX_GIB << 30),
        (Resource::CPU, MAX_SECONDS, MAX_SECONDS + 1),
        (Resource::CORE, 0, 0),
    ];
    for (resource, soft, hard) in caps {
        if let Ok((present, _)) = resource.get() {
            let _ = resource.set(soft.min(present), hard.min(present));
        }
    }
}

/// The number of the process that started the server.
#[derive(Clone, Copy)]
struct Parent(u32);

impl Parent {
    /// Returns whether a pipe has something to read or is closed within this time, and fails if the parent has ended.
    fn wait_for(self, pipe: RawFd, milliseconds: libc::c_int) -> io::Result<bool> {
        // A hang-up is reported even if no event is asked for.
        let mut watched = [(pipe, libc::POLLIN), (libc::STDIN_FILENO, 0)].map(|(fd, events)| libc::pollfd {
            fd,
            events,
            revents: 0,
        });
        // SAFETY: The array has the two entries that the call is told of.
        retry(|| unsafe { libc::poll(watched.as_mut_ptr(), 2, milliseconds) })?;
        let is_ready = watched[0].revents != 0;
        let has_hung_up = !is_ready && watched[1].revents != 0;
        if has_hung_up || parent_id() != self.0 {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        Ok(is_ready)
    }
}

fn wait(job: libc::pid_t) -> io::Result<ExitStatus> {
    let mut status = 0;
    // SAFETY: It only writes the status.
    retry(|| unsafe { libc::waitpid(job, &raw mut status, 0) })?;
    Ok(ExitStatus::from_raw(status))
}

/// Makes a system call again for as long as a signal interrupts it.
fn retry(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}

/// Ends the process without running the program's destructors, which would copy every page that they free.
fn exit(code: libc::c_int) -> ! {
    // SAFETY: Every message has been flushed, and nothing else is left to write.
    unsafe { libc::_exit(code) }
}
