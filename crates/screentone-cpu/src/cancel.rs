//! Stopping a render from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

/// A switch that stops every render it was given to. Its clones are the same switch.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    cancelled: bool,
    flags: Vec<Weak<AtomicBool>>,
    followers: Vec<Weak<Mutex<State>>>,
}

impl Cancel {
    /// Stops present and future renders.
    pub fn cancel(&self) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.cancelled = true;
        for flag in state.flags.drain(..).filter_map(|flag| flag.upgrade()) {
            flag.store(true, Ordering::Relaxed);
        }
        for follower in state.followers.drain(..).filter_map(|follower| follower.upgrade()) {
            Self(follower).cancel();
        }
    }

    /// A switch that is thrown when this one is, and can be thrown alone.
    pub fn follower(&self) -> Self {
        let follower = Self::default();
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        state.followers.retain(|follower| follower.strong_count() > 0);
        state.followers.push(Arc::downgrade(&follower.0));
        if state.cancelled {
            follower.cancel();
        }
        follower
    }

    /// Runs `work` with a switch that is thrown when this one is, or at `deadline`.
    pub fn until<T>(&self, deadline: Instant, work: impl FnOnce(&Self) -> T) -> T {
        let timed = self.follower();
        let (finished, wait) = channel::<()>();
        std::thread::scope(|scope| {
            let timed = &timed;
            let _finished = finished;
            scope.spawn(move || {
                if wait.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                    == Err(RecvTimeoutError::Timeout)
                {
                    timed.cancel();
                }
            });
            work(timed)
        })
    }

    /// Whether [`Self::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).cancelled
    }

    /// A flag that cancelling sets. A render sets it too when one of its threads fails, so that machine
    /// code polls a single byte and the caller's switch is left alone.
    pub(crate) fn flag(&self) -> Arc<AtomicBool> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let flag = Arc::new(AtomicBool::new(state.cancelled));
        state.flags.retain(|flag| flag.strong_count() > 0);
        state.flags.push(Arc::downgrade(&flag));
        flag
    }
}
