//! A small editor with one document. In a text, `$0` marks the cursor, and a second `$0` the end of
//! a selection.

use std::ops::Range;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::text::{self, list};
use crate::wire::{Wire, lacuna};

pub struct Client {
    pub wire: Wire,
    pub folder: TempDir,
    /// The result of `initialize`.
    pub server: Value,
    /// What the server has sent and no test has taken yet.
    pub inbox: Vec<Value>,
    /// The answer to `workspace/configuration`.
    pub configuration: Value,
    /// The button to press in a `window/showMessageRequest`.
    pub button: Option<usize>,
    pub uri: String,
    pub text: String,
    pub version: i32,
    selection: Range<usize>,
    last_id: i64,
}

/// What an editor like VS Code can do.
pub fn modern() -> Value {
    json!({
        "workspace": {
            "applyEdit": true,
            "configuration": true,
            "workspaceEdit": { "documentChanges": true },
            "inlayHint": { "refreshSupport": true },
        },
        "window": { "workDoneProgress": true },
        "textDocument": {
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } },
                "dataSupport": true,
                "resolveSupport": { "properties": ["edit"] },
            },
            "completion": { "completionItem": { "snippetSupport": true } },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "hover": { "contentFormat": ["markdown", "plaintext"] },
        },
    })
}

impl Client {
    pub fn with_model(capabilities: Value, options: Value) -> Self {
        let params = json!({ "capabilities": capabilities, "initializationOptions": options });
        Self::start(&mut lacuna("lsp"), params)
    }

    pub fn without_model(capabilities: Value) -> Self {
        Self::with_model(capabilities, json!({ "model": "./no-such-model" }))
    }

    pub fn start(command: &mut Command, mut params: Value) -> Self {
        let folder = TempDir::new().unwrap();
        let root = format!("file://{}", folder.path().display());
        params["rootUri"] = json!(root);
        let mut client = Self {
            wire: Wire::start(command),
            folder,
            server: Value::Null,
            inbox: Vec::new(),
            configuration: Value::Null,
            button: None,
            uri: format!("{root}/letter.md"),
            text: String::new(),
            version: 0,
            selection: 0..0,
            last_id: 0,
        };
        client.server = client.request("initialize", params);
        client.notify("initialized", json!({}));
        client
    }

    pub fn write_file(&self, name: &str, content: &str) {
        std::fs::write(self.folder.path().join(name), content).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.wire.send(json!({ "method": method, "params": params }));
    }

    pub fn begin(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.wire.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    pub fn response(&mut self, id: i64) -> Value {
        self.take(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    /// The error of a request that must fail.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let response = self.response(id);
        response.get("error").unwrap_or_else(|| panic!("{method} worked: {response}")).clone()
    }

    /// Parameters for any request about the cursor or the selection.
    pub fn here(&self) -> Value {
        let range = self.range(self.selection.clone());
        let (document, context) =
            (json!({ "uri": self.uri }), json!({ "diagnostics": [], "triggerKind": 1 }));
        json!({ "textDocument": document, "position": range["start"], "range": range, "context": context })
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str) -> Value {
        self.request(method, self.here())
    }

    /// Waits for a message, and meanwhile answers the server's requests.
    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.inbox.iter().position(&wanted) {
                return self.inbox.remove(at);
            }
            let message: Value =
                serde_json::from_slice(&self.wire.receive().expect("the server ended")).unwrap();
            if let (Some(id), Some(method)) = (message.get("id"), message["method"].as_str()) {
                let result = self.answer(method, &message["params"]);
                self.wire.send(json!({ "id": id, "result": result }));
            }
            self.inbox.push(message);
        }
    }

    fn answer(&self, method: &str, params: &Value) -> Value {
        match (method, self.button) {
            ("workspace/configuration", _) => json!([self.configuration]),
            ("workspace/applyEdit", _) => json!({ "applied": true }),
            ("window/showMessageRequest", Some(button)) => params["actions"][button].clone(),
            _ => Value::Null,
        }
    }

    /// The parameters of the next message of a method.
    pub fn next(&mut self, method: &str) -> Value {
        self.take(|message| message["method"] == method)["params"].take()
    }

    /// The next message to the user that holds `part`.
    pub fn told(&mut self, part: &str) -> String {
        let text = |it: &Value| it["params"]["message"].as_str().unwrap_or_default().to_owned();
        text(&self.take(|it| it["method"] == "window/showMessage" && text(it).contains(part)))
    }

    pub fn has_received(&self, method: &str) -> bool {
        self.inbox.iter().any(|message| message["method"] == method)
    }

    pub fn open(&mut self, marked: &str) {
        let start = marked.find("$0").unwrap_or(0);
        self.selection = start..marked.replacen("$0", "", 1).find("$0").unwrap_or(start);
        self.text = marked.replace("$0", "");
        self.version += 1;
        let language = if self.uri.ends_with(".md") { "markdown" } else { "plaintext" };
        let document = json!({ "uri": self.uri, "languageId": language, "version": self.version, "text": self.text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn edit(&mut self, range: Range<usize>, new: &str) {
        self.change(json!([{ "range": self.range(range.clone()), "text": new }]));
        self.text.replace_range(range.clone(), new);
        self.selection = range.start + new.len()..range.start + new.len();
    }

    pub fn change(&mut self, changes: Value) {
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub fn diagnostics(&mut self) -> Value {
        let (uri, version) = (self.uri.clone(), self.version);
        let current = |it: &Value| it["params"]["uri"] == uri && it["params"]["version"] == version;
        self.take(current)["params"]["diagnostics"].take()
    }

    fn encoding(&self) -> &str {
        self.server["capabilities"]["positionEncoding"].as_str().unwrap()
    }

    pub fn range(&self, range: Range<usize>) -> Value {
        let position = |offset| text::position(&self.text, offset, self.encoding());
        json!({ "start": position(range.start), "end": position(range.end) })
    }

    /// The text under the `range` of each item.
    pub fn covered(&self, items: &Value) -> Vec<&str> {
        let cover =
            |it: &Value| &self.text[text::offsets(&self.text, &it["range"], self.encoding())];
        list(items).iter().map(cover).collect()
    }

    /// The text as a `WorkspaceEdit`, a `TextEdit` or a list of them would leave it.
    pub fn after(&self, edit: &Value) -> String {
        let edits = match (&edit["documentChanges"][0], &edit["changes"][&self.uri]) {
            (Value::Null, Value::Null) if edit.is_object() => json!([edit]),
            (Value::Null, Value::Null) => edit.clone(),
            (Value::Null, edits) => edits.clone(),
            (change, _) => {
                assert_eq!(
                    change["textDocument"],
                    json!({ "uri": self.uri, "version": self.version })
                );
                change["edits"].clone()
            }
        };
        text::apply(&self.text, &edits, self.encoding())
    }

    /// The code action here whose title starts so.
    #[track_caller]
    pub fn action(&mut self, title: &str) -> Value {
        let actions = self.ask("textDocument/codeAction");
        let found =
            list(&actions).iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
        found.unwrap_or_else(|| panic!("no action `{title}` in {actions}")).clone()
    }

    /// The text after an action that has to be resolved.
    #[track_caller]
    pub fn resolved(&mut self, title: &str) -> String {
        let action = self.action(title);
        assert!(action.get("edit").is_none());
        let action = self.request("codeAction/resolve", action);
        self.after(&action["edit"])
    }
}
