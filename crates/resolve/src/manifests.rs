//! Reads the files that name a package and its dependencies. One that does not parse names nothing.

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct NpmPackage {
    pub(crate) name: String,
    pub(crate) types: Option<String>,
    pub(crate) main: Option<String>,
}

pub(crate) fn npm_package(manifest: &str) -> NpmPackage {
    json5::from_str(manifest).unwrap_or_default()
}

/// The name by which code refers to the library of a `Cargo.toml`.
pub(crate) fn crate_name(manifest: &str) -> Option<String> {
    let table: toml::Table = manifest.parse().ok()?;
    ["lib", "package"]
        .iter()
        .find_map(|section| table.get(*section)?.get("name")?.as_str())
        .map(|name| name.replace('-', "_"))
}

pub(crate) fn crate_dependencies(manifest: &str) -> Vec<String> {
    let table: toml::Table = manifest.parse().unwrap_or_default();
    let lists = ["dependencies", "dev-dependencies", "build-dependencies"]
        .iter()
        .filter_map(|name| table.get(*name)?.as_table());
    lists.flat_map(|list| list.keys()).map(|name| name.replace('-', "_")).collect()
}

/// The path in the `module` line of a `go.mod`.
pub(crate) fn go_module_path(manifest: &str) -> Option<&str> {
    manifest
        .lines()
        .find_map(|line| line.strip_prefix("module")?.split_whitespace().next())
        .map(|path| path.trim_matches('"'))
}
