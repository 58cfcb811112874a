//! What is particular to JavaScript and TypeScript: their library, and the paths that `tsconfig.json` maps.

use refscope_store::Slot;
use serde::Deserialize;

use super::library::Gives::*;
use super::library::Library;
use crate::engine::{SnapshotFacts, directory, normalise};
use crate::manifests::npm_package;

pub(super) const LIBRARY: Library = Library {
    members: &[
        (Value, "get at pop shift find findLast"),
        (Same, "filter slice concat sort reverse splice toSorted catch finally"),
        (Many(&Value), "values"),
        (Many(&Part(0)), "keys"),
        (Many(&Entry), "entries"),
        (Mapped, "map then"),
        (Returned, "flatMap"),
    ],
    aliases: "Partial Required Readonly NonNullable Omit Pick Awaited InstanceType",
    untyped: "any unknown object never Object Function ReturnType Parameters Exclude Extract",
    maps: "Map WeakMap ReadonlyMap Record",
    ..Library::NONE
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Configuration {
    compiler_options: CompilerOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilerOptions {
    base_url: Option<String>,
    paths: std::collections::BTreeMap<String, Vec<String>>,
}

/// Where the configurations above `from` say that a module lies, without its extension, nearest first.
pub(super) fn mapped_paths(facts: &SnapshotFacts, from: Slot, module: &str) -> Vec<String> {
    let mut found = Vec::new();
    let files = ["tsconfig.json", "tsconfig.base.json", "jsconfig.json"].map(|name| facts.manifests_above(from, name));
    for (slot, text) in files.into_iter().flatten() {
        let options = json5::from_str::<Configuration>(&text).unwrap_or_default().compiler_options;
        let base = normalise(directory(facts.path(slot)), options.base_url.as_deref().unwrap_or("."));
        // The most specific pattern sorts last.
        for (pattern, targets) in options.paths.iter().rev() {
            let rest = match pattern.split_once('*') {
                Some((start, end)) => module.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)),
                None => (pattern == module).then_some(""),
            };
            found.extend(
                rest.iter().flat_map(|rest| targets.iter().map(|target| normalise(&base, &target.replace('*', rest)))),
            );
        }
        found.extend(options.base_url.map(|_| normalise(&base, module)));
    }
    found
}

/// Where a module lies, without its extension, if it is of the package that `manifest` describes.
pub(super) fn paths_in_package(facts: &SnapshotFacts, manifest: Slot, module: &str) -> Vec<String> {
    let text = facts.manifest(manifest);
    // A large repository has thousands, and few need parsing.
    if !text.contains(module.split('/').next().unwrap_or_default()) {
        return Vec::new();
    }
    let package = npm_package(&text);
    let rest = module
        .strip_prefix(&package.name)
        .filter(|rest| !package.name.is_empty() && (rest.is_empty() || rest.starts_with('/')));
    // What `main` names is often built from `src`, and not in the repository.
    let places: Vec<String> = match rest {
        Some("") => {
            package.main.into_iter().chain(["src/index".to_owned(), "index".to_owned()]).chain(package.types).collect()
        }
        Some(rest) => vec![rest.to_owned(), format!("src{rest}")],
        None => Vec::new(),
    };
    places.iter().map(|place| normalise(directory(facts.path(manifest)), place)).collect()
}
