//! `screentone lsp`, in Neovim and message by message.

use std::io::BufReader;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, thread};

use lsp_server::{Message, Notification, Request};
use screentone_testkit::needs::has;
use serde_json::{Value, json};

use crate::support::{Folder, Run};

/// It only keeps a broken server from hanging the suite.
const PATIENCE: Duration = Duration::from_secs(150);
const URI: &str = "untitled:Untitled-1";
const CLEAN: &str = "void mainImage(out vec4 c, vec2 p) { c = vec4(1); }";

struct Client {
    server: Child,
    messages: Receiver<Value>,
    /// The diagnostics that came while it waited for something else.
    published: Vec<Value>,
}

impl Client {
    fn start(folder: &Folder, line: &str) -> Self {
        let mut server = folder.command(line).stdin(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                let _ = sender.send(json!(message));
            }
        });
        Self { server, messages, published: Vec::new() }
    }

    fn editing(folder: &Folder, line: &str, text: &str) -> Self {
        let mut client = Self::start(folder, line);
        client.request("initialize", json!({ "capabilities": {} }));
        client.notify("initialized", json!({}));
        let document = json!({ "uri": URI, "languageId": "glsl", "version": 0, "text": text });
        client.notify("textDocument/didOpen", json!({ "textDocument": document }));
        client
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    fn wait(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).unwrap();
            if is_it(&message) {
                return message;
            }
            self.published.push(message);
        }
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(7.into(), method.into(), params));
        self.wait(|message| message["id"] == 7)
    }

    fn change(&mut self, version: usize, text: &str) {
        let document = json!({ "uri": URI, "version": version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    fn diagnostics(&mut self, version: usize) -> Value {
        self.wait(|message| message["params"]["version"] == version)["params"]["diagnostics"].take()
    }

    fn ended(self) -> Run {
        Run::ended("lsp", self.server.wait_with_output().unwrap())
    }

    fn shut_down(mut self) {
        assert_eq!(self.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
        assert_eq!(self.request("shutdown", Value::Null)["error"]["code"], -32600);
        self.notify("exit", Value::Null);
        self.ended().ok();
    }
}

#[test]
fn neovim_with_the_manuals_lines_has_all_four_features() {
    let probe = ["--clean", "--headless", "-c", "if has('nvim-0.11') | quit | else | cquit | endif"];
    let is_present = Command::new("nvim").args(probe).output().is_ok_and(|output| output.status.success());
    if !has("Neovim 0.11 or later", is_present) {
        return;
    }
    let manual = include_str!("../../../../docs/own-editor.md");
    let lines = manual.split_once("```lua").unwrap().1.split_once("```").unwrap().0;
    let folder = Folder::new()
        .with("init.lua", lines)
        .with("test.lua", include_str!("lsp.lua"))
        .with("my lib/common.glsl", "\u{feff}// Halves.\r\nfloat shade(vec2 p) { return p.x * GAIN; }\r\n")
        .with(
            "a.glsl",
            "#define GAIN .5\n#include \"my lib/common.glsl\"\nvoid mainImage(out vec4 c, vec2 p) {\n}\n",
        )
        .with("a.fs", "/*{\"ISFVSN\": \"2\"}*/\nvoid main() { gl_FragColor = vec4(TIME, oops); }\n")
        .with(
            "a.tone",
            "@shader #a {\n@uniform k: float(0, 2, 1);\n@fragment { color: mix(#000, #fff, k * 3); } }\n",
        );
    let mut ours = std::path::PathBuf::from(env!("CARGO_BIN_EXE_screentone"));
    ours.pop();
    let others = env::var_os("PATH").unwrap();
    let mut neovim = Command::new("nvim");
    neovim
        .args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", "test.lua"])
        .current_dir(folder.path(""));
    neovim.env("PATH", env::join_paths([ours].into_iter().chain(env::split_paths(&others))).unwrap());
    for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"] {
        neovim.env(variable, folder.path(".home"));
    }
    assert_eq!(Run::of(&mut neovim).ok().text(), "done");
}

#[test]
fn a_burst_of_typing_is_not_compiled_key_by_key() {
    let folder = Folder::new();
    let mut client = Client::editing(&folder, "lsp", "");
    for version in 1..500 {
        client.change(version, &format!("{CLEAN} oops{version}"));
    }
    client.change(500, CLEAN);
    assert_eq!(client.diagnostics(500), json!([]));
    // A busy machine may pause the typist now and then.
    assert!(client.published.len() < 50, "{} versions were compiled", client.published.len());
    client.shut_down();
}

#[test]
fn a_source_that_is_too_much_for_the_compiler_gets_an_error_and_the_server_goes_on() {
    let folder = Folder::new();
    let deep = format!("void main() {{ float x = sin({}1.); }}", "- ".repeat(400_000));
    let mut client = Client::editing(&folder, "lsp", &deep);
    assert_eq!(client.diagnostics(0)[0]["severity"], 1);
    let place = json!({ "textDocument": { "uri": URI }, "position": { "line": 0, "character": 25 } });
    let hover = client.request("textDocument/hover", place);
    assert!(hover["result"]["contents"]["value"].as_str().unwrap().starts_with("T sin(T angle)\n"));
    client.change(1, CLEAN);
    assert_eq!(client.diagnostics(1), json!([]));
    client.shut_down();
}

#[test]
fn it_takes_include_folders_and_macros_and_follows_the_disk() {
    let folder = Folder::new().with("lib/a.glsl", "float a = GAIN * oops;");
    let mut client =
        Client::editing(&folder, "lsp -I lib -D GAIN=2. --stdio", &format!("#include \"a.glsl\"\n{CLEAN}"));
    let is_of_include = |message: &Value| message["params"]["uri"].as_str().unwrap().ends_with("/lib/a.glsl");
    assert_eq!(client.wait(is_of_include)["params"]["diagnostics"][0]["range"]["start"]["character"], 17);
    folder.write("lib/a.glsl", "float a = GAIN;");
    client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(client.wait(is_of_include)["params"]["diagnostics"], json!([]));
    client.shut_down();
}

#[test]
fn closing_a_document_clears_its_diagnostics() {
    let folder = Folder::new();
    let mut client = Client::editing(&folder, "lsp", "void main() { oops; }");
    assert_eq!(client.diagnostics(0)[0]["code"], "TYPE");
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": URI } }));
    assert_eq!(client.wait(|_| true)["params"], json!({ "uri": URI, "diagnostics": [] }));
    client.shut_down();
}

#[test]
fn a_wrong_request_gets_an_error_and_an_editor_that_vanishes_ends_it() {
    let folder = Folder::new();
    let mut client = Client::start(&folder, "lsp");
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    client.request("initialize", json!({}));
    client.notify("textDocument/didOpen", json!({}));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(client.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    let unopened = json!({ "textDocument": { "uri": URI }, "position": { "line": 0, "character": 0 } });
    assert_eq!(client.request("textDocument/hover", unopened).get("result"), Some(&Value::Null));
    client.ended().exits(1).says("without asking for a shutdown");
    folder.run_with_input("lsp", "hello\n").exits(1).says("cannot talk with the editor");
}
