//! What a test does on a machine that has no GPU.

use std::io::Write;

/// Gives `has_gpu`. Without one it names the test on standard error, or fails if `SCREENTONE_TEST_GPU` is set.
pub fn can_test(has_gpu: bool) -> bool {
    if !has_gpu {
        assert!(
            std::env::var_os("SCREENTONE_TEST_GPU").is_none(),
            "no GPU was found, and SCREENTONE_TEST_GPU is set"
        );
        // Not `eprintln!`, which the harness hides when a test passes.
        let test = std::thread::current();
        writeln!(
            std::io::stderr().lock(),
            "no GPU was found, so {} could not run",
            test.name().unwrap_or("a test")
        )
        .unwrap();
    }
    has_gpu
}
