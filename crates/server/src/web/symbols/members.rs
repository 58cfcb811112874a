//! The members of a class, by the class or base that declares them.

use askama::Template;
use axum::response::Response;
use refscope_browse::{Member, Members};

use super::header::{SymbolHeader, page_about, source_at, symbol_fields};
use crate::http::{HttpRequest, Result, respond};
use crate::web::layout::Page;

#[derive(Template)]
#[template(path = "symbols/members.html")]
struct MembersPage<'a> {
    page: Page,
    request: &'a HttpRequest,
    header: SymbolHeader,
    unseen: Vec<(&'a str, &'a str)>,
    words: &'a str,
    members: Members,
}

pub(crate) fn page(request: &HttpRequest) -> Result<Response> {
    let (at, words) = (request.params.symbol()?, request.params.get("words").unwrap_or_default());
    let symbol = request.visit.symbol(&at)?;
    respond::html(&MembersPage {
        members: request.visit.members(&symbol, words)?,
        page: Page::new(request, "members"),
        request,
        header: SymbolHeader::new(request, &at, &symbol)?,
        unseen: symbol_fields(request),
        words,
    })
}

/// A signature before and after the member's name. The name is not in that of a member which a macro makes.
fn around_name(member: &Member) -> Option<(&str, &str)> {
    let is_edge = |character: Option<char>| character.is_none_or(|own| !own.is_alphanumeric() && own != '_');
    let splits = member.signature.match_indices(&member.name);
    splits
        .map(|(start, name)| (&member.signature[..start], &member.signature[start + name.len()..]))
        .find(|(before, after)| is_edge(before.chars().next_back()) && is_edge(after.chars().next()))
}
