//! The workers that wait for another job.

#![expect(unsafe_code, reason = "no lock may be shared with a forked copy, and `atexit` is the C library's")]

use std::path::Path;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::process::Process;

/// Any number of workers may be busy, and this many are kept afterwards.
const MAX_IDLE: usize = 4;

struct Pool {
    /// The process whose children the workers are.
    owner: u32,
    /// The one that has waited longest comes first.
    idle: Mutex<Vec<Process>>,
}

/// This is null, or points to a pool that is never freed.
static POOL: AtomicPtr<Pool> = AtomicPtr::new(std::ptr::null_mut());

/// Takes a living worker that runs this program, if one is idle.
pub fn take(program: &Path) -> Option<Process> {
    let mut idle = idle();
    idle.retain_mut(Process::is_alive);
    let newest = idle.iter().rposition(|worker| worker.program == program)?;
    Some(idle.remove(newest))
}

/// Keeps an idle worker, and ends the oldest if that makes too many.
pub fn keep(worker: Process) {
    let mut idle = idle();
    idle.push(worker);
    let oldest = (idle.len() > MAX_IDLE).then(|| idle.remove(0));
    // Ending it takes a while, for which no other thread should wait.
    drop(idle);
    drop(oldest);
}

/// Locks this process's pool. A forked copy makes a new one and never touches the one that it inherits, since those
/// workers are not its own, and a thread that it lacks may hold that lock.
fn idle() -> MutexGuard<'static, Vec<Process>> {
    let owner = std::process::id();
    loop {
        let present = POOL.load(Ordering::Acquire);
        // SAFETY: A pool is never freed, and is only ever shared.
        if let Some(pool) = unsafe { present.as_ref() }.filter(|pool| pool.owner == owner) {
            return pool.idle.lock().unwrap_or_else(PoisonError::into_inner);
        }
        let fresh = Box::leak(Box::new(Pool { owner, idle: Mutex::default() }));
        let swapped = POOL.compare_exchange(present, fresh, Ordering::AcqRel, Ordering::Acquire);
        if swapped.is_ok_and(|earlier| earlier.is_null()) {
            // SAFETY: The function may run at any time, and does not unwind.
            unsafe { atexit(end_idle_workers) };
        }
    }
}

unsafe extern "C" {
    fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
}

/// Workers would end without this, but as orphans, which the first process of a container may never reap.
extern "C" fn end_idle_workers() {
    idle().clear();
}
