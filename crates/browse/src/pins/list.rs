//! Turns an answer into the rows that a pin keeps, and those rows back into lines.

use refscope_resolve::Group;
use refscope_search::{FileHit, Line, LineKind, LineOptions, Occurrence, SearchError};
use refscope_store::{PinnedFile, PinnedList, PinnedRow};
use refscope_syntax::Scope;
use serde::Serialize;
use utoipa::ToSchema;

use super::rows::count_of;
use crate::symbols::by_file;
use crate::{Error, IndexedFile, ReferenceList, Result, Symbol, Topic, Visit, format};

const MOST_ROWS: usize = 200_000;
const SPLIT_GROUP: &str = "Split over adjacent string literals";
/// One more than a pin takes, so that a longer list is noticed.
const ALL_LINES: LineOptions = LineOptions { limit: Some(MOST_ROWS + 1), context: 0, syntax: false };

/// One row of a pinned list.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct ListedLine {
    /// Its file.
    pub path: String,
    /// 0 for a file that is listed with no line.
    pub line: u32,
    /// The line.
    pub text: String,
    /// The enclosing function.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub scope: String,
    /// The heading that it stands under.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// The index of its file in the list, and its own among that file's rows.
    #[serde(skip)]
    pub(super) index: (usize, usize),
    /// The path that its file has today. Rows are compared by this, so that a rename changes none.
    #[serde(skip)]
    pub(super) path_today: String,
    /// Its group, if it defines or declares the symbol that the list is of.
    #[serde(skip)]
    pub(super) declares: Option<Group>,
}

impl Visit {
    /// The whole list that answers a topic, if a list does, and a topic to find it by in later states. `symbol` stands
    /// in for the one that the topic names.
    pub(super) fn whole_list(
        &self,
        topic: &Topic,
        symbol: Option<Symbol>,
    ) -> Result<Option<(PinnedList, Option<Topic>)>> {
        let (mut collector, mut lookup) = (Collector { visit: self, list: PinnedList::default(), rows: 0 }, None);
        match topic {
            Topic::Search(search) | Topic::MatchingLines(_, search) if search.request.is_empty() => {
                return Err(Error::invalid("There is no list to pin, since no field holds a query."));
            }
            Topic::Search(search_for) => {
                collector.list.title = search_for.request.title();
                let mut search = self.search(search_for)?;
                search.hits(ALL_LINES).try_for_each(|hit| collector.add("", hit?))?;
                search
                    .split_hits(MOST_ROWS + 1, &ALL_LINES)?
                    .into_iter()
                    .try_for_each(|hit| collector.add(SPLIT_GROUP, hit))?;
                if search.total().out_of_time {
                    return Err(SearchError::OutOfTime.into());
                }
            }
            Topic::MatchingLines(path, search) => {
                let query = search.query()?;
                collector.list.title = query.to_string();
                let hit = self.matching_lines(self.file(path)?, &query, &ALL_LINES)?;
                (!hit.lines.is_empty()).then(|| collector.add("", hit)).transpose()?;
            }
            Topic::References(at, narrowing) => {
                let symbol = symbol.map_or_else(|| self.symbol(at), Ok)?;
                collector.list.title =
                    format!("references to {}{}", self.display_name(symbol.entity()), narrowing.describe());
                for rows in
                    self.references(&symbol, narrowing)?.whole()?.chunk_by(|left, right| left.group == right.group)
                {
                    let title = ReferenceList::plain_title(rows[0].group);
                    self.listing(by_file(rows)).hits(ALL_LINES).try_for_each(|hit| collector.add(title, hit?))?;
                }
                lookup = self.lasting_address(at, &symbol)?.map(|at| Topic::References(at, narrowing.clone()));
            }
            _ => return Ok(None),
        }
        Ok(Some((collector.list, lookup)))
    }

    pub(super) fn pinned_file(&self, file: &PinnedFile) -> Result<IndexedFile<'_>> {
        let snapshot = self.view.snapshot(file.project(), &file.revision);
        let slot = snapshot.and_then(|snapshot| self.view.find(snapshot, &file.path));
        let lost = || Error::internal(format!("a pinned list names {}, which its snapshot lacks", file.path));
        Ok(self.file_at(slot.ok_or_else(lost)?))
    }

    /// The lines of each of `files`, with the scopes and tags that were kept rather than those of the index.
    pub fn pinned_hits(&self, files: &[PinnedFile], options: &LineOptions) -> Result<Vec<FileHit>> {
        let mut hits = Vec::new();
        for group in files.chunk_by(|left, right| left.group == right.group) {
            let places = |file: &PinnedFile| {
                Ok((self.pinned_file(file)?.slot, file.rows.iter().flat_map(occurrences).collect()))
            };
            let places = group.iter().map(places).collect::<Result<_>>()?;
            hits.extend(self.lines_at(places, options)?);
        }
        for (hit, file) in hits.iter_mut().zip(files) {
            for line in &mut hit.lines {
                if let Ok(index) = file.rows.binary_search_by_key(&line.number, |row| row.line) {
                    let PinnedRow { scope, tag, .. } = file.rows[index].clone();
                    line.scope = scope.map(|(name, first_line, last_line)| Scope { name, first_line, last_line });
                    line.tag = tag;
                }
            }
        }
        Ok(hits)
    }

    /// The rows of `files`, one by one.
    pub fn pinned_rows(&self, files: &[PinnedFile]) -> Result<Vec<ListedLine>> {
        let mut rows = Vec::new();
        for (index, (file, hit)) in files.iter().zip(self.pinned_hits(files, &LineOptions::default())?).enumerate() {
            let of_file =
                ListedLine { path: hit.path, group: file.group.clone(), index: (index, 0), ..ListedLine::default() };
            rows.extend(hit.lines.is_empty().then(|| of_file.clone()));
            rows.extend(hit.lines.into_iter().enumerate().map(|(row, line)| ListedLine {
                index: (index, row),
                line: line.number,
                scope: line.scope.map(|scope| scope.name).unwrap_or_default(),
                text: line.text,
                ..of_file.clone()
            }));
        }
        Ok(rows)
    }
}

fn occurrences(row: &PinnedRow) -> impl Iterator<Item = Occurrence> {
    let unmarked = row.matches.is_empty().then_some((0, 0));
    row.matches.iter().copied().chain(unmarked).map(|(start, end)| Occurrence { line: row.line, columns: start..end })
}

struct Collector<'a> {
    visit: &'a Visit,
    list: PinnedList,
    rows: usize,
}

impl Collector<'_> {
    /// A pin never keeps part of a list.
    fn add(&mut self, group: &str, hit: FileHit) -> Result<()> {
        self.visit.budget.check()?;
        let row = |line: Line| PinnedRow {
            line: line.number,
            matches: line.matches.iter().map(|found| (found.start as u32, found.end as u32)).collect(),
            scope: line.scope.map(|scope| (scope.name, scope.first_line, scope.last_line)),
            tag: line.tag.or_else(|| (line.kind == LineKind::Split).then(|| "split string".to_owned())),
        };
        let file = PinnedFile {
            group: group.to_owned(),
            revision: self.visit.view.snapshot_of(hit.slot).revision.clone(),
            path: hit.path,
            rows: hit.lines.into_iter().map(row).collect(),
        };
        self.rows += count_of(&file);
        if self.rows > MOST_ROWS {
            let most = format::count(MOST_ROWS, "line");
            return Err(Error::invalid(format!("A pinned list has at most {most}. Narrow the search.")));
        }
        self.list.files.push(file);
        Ok(())
    }
}
