//! The JSON that the pages' scripts read: context lines, the palette and suggestions.

use axum::response::Response;
use refscope_browse::{Destination, Located, PasteKind, Pasted, format, paths, without_line};
use refscope_search::Request;
use refscope_syntax::clip;
use serde_json::{Value, json};

use super::locate;
use super::render::Painter;
use crate::http::{Error, HttpRequest, Result, Url, respond};

const MOST_CONTEXT_LINES: u32 = 500;
const LONGEST_CONTEXT_LINE_BYTES: usize = 1000;
const PALETTE_ITEMS: usize = 30;
const PATH_SUGGESTIONS: usize = 3;

pub(crate) fn context(request: &HttpRequest) -> Result<Response> {
    let file = request.visit.file(request.params.required("path")?)?;
    let from = request.params.number::<u32>("from")?.unwrap_or(1).max(1);
    let to = request.params.number::<u32>("to")?.unwrap_or(from).min(file.lines);
    if to.saturating_sub(from) >= MOST_CONTEXT_LINES {
        return Err(Error::bad_request(format!(
            "Ask for at most {} at a time.",
            format::count(MOST_CONTEXT_LINES, "line")
        )));
    }
    let (mut lines, painter) = (Vec::new(), Painter::default());
    for line in file.coloured_lines(from..=to)? {
        let (text, bytes, marks) = line.in_text();
        let shown = clip(&text[bytes.clone()], 0..0, LONGEST_CONTEXT_LINE_BYTES);
        let html = painter.coloured(text, bytes.start..bytes.start + shown.range.end, marks) + shown.ellipses()[1];
        lines.push(json!({ "number": line.number, "html": html }));
    }
    respond::json(&json!({ "lineCount": file.lines, "lines": lines }))
}

pub(crate) fn palette(request: &HttpRequest) -> Result<Response> {
    let typed = request.params.get("q").unwrap_or_default().trim();
    let (text, line) = without_line(typed);
    let (files, symbols) = match request.params.get("kind") {
        _ if text.is_empty() => (0, 0),
        _ if line.is_some() => (PALETTE_ITEMS, 0),
        None => (PALETTE_ITEMS / 2, PALETTE_ITEMS / 2),
        Some("file") => (PALETTE_ITEMS, 0),
        Some("symbol") => (0, PALETTE_ITEMS),
        Some(other) => return Err(Error::bad_request(format!("There is no kind `{other}`; try `file` or `symbol`."))),
    };
    let visit = &request.visit.near(request.params.get("project").unwrap_or_default());
    // Each item with the name that the text may be exactly.
    let mut items: Vec<(String, Value)> = Vec::new();
    items.extend(visit.find_files(text, files)?.into_iter().map(|found| {
        let (name, url) =
            (paths::name(&found.path), line.into_iter().fold(request.urls.xref(&found.path), Url::line).to_string());
        (name.to_owned(), json!({ "kind": "file", "label": name, "detail": paths::parent(&found.path), "url": url }))
    }));
    items.extend(visit.find_symbols(text, symbols)?.into_iter().map(|found| {
        let container = if found.container.is_empty() { String::new() } else { format!(" in {}", found.container) };
        let detail = format!("{}{container} · {}:{}", found.kind.name(), found.path, found.line);
        let url = request.urls.xref(&found.path).line(found.line).to_string();
        (found.name.clone(), json!({ "kind": "symbol", "label": found.name, "detail": detail, "url": url }))
    }));
    let folded = text.to_lowercase();
    items.sort_by_cached_key(|(name, _)| (name != text, !name.to_lowercase().starts_with(&folded)));
    let located = match visit.locate_query(&Request { query: typed.to_owned(), ..Request::default() }.into())? {
        Pasted::Unmistakable(located) | Pasted::Possible(located) if located.kind.is_some() => located,
        // Looking for a message is too costly for each letter of a name.
        _ if items.is_empty() && !typed.is_empty() => visit.locate_text(typed)?,
        _ => Located::default(),
    };
    let mut pasted = pasted_items(request, typed, &located);
    items.retain(|(_, item)| pasted.iter().all(|own| own["url"] != item["url"]));
    pasted.extend(items.into_iter().map(|(_, item)| item));
    respond::json(&json!({ "items": pasted }))
}

fn pasted_items(request: &HttpRequest, text: &str, located: &Located) -> Vec<Value> {
    let item = |place: &Destination| {
        let is_file = located.kind == Some(PasteKind::Place);
        let (kind, label) = if is_file { ("file", paths::name(&place.path)) } else { ("symbol", &*place.label) };
        let detail = [place.address()].into_iter().chain(place.remark.clone()).collect::<Vec<_>>().join(" · ");
        json!({ "kind": kind, "label": label, "detail": detail, "url": request.urls.destination(place).to_string() })
    };
    let whole = (!located.frames.is_empty() || located.has_more).then(|| {
        let (label, url) = (
            if located.frames.is_empty() { "More places" } else { "The whole trace" },
            locate::target(request, text, located),
        );
        json!({ "kind": "file", "label": label, "detail": "", "url": url.to_string() })
    });
    let places = located.places.iter().map(item);
    if located.frames.is_empty() { places.chain(whole).collect() } else { whole.into_iter().chain(places).collect() }
}

pub(crate) fn suggest(request: &HttpRequest) -> Result<Response> {
    let fields = request.params.search().request;
    let caret = request.params.number("caret")?.unwrap_or_else(|| fields.query.chars().count());
    let mut suggestions = Vec::new();
    // Half-typed text is often no query yet, which is no fault.
    let completions = match request.visit.complete(&fields, "query", caret) {
        Err(error) if error.query.is_some() => None,
        outcome => Some(outcome?),
    };
    if let Some(completions) = completions {
        suggestions.extend(completions.suggestions.iter().map(|found| {
            let query = completions.query_text.replacen(&completions.identifier, &found.phrase, 1);
            json!({ "kind": if found.phrase.contains('/') { "path" } else { "symbol" }, "label": found.phrase, "query": query })
        }));
    }
    let text = fields.query.trim();
    if text.len() > 2 && !text.contains([' ', ':', '"']) && !request.visit.is_too_wide() {
        suggestions.extend(request.visit.find_files(text, PATH_SUGGESTIONS)?.into_iter().map(|found| {
            let query = if found.path.contains(' ') { format!("path:\"{}\"", found.path) } else { format!("path:{}", found.path) };
            json!({ "kind": "path", "label": found.path, "query": query, "url": request.urls.xref(&found.path).to_string() })
        }));
    }
    respond::json(&json!({ "suggestions": suggestions }))
}
