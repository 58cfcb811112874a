//! The shortest chains of calls between two functions.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use indexmap::{IndexMap, IndexSet};
use refscope_browse::{CallPaths, ErrorKind, SymbolAt, SymbolName, Topic};

use super::header::{SymbolHeader, source_at, symbol_fields};
use super::picture::{Edge, Flow, Node, Picture};
use crate::http::{HttpRequest, Link, Result, Url, respond};
use crate::web::layout::Page;

#[derive(Template)]
#[template(path = "symbols/path_form.html")]
pub(super) struct PathForm<'a> {
    action: String,
    unseen: Vec<(&'a str, &'a str)>,
    other: &'a str,
    is_reversed: bool,
}

impl<'a> PathForm<'a> {
    pub(super) fn new(request: &'a HttpRequest, is_reversed: bool) -> Self {
        Self {
            action: format!("{}/paths", request.urls.base_path()),
            unseen: symbol_fields(request),
            other: request.params.get("to").unwrap_or_default(),
            is_reversed,
        }
    }
}

#[derive(Template)]
#[template(path = "symbols/paths.html")]
struct PathsPage<'a> {
    page: Page,
    request: &'a HttpRequest,
    header: SymbolHeader,
    form: PathForm<'a>,
    found: Option<CallPaths>,
    picture: Option<Picture>,
    /// Why the other end is refused, and the names that it may be.
    refusal: Option<(String, Vec<Link>)>,
    other_way: Url,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (at, is_reversed) = (request.params.symbol()?, request.params.flag("reverse"));
    let symbol = request.visit.symbol(&at)?;
    let (found, refusal, status) =
        match request.params.get("to").map(|to| request.visit.call_paths(&symbol, to, is_reversed)).transpose() {
            Ok(found) => (found, None, StatusCode::OK),
            // A slip in the name is mended in the form that holds it.
            Err(error) if matches!(error.kind, ErrorKind::Invalid | ErrorKind::NotFound) => {
                let choices = error.suggestions.iter().filter_map(|choice| match &choice.question.topic {
                    Topic::References(SymbolAt::Name { name, .. }, _) => {
                        Some(Link::new(&choice.label, request.url().without("to").param("to", name)))
                    }
                    _ => None,
                });
                (None, Some((error.message.clone(), choices.collect())), crate::http::Error::from(error).status)
            }
            Err(error) => return Err(error.into()),
        };
    let page = PathsPage {
        page: Page::new(request, "paths"),
        request,
        header: SymbolHeader::new(request, &at, &symbol)?,
        form: PathForm::new(request, is_reversed),
        picture: found.as_ref().filter(|found| !found.paths.is_empty()).map(|found| picture(request, found)),
        found,
        refusal,
        other_way: request.url().without("reverse").params((!is_reversed).then_some(("reverse", true))),
    };
    Ok((status, respond::html(&page)?).into_response())
}

/// The chains joined where they share a function. Those that would make it too wide are folded into one box.
fn picture(request: &HttpRequest, found: &CallPaths) -> Picture {
    const MOST_ABREAST: usize = 4;
    let (mut functions, mut edges) = (IndexMap::new(), IndexMap::new());
    let (mut layers, mut folded) = (vec![IndexSet::new(); found.paths[0].len()], 0);
    for chain in &found.paths {
        let fits =
            layers.iter().zip(chain).all(|(layer, call)| layer.len() < MOST_ABREAST || layer.contains(&call.to.spot));
        folded += usize::from(!fits);
        for (layer, call) in layers.iter_mut().zip(chain).filter(|_| fits) {
            layer.insert(&call.to.spot);
            let ends = [&call.from, &call.to].map(|function| functions.insert_full(&function.spot, function).0);
            edges.insert(ends, if call.is_virtual { "call virtual" } else { "call" });
        }
    }
    let node = |function: &SymbolName| {
        let is_end = [&found.from, &found.to].iter().any(|end| end.qualified_name == function.qualified_name);
        Node {
            label: function.display_name.clone(),
            title: format!("{}:{}", function.spot.path, function.spot.line),
            url: Some(source_at(request, &function.spot).to_string()),
            class: if is_end { "subject" } else { "" },
        }
    };
    let mut nodes = Vec::from_iter(functions.into_values().map(node));
    if folded > 0 {
        edges.insert([0, nodes.len()], "call");
        let (label, title) = (format!("{folded} more"), "The other chains are listed below".to_owned());
        nodes.push(Node { label, title, url: Some("#chains".to_owned()), class: "fold" });
    }
    let edges = Vec::from_iter(edges.into_iter().map(|(ends, class)| Edge { ends, class }));
    Picture::new(
        "Each arrow is a call, and a dashed one is virtual. A box opens its function.",
        Flow::Down,
        nodes,
        &edges,
    )
}
