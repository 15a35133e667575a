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

/// Shows `progress` while `work` runs. `label` says what is being drawn.
pub fn show<T>(progress: &Progress, label: String, work: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let style =
        |template| ProgressStyle::with_template(template).expect("it is well formed").progress_chars("=> ");
    let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden())
        .with_style(style("{msg} [{wide_bar}] {percent:>3}%, {eta} left"))
        .with_message(label);
    let (finished, wait) = channel::<()>();
    std::thread::scope(|scope| {
        // Dropping this when the work ends, or panics, is what stops the other thread.
        let _finished = finished;
        scope.spawn(move || {
            while wait.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                if bar.is_hidden() && bar.elapsed() >= PATIENCE {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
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
