//! What a name means, who refers to it, and how it relates to others.

use axum::response::Response;
use refscope_browse::{
    CallList, Calls, Entity, Group, Hierarchy, Location, Narrowing, Place, PlaceCounts, ReferenceRow, Spot, Symbol,
    SymbolName, Visit,
};
use refscope_search::Facet;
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
    /// A name such as `llvm::Value::getName`, instead of a line and column. It means every overload.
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

/// Where the rows of a list lie.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Spread {
    /// How many more rows lie in the files that were narrowed away.
    left_out: usize,
    projects: Vec<PlaceCount>,
    /// The first directories in which the rows differ.
    directories: Vec<PlaceCount>,
}

#[derive(Serialize, ToSchema)]
struct PlaceCount {
    /// A value for `dir`.
    path: String,
    count: u64,
}

impl Spread {
    fn new(counts: PlaceCounts, left_out: usize) -> Self {
        let count = |facet: Facet| PlaceCount { path: facet.value, count: facet.files };
        let [projects, directories] =
            [counts.projects, counts.directories].map(|all| all.into_iter().map(count).collect());
        Self { left_out, projects, directories }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SymbolAnswer<'a> {
    name: &'a str,
    /// `exact`, `likely`, or `name` if only the spelling speaks for the candidates.
    certainty: &'static str,
    /// Best first. A name from outside the indexed source has none. A constructor that is called at the name follows
    /// the first.
    candidates: Vec<Candidate<'a>>,
    /// Whether there are more candidates than these.
    has_more: bool,
    /// Present if the name is a call of a macro.
    #[serde(skip_serializing_if = "Option::is_none")]
    expansion: Option<Expansion>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Expansion {
    /// The expanded code. A long one is cut, with `…`.
    text: String,
    /// False if a limit stopped the expansion.
    is_complete: bool,
    /// The names that it declares.
    names: Vec<String>,
}

/// One entity: for a function, one overload.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    qualified_name: &'a str,
    kind: &'static str,
    signature: String,
    documentation: String,
    /// The project that declares it.
    project: String,
    /// The commit of that project that was indexed, if it has one.
    #[schema(required)]
    commit: Option<String>,
    /// Definitions first.
    locations: Vec<CandidateLocation>,
    /// Present if it is a constructor that is called at the name, rather than a meaning of the name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    is_construction: bool,
}

#[derive(Serialize, ToSchema)]
struct CandidateLocation {
    #[serde(flatten)]
    spot: Spot,
    /// `definition` or `declaration`.
    role: &'static str,
}

/// Which declaration the name at a place means.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(
        ("path" = String, Query, description = "The file, as `/project/directory/name`"),
        ("line" = u32, Query, description = "Counted from 1"),
        ("column" = u32, Query, description = "Counted from 1, in characters"),
    ),
    responses((status = 200, body = SymbolAnswer))
)]
pub(crate) fn symbol(request: &HttpRequest) -> Result<Response> {
    let (path, (line, column)) = (request.params.required("path")?, request.params.line_and_column()?);
    let answer = request.visit.meaning_at(path, line, column)?;
    let mut meanings = answer.candidates.iter().map(|entity| candidate(request, entity, false));
    let constructors = answer.constructors.iter().map(|entity| candidate(request, entity, true));
    let candidates = meanings.next().into_iter().chain(constructors).chain(meanings).collect::<Result<_>>()?;
    let expansion = request.visit.expansion(&answer)?;
    respond::json(&SymbolAnswer {
        name: &answer.name,
        certainty: answer.certainty.name(),
        candidates,
        has_more: answer.has_more,
        expansion: expansion.map(|own| Expansion { text: own.text, is_complete: !own.is_cut, names: own.names }),
    })
}

fn candidate<'a>(request: &HttpRequest, entity: &'a Entity, is_construction: bool) -> Result<Candidate<'a>> {
    let description = request.visit.describe(entity)?;
    let location =
        |own: &Location| Ok(CandidateLocation { spot: request.visit.spot(own.place)?, role: own.role.name() });
    let (project, commit) = request.visit.home_of(entity);
    Ok(Candidate {
        project,
        commit,
        qualified_name: &entity.qualified_name,
        kind: entity.kind.name(),
        signature: description.signature,
        documentation: description.documentation,
        locations: entity.locations.iter().map(location).collect::<Result<_>>()?,
        is_construction,
    })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ReferenceList)]
