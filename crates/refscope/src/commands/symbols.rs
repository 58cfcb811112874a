//! `refscope def`, `refs` and `callers`: rows of `FILE:LINE:COLUMN:TEXT`, and on standard error what they may lack.

use std::process::ExitCode;

use anyhow::{anyhow, bail};
use refscope_browse::{Narrowing, SymbolAt, Visit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::asking::{self, Asked, Whom};

const EXIT_CODES: &str = "The exit code is 0 if something was found, 1 if nothing was, and 2 for an error.";
/// The most that the API gives at once.
const ROWS_PER_PAGE: usize = 10_000;

#[derive(clap::Args)]
#[command(after_help = EXIT_CODES)]
pub(crate) struct Subject {
    /// A name such as Value::getName, or a place where it stands, in a checkout or in the index
    #[arg(value_name = "NAME|FILE:LINE:COLUMN")]
    symbol: String,
    /// Look for the name in this project alone
    #[arg(short, long, value_name = "NAME")]
    project: Option<String>,
    /// Print the paths on this machine, which an editor can open
    #[arg(long)]
    vimgrep: bool,
    #[command(flatten)]
    whom: Whom,
}

#[derive(clap::Args)]
pub(crate) struct Listing {
    #[command(flatten)]
    subject: Subject,
    /// Keep to a project or a directory of the index, such as /llvm/lib/
    #[arg(long, value_name = "PATH", default_value = "", hide_default_value = true)]
    dir: String,
    /// Leave out tests
    #[arg(long)]
    hide_tests: bool,
}

#[derive(Deserialize)]
struct Spot {
    path: String,
    line: u32,
    column: u32,
}

/// The parts of `/api/v2/symbol` that are printed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meanings {
    name: String,
    certainty: String,
    has_more: bool,
    candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    display_name: String,
    signature: String,
    locations: Vec<Location>,
}

#[derive(Deserialize)]
struct Location {
    #[serde(flatten)]
    spot: Spot,
    role: String,
}

/// Those of a page of references or callers.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<Row> {
    total: usize,
    is_in_doubt: bool,
    is_complete: bool,
    blind_spots: Vec<String>,
    left_out: usize,
    #[serde(rename = "references", alias = "calls")]
    rows: Vec<Row>,
}

