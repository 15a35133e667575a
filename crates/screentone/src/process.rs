//! What belongs to one process, and must not be used by a forked copy of it.
//!
//! A copy inherits its parent's memory but only one of its threads. So a pool of threads would never answer there, and
//! a lock that another thread held would never be released.

use once_cell::race::OnceBox;
use rayon::ThreadPool;

/// A value that each process makes for itself. Reaching it takes no lock.
pub(crate) struct PerProcess<T>(OnceBox<Owned<T>>);

struct Owned<T> {
    process: u32,
    value: T,
    /// That of a forked copy of this process.
    copy: PerProcess<T>,
}

impl<T> PerProcess<T> {
    pub const fn new() -> Self {
        Self(OnceBox::new())
    }

    /// The value of this process. `make` is told whether it inherited another's.
    pub fn get_or_try_init<E>(&self, make: impl FnOnce(bool) -> Result<T, E>) -> Result<&T, E> {
        let process = std::process::id();
        let mut slot = self;
        let mut is_copy = false;
        while let Some(owned) = slot.0.get() {
            // The number of an ancestor that has ended may have been given to this process.
            if owned.process == process && owned.copy.0.get().is_none() {
                return Ok(&owned.value);
            }
            slot = &owned.copy;
            is_copy = true;
        }
        let own = || Ok(Box::new(Owned { process, value: make(is_copy)?, copy: Self::new() }));
        Ok(&slot.0.get_or_try_init(own)?.value)
    }

    pub fn get(&self) -> &T
    where
        T: Default,
    {
        let Ok(value) = self.get_or_try_init(|_| Ok::<_, std::convert::Infallible>(T::default()));
        value
    }
}

/// The pool to work on in place of rayon's global one. Only a forked copy needs it.
pub(crate) fn spare_pool() -> Result<Option<&'static ThreadPool>, crate::Error> {
    static POOL: PerProcess<Option<ThreadPool>> = PerProcess::new();
    // A thread of some pool was started by this process, and its caller has chosen where to work.
    let is_in_pool = rayon::current_thread_index().is_some();
    let pool = POOL.get_or_try_init(|is_copy| is_copy.then(|| start_pool(0)).transpose())?;
    Ok(pool.as_ref().filter(|_| !is_in_pool))
}

/// Starts this many threads, or with 0 one for each core.
pub(crate) fn start_pool(threads: usize) -> Result<ThreadPool, crate::Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| {
        crate::Error::new(crate::ErrorKind::Backend, format!("cannot start threads: {error}"))
    })
}

/// Does work that uses rayon on this pool, or with none on the present one.
pub(crate) fn on_pool<T: Send>(pool: Option<&ThreadPool>, work: impl FnOnce() -> T + Send) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// A value that only the process which made it may use or drop, such as one that owns a thread or a child.
pub(crate) struct Uninherited<T> {
    process: u32,
    value: Option<T>,
}

impl<T> Uninherited<T> {
    /// The value, which is made if this process has none.
    pub fn get_or_try_init<E>(&mut self, make: impl FnOnce() -> Result<T, E>) -> Result<&mut T, E> {
        self.disown();
        let value = self.value.take().map_or_else(make, Ok)?;
        Ok(self.value.insert(value))
    }

    #[cfg(feature = "glsl")]
    pub fn get_mut(&mut self) -> &mut T
    where
        T: Default,
    {
        self.disown();
        self.value.get_or_insert_default()
    }

    fn disown(&mut self) {
        let process = std::process::id();
        if std::mem::replace(&mut self.process, process) != process {
            std::mem::forget(self.value.take());
        }
    }
}

impl<T> Default for Uninherited<T> {
    fn default() -> Self {
        Self { process: std::process::id(), value: None }
    }
}

impl<T> Drop for Uninherited<T> {
    fn drop(&mut self) {
        self.disown();
    }
}