struct ReferencePage {
    symbol: SymbolName,
    total: usize,
    /// False if time ran out before every file was read.
    is_complete: bool,
    /// The kinds of use that the list cannot see, each as a sentence.
    blind_spots: Vec<String>,
    groups: Vec<GroupCount>,
    #[serde(flatten)]
    spread: Spread,
    references: Vec<ReferenceRow>,
}

#[derive(Serialize, ToSchema)]
struct GroupCount {
    group: &'static str,
    title: &'static str,
    count: usize,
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
    responses((status = 200, body = ReferencePage))
)]
pub(crate) fn references(request: &HttpRequest) -> Result<Response> {
    let (visit, narrowing) = (&request.visit, request.params.narrowing()?);
    let symbol = visit.symbol(&request.params.symbol()?)?;
    let list = visit.references(&symbol, &narrowing)?;
    let count = |(group, count): (Group, _)| GroupCount { group: group.name(), title: list.title(group), count };
    respond::json(&ReferencePage {
        symbol: visit.name_of(symbol.entity())?,
        total: list.rows().len(),
        is_complete: list.unread_files() == 0,
        blind_spots: list.blind_spots(),
        groups: list.counts().map(count).collect(),
        spread: Spread::new(visit.reference_places(&list), list.left_out()),
        references: visit.reference_rows(request.params.page_of(list.rows())?.2)?,
    })
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = CallList)]
struct CallPage {
    symbol: SymbolName,
    /// How many functions there are. An answer holds 200, from `start` on.
    total: usize,
    /// False if time ran out before every file was read.
    is_complete: bool,
    /// The kinds of call that the list cannot see, each as a sentence.
    blind_spots: Vec<String>,
    #[serde(flatten)]
    spread: Spread,
    calls: Vec<CallsOfFunction>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CallsOfFunction {
    #[serde(flatten)]
    function: SymbolName,
    /// Whether the calls may all be of a namesake.
    is_undecided: bool,
    sites: Vec<CallSite>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CallSite {
    path: String,
    line: u32,
    text: String,
    /// Whether this call may be of a namesake.
    is_undecided: bool,
}

fn calls(
    request: &HttpRequest,
    ask: fn(&Visit, &Symbol, &Narrowing) -> refscope_browse::Result<CallList>,
) -> Result<Response> {
    let (visit, start) = (&request.visit, request.params.number("start")?.unwrap_or(0));
    let symbol = visit.symbol(&request.params.symbol()?)?;
    let list = ask(visit, &symbol, &request.params.file_narrowing()?)?;
    let site = |calls: &Calls, site: Place| {
        Ok(CallSite {
            path: visit.file_of(site).path.to_string(),
            line: site.position.line,
            text: visit.call_text(site)?,
            is_undecided: calls.undecided_sites.contains(&site),
        })
    };
    let of_function = |calls: &Calls| {
        let sites = calls.sites.iter().map(|&own| site(calls, own)).collect::<Result<_>>()?;
        Ok(CallsOfFunction { function: visit.name_of(&calls.function)?, is_undecided: calls.is_undecided, sites })
    };
    respond::json(&CallPage {
        symbol: visit.name_of(symbol.entity())?,
        total: list.calls.len(),
        is_complete: list.unread_files == 0,
        blind_spots: list.blind_spots.clone(),
        spread: Spread::new(visit.call_places(&list), list.left_out),
        calls: list.calls.iter().skip(start).take(FUNCTIONS_PER_PAGE).map(of_function).collect::<Result<_>>()?,
    })
}

/// The functions that call a function, call a virtual method that it overrides, or take its address.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(SymbolParams, NarrowingParams, ("start" = Option<usize>, Query, description = "Functions to skip")),
    responses((status = 200, body = CallPage))
)]
pub(crate) fn callers(request: &HttpRequest) -> Result<Response> {
    calls(request, Visit::callers)
}

/// The functions of the indexed source that a function calls.
#[utoipa::path(
    get, path = "", tag = "symbols",
    params(SymbolParams, NarrowingParams, ("start" = Option<usize>, Query, description = "Functions to skip")),
    responses((status = 200, body = CallPage))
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
