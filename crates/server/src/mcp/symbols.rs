//! The `definition`, `references`, `callers` and `callees` tools.
//!
//! Models count columns badly, so a place is a name and the line that it stands on.

use indexmap::IndexSet;
use refscope_browse::{CallList, Certainty, Error, Narrowing, Place, Result, Symbol, SymbolAt, Visit, format};
use refscope_syntax::{Role, clip};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::text::Paged;

const DEFAULT_DEFINITIONS: usize = 10;
const DEFAULT_ROWS: usize = 50;
const MOST_LISTED: usize = 10;
const LINE_BYTES: usize = 200;
const DOCUMENTATION_BYTES: usize = 600;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct Arguments {
    /// Such as getName or llvm::Value::getName
    name: String,
    /// With line: a file in which the name stands, to mean just what it means there
    path: Option<String>,
    /// The line of that file, from 1
    line: Option<u32>,
    /// Keep to this project
    project: Option<String>,
    /// For a list: keep to this directory, such as /project/lib/
    dir: Option<String>,
    /// For a list: terms that paths must fit; a leading - excludes
    filter: Option<String>,
    /// For a list: leave out tests
    hide_tests: Option<bool>,
    /// For references: only definitions, declarations, overrides, calls, writes, other or undecided
    group: Option<String>,
    /// An indexed branch or tag, instead of the default
    pub(super) rev: Option<String>,
    /// How many results to skip
    start: Option<u32>,
    /// How many results to give
    limit: Option<usize>,
}

pub(super) fn symbol_at(
    name: &str,
    path: &Option<String>,
    line: Option<u32>,
    project: &Option<String>,
) -> Result<SymbolAt> {
    let name = name.trim().trim_end_matches("()").to_owned();
    match (line, path.clone()) {
        (Some(line), Some(path)) => Ok(SymbolAt::OnLine { path, line, name }),
        (Some(_), None) => Err(Error::invalid("A `line` needs a `path`.")),
        (None, path) => {
            Ok(SymbolAt::Name { path: project.clone().or(path).unwrap_or_default(), name, signature: None })
        }
    }
}

impl Arguments {
    fn symbol(&self) -> Result<SymbolAt> {
        symbol_at(&self.name, &self.path, self.line, &self.project)
    }

    fn narrowing(&self) -> Narrowing {
        let mut narrowing = Narrowing::default();
        narrowing.directory = self.dir.clone().unwrap_or_default();
        narrowing.filter = self.filter.clone().unwrap_or_default();
        narrowing.hides_tests = self.hide_tests.unwrap_or_default();
        narrowing
    }

    /// Such as ` in /p/lib/ (12 more elsewhere)`.
    fn extent(&self, left_out: usize) -> String {
        let elsewhere = (left_out > 0).then(|| format!(" ({left_out} more elsewhere)"));
        self.narrowing().describe() + &elsewhere.unwrap_or_default()
    }

    fn page(&self, default_limit: usize) -> Paged {
        Paged::list(self.start, self.limit.unwrap_or(default_limit))
    }
}

fn doubt(certainty: Option<Certainty>) -> &'static str {
    match certainty {
        Some(Certainty::Likely) => " (likely, not certain)",
        Some(Certainty::Name) => " (matched by spelling alone)",
        _ => "",
    }
}

fn address(visit: &Visit, place: Place) -> String {
    format!("{}:{}", visit.file_of(place).path, place.position.line)
}

pub(super) fn definition(visit: &Visit, arguments: &Arguments) -> Result<String> {
    let ((entities, certainty), paged) = (visit.candidates(&arguments.symbol()?)?, arguments.page(DEFAULT_DEFINITIONS));
    let heading = format!("{}{}", format::count(entities.len(), "candidate"), doubt(certainty));
    paged.draw(heading, entities.iter().skip(paged.start), |entity| {
        let description = visit.describe(entity)?;
        let mut text = format!(
            "{} {}\n  {}",
            entity.kind.name(),
            entity.qualified_name,
            clip(&description.signature, 0..0, DOCUMENTATION_BYTES)
        );
        text.extend(
            clip(&description.documentation, 0..0, DOCUMENTATION_BYTES)
                .to_string()
                .lines()
                .map(|line| format!("\n  | {line}")),
        );
        for location in entity.locations.iter().take(MOST_LISTED) {
            let role = if location.role == Role::Definition { "defined" } else { "declared" };
            text += &format!("\n  {role} at {}", address(visit, location.place));
        }
        text.extend(rest(entity.locations.len()).map(|rest| format!("\n  {rest}")));
        Ok(text)
    })
}

