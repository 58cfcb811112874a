//! The JSON that the pages' scripts read: the tree, the outline, context lines, the palette and suggestions.

use axum::response::Response;
use refscope_search::{complete, find_files, find_symbols};
use refscope_store::FrameId;
use roaring::RoaringBitmap;
use serde_json::{Value, json};

use super::search;
use super::source::outline;
use crate::tree::{self, Entry};
use crate::{Error, Reader, Result, Route, format, render, respond};

const MOST_CONTEXT_LINES: u32 = 500;
const LONGEST_CONTEXT_LINE_BYTES: usize = 1000;
const PALETTE_ITEMS: usize = 30;
const PATH_SUGGESTIONS: usize = 3;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::get("/api/v2/tree", tree),
        Route::get("/api/v2/outline", outline),
        Route::get("/api/v2/context", context),
        Route::get("/api/v2/palette", palette),
        Route::get("/api/v2/suggest", suggest),
    ]
}

fn tree(reader: &Reader) -> Result<Response> {
    let Entry::Directory(directory) = reader.locate(reader.params.get("path").unwrap_or("/"))? else {
        return Err(Error::bad_request("`path` must name a directory."));
    };
    let entry = |child: &tree::Child| {
        let path = match &child.entry {
            Entry::File(slot) => &*reader.view.file(*slot).path,
            Entry::Directory(directory) => &directory.path,
        };
        json!({ "name": child.name, "path": path, "kind": reader.kind_of(&child.entry), "url": reader.urls.xref(path).to_string() })
    };
    respond::json(&json!({ "entries": reader.children(&directory).iter().map(entry).collect::<Value>() }))
}

fn outline(reader: &Reader) -> Result<Response> {
    let slot = reader.file(reader.params.required("path")?)?;
    let facts = reader.view.facts_of_frames(&reader.view.frames_of(slot).collect::<Vec<_>>())?;
    let scopes: Vec<_> = facts.iter().flat_map(|facts| facts.scopes.iter().cloned()).collect();
    respond::json(&json!({ "symbols": outline::entries(&reader.view.outline(slot)?, &scopes) }))
}

fn context(reader: &Reader) -> Result<Response> {
    let (view, slot) = (&reader.view, reader.file(reader.params.required("path")?)?);
    let from = reader.params.number::<u32>("from")?.unwrap_or(1).max(1);
    let to = reader.params.number::<u32>("to")?.unwrap_or(from).min(view.file(slot).lines);
    if to.saturating_sub(from) >= MOST_CONTEXT_LINES {
        return Err(Error::bad_request(format!(
            "Ask for at most {} at a time.",
            format::count(MOST_CONTEXT_LINES, "line")
        )));
    }
    let frames: Vec<FrameId> = match (view.frame_at_line(slot, from)?, view.frame_at_line(slot, to)?) {
        (Some(first), Some(last)) => (first..=last).collect(),
        _ => Vec::new(),
    };
    let mut lines = Vec::new();
    for (frame, facts) in view.frames(&frames)?.iter().zip(view.facts_of_frames(&frames)?) {
        let mut start = 0;
        for (line, number) in frame.text.split_terminator('\n').zip(frame.first_line..=to) {
            if number >= from {
                let (mut html, shown) = (String::new(), line.floor_char_boundary(LONGEST_CONTEXT_LINE_BYTES));
                render::coloured(&mut html, &frame.text, start..start + shown, &facts.marks);
                html.extend((shown < line.len()).then_some('…'));
                lines.push(json!({ "number": number, "html": html }));
            }
            start += line.len() + 1;
        }
    }
    respond::json(&json!({ "lineCount": view.file(slot).lines, "lines": lines }))
}

/// The files of the revision that is being read.
fn browsable(reader: &Reader) -> RoaringBitmap {
    let mut slots = RoaringBitmap::new();
    for snapshot in reader.projects() {
        slots.insert_range(snapshot.slots.clone());
    }
    slots
}

fn palette(reader: &Reader) -> Result<Response> {
    let (text, slots) = (reader.params.get("q").unwrap_or_default().trim(), browsable(reader));
    let (files, symbols) = match reader.params.get("kind") {
        _ if text.is_empty() => (0, 0),
        None => (PALETTE_ITEMS / 2, PALETTE_ITEMS / 2),
        Some("file") => (PALETTE_ITEMS, 0),
        Some("symbol") => (0, PALETTE_ITEMS),
        Some(other) => return Err(Error::bad_request(format!("There is no kind `{other}`; try `file` or `symbol`."))),
    };
    // Each item with the name that the text may be exactly.
    let mut items: Vec<(String, Value)> = Vec::new();
    if files > 0 {
        items.extend(find_files(&reader.view, &slots, text, files).into_iter().map(|found| {
            let (name, url) = (reader.view.file(found.slot).name(), reader.urls.xref(&found.path).to_string());
            (name.to_owned(), json!({ "kind": "file", "label": name, "detail": tree::parent(&found.path), "url": url }))
        }));
    }
    if symbols > 0 {
        items.extend(find_symbols(&reader.view, &slots, text, symbols)?.into_iter().map(|found| {
            let container = if found.container.is_empty() { String::new() } else { format!(" in {}", found.container) };
            let detail = format!("{}{container} · {}:{}", found.kind.name(), found.path, found.line);
            let url = reader.urls.xref(&found.path).line(found.line).to_string();
            (found.name.clone(), json!({ "kind": "symbol", "label": found.name, "detail": detail, "url": url }))
        }));
    }
    let folded = text.to_lowercase();
    items.sort_by_cached_key(|(name, _)| (name != text, !name.to_lowercase().starts_with(&folded)));
    respond::json(&json!({ "items": items.into_iter().map(|(_, item)| item).collect::<Value>() }))
}

fn suggest(reader: &Reader) -> Result<Response> {
    let request = search::request(&reader.params);
    let caret = reader.params.number("caret")?.unwrap_or_else(|| request.query.chars().count());
    let mut suggestions = Vec::new();
    // Half-typed text is often no query yet, which is no fault.
    let completions = match complete(&reader.view, &reader.visible, &request, "query", caret) {
        Err(refscope_search::SearchError::Query(_)) => None,
        outcome => Some(outcome?),
    };
    if let Some(completions) = completions {
        suggestions.extend(completions.suggestions.iter().map(|found| {
            let query = completions.query_text.replacen(&completions.identifier, &found.phrase, 1);
            json!({ "kind": if found.phrase.contains('/') { "path" } else { "symbol" }, "label": found.phrase, "query": query })
        }));
    }
    let text = request.query.trim();
    if text.len() > 2 && !text.contains([' ', ':', '"']) {
        suggestions.extend(find_files(&reader.view, &browsable(reader), text, PATH_SUGGESTIONS).into_iter().map(|found| {
            let query = if found.path.contains(' ') { format!("path:\"{}\"", found.path) } else { format!("path:{}", found.path) };
            json!({ "kind": "path", "label": found.path, "query": query, "url": reader.urls.xref(&found.path).to_string() })
        }));
    }
    respond::json(&json!({ "suggestions": suggestions }))
}
