//! Modules import in one direction.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// From the top. A module imports only from the layers below its own.
const LAYERS: [&[&str]; 11] = [
    &["cli"],
    &["server", "eval"],
    &["project"],
    &["fill"],
    &["facts", "wording"],
    &["runtime"],
    &["fetch", "reader"],
    &["blanks", "blm", "values"],
    &["files"],
    &["edit", "cancel"],
    &["pattern"],
];

/// `blanks::prose` was released under that path, and is exported there too.
const RELEASED_PATH: &str = "pub use crate::project::prose;";

type Module = Vec<String>;

/// Each module under `folder` with its code, less comments and tests.
fn modules(folder: &Path, parent: &Module) -> BTreeMap<Module, String> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = parent.clone();
        module.extend((!["mod", "lib", "main"].contains(&name)).then(|| name.to_owned()));
        if name == "tests" {
        } else if path.is_dir() {
            all.extend(modules(&path, &module));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(&path).unwrap().replace(RELEASED_PATH, "");
            let code = text.split("mod tests {").next().unwrap().lines();
            all.insert(module, code.filter(|line| !line.trim().starts_with("//")).collect());
        }
    }
    all
}

/// `a::{b, c::d}` as `[a, b]` and `[a, c, d]`.
fn paths(tree: &str) -> Vec<Module> {
    let (mut stack, mut path, mut all) = (Vec::new(), Module::new(), Vec::new());
    let mut tokens = tree.split_inclusive(['{', '}', ',', ':']).peekable();
    while let Some(token) = tokens.next() {
        let word =
            token.trim_end_matches(['{', '}', ',', ':']).split(" as ").next().unwrap().trim();
        path.extend((!word.is_empty()).then(|| word.to_owned()));
        if token.ends_with('{') {
            stack.push(path.clone());
        } else if token.ends_with([',', '}']) || tokens.peek().is_none() {
            all.extend((!word.is_empty()).then(|| path.clone()));
            stack.truncate(stack.len() - usize::from(token.ends_with('}')));
            path = stack.last().cloned().unwrap_or_default();
        }
    }
    all
}

/// For each module, the modules that define what it names through `crate` or `super`.
fn imports(source: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let all = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source), &Module::new());
    let named = Regex::new(r"\buse ([\w\s:{},*]+);|((?:crate|super)(?:::\w+)+)").unwrap();
    let written = |module: &Module| -> Vec<Module> {
        let trees = named.captures_iter(&all[module]);
        trees.flat_map(|it| paths(it.get(1).or(it.get(2)).unwrap().as_str())).collect()
    };
    let resolve = |from: &Module, path: Module| {
        let mut at = from.clone();
        for part in path {
            let child = [&at[..], std::slice::from_ref(&part)].concat();
            match &*part {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                _ if all.contains_key(&child) => at = child,
                _ => {
                    let export = written(&at).into_iter().find(|it| it.last() == Some(&part));
                    let home = export.map(|it| [&at[..], &it[..1]].concat());
                    return home.filter(|home| all.contains_key(home)).unwrap_or(at);
                }
            }
        }
        at
    };
    let of = |module: &Module| {
        let own = written(module).into_iter().filter(|it| ["crate", "super"].contains(&&*it[0]));
        (module.clone(), own.map(|path| resolve(module, path)).collect())
    };
    all.keys().map(of).collect()
}

#[test]
fn no_layer_imports_from_its_own_or_one_above() {
    let depth = |name: &str| LAYERS.iter().position(|layer| layer.contains(&name)).expect(name);
    let mut count = 0;
    for (from, targets) in imports("src").iter().filter(|(from, _)| !from.is_empty()) {
        for to in targets.iter().filter(|to| to.first().is_some_and(|top| *top != from[0])) {
            assert!(depth(&from[0]) < depth(&to[0]), "{from:?} imports {to:?}");
            count += 1;
        }
    }
    assert!(count > 100, "only {count} imports were found");
}

#[test]
fn no_two_parts_of_a_module_import_each_other() {
    let mut circles = BTreeSet::new();
    for source in ["src", "export/src", "models/bundle/src"] {
        let mut edges = BTreeSet::new();
        for (from, targets) in imports(source) {
            for to in targets {
                let fork = from.iter().zip(&to).position(|(a, b)| a != b);
                edges.extend(fork.map(|at| (from[..=at].join("/"), to[..=at].join("/"))));
            }
        }
        // What imports nothing that is left, or is imported by none of it, is on no circle.
        while let Some(end) = edges.iter().find(|(from, to)| {
            edges.iter().all(|it| it.0 != *to) || edges.iter().all(|it| it.1 != *from)
        }) {
            edges.remove(&end.clone());
        }
        circles.extend(edges.into_iter().map(|(from, to)| format!("{source}: {from} -> {to}")));
    }
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn only_the_server_speaks_the_protocol() {
    let all = modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Module::new());
    let speakers = all.iter().filter(|(_, code)| code.contains("lsp_types"));
    assert_eq!(BTreeSet::from_iter(speakers.map(|(module, _)| &*module[0])), ["server"].into());
}
