//! A progress bar on standard error, if that is a terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use screentone::Progress;

/// Work that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const STEPS: u64 = 1 << 30;

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("it is well formed").progress_chars("=> ")
}

fn hidden_bar(label: String, steps: u64) -> ProgressBar {
    ProgressBar::with_draw_target(Some(steps), ProgressDrawTarget::hidden())
        .with_style(style("{msg} [{wide_bar}] {percent:>3}%, {eta} left"))
        .with_message(label)
}

fn reveal_in_time(bar: &ProgressBar) {
    if bar.is_hidden() && bar.elapsed() >= PATIENCE {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
}

/// A bar for a number of jobs, between which messages may be shown. It is cleared when it is dropped.
pub struct Tally(ProgressBar);

impl Tally {
    pub fn new(label: String, jobs: usize) -> Self {
        Self(hidden_bar(label, jobs as u64))
    }

    pub fn advance(&self) {
        reveal_in_time(&self.0);
        self.0.inc(1);
    }

    /// Takes the bar away while `write` writes to standard error.
    pub fn aside(&self, write: impl FnOnce()) {
        self.0.suspend(write);
    }
}

/// Shows `progress` while `work` runs. `label` says what is being drawn.
pub fn show<T>(progress: &Progress, label: String, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let bar = hidden_bar(label, STEPS);
    let (finished, wait) = channel::<()>();
    std::thread::scope(|scope| {
        // Dropping this when the work ends, or panics, is what stops the other thread.
        let _finished = finished;
        scope.spawn(move || {
            while wait.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                reveal_in_time(&bar);
                if progress.fraction() == 1.0 {
                    bar.set_style(style("{msg} [{wide_bar}] finishing the file"));
                }
                bar.set_position((progress.fraction() * STEPS as f64) as u64);
            }
            bar.finish_and_clear();
        });
        work()
    })
}
