//! The thread that compiles, so that neither typing nor a question ever waits for it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::time::Duration;

use gen_lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams, Range, Uri};

use crate::diagnostics::{Report, Reporter, plain};
use crate::workspace::{Document, Workspace};

/// A compile waits until typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(150);
/// The compilers are used to a main thread's stack.
const STACK_BYTES: usize = 8 << 20;

/// Something has changed.
pub struct Change {
    /// The workspace after it.
    pub workspace: Workspace,
    /// The identity of the document that was edited. With none, any file may have changed.
    pub edited: Option<PathBuf>,
}

/// Starts the thread. It publishes nothing more once the sender is dropped.
pub fn start(publish: impl FnMut(PublishDiagnosticsParams) + Send + 'static) -> io::Result<Sender<Change>> {
    let (sender, changes) = mpsc::channel();
    let thread = std::thread::Builder::new().name("checker".into()).stack_size(STACK_BYTES);
    thread.spawn(move || Checker::default().run(&changes, publish))?;
    Ok(sender)
}

#[derive(Default)]
struct Checker {
    workspace: Workspace,
    /// The reports that still hold, by the URI of their document.
    reports: BTreeMap<String, Report>,
    /// What the editor was last told of each file, and of which version.
    published: HashMap<Uri, (Option<i32>, Vec<Diagnostic>)>,
}

impl Checker {
    fn run(&mut self, changes: &Receiver<Change>, mut publish: impl FnMut(PublishDiagnosticsParams)) {
        let mut next = changes.recv().ok();
        while let Some(change) = next {
            self.apply(change);
            next = match changes.recv_timeout(PAUSE) {
                Ok(change) => Some(change),
                Err(RecvTimeoutError::Disconnected) => None,
                Err(RecvTimeoutError::Timeout) => match self.check(changes) {
                    Ok(change) => Some(change),
                    Err(TryRecvError::Disconnected) => None,
                    Err(TryRecvError::Empty) => {
                        self.news().into_iter().for_each(&mut publish);
                        changes.recv().ok()
                    }
                },
            };
        }
    }

    /// Drops the reports that a change may have made wrong.
    fn apply(&mut self, Change { workspace, edited }: Change) {
        self.workspace = workspace;
        self.reports.retain(|_, report| {
            edited.as_ref().is_some_and(|edited| !report.awaits_includer && !report.read.contains(edited))
        });
    }

    /// Reports on each document that lacks a report. It stops early for a change, and returns that.
    fn check(&mut self, changes: &Receiver<Change>) -> Result<Change, TryRecvError> {
        let mut reporter = Reporter::new(&self.workspace);
        for (key, document) in &self.workspace.documents {
            if self.reports.contains_key(key) {
                continue;
            }
            let report = catch_unwind(AssertUnwindSafe(|| reporter.report(document)));
            let mut report = report.unwrap_or_else(|_| crashed(document));
            report.read.insert(document.identity.clone());
            self.reports.insert(key.clone(), report);
            match changes.try_recv() {
                Err(TryRecvError::Empty) => {}
                interrupted => return interrupted,
            }
        }
        changes.try_recv()
    }

    /// What the editor has not been told yet. An open document is told of each version, even if nothing is wrong.
    fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut current: HashMap<Uri, (Option<i32>, Vec<Diagnostic>)> = HashMap::new();
        for document in self.workspace.documents.values() {
            current.insert(document.uri.clone(), (Some(document.version), Vec::new()));
        }
        // Each shader that includes a file finds the same things in it.
        let mut seen = HashSet::new();
        let findings = self.reports.values().flat_map(|report| &report.findings);
        for (uri, diagnostic) in findings.filter(|&finding| seen.insert(finding)) {
            current.entry(uri.clone()).or_default().1.push(diagnostic.clone());
        }
        let mut news = Vec::new();
        for uri in self.published.keys().filter(|uri| !current.contains_key(uri)) {
            news.push(PublishDiagnosticsParams { uri: uri.clone(), version: None, diagnostics: Vec::new() });
        }
        for (uri, state) in current.iter().filter(|(uri, state)| self.published.get(uri) != Some(state)) {
            let (version, diagnostics) = state.clone();
            news.push(PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics });
        }
        self.published = current;
        news
    }
}

/// glslang has a process of its own, so this is for a panic in Screentone's code.
fn crashed(document: &Document) -> Report {
    let message =
        "Screentone failed on this source, which is a fault of its own; the editor's log has the cause";
    let finding = plain(Range::default(), DiagnosticSeverity::Error, message.to_owned());
    Report { findings: vec![(document.uri.clone(), finding)], awaits_includer: true, ..Report::default() }
}
