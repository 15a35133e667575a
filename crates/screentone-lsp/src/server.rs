//! The protocol: its life cycle, its notifications and its requests.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use gen_lsp_types::{
    Contents, DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Hover,
    TextDocumentContentChangeEvent, TextDocumentPositionParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use screentone::Loader;
use serde_json::{Value, json};

use crate::checker::{self, Change};
use crate::completion::completion;
use crate::cursor::Cursor;
use crate::definition::definition;
use crate::hover::hover;
use crate::unit::Unit;
use crate::workspace::Workspace;
use crate::{position, uri};

const HOVER: &str = "textDocument/hover";
const COMPLETION: &str = "textDocument/completion";
const DEFINITION: &str = "textDocument/definition";
/// The protocol's number for sending a whole document with each change.
const FULL_SYNC: u8 = 1;

/// How the editor left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It asked for a shutdown first.
    Orderly,
    /// It did not, for which the protocol asks for an exit status of 1.
    Abrupt,
}

/// What the editor can do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Abilities {
    pub snippets: bool,
    pub markdown_completions: bool,
    pub markdown_hovers: bool,
    pub watches_files: bool,
}

enum Phase {
    Starting,
    /// It has the way to its checker.
    Running(Sender<Change>),
    ShutDown,
}

struct Server {
    phase: Phase,
    workspace: Workspace,
    abilities: Abilities,
}

/// Serves one editor on standard input and output, until it leaves. `loader` has the options for every shader.
pub fn serve(loader: Loader) -> io::Result<Ending> {
    let workspace = Workspace { loader, ..Workspace::default() };
    let mut server = Server { phase: Phase::Starting, workspace, abilities: Abilities::default() };
    let mut input = io::stdin().lock();
    while let Some(message) = Message::read(&mut input)? {
        match message {
            Message::Request(request) => send(server.respond(request)?)?,
            Message::Notification(notification) if notification.method == "exit" => break,
            Message::Notification(notification) if notification.method == "initialized" => {
                server.watch_files()?
            }
            // A notification has no answer, so one that is malformed can only be dropped.
            Message::Notification(notification) => drop(server.notice(notification)),
            Message::Response(_) => {}
        }
    }
    Ok(if matches!(server.phase, Phase::ShutDown) { Ending::Orderly } else { Ending::Abrupt })
}

/// Both threads write, and the lock keeps each message whole.
fn send(message: impl Into<Message>) -> io::Result<()> {
    let mut output = io::stdout().lock();
    message.into().write(&mut output)?;
    output.flush()
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<Response> {
        let answer = match (&self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)?),
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned()))
            }
            (Phase::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".to_owned())),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, HOVER | COMPLETION | DEFINITION) => match serde_json::from_value(params) {
                Ok(place) => {
                    catch_unwind(AssertUnwindSafe(|| self.answer(&method, &place).unwrap_or_default()))
                        .map_err(|_| {
                            (ErrorCode::InternalError, "Screentone failed; the log has the cause".to_owned())
                        })
                }
                Err(error) => Err((ErrorCode::InvalidParams, error.to_string())),
            },
            _ => Err((ErrorCode::MethodNotFound, format!("the server does not take `{method}`"))),
        };
        Ok(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    /// Reads only what it needs of the parameters, so that no editor is refused for a field that does not matter.
    fn initialize(&mut self, params: &Value) -> io::Result<Value> {
        let capabilities = &params["capabilities"];
        let item = &capabilities["textDocument"]["completion"]["completionItem"];
        let has_markdown =
            |formats: &Value| formats.as_array().is_some_and(|list| list.contains(&json!("markdown")));
        self.abilities = Abilities {
            snippets: item["snippetSupport"] == true,
            markdown_completions: has_markdown(&item["documentationFormat"]),
            markdown_hovers: has_markdown(&capabilities["textDocument"]["hover"]["contentFormat"]),
            watches_files: capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        };
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = uris.filter_map(|text| uri::to_path(&Uri(text.to_owned()))).collect();
        // If the editor has gone, the main thread finds that out too, and ends.
        let publish =
            |params| drop(send(Notification::new("textDocument/publishDiagnostics".into(), params)));
        self.phase = Phase::Running(checker::start(publish)?);
        Ok(json!({
            "serverInfo": { "name": "screentone", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": FULL_SYNC, "save": true },
                "hoverProvider": true,
                "definitionProvider": true,
                "completionProvider": { "triggerCharacters": [".", "@", "#"] },
            },
        }))
    }

    /// Asks to be told when another program changes a source.
    fn watch_files(&self) -> io::Result<()> {
        if !self.abilities.watches_files {
            return Ok(());
        }
        let registration = json!({
            "id": "sources",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": [{ "globPattern": "**/*.{glsl,frag,fs,vs,vert}" }] },
        });
        send(Request::new(
            1.into(),
            "client/registerCapability".into(),
            json!({ "registrations": [registration] }),
        ))
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        let Phase::Running(checker) = &self.phase else { return Ok(()) };
        let workspace = &mut self.workspace;
        let edited: Option<PathBuf> = match method.as_str() {
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document: opened } = serde_json::from_value(params)?;
                workspace.set(opened.uri, opened.version, opened.text.into());
                None
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document, mut content_changes } =
                    serde_json::from_value(params)?;
                let Some(TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole)) =
                    content_changes.pop()
                else {
                    return Ok(());
                };
                let uri = text_document.text_document_identifier.uri;
                Some(workspace.set(uri, text_document.version, whole.text.into()).identity.clone())
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = serde_json::from_value(params)?;
                workspace.documents.remove(&text_document.uri.0);
                None
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => None,
            _ => return Ok(()),
        };
        // The checker outlives every panic of a compile, so it is always there to receive.
        let _ = checker.send(Change { workspace: workspace.clone(), edited });
        Ok(())
    }

    fn answer(&self, method: &str, place: &TextDocumentPositionParams) -> Option<Value> {
        let workspace = &self.workspace;
        let file = &workspace.documents.get(&place.text_document.uri.0)?.file;
        let (unit, offset) = Unit::at(workspace, file, position::offset(&file.text, place.position))?;
        let cursor = Cursor::new(&unit, offset);
        let range_of = |bytes| unit.own().locate(workspace, bytes).map(|location| location.range);
        Some(match method {
            HOVER => {
                let (description, bytes) = hover(&cursor)?;
                let contents = Contents::MarkupContent(description.markup(self.abilities.markdown_hovers));
                json!(Hover { contents, range: range_of(bytes) })
            }
            COMPLETION => {
                json!(completion(&cursor, range_of(cursor.bytes.start.min(offset)..offset)?, self.abilities))
            }
            _ => json!(definition(workspace, &cursor)),
        })
    }
}
