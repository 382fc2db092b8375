//! Stores the value of a data-bound content control, from which Word restores it on opening.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::Result;
use regex::Regex;

use super::{
    layout::{options, picture_of},
    picture::stored_date,
};
use crate::{
    edit::Edit,
    files::{
        package::{Changed, Package},
        xml::{Element, escape},
    },
};

/// The stores that every document has, with the relationships that lead to them.
const BUILT_IN: [(&str, &str); 2] = [
    ("{6C3C8BC8-F283-45AE-878A-BAB7291924A1}", "core-properties"),
    ("{6668398D-A668-4E3E-A5EB-62B293D839F1}", "extended-properties"),
];

/// `controls` are bound ones, each with its new text.
pub fn store(
    package: &Package,
    main: &str,
    controls: &[(Element, String)],
    changed: &mut Changed,
) -> Result<()> {
    if controls.is_empty() {
        return Ok(());
    }
    for (kind, name) in package.related("")?.into_iter().chain(package.related(main)?) {
        let id = match BUILT_IN.iter().find(|it| it.1 == kind) {
            Some((id, _)) => Some((*id).to_owned()),
            None if kind == "customXml" => match package.related(&name)?.first() {
                Some((_, about)) => {
                    package.part(about)?.xml.root().attribute("itemID").map(String::from)
                }
                None => None,
            },
            None => continue,
        };
        let is_here = |binding: &Element| {
            let wanted = binding.attribute("storeItemID");
            wanted.zip(id.as_ref()).is_none_or(|(wanted, id)| wanted.eq_ignore_ascii_case(id))
        };
        let bound = controls.iter().filter_map(|it| Some((it, of(it.0).filter(is_here)?)));
        let bound = Vec::from_iter(bound);
        if bound.is_empty() {
            continue;
        }
        // By path, since several controls may show one value.
        let (part, mut edits) = (package.part(&name)?, BTreeMap::new());
        for ((control, text), binding) in bound {
            let stored = options(*control).into_iter().find(|(shown, _)| shown == text);
            let is_text = control
                .all("storeMappedDataAs")
                .any(|it| it.attribute("val").is_some_and(|it| it == "text"));
            let day =
                picture_of(*control).filter(|_| !is_text).and_then(|it| stored_date(text, &it));
            let value =
                day.unwrap_or_else(|| escape(stored.as_ref().map_or(text, |(_, value)| value)));
            edits
                .entry(binding.attribute("xpath"))
                .or_insert_with(|| set(part.xml.root(), binding, &value));
        }
        let edits = super::blocks::outermost(edits.into_values().flatten().collect());
        changed.extend((!edits.is_empty()).then(|| part.encode_with(&edits)).transpose()?);
    }
    Ok(())
}

/// A control's `dataBinding`.
pub fn of(control: Element<'_>) -> Option<Element<'_>> {
    control.child("sdtPr")?.child("dataBinding")
}

/// Follows a path of the form that Word writes, `/p:a[1]/p:b[2]/@c`. A last element that is
/// missing is added, as the title is from new properties.
fn set(root: Element, binding: Element, value: &str) -> Option<Edit> {
    static STEP: LazyLock<Regex> = pattern!(r"/(@)?(?:([\w.-]+):)?([\w.-]+)(?:\[(\d+)\])?");
    let (path, mut at) = (binding.attribute("xpath")?, root);
    let steps = Vec::from_iter(STEP.captures_iter(&path));
    steps.first().filter(|first| &first[3] == root.name())?;
    for (depth, step) in steps.iter().enumerate().skip(1) {
        let name = &step[3];
        if step.get(1).is_some() {
            let typed = format!(r#"[\s:]{}\s*=\s*("[^"]*"|'[^']*')"#, regex::escape(name));
            let old = Regex::new(&typed).ok()?.captures(at.start_tag())?.get(1)?;
            let start = at.range().start;
            return Some(Edit {
                range: start + old.start() + 1..start + old.end() - 1,
                text: value.into(),
            });
        }
        let number: usize = step.get(4).map_or(Some(1), |it| it.as_str().parse().ok())?;
        match at.children().filter(|it| it.name() == name).nth(number.checked_sub(1)?) {
            Some(child) => at = child,
            None if depth + 1 == steps.len() => {
                let prefixes = binding.attribute("prefixMappings")?;
                let (_, rest) =
                    prefixes.split_once(&format!("xmlns:{}=", step.get(2)?.as_str()))?;
                let namespace = escape(rest.split(['\'', '"']).nth(1)?);
                return Some(
                    at.append(&format!(r#"<{name} xmlns="{namespace}">{value}</{name}>"#)),
                );
            }
            None => return None,
        }
    }
    at.children().next().is_none().then(|| at.set_content(value))
}