fn rest(count: usize) -> Option<String> {
    (count > MOST_LISTED).then(|| format!("and {} more", count - MOST_LISTED))
}

/// Says what a list is of, and whatever might make it the wrong list or a partial one.
pub(super) fn title(
    visit: &Visit,
    at: &SymbolAt,
    symbol: &Symbol,
    unread_files: usize,
    blind_spots: &[String],
) -> String {
    let names = IndexSet::<&str>::from_iter(symbol.entities.iter().map(|entity| &*entity.qualified_name));
    let mut title = Vec::from_iter(names).join(" and ") + doubt(symbol.certainty);
    if symbol.certainty.is_none() && !visit.candidates(at).is_ok_and(|(all, _)| all.len() <= symbol.entities.len()) {
        title += " (it has namesakes, which definition lists)";
    }
    if unread_files > 0 {
        title += &format!("; time ran out with {} unread", format::count(unread_files, "file"));
    }
    title.extend(blind_spots.iter().map(|sentence| format!("\n{sentence}")));
    title
}

pub(super) fn references(visit: &Visit, arguments: &Arguments) -> Result<String> {
    let (at, paged) = (arguments.symbol()?, arguments.page(DEFAULT_ROWS));
    let symbol = visit.symbol(&at)?;
    let narrowing = arguments.narrowing().in_group(arguments.group.as_deref())?;
    let list = visit.references(&symbol, &narrowing)?;
    let heading = format!(
        "{}{} to {}",
        format::count(list.rows().len(), "reference"),
        arguments.extent(list.left_out()),
        title(visit, &at, &symbol, list.unread_files(), &list.blind_spots())
    );
    let (mut group, mut slot) = (None, None);
    paged.draw(heading, list.rows().iter().skip(paged.start), |row| {
        let (file, position, mut text) = (visit.file_of(row.place), row.place.position, String::new());
        if group.replace(row.group) != Some(row.group) {
            (text, slot) = (format!("# {} ({})\n", row.group.name(), list.group(row.group).len()), None);
        }
        if slot.replace(row.place.slot) != Some(row.place.slot) {
            text += &format!("{}\n", file.path);
        }
        let name = position.column as usize..(position.column + row.length) as usize;
        Ok(format!(
            "{text}  {}: {}",
            position.line,
            clip(&file.line(position.line)?, name, LINE_BYTES).to_string().trim()
        ))
    })
}

pub(super) fn callers(visit: &Visit, arguments: &Arguments) -> Result<String> {
    calls(visit, arguments, "caller", Visit::callers)
}

pub(super) fn callees(visit: &Visit, arguments: &Arguments) -> Result<String> {
    calls(visit, arguments, "callee", Visit::callees)
}

fn calls(
    visit: &Visit,
    arguments: &Arguments,
    noun: &str,
    ask: fn(&Visit, &Symbol, &Narrowing) -> Result<CallList>,
) -> Result<String> {
    let (at, paged) = (arguments.symbol()?, arguments.page(DEFAULT_ROWS));
    let symbol = visit.symbol(&at)?;
    let list = ask(visit, &symbol, &arguments.narrowing())?;
    let heading = format!(
        "{}{} of {}",
        format::count(list.calls.len(), noun),
        arguments.extent(list.left_out),
        title(visit, &at, &symbol, list.unread_files, &list.blind_spots)
    );
    paged.draw(heading, list.calls.iter().skip(paged.start), |calls| {
        let first = calls.sites.first().copied().unwrap_or(calls.function.place());
        let lines = calls.sites.iter().take(MOST_LISTED).skip(1).map(|site| site.position.line.to_string());
        let sites: Vec<_> = [address(visit, first)].into_iter().chain(lines).chain(rest(calls.sites.len())).collect();
        let doubt = match calls.undecided_sites.len() {
            0 => String::new(),
            _ if calls.is_undecided => " (may call a namesake)".to_owned(),
            some => format!(" ({some} of these may call a namesake)"),
        };
        let home = (noun == "callee").then(|| format!(" ({}), called", address(visit, calls.function.place())));
        Ok(format!("{}{} at {}{doubt}", calls.function.qualified_name, home.unwrap_or_default(), sites.join(", ")))
    })
}
