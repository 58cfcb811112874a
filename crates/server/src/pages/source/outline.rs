//! A file's declarations as the list beside its source.

use refscope_syntax::{Kind, Outline, Role, Scope, Symbol};
use serde::Serialize;

use crate::render::definition_class;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::pages) struct OutlineEntry {
    pub(super) name: String,
    pub(super) kind: &'static str,
    #[serde(skip)]
    pub(super) class: &'static str,
    /// The namespaces and classes around it, as written.
    pub(super) scope: String,
    pub(super) line: u32,
    /// The last line of a function's body, or of the last member of a class or namespace.
    pub(super) end_line: Option<u32>,
    /// How many listed entries it is nested in.
    pub(super) depth: usize,
}

/// In the order of the file. `scopes` are its functions.
pub(in crate::pages) fn entries(outline: &Outline, scopes: &[Scope]) -> Vec<OutlineEntry> {
    let is_listed = |symbol: &Symbol| {
        let is_forward_declaration =
            symbol.role == Role::Declaration && (symbol.kind.is_class() || symbol.kind == Kind::Enum);
        let is_minor = symbol.kind.is_local() || symbol.kind.is_import() || symbol.kind == Kind::Enumerator;
        !(is_forward_declaration || is_minor || outline.name(symbol.name).is_empty())
    };
    let entry = |(symbol, end_line): (&Symbol, Option<u32>)| OutlineEntry {
        name: outline.name(symbol.name).to_owned(),
        kind: symbol.kind.name(),
        class: definition_class(symbol.kind),
        scope: outline.written_scopes(symbol).join("::"),
        line: symbol.position.line,
        end_line,
        depth: outline.ancestors(symbol).filter(|outer| is_listed(outer)).count(),
    };
    let symbols = outline.symbols.iter().zip(end_lines(outline, scopes));
    let mut entries: Vec<_> = symbols.filter(|(symbol, _)| is_listed(symbol)).map(entry).collect();
    entries.sort_by_key(|entry| entry.line);
    entries
}

fn end_lines(outline: &Outline, scopes: &[Scope]) -> Vec<Option<u32>> {
    let body_end = |symbol: &Symbol| {
        let scope = &scopes[scopes.binary_search_by_key(&symbol.position.line, |scope| scope.first_line).ok()?];
        (scope.name == outline.name(symbol.name)).then_some(scope.last_line)
    };
    let mut ends: Vec<_> = outline.symbols.iter().map(body_end).collect();
    // A parent comes before its children.
    for (index, symbol) in outline.symbols.iter().enumerate().rev() {
        if let Some(parent) = symbol.parent {
            ends[parent as usize] = ends[parent as usize].max(ends[index].or(Some(symbol.position.line)));
        }
    }
    ends
}
