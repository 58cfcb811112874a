//! Answers about a symbol as plain data. The API sends them, and the terminal prints them from here or from a server.

use std::ops::Range;

use refscope_resolve::{Calls, Certainty, Entity, Group, Location, Place};
use refscope_search::Facet;
use serde::Serialize;
use utoipa::ToSchema;

use super::{CallList, Click, Narrowing, PlaceCounts, ReferenceRow, Spot, Symbol, SymbolName, SymbolView};
use crate::{Result, SymbolAt, Visit};

/// What a name means.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = SymbolAnswer)]
pub struct SymbolReport {
    name: String,
    /// `exact`, `likely`, or `name` if only the spelling speaks for the candidates.
    certainty: &'static str,
    /// Best first. A name from outside the indexed source has none. A constructor that is called at the name follows
    /// the first.
    candidates: Vec<Candidate>,
    /// Whether there are more candidates than these.
    has_more: bool,
    /// Where a click on the name leads, if that is one sure place.
    #[serde(skip_serializing_if = "Option::is_none")]
    destination: Option<Spot>,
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
struct Candidate {
    qualified_name: String,
    /// The same as its language writes it.
    display_name: String,
    kind: &'static str,
    signature: String,
    documentation: String,
    /// The pages that it has, beside its references.
    #[schema(value_type = Vec<SymbolView>)]
    views: &'static [SymbolView],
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

/// One page of a symbol's references.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ReferenceList)]
pub struct ReferenceReport {
    #[serde(flatten)]
    subject: Subject,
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

/// One page of callers or callees.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = CallList)]
pub struct CallReport {
    #[serde(flatten)]
    subject: Subject,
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
    #[serde(flatten)]
    spot: Spot,
    text: String,
    /// Whether this call may be of a namesake.
    is_undecided: bool,
}

/// What a list is of.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Subject {
    symbol: SymbolName,
    /// Whether the name at the place that was asked about may well mean another symbol.
    is_in_doubt: bool,
}

impl Visit {
    /// Everything that a name may mean. One that is given by no place is matched by its spelling.
    pub fn symbol_report(&self, at: &SymbolAt) -> Result<SymbolReport> {
        let SymbolAt::Position { path, line, column, .. } = at else {
            let (entities, certainty) = self.candidates(at)?;
            return Ok(SymbolReport {
                name: entities[0].name.clone(),
                certainty: certainty.unwrap_or(Certainty::Name).name(),
                candidates: entities.iter().map(|entity| self.candidate(entity, false)).collect::<Result<_>>()?,
                has_more: false,
                destination: None,
                expansion: None,
            });
        };
        let answer = self.meaning_at(path, *line, *column)?;
        let mut meanings = answer.candidates.iter().map(|entity| self.candidate(entity, false));
        let constructors = answer.constructors.iter().map(|entity| self.candidate(entity, true));
        let candidates = meanings.next().into_iter().chain(constructors).chain(meanings).collect::<Result<_>>()?;
        let expansion = self.expansion(&answer)?;
        let destination =
            if let Click::Declaration(place) = Click::on(answer.clone()) { Some(self.spot(place)?) } else { None };
        Ok(SymbolReport {
            destination,
            name: answer.name,
            certainty: answer.certainty.name(),
            candidates,
            has_more: answer.has_more,
            expansion: expansion.map(|own| Expansion { text: own.text, is_complete: !own.is_cut, names: own.names }),
        })
    }

    fn candidate(&self, entity: &Entity, is_construction: bool) -> Result<Candidate> {
        let (description, (project, commit)) = (self.describe(entity)?, self.home_of(entity));
        let location = |own: &Location| Ok(CandidateLocation { spot: self.spot(own.place)?, role: own.role.name() });
        Ok(Candidate {
            project,
            commit,
            qualified_name: entity.qualified_name.clone(),
            display_name: self.display_name(entity),
            kind: entity.kind.name(),
            signature: description.signature,
            documentation: description.documentation,
            views: self.views_of(entity)?,
            locations: entity.locations.iter().map(location).collect::<Result<_>>()?,
            is_construction,
        })
    }

    fn subject(&self, symbol: &Symbol) -> Result<Subject> {
        Ok(Subject { symbol: self.name_of(symbol.entity())?, is_in_doubt: symbol.is_in_doubt })
    }

    /// Those of `rows` that a symbol's list of references has.
    pub fn reference_report(
        &self,
        symbol: &Symbol,
        narrowing: &Narrowing,
        rows: Range<usize>,
    ) -> Result<ReferenceReport> {
        let list = self.references(symbol, narrowing)?;
        let count = |(group, count): (Group, _)| GroupCount { group: group.name(), title: list.title(group), count };
        Ok(ReferenceReport {
            subject: self.subject(symbol)?,
            total: list.rows().len(),
            is_complete: list.unread_files() == 0,
            blind_spots: list.blind_spots(),
            groups: list.counts().map(count).collect(),
            spread: Spread::new(self.reference_places(&list), list.left_out()),
            references: self.reference_rows(part(list.rows(), rows))?,
        })
    }

    /// Those of `functions` that a list of callers or callees has.
    pub fn call_report(&self, symbol: &Symbol, list: &CallList, functions: Range<usize>) -> Result<CallReport> {
        let site = |calls: &Calls, site: Place| {
            Ok(CallSite {
                spot: self.spot(site)?,
                text: self.call_text(site)?,
                is_undecided: calls.undecided_sites.contains(&site),
            })
        };
        let of_function = |calls: &Calls| {
            let sites = calls.sites.iter().map(|&own| site(calls, own)).collect::<Result<_>>()?;
            Ok(CallsOfFunction { function: self.name_of(&calls.function)?, is_undecided: calls.is_undecided, sites })
        };
        Ok(CallReport {
            subject: self.subject(symbol)?,
            total: list.calls.len(),
            is_complete: list.unread_files == 0,
            blind_spots: list.blind_spots.clone(),
            spread: Spread::new(self.call_places(list), list.left_out),
            calls: part(&list.calls, functions).iter().map(of_function).collect::<Result<_>>()?,
        })
    }
}

fn part<T>(all: &[T], wanted: Range<usize>) -> &[T] {
    &all[wanted.start.min(all.len())..wanted.end.min(all.len())]
}
