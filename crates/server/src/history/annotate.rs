//! Blame, lined up with the text that a page shows.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use refscope_store::Cache;
use refscope_syntax::Text;
use refscope_vcs::{Blame, BlamedLine, ObjectId, Origin, Repository};

use super::log::CACHE_TIME;
use super::{Place, lines, moment, signature};
use crate::render::escape;
use crate::{Error, Result};

type Blamed = Option<Arc<(Blame, Vec<u8>)>>;

/// By repository, commit, path, and the commit whose list of revisions to ignore applies.
pub(super) struct BlameCache(Cache<(Repository, ObjectId, String, Option<ObjectId>), Blamed>);

impl Default for BlameCache {
    fn default() -> Self {
        let bytes_of = |blamed: &Blamed| {
            blamed
                .as_deref()
                .map_or(0, |(blame, bytes)| bytes.len() + 16 * blame.lines.len() + 400 * blame.origins.len())
        };
        Self(Cache::new(16, bytes_of).expiring(CACHE_TIME))
    }
}

/// Where each line of a text comes from.
pub(super) struct Annotation {
    /// Newest first.
    pub(super) origins: Vec<Origin>,
    /// `None` for a line that is not committed.
    pub(super) lines: Vec<Option<BlamedLine>>,
    /// For each origin, the rank of its commit from the oldest, which is 1.
    ranks: Vec<usize>,
    commits: usize,
}

impl Annotation {
    /// Blames `path` in `commit` for the lines of `shown`, which may have been edited since.
    pub(super) fn new(place: &Place, commit: &ObjectId, path: &str, shown: &[u8]) -> Result<Self> {
        let text = Text::decode(shown);
        let list = Some(&place.tip).filter(|_| place.reader.params.get("ignore") != Some("false"));
        let load = || {
            let ignored = list.map(|tip| place.repository.ignored_revisions(tip)).transpose()?.unwrap_or_default();
            Ok::<_, Error>(place.repository.blame(commit, path, &ignored)?.map(Arc::new))
        };
        let key = (place.repository.clone(), commit.clone(), path.to_owned(), list.cloned());
        let blamed = match text.line_count() {
            0 => None,
            _ => place.reader.app.history.blames.0.try_get_with(&key, load)?,
        };
        let (origins, lines) = match blamed.as_deref() {
            None => (Vec::new(), vec![None; text.line_count() as usize]),
            Some((blame, committed)) if committed == shown => {
                (blame.origins.clone(), blame.lines.iter().copied().map(Some).collect())
            }
            Some((blame, committed)) => {
                let same = lines::unchanged(Text::decode(committed).as_str(), text.as_str());
                (blame.origins.clone(), same.into_iter().map(|line| blame.lines.get(line?).copied()).collect())
            }
        };
        let mut rank_of = HashMap::new();
        for origin in origins.iter().rev() {
            let next = rank_of.len() + 1;
            rank_of.entry(&origin.commit).or_insert(next);
        }
        let (ranks, commits) = (origins.iter().map(|origin| rank_of[&origin.commit]).collect(), rank_of.len());
        Ok(Self { origins, lines, ranks, commits })
    }

    /// `3/12`: the third oldest of the twelve commits that the file's lines come from.
    pub(super) fn version(&self, origin: usize) -> String {
        format!("{}/{}", self.ranks[origin], self.commits)
    }

    /// OpenGrok's description of a change.
    pub(super) fn description(&self, origin: usize) -> String {
        let Origin { commit, author, summary, .. } = &self.origins[origin];
        let date = moment(author.time, "%a %b %d %H:%M:%S UTC %Y");
        format!("changeset: {commit}\nsummary: {summary}\nuser: {}\ndate: {date}", signature(author))
    }

    /// What writes the blame between a line's number and its text. Every line names its revision and author, since
    /// scrapers read them there; the style sheet shows only the first of a run.
    pub(super) fn gutter(&self, place: &Place) -> impl Fn(&mut String, u32) {
        let cells: Vec<Cell> = (0..self.origins.len()).map(|origin| self.cell(place, origin)).collect();
        move |out, number| {
            let origin_of = |index: usize| self.lines.get(index).map(|line| line.map(|line| line.origin));
            let index = number as usize - 1;
            let continues = index > 0 && origin_of(index - 1) == origin_of(index);
            let Some(line) = self.lines.get(index).copied().flatten() else {
                let text = if continues { r#" same">"# } else { r#"">Not committed"# };
                return out.extend([r#"<span class="blame uncommitted"#, text, "</span>"]);
            };
            let cell = &cells[line.origin];
            if continues {
                return out.push_str(&cell.continuation);
            }
            out.push_str(&cell.start);
            if let Some(before) = &cell.before {
                let label = "Blame before this change";
                let _ = write!(
                    out,
                    r#"<a class="before" href="{before}#{}" title="{label}" aria-label="{label}">↶</a>"#,
                    line.line
                );
            }
            out.push_str("</span>");
        }
    }

    fn cell(&self, place: &Place, index: usize) -> Cell {
        let origin = &self.origins[index];
        let escaped = |text: &str| {
            let mut html = String::new();
            escape(&mut html, text);
            // A line break in an attribute would look like the end of a source line.
            html.replace('\n', "&#10;")
        };
        let title = escaped(&format!("{}\nversion: {}", self.description(index), self.version(index)));
        let (short, author, url) =
            (origin.commit.short(), escaped(&origin.author.name), place.commit_url(&origin.commit).html());
        let (age, date) = (self.ranks[index] * 4 / self.commits, moment(origin.author.time, "%Y-%m-%d"));
        let previous = origin.previous.as_ref().filter(|(_, path)| !place.hides(path, false));
        Cell {
            start: format!(
                r#"<span class="blame" data-age="{age}"><a class="r" href="{url}" title="{title}">{short}</a><span class="a">{author}</span><time>{date}</time>"#
            ),
            continuation: format!(
                r#"<span class="blame same" data-age="{age}"><a class="r">{short}</a><span class="a">{author}</span></span>"#
            ),
            before: previous.map(|(commit, path)| place.file_url(commit, path).param("a", true).html()),
        }
    }
}

/// The HTML of one origin.
struct Cell {
    /// Left open.
    start: String,
    continuation: String,
    before: Option<String>,
}
