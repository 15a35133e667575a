//! A worker that does one job and ends, on Windows, where a process cannot fork.

#![expect(unsafe_code, reason = "the standard library knows nothing of job objects or processor time")]

use std::time::Duration;
use std::{io, process, ptr, thread};

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOB_OBJECT_LIMIT_PROCESS_TIME, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};

use super::{MAX_GIB, MAX_SECONDS, OUT_OF_TIME, child};

/// Windows counts time in units of 100 ns.
const TICKS_PER_SECOND: u64 = 10_000_000;
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Does one job, unless it passes a cap or the parent ends first.
pub fn serve() -> ! {
    cap_resources();
    // Windows looks at a job object's time only now and then, and leaves out what is spent in the kernel.
    thread::spawn(|| {
        while processor_ticks() < MAX_SECONDS * TICKS_PER_SECOND {
            thread::sleep(WATCH_INTERVAL);
        }
        process::exit(OUT_OF_TIME)
    });
    let (sender, lines) = std::sync::mpsc::channel();
    // The pipe closes when the parent ends, however it ends. That must stop glslang too.
    thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        process::exit(1)
    });
    process::exit(if child::do_job(&mut lines.iter()).is_ok() { 0 } else { 1 })
}

/// Puts this process in a job object that caps its memory and processor time, where the system allows. Running out
/// is an expected end, so it opens no dialogue box.
fn cap_resources() {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
        ProcessMemoryLimit: (MAX_GIB << 30) as usize,
        ..Default::default()
    };
    let basic = &mut limits.BasicLimitInformation;
    // The thread that watches the time says what ran out, so it has a second in which to do so first.
    basic.PerProcessUserTimeLimit = ((MAX_SECONDS + 1) * TICKS_PER_SECOND).cast_signed();
    basic.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY
        | JOB_OBJECT_LIMIT_PROCESS_TIME
        | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let bytes = size_of_val(&limits) as u32;
    // SAFETY: The limits are of the class and size that the call is told, and each call refuses a null handle.
    unsafe {
        let job = CreateJobObjectW(ptr::null(), ptr::null());
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, (&raw const limits).cast(), bytes);
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
}

/// The processor time that this process has used, in its own code and in the kernel.
fn processor_ticks() -> u64 {
    let [mut created, mut ended, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: It only writes the four times.
    unsafe {
        GetProcessTimes(GetCurrentProcess(), &raw mut created, &raw mut ended, &raw mut kernel, &raw mut user)
    };
    let ticks = |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    ticks(kernel) + ticks(user)
}
