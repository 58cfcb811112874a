//! The `history`, `commit` and `blame` tools.

use refscope_browse::{ChangeKind, Person, Result, Visit, format};
use refscope_syntax::clip;
use rmcp::schemars::JsonSchema;
use serde::Deserialize;

use super::files::{ReadArguments, numbered};
use super::text::Paged;

const DEFAULT_COMMITS: usize = 20;
const DEFAULT_PATCH_LINES: usize = 300;
const SUMMARY_BYTES: usize = 200;
const LINE_BYTES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(crate = "rmcp::schemars")]
pub(super) struct Arguments {
    /// /project/directory/file
    path: String,
    /// Any commit, branch or tag, instead of the default
    pub(super) rev: Option<String>,
    /// How many results to skip
    start: Option<u32>,
    /// How many results to give
    limit: Option<usize>,
}

fn byline(commit: &str, author: &Person, summary: &str) -> String {
    format!("{commit:.12} {} {}: {}", format::date(author.time), author.name, clip(summary, 0..0, SUMMARY_BYTES))
}

pub(super) fn log(visit: &Visit, Arguments { path, start, limit, .. }: &Arguments) -> Result<String> {
    let ((visit, revision), paged) = (visit.or_repository(path), Paged::list(*start, limit.unwrap_or(DEFAULT_COMMITS)));
    let commits = match revision {
        Some(_) => visit.commit_log(path, revision, paged.start, paged.limit + 1)?.commits,
        None => visit.history(path)?.recent(paged.start, paged.limit + 1)?,
    };
    let heading = format!("{} of {path}", if commits.is_empty() { "No commits" } else { "Commits" });
    paged.draw(heading, commits, |commit| Ok(byline(commit.id.as_str(), &commit.author, commit.summary())))
}

pub(super) fn commit(visit: &Visit, Arguments { path, start, limit, .. }: &Arguments) -> Result<String> {
    let ((visit, revision), paged) =
        (visit.or_repository(path), Paged::list(*start, limit.unwrap_or(DEFAULT_PATCH_LINES)));
    let changeset = visit.changeset(path, revision)?;
    let (commit, patch) = (&changeset.commit, visit.patch(&changeset)?);
    let files = commit.changes.iter().map(|change| {
        let how = match &change.kind {
            ChangeKind::Added => "added".to_owned(),
            ChangeKind::Modified => "changed".to_owned(),
            ChangeKind::Deleted => "deleted".to_owned(),
            ChangeKind::Renamed(from) => format!("renamed from {from}"),
            ChangeKind::Copied(from) => format!("copied from {from}"),
        };
        format!("{}{}: {how}", changeset.source.mount, change.path)
    });
    let files = Vec::from_iter(files);
    let patch = String::from_utf8_lossy(&patch);
    let body = commit
        .message
        .lines()
        .skip(1)
        .chain([""])
        .chain(files.iter().map(String::as_str))
        .chain([""])
        .chain(patch.lines());
    let heading = byline(commit.id.as_str(), &commit.author, commit.summary());
    paged.draw(heading, body.skip(paged.start), |line| Ok(clip(line, 0..0, LINE_BYTES).to_string()))
}

pub(super) fn blame(visit: &Visit, arguments: &ReadArguments) -> Result<String> {
    let ((visit, revision), paged) = (visit.or_repository(&arguments.path), arguments.page());
    let (bytes, annotation) = visit.blame(&arguments.path, revision, true)?;
    let (text, mut last) = (visit.shown_text(&arguments.path, &bytes), None);
    let heading = paged.heading_of_lines(&arguments.path, text.line_count())?;
    let lines = (1..).zip(text.as_str().lines()).zip(&annotation.lines);
    paged.draw(heading, lines.skip(paged.start), |((number, line), blamed)| {
        let origin = blamed.map(|blamed| blamed.origin);
        let head = match origin.map(|origin| &annotation.origins[origin]) {
            _ if last.replace(origin) == Some(origin) => String::new(),
            Some(origin) => format!("# {}\n", byline(origin.commit.as_str(), &origin.author, &origin.summary)),
            None => "# Not committed\n".to_owned(),
        };
        Ok(head + &numbered(number, line))
    })
}
