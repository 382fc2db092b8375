//! `lacuna/review`: each blank and each fresh fill, with its value, its source and its state.

use std::ops::Range;

use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;

use super::RangeParams;
use crate::fill::Origin;
use crate::server::{Server, filling, present, trail};

pub async fn handle(server: &Server, params: RangeParams) -> Result<Value> {
    let document = server.open_document(&params.text_document.uri)?;
    let outcome = filling::fill(server, &document, None).await?;
    let item =
        |range: &Range<usize>, blank: String, state: &str, value: Option<(&str, &Origin)>| {
            let found = value.and_then(|(_, origin)| origin.value());
            let item = json!({
                "range": document.lines.range(range),
                "text": blank,
                "state": state,
                "value": value.map(|(text, _)| present::one_line(text)),
                "origin": value.map(|(_, origin)| origin.name()),
                "source": found.map(|it| present::one_line(&it.provenance())),
                "locations": found.map_or(Vec::new(), |it| trail::locations(&document, it)),
                "reason": null,
            });
            (range.start, item)
        };
    let mut items = Vec::new();
    for (range, handed) in server.trail.written(&document) {
        items.push(item(
            &range,
            present::brief(&handed.blank),
            "filled",
            Some((&document.text()[range.clone()], &handed.origin)),
        ));
    }
    for fill in outcome.fills() {
        let value = (&*fill.suggestion.text, &fill.suggestion.origin);
        items.push(item(&fill.range, present::name(&document, fill.blank), "ready", Some(value)));
    }
    for left in &outcome.left {
        let best = left.likely().next().map(|it| (&*it.text, Origin::Offered(it.clone())));
        let (range, state) =
            (&document.blanks()[left.blank].range, if best.is_some() { "offered" } else { "left" });
        let mut item = item(
            range,
            present::name(&document, left.blank),
            state,
            best.as_ref().map(|(text, origin)| (*text, origin)),
        );
        item.1["reason"] = filling::reason(&document, left).into();
        items.push(item);
    }
    for tag in &outcome.unevaluated {
        let mut item =
            item(&tag.range, present::brief(&document.text()[tag.range.clone()]), "left", None);
        item.1["reason"] = tag.reason.clone().into();
        items.push(item);
    }
    items.sort_by_key(|(start, _)| *start);
    Ok(
        json!({ "version": document.version, "items": Vec::from_iter(items.into_iter().map(|(_, item)| item)) }),
    )
}