#[derive(Deserialize)]
struct Reference {
    #[serde(flatten)]
    spot: Spot,
    text: String,
    group: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Caller {
    display_name: String,
    sites: Vec<Site>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Site {
    #[serde(flatten)]
    spot: Spot,
    text: String,
    is_undecided: bool,
}

impl Subject {
    /// The symbol, and the parameters that name it to a server.
    fn resolve(&self, asked: &Asked) -> anyhow::Result<(SymbolAt, Vec<(&'static str, String)>)> {
        let (text, numbers) = asking::split_numbers(&self.symbol);
        Ok(match numbers[..] {
            [] => {
                let (path, name) =
                    (format!("/{}", self.project.as_deref().unwrap_or_default()), text.trim_end_matches("()"));
                let parameters = vec![("path", path.clone()), ("name", name.to_owned())];
                (SymbolAt::Name { path, name: name.to_owned(), signature: None }, parameters)
            }
            [line, column] => {
                let path = asked.indexed_path(text)?;
                let at = SymbolAt::position(&path, line, column);
                (at, vec![("path", path), ("line", line.to_string()), ("column", column.to_string())])
            }
            _ => bail!("give a name, or a place as FILE:LINE:COLUMN, not `{}`", self.symbol),
        })
    }

    fn print(&self, asked: &Asked, rows: Vec<(Spot, String)>) -> anyhow::Result<ExitCode> {
        let code = ExitCode::from(u8::from(rows.is_empty()));
        let directories = match asked {
            Asked::Here(visit) => asking::Directories::of(visit.snapshots()),
            Asked::Server { .. } => asking::Directories::default(),
        };
        asking::print(rows.into_iter().map(|(Spot { path, line, column }, text)| {
            format!("{}:{line}:{column}:{text}", if self.vimgrep { directories.openable(&path) } else { path })
        }))?;
        Ok(code)
    }
}

pub(super) fn definitions(subject: &Subject) -> anyhow::Result<ExitCode> {
    let asked = subject.whom.open()?;
    let (at, parameters) = subject.resolve(&asked)?;
    let (found, _): (Meanings, _) = asked.ask("/api/v2/symbol", &parameters, |visit| visit.symbol_report(&at))?;
    match (&at, &*found.certainty) {
        _ if found.candidates.is_empty() => eprintln!("`{}` is not declared in the indexed source.", found.name),
        (SymbolAt::Position { .. }, "likely") => eprintln!("The first fits best, but the source does not settle it."),
        (SymbolAt::Position { .. }, "name") => eprintln!("These only have the same spelling."),
        _ => {}
    }
    if found.has_more {
        eprintln!("A limit has left out further candidates.");
    }
    let rows = found.candidates.into_iter().flat_map(|Candidate { display_name, signature, locations }| {
        locations.into_iter().map(move |own| (own.spot, format!("{signature}  [{} of {display_name}]", own.role)))
    });
    subject.print(&asked, rows.collect())
}

impl Listing {
    /// Every row of a list. `here` gives all of them at once.
    fn rows<Report: Serialize, Row: DeserializeOwned>(
        &self,
        asked: &Asked,
        route: &str,
        here: impl Fn(&Visit, &refscope_browse::Symbol, &Narrowing) -> refscope_browse::Result<Report>,
    ) -> anyhow::Result<Vec<Row>> {
        let (at, mut parameters) = self.subject.resolve(asked)?;
        let mut narrowing = Narrowing::default();
        (narrowing.directory, narrowing.hides_tests) = (self.dir.clone(), self.hide_tests);
        let tests = if self.hide_tests { "hide" } else { "show" };
        parameters.extend([("dir", self.dir.clone()), ("tests", tests.to_owned()), ("n", ROWS_PER_PAGE.to_string())]);
        let ask = |more: &[(&str, String)]| {
            asked.ask(route, &[&parameters, more].concat(), |visit| here(visit, &visit.symbol(&at)?, &narrowing))
        };
        let (mut list, state): (Page<Row>, _) = ask(&[])?;
        // A partial list is found afresh for each page, so its pages would not fit together.
        while list.is_complete && list.rows.len() < list.total {
            let (next, _): (Page<Row>, _) = ask(&[("at", state.clone()), ("start", list.rows.len().to_string())])?;
            list.is_complete = next.is_complete && !next.rows.is_empty();
            list.rows.extend(next.rows);
        }
        let remarks = [
            list.is_in_doubt.then(|| {
                "The source does not settle that this is the symbol meant; `def` lists the others.".to_owned()
            }),
            (list.left_out > 0).then(|| format!("The narrowing leaves out {} more.", list.left_out)),
        ];
        remarks.into_iter().flatten().chain(list.blind_spots).for_each(|remark| eprintln!("{remark}"));
        list.is_complete
            .then_some(list.rows)
            .ok_or_else(|| anyhow!("time ran out before the list was whole; ask again"))
    }
}

pub(super) fn references(listing: &Listing) -> anyhow::Result<ExitCode> {
    let asked = listing.subject.whom.open()?;
    let rows: Vec<Reference> = listing.rows(&asked, "/api/v2/references", |visit, symbol, narrowing| {
        visit.reference_report(symbol, narrowing, 0..usize::MAX)
    })?;
    let row = |own: Reference| (own.spot, format!("{}  [{}]", own.text.trim(), own.group));
    listing.subject.print(&asked, rows.into_iter().map(row).collect())
}

pub(super) fn callers(listing: &Listing) -> anyhow::Result<ExitCode> {
    let asked = listing.subject.whom.open()?;
    let callers: Vec<Caller> = listing.rows(&asked, "/api/v2/callers", |visit, symbol, narrowing| {
        visit.call_report(symbol, &visit.callers(symbol, narrowing)?, 0..usize::MAX)
    })?;
    let rows = callers.into_iter().flat_map(|Caller { display_name, sites }| {
        sites.into_iter().map(move |site| {
            (
                site.spot,
                format!("{}  [in {display_name}{}]", site.text, if site.is_undecided { ", undecided" } else { "" }),
            )
        })
    });
    listing.subject.print(&asked, rows.collect())
}
