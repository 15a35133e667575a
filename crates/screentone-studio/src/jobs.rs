//! Exports that are being made, or that wait for the browser to fetch them.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::{Mutex, MutexGuard, PoisonError};

use screentone::Progress;

/// A page fetches its file at once, so older jobs than these are of pages that have gone.
const MAX_REMEMBERED: usize = 16;

struct Job {
    name: String,
    progress: Progress,
    file: Option<File>,
}

#[derive(Default)]
pub struct Jobs(Mutex<VecDeque<Job>>);

impl Jobs {
    fn list(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, job: Job) {
        let mut list = self.list();
        list.retain(|other| other.name != job.name);
        list.push_front(job);
        list.truncate(MAX_REMEMBERED);
    }

    pub fn start(&self, name: &str) -> Progress {
        let progress = Progress::new();
        self.add(Job { name: name.to_owned(), progress: progress.clone(), file: None });
        progress
    }

    pub fn finish(&self, name: String, progress: Progress, file: File) {
        self.add(Job { name, progress, file: Some(file) });
    }

    /// How much of a job is done, from 0 to 1. The page may ask before its request has arrived, so an unknown job is at
    /// 0.
    pub fn fraction(&self, name: &str) -> f64 {
        self.list().iter().find(|job| job.name == name).map_or(0.0, |job| job.progress.fraction())
    }

    /// A file is given once, and its space is freed when it is closed.
    pub fn take(&self, name: &str) -> Option<File> {
        self.list().iter_mut().find(|job| job.name == name)?.file.take()
    }
}
