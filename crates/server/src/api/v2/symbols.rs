//! What a name means, who refers to it, and how it relates to others.

use axum::response::{IntoResponse, Response};
use refscope_browse::reports::{CallReport, ReferenceReport, SymbolReport};
use refscope_browse::{CallList, CallPaths, Hierarchy, Member, Narrowing, Symbol, SymbolName, Visit};
use serde::Serialize;
use utoipa::IntoParams;
use utoipa::ToSchema;

use crate::http::{HttpRequest, Result, respond};

const FUNCTIONS_PER_PAGE: usize = 200;

/// A symbol is given by a place that names it, or by its qualified name.
#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes what `Params::symbol` reads")]
struct SymbolParams<'a> {
    /// The file, as `/project/directory/name`. With `name`, any path in the project.
    path: &'a str,
    /// Counted from 1.
    line: Option<u32>,
    /// Counted from 1, in characters.
    column: Option<u32>,
    /// A name such as `llvm::Value::getName` or `Run.execute`, instead of a line and column. It means every overload.
    name: Option<&'a str>,
    /// With `name`, keeps the overload that has this signature, if one does.
    signature: Option<&'a str>,
    /// `all` for every overload of the function at the place.
    overloads: Option<&'a str>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Query)]
#[expect(dead_code, reason = "it only describes what `Params::file_narrowing` reads")]
struct NarrowingParams<'a> {
    /// Keeps to a project or a directory, such as `/llvm/lib/`.
    dir: Option<&'a str>,
    /// Terms that the path must fit, as for `path:` in the search box. A `-` excludes.
    filter: Option<&'a str>,
    /// `hide` leaves out tests.
    tests: Option<&'a str>,
}

/// Which declaration the name at a place means, or everything that has a name.
#[utoipa::path(get, path = "", tag = "symbols", params(SymbolParams), responses((status = 200, body = SymbolReport)))]
pub(crate) fn symbol(request: &HttpRequest) -> Result<Response> {
    respond::json(&request.visit.symbol_report(&request.params.symbol()?)?)
}

/// The occurrences that mean one symbol, by group, path and line.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(
        SymbolParams,
        NarrowingParams,
        ("group" = Option<String>, Query, description = "`definitions`, `declarations`, `overrides`, `calls`, `writes`, `other` or `undecided`"),
        ("start" = Option<usize>, Query, description = "Rows to skip"),
        ("n" = Option<usize>, Query, description = "Rows to give; 200 by default"),
    ),
    responses((status = 200, body = ReferenceReport))
)]
pub(crate) fn references(request: &HttpRequest) -> Result<Response> {
    let (visit, narrowing) = (&request.visit, request.params.narrowing()?);
    let symbol = visit.symbol(&request.params.symbol()?)?;
    page_in_state(visit, &visit.reference_report(&symbol, &narrowing, request.params.reference_page()?)?)
}

/// The header is the `at` for the next page, so that no row is repeated or dropped.
fn page_in_state(visit: &Visit, page: &impl Serialize) -> Result<Response> {
    Ok(([("refscope-state", visit.state_id())], respond::json(page)?).into_response())
}

fn calls(
    request: &HttpRequest,
    ask: fn(&Visit, &Symbol, &Narrowing) -> refscope_browse::Result<CallList>,
) -> Result<Response> {
    let (visit, start) = (&request.visit, request.params.number("start")?.unwrap_or(0usize));
    let symbol = visit.symbol(&request.params.symbol()?)?;
    let list = ask(visit, &symbol, &request.params.file_narrowing()?)?;
    page_in_state(visit, &visit.call_report(&symbol, &list, start..start.saturating_add(FUNCTIONS_PER_PAGE))?)
}

/// The functions that call a function, call a virtual method that it overrides, or take its address.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(SymbolParams, NarrowingParams, ("start" = Option<usize>, Query, description = "Functions to skip")),
    responses((status = 200, body = CallReport))
)]
pub(crate) fn callers(request: &HttpRequest) -> Result<Response> {
    calls(request, Visit::callers)
}

/// The functions of the indexed source that a function calls.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(SymbolParams, NarrowingParams, ("start" = Option<usize>, Query, description = "Functions to skip")),
    responses((status = 200, body = CallReport))
)]
pub(crate) fn callees(request: &HttpRequest) -> Result<Response> {
    calls(request, Visit::callees)
}

/// The bases and derived classes of a class, or the overridden and overriding methods of a method.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(SymbolParams), responses((status = 200, body = Hierarchy))
)]
pub(crate) fn hierarchy(request: &HttpRequest) -> Result<Response> {
    respond::json(&request.visit.hierarchy(&request.visit.symbol(&request.params.symbol()?)?)?)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MemberList<'a> {
    symbol: SymbolName,
    /// The class's own first, and then those of each base.
    members: Vec<&'a Member>,
    /// How many members the filter leaves out.
    left_out: usize,
    /// The bases that the indexed source does not define, whose members are missing.
    unknown_bases: Vec<&'a str>,
}

/// The members of a class, inherited ones included.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(SymbolParams, ("words" = Option<String>, Query, description = "Words that the signature, the summary or the marks must hold")),
    responses((status = 200, body = MemberList))
)]
pub(crate) fn members(request: &HttpRequest) -> Result<Response> {
    let symbol = request.visit.symbol(&request.params.symbol()?)?;
    let members = request.visit.members(&symbol, request.params.get("words").unwrap_or_default())?;
    respond::json(&MemberList {
        symbol: request.visit.name_of(symbol.entity())?,
        members: members.all().collect(),
        left_out: members.left_out,
        unknown_bases: members.unknown_bases(),
    })
}

/// The shortest chains of calls from one function to another.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(
        SymbolParams,
        ("to" = String, Query, description = "The name of the other function"),
        ("reverse" = Option<bool>, Query, description = "Whether the chains lead from that function to this one"),
    ),
    responses((status = 200, body = CallPaths))
)]
pub(crate) fn paths(request: &HttpRequest) -> Result<Response> {
    let symbol = request.visit.symbol(&request.params.symbol()?)?;
    respond::json(&request.visit.call_paths(&symbol, request.params.required("to")?, request.params.flag("reverse"))?)
}
