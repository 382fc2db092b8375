//! Closes the gaps between what editors send and expect, and what tower-lsp's types allow.

use std::collections::HashMap;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

#[derive(Default)]
pub struct Dialect {
    /// Parsing rewrites some URIs, and an editor knows a document only by its own spelling.
    spellings: HashMap<String, String>,
}

impl Dialect {
    pub fn incoming(&mut self, message: &mut Value) {
        let Some(fields) = message.as_object_mut() else { return };
        match fields.get("method").and_then(Value::as_str) {
            Some("shutdown" | "exit") => _ = fields.remove("params"),
            Some("initialized") => _ = fields.insert("params".into(), json!({})),
            Some("workspace/didChangeConfiguration") => {
                let settings = message["params"]["settings"].clone();
                message["params"] = json!({ "settings": settings });
            }
            Some("textDocument/didOpen") => {
                let given = message["params"]["textDocument"]["uri"].as_str().unwrap_or_default();
                match Url::parse(given).map(String::from) {
                    Ok(parsed) if parsed == given => _ = self.spellings.remove(given),
                    Ok(parsed) => _ = self.spellings.insert(parsed, given.to_owned()),
                    Err(error) => tracing::warn!("cannot open `{given}`: {error}"),
                }
            }
            None if !fields.contains_key("error") => {
                _ = fields.entry("result").or_insert(Value::Null)
            }
            _ => {}
        }
    }

    pub fn outgoing(&self, message: &mut Value) {
        if let Some(capabilities) = message.pointer_mut("/result/capabilities") {
            capabilities["inlineCompletionProvider"] = json!(true);
        }
        if !self.spellings.is_empty() {
            self.respell(message);
        }
    }

    pub fn spelling(&self, uri: &str) -> String {
        self.spellings.get(uri).map_or(uri, String::as_str).to_owned()
    }

    fn respell(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.respell(item)),
            Value::Object(fields) => {
                for (name, value) in fields {
                    match (name.as_str(), value) {
                        ("uri", Value::String(uri)) => *uri = self.spelling(uri),
                        ("changes", Value::Object(changes)) => {
                            let by_uri = std::mem::take(changes).into_iter();
                            changes.extend(by_uri.map(|(uri, edits)| (self.spelling(&uri), edits)));
                        }
                        (_, value) => self.respell(value),
                    }
                }
            }
            _ => {}
        }
    }
}
