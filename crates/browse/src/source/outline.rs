//! A file's declarations as the list beside its source.

use std::sync::Arc;

use refscope_syntax::{FrameFacts, Kind, Outline, Role, Scope, Symbol};
use serde::Serialize;
use utoipa::ToSchema;

use super::document::LARGEST_LINKED_BYTES;
use crate::{Error, ErrorKind, IndexedFile, Reservation, Result, Visit, format};

const LONGEST_SCOPE_BYTES: usize = 256;
/// Measured on a file of nothing but short declarations.
const LISTING_BYTES_PER_BYTE: u64 = 45;

/// One declaration of a file.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OutlineItem {
    /// Without its scopes.
    pub name: String,
    /// Such as `function` or `class`.
    pub kind: &'static str,
    /// The namespaces and classes around it, as written.
    pub scope: String,
    /// The line of its name.
    pub line: u32,
    /// The last line of a function's body, or of the last member of a class or namespace.
    pub end_line: Option<u32>,
    /// How many listed declarations it is nested in.
    pub depth: usize,
}

impl IndexedFile<'_> {
    /// Its declarations, in order, without locals, imports and enumerators.
    pub fn outline(self) -> Result<Vec<OutlineItem>> {
        let facts = self.view.facts_of_frames(&Vec::from_iter(self.view.frames_of(self.slot)))?;
        Ok(items(&self.view.outline(self.slot)?, facts.iter()))
    }
}

impl Visit {
    /// Sets aside the memory that a file's outline or definitions take, or refuses a file that is too large for them.
    pub fn reserve_for_listing(&self, file: IndexedFile) -> Result<Reservation> {
        if file.lines > 0 && file.size > LARGEST_LINKED_BYTES as u64 {
            let most = format::size(LARGEST_LINKED_BYTES as u64);
            let message = format!("{} is larger than {most}, so its declarations are not listed.", file.path);
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        self.reserve(if file.language.is_analysed() { file.size * LISTING_BYTES_PER_BYTE } else { file.size * 2 })
    }
}

/// The scopes around a symbol. Each member repeats them, so the outer part of very long ones is left out.
pub(super) fn scope_of(outline: &Outline, symbol: &Symbol) -> String {
    let (mut names, mut length) = (outline.written_scopes(symbol), 0);
    let too_far = names.iter().rposition(|name| {
        length += name.len() + "::".len();
        length > LONGEST_SCOPE_BYTES
    });
    if let Some(too_far) = too_far {
        names.splice(..=too_far, ["…"]);
    }
    names.join("::")
}

pub(super) fn items<'a>(outline: &Outline, frames: impl Iterator<Item = &'a Arc<FrameFacts>>) -> Vec<OutlineItem> {
    let functions: Vec<&Scope> = frames.flat_map(|facts| &facts.scopes).collect();
    let is_listed = |symbol: &Symbol| {
        let is_forward_declaration =
            symbol.role == Role::Declaration && (symbol.kind.is_class() || symbol.kind == Kind::Enum);
        let is_minor = symbol.kind.is_local() || symbol.kind.is_import() || symbol.kind == Kind::Enumerator;
        !(is_forward_declaration || is_minor || outline.name(symbol.name).is_empty())
    };
    let entry = |(symbol, end_line): (&Symbol, Option<u32>)| OutlineItem {
        name: outline.name(symbol.name).to_owned(),
        kind: symbol.kind.name(),
        scope: scope_of(outline, symbol),
        line: symbol.position.line,
        end_line,
        depth: outline.ancestors(symbol).filter(|outer| is_listed(outer)).count(),
    };
    let symbols = outline.symbols.iter().zip(end_lines(outline, &functions));
    let mut entries: Vec<_> = symbols.filter(|(symbol, _)| is_listed(symbol)).map(entry).collect();
    entries.sort_by_key(|entry| entry.line);
    entries
}

fn end_lines(outline: &Outline, scopes: &[&Scope]) -> Vec<Option<u32>> {
    let body_end = |symbol: &Symbol| {
        let scope = scopes[scopes.binary_search_by_key(&symbol.position.line, |scope| scope.first_line).ok()?];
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
